//! A recovery does not bring everything back.

use crate::diagnosis::rule::{Objection, Outcome, Rule, RuleCheck};
use crate::diagnosis::situation::Producer;
use crate::stores::Store;

pub const RULE: Rule = Rule {
    id: "azure-recovered-vault",
    reason: "A recovered vault has lost its role assignments and its Event Grid subscriptions.",
    check: RuleCheck::Producer(check),
};

fn check(producer: &Producer, outcome: Outcome) -> Option<Objection> {
    let is_vault = producer.target().store() == Store::Azure && producer.is_cause_container() && producer.owns_cause();
    (is_vault && outcome == Outcome::Recovered).then(|| {
        Objection::caution(
            "The vault's role assignments and Event Grid subscriptions are not recovered. Create them again.",
        )
    })
}
