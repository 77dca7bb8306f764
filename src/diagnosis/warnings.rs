//! What will go wrong in the next plan or apply, though no reference is stale.

use std::collections::BTreeSet;

use super::Case;
use super::judge::kept::asks_for_version;
use super::knowledge::Knowledge;
use super::words::first_and_others;
use crate::evidence::{Health, Origin, Status};
use crate::state::Mode;
use crate::stores::{Class, Mention, Role, Store, resource_type};

/// The secrets whose newest version is disabled, which fails every plan.
pub fn unreadable(knowledge: &Knowledge) -> Vec<String> {
    names(knowledge, |mention| reads_disabled(knowledge, mention))
}

pub fn reads_disabled(knowledge: &Knowledge, mention: &Mention) -> bool {
    passed_over(knowledge, mention) == Some(Health::Disabled)
}

pub fn notes(knowledge: &Knowledge) -> Vec<String> {
    let disabled = unreadable(knowledge).into_iter().map(|name| {
        format!(
            "The newest version of {name} is disabled, and the provider reads that one whatever the state names. \
             Plans fail with 403 until it is enabled or, if it was disabled on purpose, a newer one is added."
        )
    });
    let is_expired =
        |mention: &Mention| mention.role == Role::Producer && passed_over(knowledge, mention) == Some(Health::Expired);
    let expired = names(knowledge, is_expired).into_iter().map(|name| {
        format!(
            "The newest version of {name} has expired, but the provider reads it. Unless expiration_date is ignored, \
             the next apply resets its expiry and moves to it, which can fail that apply. Add a newer version first."
        )
    });
    let vaults = vault_names(knowledge, |mention| is_in_hidden_vault(knowledge, mention));
    let hidden = vaults.into_iter().map(|name| {
        format!(
            "{name} exists, but Azure's list of vaults lacks it: the list lags, or this identity may not see it. The \
             provider looks there. If a plan would create what the vault holds, do not apply; try again in 20 minutes."
        )
    });
    disabled
        .chain(expired)
        .chain(hidden)
        .chain(unconfirmed_ids(knowledge))
        .chain(unseen_rotations(knowledge))
        .chain(unread_ids(knowledge))
        .collect()
}

pub fn is_in_hidden_vault(knowledge: &Knowledge, mention: &Mention) -> bool {
    let target = &mention.reference.target;
    let is_hidden = |vault| {
        let mut facts = knowledge.facts(&vault, &mention.reference);
        facts.any(|fact| matches!(fact.status, Status::Present(presence) if presence.hidden))
    };
    mention.role == Role::Producer && target.class() != Class::Container && target.container().is_some_and(is_hidden)
}

/// The Azure provider reads a secret's newest version. This is that version's health, where an older one is current.
fn passed_over(knowledge: &Knowledge, mention: &Mention) -> Option<Health> {
    mention.row().filter(|row| row.name == "azurerm_key_vault_secret")?;
    let presence = knowledge.found(&mention.reference).filter(|presence| presence.current().is_some())?;
    let health = presence.versions.last().map(|newest| newest.health).filter(|&health| health != Health::Usable)?;
    (mention.role == Role::Producer || !asks_for_version(knowledge.case, mention)).then_some(health)
}

fn unconfirmed_ids(knowledge: &Knowledge) -> Option<String> {
    let is_unconfirmed = |mention: &Mention| {
        let (reference, vault) = (&mention.reference, mention.reference.target.outermost());
        let answer = knowledge.facts(&vault, reference).find(|fact| fact.origin <= Origin::Saved);
        vault.store() == Store::Azure
            && reference.incarnation.is_some()
            && answer.is_some_and(|fact| matches!(fact.status, Status::Present(it) if it.incarnation.is_none()))
    };
    let vaults = first_and_others(&vault_names(knowledge, is_unconfirmed), "vault")?;
    Some(format!(
        "Resource Manager did not confirm the id of {vaults}, though the host answers. A vault that was made again \
         elsewhere would not be noticed: check again with Key Vault Reader, or rehearse before you apply."
    ))
}

/// These Vault types record no version and read the value back, so only a plan shows that it was changed.
fn unseen_rotations(knowledge: &Knowledge) -> Option<String> {
    let case = knowledge.case;
    let is_exposed = |mention: &Mention| {
        mention.role == Role::Producer
            && mention.row().is_some_and(|row| matches!(row.name, "vault_kv_secret" | "vault_generic_secret"))
            && knowledge.found(&mention.reference).is_some_and(|presence| presence.latest.as_deref() != Some("1"))
            && mention.holder.values(case.state).get("disable_read").as_plain() != Some("true")
            && case.block(mention.holder).is_none_or(|block| !block.ignores("data_json"))
    };
    let exposed = first_and_others(&names(knowledge, is_exposed), "secret")?;
    Some(format!(
        "The state records no version of {exposed}, so a rotation cannot be seen. If the plan updates data_json, \
         the apply rolls the live value back: ignore changes to data_json first."
    ))
}

/// These give no reference, so nothing else would tell that they were passed over.
fn unread_ids(knowledge: &Knowledge) -> Option<String> {
    let Case { state, inventory, .. } = knowledge.case;
    let is_known = |&index: &usize| {
        state.resources[index].mode == Mode::Managed && resource_type(&state.resources[index].type_name).is_some()
    };
    let instances = (0..state.resources.len()).filter(is_known).flat_map(|index| state.instances_of(index));
    let unread = instances.filter(|&instance| inventory.produced_by(instance).is_none());
    let addresses: Vec<_> = unread.map(|instance| state.address(instance).to_string()).collect();
    Some(format!(
        "Not checked, as tfmend cannot look up an id of that form: {}.",
        first_and_others(&addresses, "instance")?
    ))
}

fn names(knowledge: &Knowledge, test: impl Fn(&Mention) -> bool) -> Vec<String> {
    if knowledge.case.evidence.checked().is_none() {
        return Vec::new();
    }
    let matching = knowledge.case.inventory.mentions.iter().filter(|mention| test(mention));
    matching.map(|mention| mention.reference.target.short_name()).collect::<BTreeSet<_>>().into_iter().collect()
}

fn vault_names(knowledge: &Knowledge, test: impl Fn(&Mention) -> bool) -> Vec<String> {
    let objects = names(knowledge, test);
    let vaults: BTreeSet<_> = objects.iter().filter_map(|name| name.split('/').next()).collect();
    vaults.into_iter().map(str::to_owned).collect()
}
