//! Puts an error and its remedy into English.

use super::deletions::{DEPOSED_IS_LEFT, KEEP_THE_ADDRESS};
use super::placed::PlacedError;
use super::remedy::LogRemedy;
use super::template::fill;
use super::terraform;
use super::wording::Sentences;
use crate::evidence::log::{ErrorKind, ErrorPattern};

/// What these errors, which are all of one kind, mean.
pub fn meaning(errors: &[&PlacedError]) -> String {
    errors.first().map(|first| fill(first.pattern().means, errors)).unwrap_or_default()
}

pub fn next_step(error: &PlacedError) -> String {
    let Sentences { text, verdict } = sentences(&LogRemedy::decide(error), error.pattern());
    fill(&verdict.unwrap_or(text), &[error])
}

pub fn sentences(remedy: &LogRemedy, pattern: &ErrorPattern<ErrorKind>) -> Sentences {
    let usual = Sentences::new(pattern.next).and(pattern.detail);
    match remedy {
        LogRemedy::Usual => usual,
        LogRemedy::UsualWith(commands) => usual.and_run(commands),
        LogRemedy::Keep => Sentences::new("Keep {it}, which still exist{s}.").and(usual.text),
        LogRemedy::ForgetGone => Sentences::new("Other evidence shows that {it} {is} permanently deleted.")
            .and("`tfmend fix` removes what is deleted from the state."),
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
            .and(usual.text),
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
        LogRemedy::CollidesWithItself(collision) => collision.sentences(),
        LogRemedy::DestroyDeposed { is_in_use } => {
            let next = match is_in_use {
                true => "Move what still uses the old object of {at} to the new one, and apply again.",
                false => "Remove the cause of the error, and apply again to destroy the old object of {at}.",
            };
            Sentences::new(next).and(DEPOSED_IS_LEFT).and(KEEP_THE_ADDRESS)
        }
        LogRemedy::General(remedy) => remedy.sentences(),
        LogRemedy::Terraform(remedy) => terraform::sentences(remedy, usual),
        LogRemedy::Store(remedy) => remedy.sentences(usual),
    }
}
