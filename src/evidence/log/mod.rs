//! Reads a Terraform log into typed facts: which errors it has, what they name, and what happened to each instance.
//!
//! `excerpt` finds the few places worth a look, `wrapper` and `message` undo what stands around them, and `matched`
//! tries each message against the `catalog`, and reads the `structure` of every error. No state is needed here. `diagnosis::log` decides and advises.

pub mod aws;
pub mod azure;

mod address;
mod catalog;
mod change;
mod classes;
mod error_pattern;
mod excerpt;
mod google;
mod id;
mod kubernetes;
mod logged_provider;
mod loose_regex;
mod masking;
mod matched;
mod message;
mod named;
mod noun;
mod plan_text;
mod printed_change;
mod progress;
mod reader;
mod store_syntax;
mod stores;
mod structure;
mod terraform;
mod under_way;
mod unit;
mod unpack;
mod vault;
mod wrapper;

pub use address::LoggedAddress;
pub use catalog::ErrorKind;
pub use classes::ErrorClass;
pub use error_pattern::{ErrorPattern, Proves};
pub use logged_provider::LoggedProvider;
pub use loose_regex::squeeze;
pub use matched::MatchedError;
pub use named::NamedParts;
pub use noun::Noun;
pub use printed_change::{PrintedAction, PrintedChange, ReplaceReason};
pub use progress::{Activity, ProgressLine};
pub use stores::StoreError;
pub use structure::{Structure, Verb};
pub use terraform::TerraformError;
pub use unit::Unit;
pub use unpack::{SIZE_LIMIT, too_large};

use crate::problem::Result;
use crate::state::Address;

/// The addresses, references and ids of a log. None of its other text is kept, as it may hold secrets.
#[derive(Clone, Debug, Default)]
pub struct Log {
    pub errors: Vec<MatchedError>,
    pub progress: Vec<ProgressLine>,
    /// Those of a printed plan.
    pub changes: Vec<PrintedChange>,
    /// It is of tfmend's own plan, whose errors are listed anyway.
    pub is_of_own_plan: bool,
    /// It has the last line of a plan or an apply that worked.
    pub has_ending: bool,
}

impl Log {
    pub fn read(bytes: &[u8]) -> Result<Self> {
        unpack::text(bytes).map(|text| Self::of_text(&text))
    }

    pub fn of_text(text: &str) -> Self {
        let (errors, progress, changes) = reader::read(text);
        let endings = [" complete!", "No changes.", " to add, ", "\"change_summary\""];
        Self {
            has_ending: errors.is_empty() && endings.iter().any(|ending| text.contains(ending)),
            errors,
            progress,
            changes,
            is_of_own_plan: false,
        }
    }

    /// For tfmend's own plan, whose errors are listed anyway.
    pub fn understood(mut self) -> Self {
        self.errors.retain(|error| error.pattern.kind != ErrorKind::General(ErrorClass::NotUnderstood));
        Self { is_of_own_plan: true, ..self }
    }

    /// This log without the units whose folder is more like another source's. `None` if that leaves none of its errors.
    pub fn for_source(&self, label: &str, others: &[&str]) -> Option<Self> {
        let (own, others): (_, Vec<_>) = (Unit::named(label), others.iter().map(|other| Unit::named(other)).collect());
        let is_own = |unit: Unit| others.iter().all(|&other| unit.likeness(other) <= unit.likeness(own));
        let mut log = self.clone();
        log.errors.retain(|error| is_own(error.unit));
        log.progress.retain(|line| is_own(line.unit));
        log.changes.retain(|change| is_own(change.unit));
        (self.errors.is_empty() || !log.errors.is_empty()).then_some(log)
    }
}

/// The instance that one error names in its sentences, for a diagnostic that has no `address` of its own.
pub fn address_in(error: &str) -> Option<Address> {
    address::of(error).filter(|at| at.exact).map(|at| at.address)
}
