//! Puts an error and its remedy into English.

use super::placed::PlacedError;
use super::remedy::LogRemedy;
use super::template::fill;
use super::wording::{ErrorWording, Sentences};
use super::{general, stores, terraform};
use crate::evidence::log::ErrorKind;

pub fn wording(kind: ErrorKind) -> &'static ErrorWording {
    match kind {
        ErrorKind::Terraform(kind) => terraform::wording(kind),
        ErrorKind::Store(kind) => stores::wording(kind),
        ErrorKind::General(class) => general::wording(class),
    }
}

/// What these errors, which are all of one kind, mean.
pub fn meaning(errors: &[&PlacedError]) -> String {
    errors.first().map(|first| fill(wording(first.pattern().kind).means, errors)).unwrap_or_default()
}

pub fn next_step(error: &PlacedError) -> String {
    let Sentences { text, verdict } = sentences(&LogRemedy::decide(error), error.pattern().kind);
    fill(&verdict.unwrap_or(text), &[error])
}

pub fn sentences(remedy: &LogRemedy, kind: ErrorKind) -> Sentences {
    let usual = wording(kind);
    match remedy {
        LogRemedy::Usual => usual.sentences(),
        LogRemedy::UsualWith(commands) => usual.sentences().and_run(commands),
        LogRemedy::Keep => Sentences::new("Keep {it}, which still exist{s}.").and(usual.sentences().text),
        LogRemedy::ForgetGone => {
            Sentences::new("Permanently deleted: {it}.").and("`tfmend fix` removes what is deleted from the state.")
        }
        LogRemedy::Recover(commands) => {
            Sentences::new("Recover {it}, which {is} still recoverable, and leave the state as it is.")
                .and_run(commands)
        }
        LogRemedy::AlreadyImported => {
            Sentences::new("The state has {at} now, so there is nothing to import.").and("Plan again.")
        }
        LogRemedy::Import { id } => Sentences::new("Import {at}, if the object is this configuration's.")
            .and(id.as_ref().map_or_else(
                || "The provider's page for this resource type gives the form of the import id.".to_owned(),
                |id| format!("The import id is {id}."),
            ))
            .and(usual.sentences().text),
        LogRemedy::ImportRecovered => {
            Sentences::new("Recovered since: {it}.").and("Import or put back {at} if it managed that, and apply again.")
        }
        LogRemedy::AlreadyRecovered => Sentences::new("Recovered since: {it}.").and("Run Terraform again."),
        LogRemedy::AlreadyEnabled => Sentences::new("Enabled since: {it}.").and("Run Terraform again."),
        LogRemedy::UseCurrentVersion(id) => Sentences::new(format!("Use the current version, {id}."))
            .and("Forgetting the instance would let an apply make the old value current."),
        LogRemedy::UpdateCollides => {
            Sentences::new("Do not import or remove {at}: it is in the state, and only its update failed.")
        }
        LogRemedy::General(remedy) => remedy.sentences(),
        LogRemedy::Terraform(remedy) => terraform::sentences(remedy),
        LogRemedy::Store(remedy) => remedy.sentences(usual),
    }
}
