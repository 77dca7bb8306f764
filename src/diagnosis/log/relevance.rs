//! Whether one error, taken alone, is about this state.

use super::placed::PlacedError;
use crate::evidence::log::Proves;
use crate::stores::{Class, Target};

/// How closely an error concerns this state. If the errors of one run differ, the later variant counts for the run.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Relevance {
    /// The error names nothing, so it could be about any state.
    AnyState,
    /// The state has nothing that the error names.
    OtherState,
    /// The state has the address with another object, as another environment of the same configuration does.
    OtherEnvironment,
    ThisState,
}

impl Relevance {
    pub fn of(error: &PlacedError) -> Self {
        let context = error.context;
        if error.names_something_here() {
            Self::ThisState
        } else if error.spelled_out().is_some_and(|named| holds_another(error, named)) {
            Self::OtherEnvironment
        } else if !error.instances.is_empty()
            || error.target().is_some_and(|target| context.has(target))
            || error.address().is_some_and(|address| !context.dependents(address).is_empty())
            || error.new_id.is_some()
            || is_dropped_here(error)
        {
            Self::ThisState
        } else if error.address().is_none() && error.matched.named.is_empty() {
            Self::AnyState
        } else {
            Self::OtherState
        }
    }
}

/// Whether the failed instances hold an object of the same sort as `named`, which the state lacks.
fn holds_another(error: &PlacedError, named: &Target) -> bool {
    let is_alike = |held: &Target| {
        held.store() == named.store() && (held.class() == named.class() || named.class() == Class::Container)
    };
    // The key that failed a consumer may be a new one, which the consumer does not hold yet.
    let mut telling = error.held().filter(|held| held.resource_type().is_some() || named.class() != Class::Key);
    telling.any(|mention| is_alike(&mention.reference.target))
}

/// Whether the error may be about an instance that belongs in this state and is missing. Such an instance leaves no
/// trace in the state, so its absence does not show that the log is another state's.
fn is_dropped_here(error: &PlacedError) -> bool {
    let context = error.context;
    let is_in_other_vault = error.target().map(Target::outermost).is_some_and(|vault| {
        vault.class() == Class::Container && !context.has(&vault) && !context.containers(vault.store()).is_empty()
    });
    // Another environment's object must not be imported, while a mere failure is safe to answer.
    let may_be_adopted = matches!(error.pattern().proves, Proves::Exists | Proves::Deleted);
    !(may_be_adopted && is_in_other_vault)
        && error.address().is_some_and(|address| context.expects(address, error.matched.unit))
}
