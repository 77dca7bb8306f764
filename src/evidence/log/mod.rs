//! What a Terraform log proves.
//!
//! Reading needs no state: `excerpt` finds the few places worth a look, `wrapper` and `message` undo what stands
//! around them, and `sighting` matches each against the stores' tables. Then `scene` and `case` place the sightings
//! in one state, `conclude` draws what they prove, and `answer` words it.

mod answer;
mod aws;
mod azure;
mod case;
mod change;
mod conclude;
mod conclusions;
mod excerpt;
mod google;
mod id;
mod message;
mod pattern;
mod place;
mod progress;
mod reader;
mod scene;
mod shape;
mod sighting;
mod terraform;
mod unit;
mod vault;
mod wrapper;

pub use conclusions::{Advice, Conclusions, Fact, Failure, IdChange, Missing};

use self::scene::{Bearing, Scene};
use self::unit::Unit;
use super::Status;
use crate::config::Declared;
use crate::problem::Problem;
use crate::state::{Address, State};
use crate::stores::{Inventory, Target};

pub const SIZE_LIMIT: u64 = 512 << 20;

pub fn too_large() -> Problem {
    Problem::new(
        format!("the log is larger than {} MiB", SIZE_LIMIT >> 20),
        "give only its end, where the errors are: tail -n 5000 FILE | tfmend scan --log -",
    )
}

/// The addresses, references and ids of a log. None of its other text is kept, as it may hold secrets.
#[derive(Clone, Debug, Default)]
pub struct Log {
    sightings: Vec<sighting::Sighting>,
    steps: Vec<progress::Step>,
}

impl Log {
    pub fn read(bytes: &[u8]) -> Self {
        // A byte order mark overrules the encoding, which covers PowerShell's UTF-16.
        reader::read(&encoding_rs::UTF_8.decode(bytes).0)
    }

    /// Without the units whose folder is more like another source's. `None` if that leaves none of its errors.
    pub fn for_source(&self, label: &str, others: &[&str]) -> Option<Self> {
        let (own, others): (_, Vec<_>) = (Unit::named(label), others.iter().map(|other| Unit::named(other)).collect());
        let is_own = |unit: Unit| others.iter().all(|&other| unit.likeness(other) <= unit.likeness(own));
        let mut log = self.clone();
        log.sightings.retain(|sighting| is_own(sighting.unit));
        log.steps.retain(|step| is_own(step.unit));
        (self.sightings.is_empty() || !log.sightings.is_empty()).then_some(log)
    }

    /// Whether any recognised error concerns what this state holds.
    pub fn is_about(&self, state: &State, inventory: &Inventory) -> bool {
        let scene = Scene::new(self, state, inventory, &|_| None, &|_| Declared::No);
        scene.cases().iter().any(|case| case.bearing == Bearing::Here)
    }

    /// `known` is what the cloud or the operator said, and `expected` whether an address belongs in this state.
    pub fn against(
        &self,
        state: &State,
        inventory: &Inventory,
        known: &dyn Fn(&Target) -> Option<Status>,
        expected: &dyn Fn(&Address) -> Declared,
    ) -> Conclusions {
        conclude::conclude(&Scene::new(self, state, inventory, known, expected))
    }
}
