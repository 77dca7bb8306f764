//! The objection that three rules share: no apply gives this consumer a working reference.

use crate::config::Edit;
use crate::diagnosis::fault::Kind;
use crate::diagnosis::rule::{Objection, Outcome};
use crate::diagnosis::situation::{Consumer, HeldReference};
use crate::stores::{Effect, Role};

/// Whether an apply could cure the consumer at all. It cannot while a reference needs a recovery or a check.
pub fn is_cured_by_apply(consumer: &Consumer) -> bool {
    let worst = consumer.references.iter().map(|held| held.stale.kind()).min();
    !matches!(worst, Some(Kind::Unverified | Kind::Recoverable))
}

pub fn never_updated(consumer: &Consumer, outcome: Outcome, cure: String, edits: Vec<Edit>) -> Option<Objection> {
    let is_read = |held: &&HeldReference| consumer.role == Role::Reader && held.mention.resource_type().is_some();
    match outcome {
        Outcome::AsItIs if let Some(read) = consumer.references.iter().find(is_read) => {
            Some(Objection::predicts(read.store.effect_of_missing_read()))
        }
        Outcome::AsItIs => {
            Some(Objection::predicts(Effect::plain("No apply changes it: nothing in this state gives it a new value.")))
        }
        Outcome::Applied => Some(Objection::blocked("the configuration must change first").after_edits(cure, edits)),
        _ => None,
    }
}

pub fn what_to_configure(HeldReference { mention, stale, .. }: &HeldReference) -> String {
    let floats = mention.reference.version.exact().is_none() || mention.resource_type().is_some();
    match stale.current() {
        Some(_) => "give it the current reference in the configuration, and apply".to_owned(),
        None if stale.kind() == Kind::Outdated => {
            "give it the current version in the configuration, and apply".to_owned()
        }
        None if stale.is_about_version() && floats => {
            "add a new version, or put a usable one in the configuration and apply".to_owned()
        }
        None if stale.is_lost() => {
            format!(
                "create the {} again, or use another in the configuration; then apply",
                mention.reference.target.noun()
            )
        }
        None => format!("use another {} in the configuration, and apply", mention.reference.target.noun()),
    }
}
