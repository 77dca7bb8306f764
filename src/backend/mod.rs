//! Where states live: reading and writing them, their backups and history, and rehearsing a repair.

mod access;
mod complaint;
mod files;
mod history;
mod in_place;
mod layout;
mod lock;
pub mod platform;
mod program;
mod rehearsal;
mod source;
mod variables;
mod write;

pub use access::{Access, Binary, Cancel};
pub use files::{read_limited, write_new, write_over};
pub use history::{Entry, History, Status};
pub use rehearsal::{Action, Plan, PlanOutcome, Rehearsal, rehearse};
pub use source::Source;
pub use write::{Receipt, write};
