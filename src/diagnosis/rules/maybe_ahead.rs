//! Two ids do not show which is the later.

use crate::diagnosis::hard_coded::WrittenReference;
use crate::diagnosis::rule::{Objection, Outcome, Rule, RuleCheck};
use crate::diagnosis::situation::{Consumer, HeldReference};
use crate::evidence::Origin;

pub const RULE: Rule = Rule {
    id: "maybe-ahead",
    reason: "Without the cloud, a consumer that differs from its producer is taken to be behind. If nothing \
             computes the consumer's reference, someone may have put a newer one in by hand.",
    check: RuleCheck::Consumer(check),
};

fn check(consumer: &Consumer, outcome: Outcome) -> Option<Objection> {
    let may_be_ahead = |HeldReference { mention, stale, is_supplied, store }: &&HeldReference| {
        let own = &mention.reference;
        // Numbered versions have an order, and a producer that held this version has seen it succeeded.
        let is_numbered = own.version.exact().is_some_and(|id| id.parse::<u64>().is_ok());
        let was_held = || {
            consumer
                .case
                .inventory
                .naming(&own.target)
                .any(|it| it.resource_type().is_some() && it.reference.version == own.version)
        };
        let is_computed = *is_supplied
            && WrittenReference::stale(mention, stale, *store)
                .is_none_or(|it| it.in_block(consumer.case, mention).is_none());
        matches!(stale.lead.origin, Origin::State | Origin::OtherState)
            && stale.current().is_some()
            && !(stale.is_about_version() && (is_numbered || was_held()))
            && !is_computed
    };
    let held = consumer.references.iter().filter(|_| outcome == Outcome::Applied).find(may_be_ahead)?;
    let what = if held.mention.reference.version.exact().is_some() && held.stale.is_about_version() {
        "version"
    } else {
        "id"
    };
    Some(Objection::caution(format!(
        "The state does not show which {what} is newer. If someone set this one by hand, check the cloud first."
    )))
}
