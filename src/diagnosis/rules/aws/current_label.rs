//! `version_stages` can make an old version the current one.

use crate::diagnosis::fault::Kind;
use crate::diagnosis::rule::{Objection, Outcome, Rule, RuleCheck};
use crate::diagnosis::situation::Producer;
use crate::stores::Effect;

pub const RULE: Rule = Rule {
    id: "aws-current-label",
    reason: "If the configuration gives a version the label AWSCURRENT, the next apply moves that label back from \
             the rotated version.",
    check: RuleCheck::Producer(check),
};

fn check(producer: &Producer, outcome: Outcome) -> Option<Objection> {
    let (argument, label) = producer.resource_type.applying.current_label?;
    let block = producer
        .block
        .as_ref()
        .filter(|_| outcome == Outcome::AsItIs && producer.is_in_state() && producer.kind() == Some(Kind::Outdated))?;
    (!block.is_null(argument) && !block.ignores(argument) && block.hard_codes(label).is_some()).then(|| {
        Objection::predicts(Effect::harmful(
            Effect::ROLLS_BACK,
            "Its version_stages ask for AWSCURRENT, so the next apply makes the old version current again.",
        ))
    })
}
