//! Whether an apply is safe: a real plan, read together with what the stores say. Only this module can clear one.
//!
//! Every change gets a `Ruling`. `docs/guard.md` has the rules in words.

mod abandonment;
mod allowances;
mod author;
mod comparison;
mod consumers;
mod create;
mod delete;
mod earlier;
mod forced;
mod generator;
mod hazards;
mod judge;
mod key_writers;
mod last_copy;
mod mark;
mod mix_ups;
mod old_values;
mod other_types;
mod outlook;
mod planned_value;
mod refresh_only;
mod remark;
mod retired;
mod reversal;
mod rotations;
mod ruling;
mod rulings;
mod sources;
mod unsaved;
mod untried;
mod update;
mod users;
mod valuables;
mod value_rule;
mod value_write;
mod words;

pub use judge::Subject;
pub use outlook::{ApplyStatus, Basis, Outlook, Removal, RuledChange, Unjudged};
pub use remark::{Assumption, Gap, Notice, Remark};
pub use ruling::{
    Accident, Doubt, Failure, FailureCause, Harm, HarmCause, Harmless, Ruling, Sign, Uncertainty, ValueSource,
};
pub use rulings::judge;
