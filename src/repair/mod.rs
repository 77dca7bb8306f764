//! From findings and choices to a patch; applying and inverting it.

mod adoption;
mod apply;
mod attribute;
mod file_change;
mod handover;
mod operation;
mod outputs;
mod patch;
mod preview;
pub mod push;
mod rename;
mod repairs;
mod replay;
mod selection;
mod staging;

pub use adoption::{NewResult, ResultChange, ResultOrigin};
pub use attribute::SetByHand;
pub use file_change::FileChange;
pub use handover::{Handover, StackPatch};
pub use operation::Operation;
pub use outputs::OutputChange;
pub use patch::{ObjectAddress, Patch, Set, SnapshotId, StateChange};
pub use preview::{Approved, Preview};
pub use repairs::Repairs;
pub use selection::Selection;
pub use staging::Staging;
