//! Producers are repaired, and consumers are not.

use crate::diagnosis::rule::{Objection, Outcome, Rule, RuleCheck};
use crate::diagnosis::situation::Consumer;

pub const RULE: Rule = Rule {
    id: "deployed-reference",
    reason: "A consumer's state is a true record of what is deployed. Rewriting it changes nothing that runs, and \
             forgetting it leaves it deployed and unmanaged.",
    check: RuleCheck::Consumer(check),
};

fn check(_: &Consumer, outcome: Outcome) -> Option<Objection> {
    match outcome {
        Outcome::Holds(_) => {
            Some(Objection::harmful("the running resource does not change, and the state then hides that"))
        }
        Outcome::Absent => {
            Some(Objection::harmful("it stays deployed but unmanaged, and the next apply tries to create it again"))
        }
        _ => None,
    }
}
