//! A mount is usually moved on purpose.

use crate::diagnosis::rule::{Objection, Outcome, Rule, RuleCheck};
use crate::diagnosis::situation::Producer;

pub const RULE: Rule = Rule {
    id: "vault-moved-mount",
    reason: "A mount that was moved keeps its secrets, and its users may have the new path already. So the state \
             follows the mount, and moving the mount back is only offered.",
    check: RuleCheck::Producer(check),
};

fn check(producer: &Producer, outcome: Outcome) -> Option<Objection> {
    (producer.stale?.is_moved() && outcome == Outcome::Recovered)
        .then(|| Objection::discouraged("move the mount back; whatever uses the new path stops working"))
}
