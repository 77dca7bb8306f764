//! Masked diffs, reports and exports. Whatever comes from a state stays text in each of them.

pub mod apply;
pub mod comparison;
pub mod copies;
pub mod diff;
pub mod estate;
pub mod events;
pub mod export;
pub mod file_diff;
pub mod finding;
pub mod guard;
mod holders;
mod invocation;
pub mod json;
mod line;
pub mod masking;
mod next_step;
pub mod readable;
pub mod record;
pub mod references;
mod renewal;
pub mod report;
mod said;
pub mod summary;
pub mod timeline;
mod variables;
pub mod verdict;
mod work;
pub mod write_up;

pub use invocation::Invocation;
pub use line::{Line, Tone};
pub use next_step::{NextStep, StepPurpose};
pub use said::Said;
pub use variables::TypedVariables;
pub mod wrapping;
