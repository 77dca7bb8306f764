//! Load, check, stage, review, write: what both front ends call.

mod account;
mod adopting;
mod afterwards;
mod checking;
mod decision;
pub mod demo;
mod earlier;
mod editing;
mod further;
mod hints;
mod inputs;
mod joint_write;
mod multi_state_scan;
mod narrowing;
mod old_values;
mod order;
mod past;
mod patch_file;
mod pending;
mod permit;
mod planning;
mod quick_rehearsal;
mod reach;
mod record;
mod rehearsal;
mod repointings;
mod review;
mod second_look;
mod session;
mod shared_edits;
mod surgery;
mod timelines;
mod undo;

pub use decision::Permission;
pub use inputs::Inputs;
pub use joint_write::{WriteOutcome, readiness_of, write_together};
pub use multi_state_scan::MultiStateScan;
pub use pending::PendingRepairs;
pub use permit::{Destination, Grounds, Permit};
pub use reach::{Estate, EstateStack, OtherRehearsal};
pub use record::incident_record;
pub use rehearsal::{Rehearsed, Revision};
pub use review::{Review, Written, here};
pub use second_look::SecondLooks;
pub use session::{Loaded, Session};
pub use undo::{Undo, describe_entry, entries_by_source, sources_with_history, writes_of_repair};

/// Told what a slow step is doing.
pub type Say<'a> = &'a (dyn Fn(&str) + Sync);
pub use earlier::{BackendVersion, describe_version};
