//! Everything in a re-created vault moves together.

use crate::diagnosis::fault::Kind;
use crate::diagnosis::rule::{Objection, Outcome, Rule, RuleCheck};
use crate::diagnosis::situation::Producer;
use crate::stores::Store;

pub const RULE: Rule = Rule {
    id: "azure-awaited-recovery",
    reason: "A secret that is recovered in a re-created vault still has the old vault's id in the state. If the \
             vault were repointed first, the next apply would purge that secret. So the recovery comes first.",
    check: RuleCheck::Producer(check),
};

fn check(producer: &Producer, outcome: Outcome) -> Option<Objection> {
    let stale =
        producer.stale.filter(|stale| matches!(outcome, Outcome::Holds(_)) && stale.kind() == Kind::Replaced)?;
    let address = producer.surroundings.recovering.get(&stale.cause).filter(|_| stale.cause.store() == Store::Azure)?;
    Some(Objection::blocked(format!("recover {address} first, and scan again: both must be repointed together")))
}
