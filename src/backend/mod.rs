//! Where states live: reading and writing them, their backups and history, and running plans.

mod access;
mod complaint;
mod edited;
mod editor;
mod files;
mod history;
mod in_place;
mod layout;
mod lock;
mod planning;
pub mod platform;
mod program;
mod source;
mod stacks;
mod variables;
mod versions;
mod write;

pub use access::{Access, Binary, Cancel};
pub use editor::run_editor;
pub use files::{read_limited, write_new, write_over};
pub use history::{Entry, History, WriteStatus};
pub use planning::{PlanFailure, RawPlan, Rehearsal, plan_as_it_is, read_plan};
pub use source::Source;
pub use stacks::find_stacks;
pub use versions::{StoredVersion, Versions};
pub use write::{Receipt, require_writable, text_of, write};
