//! A new value replaces the version that the instance stands for, whichever that is by then.

use crate::diagnosis::configured_value::replaces_own_version;
use crate::diagnosis::rule::{Objection, Outcome, Rule, RuleCheck};
use crate::diagnosis::situation::Producer;

pub const RULE: Rule = Rule {
    id: "pending-value",
    reason: "If the configuration has a new value for a Google version, the next apply destroys the version that the \
             instance stands for. After a repoint, that is the rotated version. So the apply is recommended instead: \
             it destroys only the version that Terraform wrote.",
    check: RuleCheck::Producer(check),
};

fn check(producer: &Producer, outcome: Outcome) -> Option<Objection> {
    (matches!(outcome, Outcome::Holds(_)) && replaces_own_version(producer)).then(|| {
        Objection::harmful("the configuration has a new value, so the next apply destroys the rotated version")
    })
}
