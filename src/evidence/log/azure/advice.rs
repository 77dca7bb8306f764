//! The answers to Azure's errors that draw on the state, or on what the cloud said.

use crate::evidence::Status;
use crate::evidence::log::case::Case;
use crate::evidence::log::progress::Action;
use crate::evidence::log::{Advice, answer};
use crate::stores::{Class, Condition, resource_type};

const APP_SERVICE_CERTIFICATE: &str = "azurerm_app_service_certificate";

pub fn unresolved(case: &Case) -> Option<Advice> {
    const GONE: &str = "The vault {it} is gone for good. `tfmend fix` forgets its contents, which are lost.";
    const DELETED: &str = "The vault {it} is soft-deleted: recover it, and leave the state as it is.";
    const PRESENT: &str = "The vault {it} exists, so the fault is in DNS. Do not remove it. Check that machine's \
                           resolver and the private DNS zone.";
    Some(match case.status()? {
        Status::Gone { .. } => Advice::new(GONE),
        Status::Recoverable { recovery, .. } => Advice::new(DELETED.to_owned() + &answer::commands(case, &recovery)),
        _ => Advice::new(PRESENT),
    })
}

pub fn list_lags(case: &Case) -> Option<Advice> {
    const LAGS: &str = "The vault exists; Azure's list lags. Do not remove it. Try again in 20 minutes.";
    let (scene, vault) = (case.scene, case.topic()?);
    let mut advice = match case.status() {
        Some(Status::Present(_)) => Advice { verdict: Some(LAGS.into()), ..Advice::new(LAGS) },
        None => Advice::new(case.sighting.shape.next),
        Some(_) => return unresolved(case),
    };
    let steps = |action| scene.steps(case.sighting.unit, action).map(|step| &step.address);
    let owners = scene.producers(|target| *target == vault).into_iter().map(|index| scene.state.address(index));
    let Some(owner) = owners.into_iter().find(|owner| resource_type(&owner.type_name).is_some()) else {
        return Some(advice);
    };
    // Where the log has the plan, that must take the vault too, or its contents would stay behind.
    let goes_too = match steps(Action::ToBeDestroyed).next() {
        Some(_) => steps(Action::ToBeDestroyed).any(|address| *address == owner),
        None => steps(Action::Destroying).next().is_some(),
    };
    if goes_too {
        advice.forget = scene.contents(&vault).into_iter().map(|index| scene.state.address(index)).collect();
        advice.forget.sort_unstable();
        advice.forget.dedup();
    }
    if !advice.forget.is_empty() {
        advice.text += " To finish a destroy of the vault now, you may forget its contents, which go with it anyway, \
                        but never the vault itself.";
    }
    Some(advice)
}

pub fn empty_vault_id(case: &Case) -> Option<Advice> {
    let target = case.target()?;
    let vault = target.outermost();
    let id = match case.scene.settled(&vault) {
        Some(Status::Present(presence)) => presence.incarnation,
        Some(_) => return Some(Advice::new("The vault of {it} is deleted, so deal with that first.")),
        None => None,
    };
    let mentions = case.scene.inventory.mentions.iter().filter(|mention| mention.reference.target.is_within(&vault));
    let held = || mentions.filter(|m| !m.hidden).find_map(|m| m.reference.incarnation.as_deref().map(str::to_owned));
    let has_it =
        |&index: &usize| case.scene.state.attributes(index).text("key_vault_id").is_some_and(|id| !id.is_empty());
    Some(match id.or_else(held) {
        Some(id) if !case.instances.is_empty() && case.instances.iter().all(has_it) => {
            Advice::new(format!("The state has one now, so plan again. It is {id}."))
        }
        Some(id) => {
            Advice::new(format!("Fill in key_vault_id with `tfmend fix`, and do not remove the instance. It is {id}."))
        }
        None => Advice::new(case.sighting.shape.next),
    })
}

pub fn versioned_id(case: &Case) -> Option<Advice> {
    let mut text = match current_id(case) {
        Some(id) => format!("Use the versioned id of {{it}}. It is {id}."),
        None => case.sighting.shape.next.to_owned(),
    };
    let holds_it =
        |index| case.scene.mentions(index).iter().any(|mention| Some(&mention.reference.target) == case.target());
    let is_certificate = |type_name: &str| type_name == APP_SERVICE_CERTIFICATE;
    let state = case.scene.state;
    let for_app_service = match case.address() {
        Some(address) => is_certificate(&address.type_name),
        None => (0..state.instances.len())
            .any(|index| is_certificate(&state.resource_of(index).type_name) && holds_it(index)),
    };
    if for_app_service {
        text += " From azurerm 4.4.0 on, an App Service certificate accepts the versionless id. The old version in \
                 the state is harmless, as the service syncs the newest one by itself.";
    }
    Some(Advice::new(text))
}

/// The newest version that anyone knows of, in the collection that the error named.
fn current_id(case: &Case) -> Option<String> {
    let target = case.target()?;
    let live = match case.status() {
        Some(Status::Present(presence)) => presence.current().map(|version| version.id.clone()),
        Some(_) => return None,
        None => None,
    };
    let held = || {
        let versioned =
            case.scene.inventory.naming(target).filter(|m| !m.hidden && m.reference.version.exact().is_some());
        let surest = versioned.min_by_key(|mention| mention.role)?;
        match surest.condition() {
            Condition::Superseded(Some(newer)) => Some(newer.to_string()),
            _ => surest.reference.version.exact().map(str::to_owned),
        }
    };
    let version = live.or_else(held)?;
    let as_named = case
        .sighting
        .named
        .reference
        .as_ref()
        .map(|named| &named.target)
        .filter(|named| named.class() != Class::Container);
    let id = as_named.unwrap_or(target).with_version(&version);
    // App Service takes a certificate as its secret.
    let as_secret = as_named.is_none() && case.address().is_some_and(|at| at.type_name == APP_SERVICE_CERTIFICATE);
    Some(if as_secret { id.replacen("/certificates/", "/secrets/", 1) } else { id })
}
