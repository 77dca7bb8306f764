//! A forget rests on the cloud's or the operator's word.

use crate::diagnosis::fault::Kind;
use crate::diagnosis::rule::{Objection, Outcome, Rule, RuleCheck};
use crate::diagnosis::situation::Producer;
use crate::evidence::Origin;
use crate::stores::Class;

pub const RULE: Rule = Rule {
    id: "unproven-deletion",
    reason: "A log or a state shows only what was true once, and your word about one version says nothing about \
             later ones. If a newer version exists, the apply after a forget writes the configured value over it. \
             So the cloud must be asked first.",
    check: RuleCheck::Producer(check),
};

fn check(producer: &Producer, outcome: Outcome) -> Option<Objection> {
    let stale = producer.stale.filter(|stale| outcome == Outcome::Absent && stale.kind() == Kind::Gone)?;
    let is_proven = match stale.lead.origin {
        Origin::Operator => !stale.is_about_version() || stale.cause.class() == Class::Key,
        origin => origin.is_cloud(),
    };
    (!is_proven && stale.current().is_none()).then(|| {
        Objection::harmful(format!("if a newer version exists, {}", producer.resource_type.effects.forgotten))
            .after_step("check the cloud: a newer version may exist, and the apply after a forget would overwrite it")
    })
}
