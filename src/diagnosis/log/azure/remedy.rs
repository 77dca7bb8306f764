//! The remedies for Azure's errors that draw on the state, or on what the cloud said.

use crate::config::ProviderArgument;
use crate::diagnosis::log::placed::PlacedError;
use crate::evidence::Status;
use crate::evidence::log::Activity;
use crate::evidence::log::azure::AzureError;
use crate::state::Mode;
use crate::stores::{Class, Command, Condition, Target, find_resource_type, is_made_of};

const APP_SERVICE_CERTIFICATE: &str = "azurerm_app_service_certificate";

#[derive(Clone, PartialEq, Eq, Hash)]
pub enum AzureRemedy {
    VaultGone,
    RecoverVault(Vec<Command>),
    /// The vault exists, though its name did not resolve.
    FixDns,
    /// The subscription's list of vaults lags behind.
    WaitForList {
        vault_exists: bool,
        may_forget_contents: Option<Target>,
    },
    /// A data source looked in the provider's subscription. With the vault's own, where that is known to be another.
    OtherSubscription(Option<String>),
    /// The vault is deleted, so it has no id to fill in.
    VaultFirst,
    VaultIdIsFilledIn(String),
    FillInVaultId(String),
    UseVersionedId {
        id: Option<String>,
        for_app_service: bool,
    },
}

impl AzureRemedy {
    pub fn decide(kind: AzureError, error: &PlacedError) -> Option<Self> {
        match kind {
            AzureError::VaultUnlisted => other_subscription(error).or_else(|| vault_unlisted(error)),
            AzureError::NotInResourceGroup => other_subscription(error),
            AzureError::HostUnresolved => Some(vault_deleted(error, &error.status()?).unwrap_or(Self::FixDns)),
            AzureError::EmptyVaultId => empty_vault_id(error),
            AzureError::VersionMissing | AzureError::MalformedId => versioned_id(error),
            _ => None,
        }
    }

    pub fn may_forget_contents(&self) -> Option<&Target> {
        match self {
            Self::WaitForList { may_forget_contents, .. } => may_forget_contents.as_ref(),
            _ => None,
        }
    }
}

fn vault_deleted(error: &PlacedError, status: &Status) -> Option<AzureRemedy> {
    match status {
        Status::Gone { .. } => Some(AzureRemedy::VaultGone),
        Status::Recoverable { recovery, .. } => Some(AzureRemedy::RecoverVault(error.recover_commands(recovery))),
        Status::Present(_) | Status::Unknown { .. } => None,
    }
}

/// The provider looks for a vault only in its own subscription, whatever the vault's id says.
fn other_subscription(error: &PlacedError) -> Option<AzureRemedy> {
    let is_deleted = error.status().is_some_and(|status| !matches!(status, Status::Present(_)));
    let address = error.address().filter(|address| address.mode != Mode::Managed && !is_deleted)?;
    let (state, config) = (error.context.state, error.context.background.config);
    let in_state = |instance: usize, name: &str| Some(state.attributes(instance).text(name)?.to_owned());
    let of_id = |id: String| {
        Some(id.strip_prefix("/subscriptions/")?.split('/').next().filter(|it| is_made_of(it, "-"))?.to_owned())
    };
    let given = || error.configured("key_vault_id").or_else(|| in_state(*error.instances.first()?, "key_vault_id"));
    let vault = given().and_then(of_id).or(error.matched.named.account.clone());
    let own = match config.and_then(|it| it.block(address)).map(|block| block.provider_argument("subscription_id")) {
        Some(ProviderArgument::Known(id)) => Some(id),
        _ => (0..state.resources.len())
            .filter(|&index| &*state.resources[index].type_name == "azurerm_client_config")
            .find_map(|index| in_state(state.instances_of(index).next()?, "subscription_id")),
    };
    match vault.zip(own) {
        Some((vault, own)) => {
            (!vault.eq_ignore_ascii_case(&own)).then_some(AzureRemedy::OtherSubscription(Some(vault)))
        }
        None => Some(AzureRemedy::OtherSubscription(None)),
    }
}

fn vault_unlisted(error: &PlacedError) -> Option<AzureRemedy> {
    let (vault, status) = (error.topic()?, error.status());
    if let Some(remedy) = status.as_ref().and_then(|status| vault_deleted(error, status)) {
        return Some(remedy);
    }
    let vault_exists = status.is_some();
    let may_forget = run_destroys(error, &vault) && error.context.contents(&vault).next().is_some();
    let may_forget_contents = may_forget.then_some(vault);
    (vault_exists || may_forget).then_some(AzureRemedy::WaitForList { vault_exists, may_forget_contents })
}

/// Where the log has the plan, the plan must destroy the vault too. Otherwise forgotten contents would stay behind.
fn run_destroys(error: &PlacedError, vault: &Target) -> bool {
    let (context, unit) = (error.context, error.matched.unit);
    let mut owners = context.producers(vault).map(|index| context.state.address(index));
    let Some(owner) = owners.find(|owner| find_resource_type(&owner.type_name).is_some()) else { return false };
    match context.run_has(unit, Activity::ToBeDestroyed) {
        true => context.progress_at(unit, &owner, Activity::ToBeDestroyed).next().is_some(),
        false => context.run_has(unit, Activity::Destroying),
    }
}

fn empty_vault_id(error: &PlacedError) -> Option<AzureRemedy> {
    let (context, vault) = (error.context, error.target()?.outermost());
    let live = match context.settled(&vault) {
        Some(Status::Present(presence)) => presence.unique_id,
        Some(_) => return Some(AzureRemedy::VaultFirst),
        None => None,
    };
    let id = live.or_else(|| {
        let mut shown = context.mentions_within(&vault).iter().filter(|mention| !mention.hidden);
        shown.find_map(|mention| mention.reference.unique_id.as_deref().map(str::to_owned))
    })?;
    let has_id = |&index: &usize| context.state.attributes(index).text("key_vault_id").is_some_and(|id| !id.is_empty());
    Some(match !error.instances.is_empty() && error.instances.iter().all(has_id) {
        true => AzureRemedy::VaultIdIsFilledIn(id),
        false => AzureRemedy::FillInVaultId(id),
    })
}

fn versioned_id(error: &PlacedError) -> Option<AzureRemedy> {
    let (id, for_app_service) = (current_id(error), is_for_app_service(error));
    (id.is_some() || for_app_service).then_some(AzureRemedy::UseVersionedId { id, for_app_service })
}

fn is_for_app_service(error: &PlacedError) -> bool {
    if let Some(address) = error.address() {
        return address.type_name == APP_SERVICE_CERTIFICATE;
    }
    let mentions = error.target().into_iter().flat_map(|target| error.context.inventory.naming(target));
    let mut holders = mentions.filter_map(|mention| mention.holder.instance());
    holders.any(|index| &*error.context.state.resource_of(index).type_name == APP_SERVICE_CERTIFICATE)
}

/// The id of the newest known version, in the collection that the error named.
fn current_id(error: &PlacedError) -> Option<String> {
    let target = error.target()?;
    let live = match error.status() {
        Some(Status::Present(presence)) => presence.current().map(|version| version.id.clone()),
        Some(_) => return None,
        None => None,
    };
    let version = live.or_else(|| newest_in_state(error, target))?;
    let as_named = error.matched.named.reference.as_ref().map(|named| &named.target);
    let as_named = as_named.filter(|named| named.class() != Class::Container);
    let id = as_named.unwrap_or(target).with_version(&version);
    // App Service takes a certificate by the id of its secret.
    let as_secret = as_named.is_none() && error.address().is_some_and(|at| at.type_name == APP_SERVICE_CERTIFICATE);
    Some(if as_secret { id.replacen("/certificates/", "/secrets/", 1) } else { id })
}

fn newest_in_state(error: &PlacedError, target: &Target) -> Option<String> {
    let mentions = error.context.inventory.naming(target);
    let versioned = mentions.filter(|mention| !mention.hidden && mention.reference.version.exact().is_some());
    let surest = versioned.min_by_key(|mention| mention.role)?;
    match surest.condition() {
        Condition::Superseded(Some(newer)) => Some(newer.to_string()),
        _ => surest.reference.version.exact().map(str::to_owned),
    }
}
