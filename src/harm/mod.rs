//! Whether an apply is safe: a real plan, read together with what the stores say. Only this module can clear one.

mod authorship;
mod create;
mod delete;
mod generator;
mod judge;
mod outlook;
mod planned_value;
mod rotation;
mod sources;
mod update;
mod users;
mod words;

pub use judge::{Subject, judge};
pub use outlook::{ApplyStatus, Basis, Doubt, Failure, Harm, HarmCause, Outlook, Removal, Uncertainty};
