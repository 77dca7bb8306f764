//! Reads a Terraform log into typed facts: which errors it has, what they name, and what happened to each instance.
//!
//! `excerpt` finds the few places worth a look, `wrapper` and `message` undo what stands around them, and `matched`
//! tries each message against the `catalog`. No state is needed here. `diagnosis::log` decides and advises.

pub mod aws;
pub mod azure;
pub mod google;
pub mod vault;

mod address;
mod catalog;
mod change;
mod error_pattern;
mod excerpt;
mod id;
mod loose_regex;
mod masking;
mod matched;
mod message;
mod named;
mod noun;
mod progress;
mod reader;
mod store_syntax;
mod stores;
mod terraform;
mod unit;
mod wrapper;

pub use address::LoggedAddress;
pub use catalog::ErrorKind;
pub use error_pattern::{ErrorPattern, Proves};
pub use loose_regex::squeeze;
pub use matched::MatchedError;
pub use named::NamedParts;
pub use noun::Noun;
pub use progress::{Activity, ProgressLine};
pub use stores::StoreError;
pub use terraform::TerraformError;
pub use unit::Unit;

use crate::problem::Problem;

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
    pub errors: Vec<MatchedError>,
    pub progress: Vec<ProgressLine>,
}

impl Log {
    pub fn read(bytes: &[u8]) -> Self {
        // A byte order mark overrules the encoding, which covers PowerShell's UTF-16.
        let (errors, progress) = reader::read(&encoding_rs::UTF_8.decode(bytes).0);
        Self { errors, progress }
    }

    /// This log without the units whose folder is more like another source's. `None` if that leaves none of its errors.
    pub fn for_source(&self, label: &str, others: &[&str]) -> Option<Self> {
        let (own, others): (_, Vec<_>) = (Unit::named(label), others.iter().map(|other| Unit::named(other)).collect());
        let is_own = |unit: Unit| others.iter().all(|&other| unit.likeness(other) <= unit.likeness(own));
        let mut log = self.clone();
        log.errors.retain(|error| is_own(error.unit));
        log.progress.retain(|line| is_own(line.unit));
        (self.errors.is_empty() || !log.errors.is_empty()).then_some(log)
    }
}
