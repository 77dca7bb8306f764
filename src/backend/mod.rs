//! Where states live: reading and writing them, their backups and history, and running plans.

mod access;
mod complaint;
mod edited;
mod editor;
mod files;
mod folder;
mod hcp;
mod headline;
mod history;
mod in_place;
mod layout;
mod lock;
mod notices;
mod planning;
pub mod platform;
mod program;
mod source;
mod stacks;
mod variables;
mod versions;
mod wrapper;
mod write;

pub use access::{Access, Binary, Cancel};
pub use complaint::Complaint;
pub use editor::run_editor;
pub use files::{paths_starting_with, read_limited, write_new, write_over};
pub use folder::{remove_leftovers, write_new_state};
pub use history::{Entry, History, WriteStatus};
pub use notices::Notices;
pub use planning::{PlanFailure, RawPlan, Rehearsal, plan_as_it_is, read_plan};
pub use source::Source;
pub use stacks::find_stacks;
pub use versions::{StoredVersion, Versions};
pub use write::{Receipt, require_writable, text_of, write};
