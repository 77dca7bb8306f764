//! What to know before enabling what a consumer uses.

use crate::diagnosis::rule::{Objection, Outcome, Rule, RuleCheck};
use crate::diagnosis::situation::{Consumer, HeldReference};

pub const RULE: Rule = Rule {
    id: "disabled-on-purpose",
    reason: "A version or a key may have been disabled on purpose, such as after a leak.",
    check: RuleCheck::Consumer(check),
};

fn check(consumer: &Consumer, outcome: Outcome) -> Option<Objection> {
    let is_disabled = |held: &HeldReference| held.stale.recovery().is_some_and(|recovery| recovery.disabled);
    (outcome == Outcome::Recovered && consumer.references.iter().any(is_disabled))
        .then(|| Objection::caution("Check that it was not disabled on purpose, for example after a leak."))
}
