//! The old value never wins.

use crate::diagnosis::configured_value::ConfiguredValue;
use crate::diagnosis::fault::Kind;
use crate::diagnosis::rule::{Objection, Outcome, Prerequisite, Rule, RuleCheck};
use crate::diagnosis::situation::Producer;
use crate::evidence::Origin;
use crate::stores::Effect;

pub const RULE: Rule = Rule {
    id: "enforced-value",
    reason: "If the configuration sets a secret's value and does not ignore changes to it, an apply after a \
             rotation writes the old value back. So a repoint, a put-back or an import of a rotated secret waits \
             until the value is ignored, the configuration has the new value, or its generator adopts it.",
    check: RuleCheck::Producer(check),
};

fn check(producer: &Producer, outcome: Outcome) -> Option<Objection> {
    let value = ConfiguredValue::of(producer).filter(|_| producer.has_new_value())?;
    let is_worse_after_repair = producer.resource_type.is_one_version();
    match (value, outcome) {
        (ConfiguredValue::Enforced(_), Outcome::AsItIs) => Some(Objection::predicts(if_left_alone(producer)?)),
        (ConfiguredValue::Enforced(argument), Outcome::Holds(_)) => {
            let objection =
                Objection::harmful("the next apply puts the configured value back in place of the rotated one")
                    .after(Prerequisite::Ignore { arguments: vec![argument], or_new_value: true });
            Some(match &producer.block {
                Some(block) => objection.because(
                    Origin::Config,
                    format!("{} sets {argument}, and ignore_changes does not list it", block.location()),
                ),
                None => objection.because(Origin::Plan, format!("it changes {argument}")),
            })
        }
        (ConfiguredValue::Changed(_), Outcome::AsItIs) if producer.is_in_state() => Some(Objection::predicts(
            Effect::plain("The configuration has a new value. Only a plan shows whether that is the live value."),
        )),
        (ConfiguredValue::Changed(argument), Outcome::Holds(_)) => {
            let objection =
                Objection::caution(format!("Check that the new {argument} in the configuration is the live value."));
            Some(if is_worse_after_repair || !producer.is_in_state() { objection.needing_plan() } else { objection })
        }
        (ConfiguredValue::Ignored(argument, at), Outcome::Holds(_)) => {
            Some(Objection::default().because(Origin::Config, format!("{at} ignores changes to {argument}")))
        }
        (ConfiguredValue::WriteOnly(at), Outcome::Holds(_)) => {
            Some(Objection::default().because(Origin::Config, format!("{at} sets the value write-only")))
        }
        _ => None,
    }
}

fn if_left_alone(producer: &Producer) -> Option<Effect> {
    let stale = producer.stale.filter(|_| producer.is_in_state())?;
    // In a re-created secret the instance's number can be the live version's, whose value the refresh then reads.
    let finds_new_value = stale.current().is_some_and(|to| to.version == producer.reference.version);
    let effect =
        if finds_new_value { crate::stores::Effects::USUAL.enforced } else { producer.resource_type.effects.enforced };
    (effect.harm.is_some() && stale.kind() != Kind::Unverified).then_some(effect)
}
