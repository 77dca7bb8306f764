//! What Terraform itself was destroying is not brought back.

use crate::diagnosis::rule::{Objection, Outcome, Rule, RuleCheck};
use crate::diagnosis::situation::Producer;

pub const RULE: Rule = Rule {
    id: "meant-deletion",
    reason: "If a log shows that Terraform deleted an object and only failed to purge it, the deletion was meant. A \
             recovery is offered, and not recommended.",
    check: RuleCheck::Producer(check),
};

fn check(producer: &Producer, outcome: Outcome) -> Option<Objection> {
    let is_meant =
        outcome == Outcome::Recovered && producer.surroundings.knowledge.log.unpurged.contains(&producer.address);
    is_meant.then(|| {
        Objection::discouraged("Terraform deleted it on purpose")
            .after_step("turn the provider's purge off, and plan again")
    })
}
