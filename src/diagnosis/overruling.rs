//! Where the plan or the configuration knows better than the cloud's answer.

use foldhash::{HashMap, HashSet};

use super::Case;
use crate::state::Address;
use crate::stores::{Class, Mention, Role, Store, Target, azure};

fn claims<'a>(case: Case<'a>) -> impl Iterator<Item = (&'a Mention, Address)> {
    let claims = case.inventory.mentions.iter().filter(|mention| mention.row().is_some());
    claims.filter_map(move |mention| Some((mention, case.state.address(mention.holder.instance()?))))
}

/// The objects that Terraform reaches on another server or account, where the name is another object's.
pub fn asked_elsewhere(case: Case) -> HashSet<Target> {
    if case.evidence.last_check().is_none() {
        return HashSet::default();
    }
    let providers = case.evidence.providers(case.config);
    let is_redirected = |(mention, address): &(&Mention, Address)| {
        providers.redirection(address, &mention.reference.target).is_some_and(|redirection| redirection.is_certain)
    };
    let relative = claims(case).filter(|(mention, _)| !mention.reference.target.is_absolute());
    relative.filter(is_redirected).map(|(mention, _)| mention.reference.target.clone()).collect()
}

/// The objects that the provider itself found, whatever else says that they are deleted.
pub fn found_by_refresh(case: Case) -> HashSet<Target> {
    let Some(planned) = case.evidence.planned.as_ref().filter(|planned| planned.has_refreshed()) else {
        return HashSet::default();
    };
    let is_found = |(mention, address): &(&Mention, Address)| {
        let is_read = mention.holder.values(case.state).get("disable_read").as_plain() != Some("true");
        mention.role == Role::Producer
            && mention.row().is_some_and(|row| row.applying.is_precious)
            && is_read
            && planned.plan.refresh_found(address)
    };
    claims(case).filter(is_found).map(|(mention, _)| mention.reference.target.clone()).collect()
}

/// For each Azure vault, its ids as the plan or the configuration spells them.
pub fn configured_ids(case: Case) -> HashMap<Target, Vec<String>> {
    let argument = |address: &Address, name: &str| {
        let change = case.evidence.plan().and_then(|plan| plan.change_of_recorded(address));
        let planned = change.and_then(|change| change.after.node().text(name).map(str::to_owned));
        planned.or_else(|| case.config?.block(address)?.text_of(name, &|_, _| None))
    };
    let live_ids: HashMap<_, _> = (case.evidence.live.iter().flat_map(|check| &check.answers))
        .filter_map(|answer| Some((&answer.target, answer.status.incarnation()?)))
        .collect();
    let recorded = claims(case).map(|(mention, address)| (mention.reference.target.clone(), address));
    let absent = case.evidence.absent.named.iter().map(|it| (it.named.target.clone(), it.address.clone()));
    let mut ids: HashMap<_, Vec<String>> = HashMap::default();
    for (target, address) in recorded.chain(absent).filter(|(target, _)| target.store() == Store::Azure) {
        let by_group = || {
            let saved = || case.evidence.saved.as_ref()?.status(&target)?.incarnation();
            let stated = || {
                case.evidence
                    .statements
                    .iter()
                    .map(|it| it.reference())
                    .find(|it| it.target == target)?
                    .incarnation
                    .as_deref()
            };
            let id = live_ids.get(&target).copied().or_else(saved).or_else(stated)?;
            let (live, group) = (azure::arm_id(id)?.group, argument(&address, "resource_group_name")?);
            let at = id.to_ascii_lowercase().find("/resourcegroups/")? + "/resourcegroups/".len();
            Some([&id[..at], &group, &id[at + live.len()..]].concat())
        };
        let id = if target.class() == Class::Container { by_group() } else { argument(&address, "key_vault_id") };
        let known = ids.entry(target.outermost()).or_default();
        // The vault's own spelling comes first, as what is computed from its id takes that on.
        match id.filter(|id| !known.contains(id)) {
            Some(id) if target.class() == Class::Container => known.insert(0, id),
            id => known.extend(id),
        }
    }
    ids
}
