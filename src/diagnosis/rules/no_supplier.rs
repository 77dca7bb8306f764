//! An apply can only pass on what something gives it.

use super::not_updated::{is_cured_by_apply, never_updated, what_to_configure};
use crate::diagnosis::fault::Fault;
use crate::diagnosis::old_name;
use crate::diagnosis::old_parent::ChangedId;
use crate::diagnosis::rule::{Objection, Outcome, Rule, RuleCheck};
use crate::diagnosis::situation::Consumer;
use crate::stores::Effect;

pub const RULE: Rule = Rule {
    id: "no-supplier",
    reason: "If no producer, data source or other state in the configuration gives the attribute a working \
             reference, no apply changes it.",
    check: RuleCheck::Consumer(check),
};

fn check(consumer: &Consumer, outcome: Outcome) -> Option<Objection> {
    let held = consumer.references.iter().find(|held| !held.is_supplied).filter(|_| is_cured_by_apply(consumer))?;
    if let Fault::Expired { .. } = held.stale.lead.fault {
        let step = format!("add a new version of the {}", held.stale.cause.noun());
        return match outcome {
            Outcome::AsItIs => Some(Objection::predicts(Effect::plain("Whatever checks the expiry date refuses it."))),
            Outcome::Applied => Some(Objection::blocked("it has no usable version").after_step(step)),
            _ => None,
        };
    }
    let ids = ChangedId::of(&held.mention.reference, held.stale, held.store)
        .filter(|_| held.mention.resource_type().is_some());
    let edit = ids.zip(consumer.case.block(consumer.holder)).and_then(|(ids, block)| ids.edit(&block));
    let of_name = old_name::edits_of_reader(consumer.case, held.mention, held.stale);
    never_updated(consumer, outcome, what_to_configure(held), edit.into_iter().chain(of_name).collect())
}
