//! The cures for a state whose provider is gone, has another address, or cannot read it.

use crate::config::Declared;
use crate::diagnosis::log::placed::PlacedError;
use crate::diagnosis::log::wording::Sentences;
use crate::evidence::log::{LoggedProvider, TerraformError};
use crate::quote::sh;
use crate::state::{Address, State};
use crate::stores::is_made_of;

/// Every provider came from here before Terraform 0.13.
const FIRST_REGISTRY: &str = "registry.terraform.io";

#[derive(Clone, PartialEq, Eq, Hash)]
pub enum ProviderCure {
    ReplaceLegacy {
        old: String,
        new: String,
        /// The state does not show the namespace, so `new` has the most common one.
        is_guess: bool,
        is_undeclared: bool,
    },
    /// The state names a provider that no registry has, or that is not installed.
    ReplaceSource(String),
    PutBlockBack(LoggedProvider),
    Upgrade(String),
    CorrectOrImport(Address),
}

impl ProviderCure {
    pub fn decide(kind: TerraformError, error: &PlacedError) -> Option<Self> {
        let (state, provider) = (error.context.state, error.matched.provider.as_ref());
        match kind {
            TerraformError::LegacyProvider => Some(replace_legacy(error, provider?)),
            TerraformError::UnknownProvider => {
                let source = format!("{}/{}", provider?.origin.as_ref()?, provider?.name);
                sources(state).any(|held| held == source).then_some(Self::ReplaceSource(source))
            }
            TerraformError::ProviderNotConfigured => provider.cloned().map(Self::PutBlockBack),
            TerraformError::NewerProvider => Some(Self::Upgrade(error.type_name()?.split('_').next()?.to_owned())),
            TerraformError::Undecodable => Some(Self::CorrectOrImport(state.address(*error.instances.first()?))),
            _ => None,
        }
    }

    pub fn sentences(&self, usual: Sentences) -> Sentences {
        match self {
            Self::ReplaceLegacy { old, new, is_guess, is_undeclared } => Sentences::new(format!(
                "Run `tfmend fix --replace-provider {} --write`.",
                sh(&format!("{old}={new}"))
            ))
            .and_if(
                *is_guess,
                "If the provider is not HashiCorp's, give --replace-provider its own `source` as the new address.",
            )
            .and("After the change of address, run `terraform init`.")
            .and_if(*is_undeclared, UNDECLARED),
            Self::ReplaceSource(old) => usual.and(format!(
                "The state still names {old}. If the provider has another address now, run `tfmend fix \
                 --replace-provider {} --write`.",
                sh(&format!("{old}=NEW"))
            )),
            Self::PutBlockBack(LoggedProvider { module, name, alias, .. }) => {
                let alias = alias.as_ref().map(|alias| format!(" with `alias = \"{alias}\"`")).unwrap_or_default();
                let place = module.as_deref().unwrap_or("the root module");
                Sentences::new(format!("Put the block `provider \"{name}\"`{alias} back in {place}, and plan again."))
                    .and(IF_NOT_TO_BE_DESTROYED)
            }
            Self::Upgrade(name) => usual
                .and(format!("To find that release, look for {name} in the .terraform.lock.hcl of the last apply.")),
            Self::CorrectOrImport(address) => usual.and_literally(&format!(
                "If the state was edited by hand, correct the attribute with `tfmend fix --set {}`. If that release \
                 cannot be used, forget the instance, and import it again with `tfmend fix --import {}`.",
                sh(&format!("{address}:PATH=VALUE")),
                sh(&format!("{address}=ID"))
            )),
        }
    }
}

const UNDECLARED: &str =
    "The configuration no longer declares {at}, so the next apply deletes that. Check that you mean to.";
const IF_NOT_TO_BE_DESTROYED: &str = "Terraform needs it to destroy {at}, and you can remove it after that apply. If \
    the resource only has a new address, run `tfmend fix --rename OLD=NEW --write` instead. To keep the object and stop \
    managing it, use --forget.";

fn replace_legacy(error: &PlacedError, LoggedProvider { origin, name, .. }: &LoggedProvider) -> ProviderCure {
    let host = origin.as_deref().and_then(|origin| origin.split('/').next()).unwrap_or(FIRST_REGISTRY);
    let is_successor = |source: &String| source.rsplit('/').next() == Some(name) && !source.contains("/-/");
    let known = sources(error.context.state).find(is_successor);
    let declared = error.context.background.config.zip(error.address()).map(|(config, it)| config.declares(it));
    ProviderCure::ReplaceLegacy {
        old: format!("{host}/-/{name}"),
        is_guess: known.is_none(),
        new: known.unwrap_or_else(|| format!("{host}/hashicorp/{name}")),
        is_undeclared: declared == Some(Declared::No),
    }
}

/// The source address of each resource's provider.
fn sources(state: &State) -> impl Iterator<Item = String> {
    (0..state.resources.len()).filter_map(|resource| {
        let provider = state.provider_of(state.instances_of(resource).next()?);
        let source = provider.split_once("provider[\"")?.1.split('"').next()?;
        is_made_of(source, "-_./:").then(|| source.to_owned())
    })
}
