//! After a purge, the state often has the only copy of a value.

use crate::diagnosis::rule::{Objection, Outcome, Rule, RuleCheck};
use crate::diagnosis::situation::Producer;

pub const RULE: Rule = Rule {
    id: "last-copy",
    reason: "A state can hold the only copy of a deleted secret's value. After a forget, that copy is only in tfmend's \
             backup. It is the value of the last refresh, so it may be older than the last rotation.",
    check: RuleCheck::Producer(check),
};

fn check(producer: &Producer, outcome: Outcome) -> Option<Objection> {
    producer.last_copy()?;
    match outcome {
        Outcome::Absent => Some(Objection::caution(
            "The state may hold the last copy of a value. After a forget, it is only in tfmend's backup. Keep that backup.",
        )),
        Outcome::Recovered => Some(Objection::caution(
            "The state has the values that Terraform last saw. A value that was changed after that is not in the state.",
        )),
        _ => None,
    }
}
