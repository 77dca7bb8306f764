//! One error, cut down to what it names.

use std::sync::LazyLock;

use super::address::{self, LoggedAddress};
use super::catalog::{self, ErrorKind};
use super::change::ValueChange;
use super::classes::ErrorClass;
use super::error_pattern::{ErrorPattern, Proves};
use super::logged_provider::LoggedProvider;
use super::loose_regex::{captures, squeeze};
use super::message::{self, LogMessage, MessageKind};
use super::named::NamedParts;
use super::structure::{Structure, Verb};
use super::terraform::TerraformError;
use super::unit::Unit;
use crate::state::{Address, Mode};
use crate::stores::Store;

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct MatchedError {
    pub pattern: ErrorPattern<ErrorKind>,
    pub unit: Unit,
    pub at: Option<LoggedAddress>,
    pub named: NamedParts,
    pub change: Option<ValueChange>,
    /// The top-level attribute that a plan changes.
    pub attribute: Option<String>,
    pub provider: Option<LoggedProvider>,
    pub structure: Structure,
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
        let known = SIGNS.iter().find(|(sign, pattern)| {
            (pattern.logged || message.kind != MessageKind::Remark)
                && lowered.contains(sign)
                && pattern.also.is_none_or(|also| captures(also, &squeezed).is_some())
        });
        if known.is_none() && message.kind != MessageKind::Error && !lowered.contains("with") {
            return None;
        }
        let (at, mut structure) = (address::of(&message.text), Structure::read(&message.text));
        if at.as_ref().is_some_and(|at| at.address.mode != Mode::Managed) {
            structure.verb = Some(Verb::Read);
        }
        let says_more = matches!(structure.class, ErrorClass::NotFound | ErrorClass::Exists | ErrorClass::InUse);
        let pattern = match known.map(|(_, pattern)| *pattern).filter(|pattern| !(pattern.is_vague && says_more)) {
            Some(pattern) => pattern,
            None => general(message, at.is_some(), structure.class)?,
        };
        let names_provider = matches!(pattern.kind, ErrorKind::Terraform(kind) if kind.names_provider());
        let mut error = Self {
            pattern,
            unit: message.unit,
            at,
            named: NamedParts::default(),
            change: None,
            attribute: None,
            provider: names_provider.then(|| LoggedProvider::read(&squeezed, &message.text)).flatten(),
            structure,
        };
        let read = |store| NamedParts::read(store, pattern.noun, &squeezed, &message.text);
        error.named = error.store().map(read).unwrap_or_default();
        Some(match (pattern.proves == Proves::Change).then(|| ValueChange::in_plan(&message.text)).flatten() {
            Some(change) => error.with(change),
            None => error,
        })
    }

    pub(super) fn at(pattern: ErrorPattern<TerraformError>, unit: Unit, address: Address) -> Self {
        Self {
            pattern: pattern.map(ErrorKind::Terraform),
            unit,
            at: Some(LoggedAddress { address, exact: true }),
            named: NamedParts::default(),
            change: None,
            attribute: None,
            provider: None,
            structure: Structure::of_class(ErrorClass::NotUnderstood),
        }
    }

    /// The store whose provider gave the error.
    pub fn store(&self) -> Option<Store> {
        match self.pattern.kind {
            ErrorKind::General(_) => Store::of_type(&self.at.as_ref()?.address.type_name),
            kind => kind.store(),
        }
    }

    pub fn is_general(&self) -> bool {
        matches!(self.pattern.kind, ErrorKind::General(_))
    }

    pub(super) fn with(self, change: ValueChange) -> Self {
        let reference = change.versions.as_ref().map(|[_, new]| new.clone());
        Self { named: NamedParts { reference, masked: change.masked, ..self.named }, change: Some(change), ..self }
    }
}

/// Providers log errors that they go on to handle, so a debug entry or loose text counts only with an address.
fn general(message: &LogMessage, has_address: bool, class: ErrorClass) -> Option<ErrorPattern<ErrorKind>> {
    let counts = match message.kind {
        MessageKind::Error => has_address || message::level(&message.text).is_none(),
        MessageKind::Loose => has_address && class != ErrorClass::NotUnderstood,
        MessageKind::Remark | MessageKind::Progress => false,
    };
    counts.then(|| class.pattern().map(ErrorKind::General))
}
