//! A forced repair does not make the warning go away.

use crate::diagnosis::configured_value::ConfiguredValue;
use crate::diagnosis::rule::{Objection, Outcome, Rule, RuleCheck};
use crate::diagnosis::situation::Producer;
use crate::stores::{Condition, Effect};

pub const RULE: Rule = Rule {
    id: "adopted-value",
    reason: "After a repoint to a rotated version, the state looks healthy. tfmend's history still shows the \
             repoint, so the warning stays while the configuration enforces the old value. This rule is not about \
             the repair `adopt`.",
    check: RuleCheck::Producer(check),
};

fn check(producer: &Producer, outcome: Outcome) -> Option<Objection> {
    let repointing =
        producer.case().evidence.repointed.get(&producer.address).filter(|_| outcome == Outcome::AsItIs)?;
    producer
        .attributes()
        .filter(|attributes| producer.is_in_state() && attributes.text("id") == Some(&repointing.id))?;
    let ConfiguredValue::Enforced(argument) = ConfiguredValue::of(producer)? else { return None };
    let (configured, _) = producer.block.as_ref()?.value_of(argument)?;
    let before = repointing.before.as_deref()?;
    let earlier = before.attributes(before.find(&producer.address)?);
    // Before the repair, the state had the old value; or the new one, if a refresh had seen it.
    let was_refreshed = matches!((producer.resource_type.read)(&earlier)?.condition, Condition::Superseded(Some(_)));
    let is_old_value = (earlier.text(argument) == Some(&configured)) != was_refreshed;
    is_old_value.then(|| Objection::predicts(Effect::harmful(
Effect::ROLLS_BACK,
"tfmend pointed it at a value that was changed outside Terraform, and the next apply writes the old value back. \
             Add the value's argument to ignore_changes, or put the new value in the configuration.",
)))
}
