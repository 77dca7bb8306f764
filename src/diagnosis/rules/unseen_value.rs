//! The same danger as `enforced-value`, where the configuration cannot be read.

use crate::diagnosis::configured_value::ConfiguredValue;
use crate::diagnosis::rule::{Objection, Outcome, Rule, RuleCheck};
use crate::diagnosis::situation::Producer;
use crate::stores::{NewVersion, ReadsBack};

pub const RULE: Rule = Rule {
    id: "unseen-value",
    reason: "Without the instance's configuration, tfmend cannot tell whether the old value is enforced. Where \
             the repair would make a rollback possible, you must choose it yourself. Where an apply rolls back \
             with or without the repair, it is recommended with a caution.",
    check: RuleCheck::Producer(check),
};

fn check(producer: &Producer, outcome: Outcome) -> Option<Objection> {
    let value = producer
        .resource_type
        .enforced_value()
        .filter(|_| matches!(outcome, Outcome::Holds(_)) && producer.has_new_value())?;
    let (ConfiguredValue::Unseen, argument) = (ConfiguredValue::of(producer)?, value.arguments[0]) else { return None };
    let makes_nothing_worse = value.reads == ReadsBack::Newest
        && producer.is_in_state()
        && producer.resource_type.new_version == NewVersion::Repoint;
    if makes_nothing_worse {
        return Some(Objection::caution(format!(
            "Its configuration was not found. Unless that ignores changes to {argument}, the next apply writes the old value back, with or without a repair."
        )));
    }
    let objection = Objection::harmful(format!(
        "unless {argument} is ignored or write-only, the next apply rolls the password back"
    ))
    .after_edits(format!("make sure that changes to {argument} are ignored"), None)
    .with_caution(
        "Its configuration was not found. Give --config DIR, or choose the repair with --repoint or --put-back.",
    );
    Some(objection.needing_plan())
}
