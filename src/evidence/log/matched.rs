//! One recognised error, cut down to what it names.

use std::sync::LazyLock;

use super::address::{self, LoggedAddress};
use super::catalog::{self, ErrorKind};
use super::change::ValueChange;
use super::error_pattern::{ErrorPattern, Proves};
use super::loose_regex::{captures, squeeze};
use super::message::{LogMessage, MessageKind};
use super::named::NamedParts;
use super::progress::ProgressLine;
use super::terraform::TerraformError;
use super::unit::Unit;

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct MatchedError {
    pub pattern: ErrorPattern<ErrorKind>,
    pub unit: Unit,
    pub at: Option<LoggedAddress>,
    pub named: NamedParts,
    pub change: Option<ValueChange>,
}

static SIGNS: LazyLock<Vec<(String, ErrorPattern<ErrorKind>)>> = LazyLock::new(|| {
    let signs = |pattern: ErrorPattern<ErrorKind>| {
        pattern.signs.iter().map(move |sign| (squeeze(sign).to_ascii_lowercase(), pattern))
    };
    catalog::patterns().flat_map(signs).collect()
});

impl MatchedError {
    pub(super) fn of(message: &LogMessage) -> Option<Self> {
        let squeezed = squeeze(&message.text);
        let lowered = squeezed.to_ascii_lowercase();
        let &(_, pattern) = SIGNS.iter().find(|(sign, pattern)| {
            (pattern.logged || message.kind != MessageKind::Remark)
                && lowered.contains(sign)
                && pattern.also.is_none_or(|also| captures(also, &squeezed).is_some())
        })?;
        let read = |store| NamedParts::read(store, pattern.noun, &squeezed, &message.text);
        let named = pattern.kind.store().map(read).unwrap_or_default();
        let error = Self { pattern, unit: message.unit, at: address::of(&message.text), named, change: None };
        Some(match (pattern.proves == Proves::Change).then(|| ValueChange::in_plan(&message.text)).flatten() {
            Some(change) => error.with(change),
            None => error,
        })
    }

    pub(super) fn of_progress(pattern: ErrorPattern<TerraformError>, line: &ProgressLine) -> Self {
        let at = Some(LoggedAddress { address: line.address.clone(), exact: true });
        let pattern = pattern.map(ErrorKind::Terraform);
        Self { pattern, unit: line.unit, at, named: NamedParts::default(), change: None }
    }

    pub(super) fn with(self, change: ValueChange) -> Self {
        let reference = change.versions.as_ref().map(|[_, new]| new.clone());
        Self { named: NamedParts { reference, masked: change.masked, ..self.named }, change: Some(change), ..self }
    }
}
