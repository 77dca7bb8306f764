//! A new version can bring dates that the configuration lacks.

use crate::diagnosis::rule::{Objection, Outcome, Prerequisite, Rule, RuleCheck};
use crate::diagnosis::situation::Producer;
use crate::stores::{Damage, Effect, HarmKind};

pub const RULE: Rule = Rule {
    id: "azure-version-dates",
    reason: "A rotation policy gives each new version an expiry date. If the configuration sets none, the \
             provider replaces a key to remove the date, which purges all its versions. For a secret it tries to \
             remove the date at every apply. Ignoring the date cures both.",
    check: RuleCheck::Producer(check),
};

fn check(producer: &Producer, outcome: Outcome) -> Option<Objection> {
    let is_key = producer.resource_type.name == "azurerm_key_vault_key";
    let block = producer.block.as_ref().filter(|_| {
        producer.has_new_value() && (is_key || producer.resource_type.name == "azurerm_key_vault_secret")
    })?;
    let newest = producer.surroundings.knowledge.found(producer.reference)?.versions.last()?;
    let dates = [("expiration_date", newest.expires), ("not_before_date", newest.not_before)];
    let is_unwanted = |argument: &&str| block.is_null(argument) && !block.ignores(argument);
    let arguments: Vec<_> =
        dates.into_iter().filter_map(|(argument, date)| date.map(|_| argument)).filter(is_unwanted).collect();
    let (is_replaced, names) = (is_key && arguments.contains(&"expiration_date"), arguments.join(" and "));
    let objection = match outcome {
        _ if arguments.is_empty() => return None,
        Outcome::AsItIs if is_replaced && producer.is_in_state() => Objection::predicts(Effect::harmful(
            Damage::new(HarmKind::Destroy, "delete and purge", "live key", ""),
            "Azure gave the new version an expiry date, and the configuration has none. The next apply purges the key, and creates a new one.",
        )),
        Outcome::Holds(_) if is_replaced => Objection::harmful("the next apply still purges the key")
            .after(Prerequisite::Ignore { arguments, or_new_value: true }),
        Outcome::Holds(_) => Objection::caution(format!(
            "The next apply tries to remove the new version's {names}. To keep that, add it to ignore_changes."
        ))
        .after(Prerequisite::Ignore { arguments, or_new_value: true }),
        _ => return None,
    };
    Some(objection.because(producer.stale?.lead.origin, format!("the new version sets {names}")))
}
