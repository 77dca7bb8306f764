//! An import brings no proof of who wrote the live value.

use crate::diagnosis::rule::{Objection, Outcome, Prerequisite, Rule, RuleCheck};
use crate::diagnosis::situation::{Membership, Producer};
use crate::evidence::Origin;
use crate::stores::{ReadsBack, WRITE_ONLY};

pub const RULE: Rule = Rule {
    id: "imported-value",
    reason: "An import of a write-only secret would store the value in the state, so it needs an earlier snapshot \
             instead. For any other secret that is only declared, the value must be ignored first, unless it was \
             never rotated and a plan can compare it. So must an argument that the import loses, if setting it \
             would write the value.",
    check: RuleCheck::Producer(check),
};

fn check(producer: &Producer, outcome: Outcome) -> Option<Objection> {
    let is_import =
        matches!(producer.membership, Membership::InLog | Membership::Declared) && matches!(outcome, Outcome::Holds(_));
    let (writing, block) =
        producer.resource_type.applying.value.as_ref().zip(producer.block.as_ref()).filter(|_| is_import)?;
    if [writing.write_only, writing.write_only_version].into_iter().any(|argument| !block.is_null(argument)) {
        return Some(Objection::blocked(format!("{WRITE_ONLY}. Add an earlier state with --previous")));
    }
    let is_enforced = |argument: &&str| !block.is_null(argument) && !block.ignores(argument);
    let may_match = |argument: &&str| {
        writing.reads != ReadsBack::Nothing
            && is_as_first_written(producer, writing.own_version_prefix)
            && block.value_of(argument).is_some()
    };
    let value = writing.arguments.iter().copied().find(is_enforced).filter(|argument| !may_match(argument));
    let lost = producer.resource_type.lost_by_import.iter().copied().filter(is_enforced);
    let arguments: Vec<_> = value.into_iter().chain(lost).collect();
    (producer.membership == Membership::Declared && !arguments.is_empty()).then(|| {
        let evidence = format!("{} sets {}, and does not ignore changes", block.location(), arguments.join(" and "));
        Objection::harmful("the next apply writes over the live value")
            .after(Prerequisite::Ignore { arguments, or_new_value: false })
            .because(Origin::Config, evidence)
    })
}

fn is_as_first_written(producer: &Producer, own_version_prefix: Option<&str>) -> bool {
    let Some(presence) = producer.surroundings.knowledge.found(producer.reference) else { return false };
    match own_version_prefix.zip(presence.survivor()) {
        Some((prefix, newest)) => newest.id.starts_with(prefix),
        None => !presence.has_later_version(),
    }
}
