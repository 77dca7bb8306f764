//! The provider looks for vaults in one subscription.

use crate::diagnosis::rule::{Objection, Outcome, Rule, RuleCheck};
use crate::diagnosis::situation::Producer;
use crate::stores::azure::is_other_subscription;

pub const RULE: Rule = Rule {
    id: "azure-other-subscription",
    reason: "If the new vault is in another subscription than the provider's, a refresh can drop its contents \
             from the state.",
    check: RuleCheck::Producer(check),
};

fn check(producer: &Producer, outcome: Outcome) -> Option<Objection> {
    let Outcome::Holds(Some(to)) = outcome else { return None };
    is_other_subscription(producer.reference, to).then(|| {
        Objection::caution(
            "The new vault is in another subscription. Set that subscription_id in the provider, or a refresh can drop the vault's contents.",
        )
    })
}
