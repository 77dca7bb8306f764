//! Another key cannot decrypt the data.

use crate::diagnosis::fault::Kind;
use crate::diagnosis::rule::{Objection, Outcome, Rule, RuleCheck};
use crate::diagnosis::situation::{Consumer, HeldReference};
use crate::stores::{Effect, Role, Usage};

pub const RULE: Rule = Rule {
    id: "lost-key",
    reason: "If a consumer's key is gone, the next apply gives it a new key, and may replace it. What the old key \
             encrypted cannot be read.",
    check: RuleCheck::Consumer(check),
};

fn check(consumer: &Consumer, outcome: Outcome) -> Option<Objection> {
    let loses_key = |held: &HeldReference| {
        held.is_supplied && held.mention.usage == Usage::Pinned && held.stale.kind() == Kind::Gone
    };
    let is_at_risk = consumer.role == Role::Consumer
        && consumer.holder.instance().is_some()
        && consumer.references.iter().any(loses_key);
    match outcome {
        Outcome::AsItIs if is_at_risk => Some(Objection::predicts(Effect::plain(
            "The next apply gives it another key, which cannot decrypt its data.",
        ))),
        Outcome::Applied if is_at_risk => {
            Some(Objection::caution("Another key can force its replacement. Save its data, and read the plan."))
        }
        _ => None,
    }
}
