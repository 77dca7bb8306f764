//! A successor's values are not read, so only a plan can compare them.

use crate::diagnosis::fault::Fault;
use crate::diagnosis::rule::{Objection, Outcome, Rule, RuleCheck};
use crate::diagnosis::situation::Producer;

pub const RULE: Rule = Rule {
    id: "successor",
    reason: "A successor may hold other values than the configuration, or get its name from a place that tfmend \
             cannot see. So only a plan can clear a move.",
    check: RuleCheck::Producer(check),
};

fn check(producer: &Producer, outcome: Outcome) -> Option<Objection> {
    let is_move = matches!((&producer.stale?.lead.fault, outcome), (Fault::Moved { .. }, Outcome::Holds(_)));
    is_move.then(|| Objection::default().needing_plan())
}
