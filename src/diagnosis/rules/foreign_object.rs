//! The same name does not prove the same owner.

use crate::diagnosis::fault::Kind;
use crate::diagnosis::rule::{Objection, Outcome, Rule, RuleCheck};
use crate::diagnosis::situation::{Membership, Producer};
use crate::stores::Class;

pub const RULE: Rule = Rule {
    id: "foreign-object",
    reason: "A scan compares no secret values, so it cannot tell that a re-created or imported object is yours, \
             or that the configuration describes it. It asks you to check.",
    check: RuleCheck::Producer(check),
};

fn check(producer: &Producer, outcome: Outcome) -> Option<Objection> {
    let (Outcome::Holds(_), noun) = (outcome, producer.target().noun()) else { return None };
    let is_yours = || format!("Check that no other configuration manages this {noun}.");
    match producer.membership {
        _ if producer.stale.is_some_and(|stale| stale.is_moved()) => None,
        Membership::InLog => Some(Objection::caution(is_yours())),
        Membership::Declared => Some(Objection::caution(is_yours()).needing_plan()),
        _ if producer.target().class() == Class::Alias => {
            Some(Objection::caution("If it was moved to rotate the key, configure the new key before you apply."))
        }
        _ if producer.owns_cause() && producer.kind() == Some(Kind::Replaced) => Some(Objection::caution(format!(
            "Check that your team created the new {noun}: tfmend compares no secret values. If the configuration describes it differently, the next apply replaces it."
        ))),
        Membership::InSnapshot { is_logged: false }
            if !producer.surroundings.knowledge.is_checked(producer.reference) =>
        {
            Some(Objection::caution(
                "The cloud has not confirmed that it exists. If it does not, the next refresh drops it again.",
            ))
        }
        _ => None,
    }
}
