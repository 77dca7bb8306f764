//! The one stack that the screen's tests run on, staged as the demo is, with a cloud and plans of its own.

mod cloud;
mod plan;

use std::ops::{Deref, DerefMut};
use std::sync::Arc;
use std::sync::atomic::Ordering::Relaxed;

use tfmend::backend::RawPlan;
use tfmend::problem::Result;
use tfmend::state::State;
use tfmend::workflow::Loaded;
use tfmend::workflow::demo::{Demo, Simulator};

use cloud::SimulatedAzure;

const STATE: &str = include_str!("state.json");

pub struct OneStackDemo(Demo);

impl OneStackDemo {
    pub fn stage() -> Result<Self> {
        let files = [("terraform.tfstate", STATE), ("main.tf", include_str!("main.tf"))];
        Demo::with_files(&files, Arc::new(SimulatedAzure::default())).map(Self)
    }
}

impl Deref for OneStackDemo {
    type Target = Demo;

    fn deref(&self) -> &Demo {
        &self.0
    }
}

impl DerefMut for OneStackDemo {
    fn deref_mut(&mut self) -> &mut Demo {
        &mut self.0
    }
}

impl Simulator for SimulatedAzure {
    fn plan(&self, stack: &Loaded, state: &State) -> Result<RawPlan> {
        Ok(plan::simulated(state, stack.config.as_deref(), self.is_recovered.load(Relaxed)))
    }

    fn run(&self, commands: &str) -> bool {
        commands.starts_with("az keyvault recover") && !self.is_recovered.swap(true, Relaxed)
    }
}
