//! Load, check, stage, review, write: what both front ends call.

mod adoptions;
mod checking;
mod decision;
pub mod demo;
mod earlier;
mod editing;
mod further;
mod hints;
mod inputs;
mod multi_state_scan;
mod past;
mod planning;
mod rehearsal;
mod review;
mod session;
mod undo;

pub use decision::Permission;
pub use inputs::Inputs;
pub use multi_state_scan::MultiStateScan;
pub use rehearsal::{Rehearsed, Revision};
pub use review::{Review, Written};
pub use session::{Loaded, Session};
pub use undo::{Undo, describe_entry};

/// Told what a slow step is doing.
pub type Say<'a> = &'a (dyn Fn(&str) + Sync);
pub use earlier::{BackendVersion, describe_version};
