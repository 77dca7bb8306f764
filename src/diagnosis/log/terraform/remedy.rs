//! The remedies for Terraform's own errors that draw on the state.

use super::provider_faults::ProviderCure;
use crate::diagnosis::log::placed::PlacedError;
use crate::evidence::log::TerraformError;
use crate::state::Address;
use crate::stores::{NewVersion, Role, Target, Usage, shown_id};

#[derive(Clone, PartialEq, Eq, Hash)]
pub enum TerraformRemedy {
    /// The instance that vanished has left the state since.
    FindInSnapshot,
    Provider(ProviderCure),
    ApplyNewVersion {
        target: Target,
        old: String,
        new: String,
        producer_is_behind: bool,
        is_pinned: bool,
    },
    /// The ids are already masked, where they may be secrets.
    ApplyNewId {
        owner: Address,
        old: String,
        new: String,
    },
}

impl TerraformRemedy {
    pub fn decide(kind: TerraformError, error: &PlacedError) -> Option<Self> {
        match kind {
            TerraformError::ValueChanged | TerraformError::NewId => new_version(error).or_else(|| new_id(error)),
            TerraformError::Vanished => error.instances.is_empty().then_some(Self::FindInSnapshot),
            _ => ProviderCure::decide(kind, error).map(Self::Provider),
        }
    }
}

fn new_version(error: &PlacedError) -> Option<TerraformRemedy> {
    let seen = error.new_version.as_ref()?;
    let mentions = || error.context.inventory.naming(&seen.target);
    let producer_is_behind = mentions().any(|mention| {
        mention.role == Role::Producer
            && mention.reference.version.exact() == Some(seen.old)
            && mention.resource_type().is_some_and(|resource_type| resource_type.new_version == NewVersion::Repoint)
    });
    Some(TerraformRemedy::ApplyNewVersion {
        target: seen.target.clone(),
        old: seen.old.to_owned(),
        new: seen.new.to_owned(),
        producer_is_behind,
        is_pinned: mentions().any(|mention| mention.usage == Usage::Pinned),
    })
}

fn new_id(error: &PlacedError) -> Option<TerraformRemedy> {
    let seen = error.new_id.as_ref()?;
    let [old, new] = [seen.old, seen.new].map(|id| shown_id(error.context.state, id).into_owned());
    Some(TerraformRemedy::ApplyNewId { owner: error.context.state.address(seen.owner), old, new })
}
