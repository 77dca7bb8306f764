//! Azure ignores the case of a name, and the provider does not.

use crate::diagnosis::rule::{Objection, Outcome, Prerequisite, Rule, RuleCheck};
use crate::diagnosis::situation::Producer;
use crate::stores::Effect;

pub const RULE: Rule = Rule {
    id: "azure-name-case",
    reason: "If a secret was re-created with different upper and lower case in its name, the provider reads that spelling back \
             and replaces the secret. Ignoring `name` is safe whichever spelling Azure gives; changing it is not.",
    check: RuleCheck::Producer(check),
};

fn check(producer: &Producer, outcome: Outcome) -> Option<Objection> {
    let is_secret = producer.resource_type.name == "azurerm_key_vault_secret"
        && producer.stale.is_some_and(|stale| stale.is_recreated());
    let spelled = producer.surroundings.knowledge.found(producer.reference).filter(|_| is_secret)?.name.as_deref()?;
    let configured = producer.block.as_ref().and_then(|block| block.value_of("name")).map(|(name, _)| name);
    let own = configured.or_else(|| producer.attributes()?.text("name").map(str::to_owned))?;
    if own == spelled
        || !own.eq_ignore_ascii_case(spelled)
        || producer.block.as_ref().is_some_and(|block| block.ignores("name"))
    {
        return None;
    }
    let objection = match outcome {
        Outcome::AsItIs if producer.is_in_state() => Objection::predicts(Effect::harmful(
            Effect::PURGES,
            "The name now has different upper and lower case, so the apply purges it and creates it again from the configuration.",
        )),
        Outcome::Holds(_) if producer.block.is_none() => {
            Objection::caution("Add `name` to ignore_changes before any apply, with or without a repair.")
        }
        Outcome::Holds(_) => Objection::harmful("the next apply still purges the live one")
            .after(Prerequisite::Ignore { arguments: vec!["name"], or_new_value: false }),
        _ => return None,
    };
    Some(objection.because(producer.stale?.lead.origin, format!("the new secret is spelled {spelled}")))
}
