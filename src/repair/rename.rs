//! Giving instances another address or another provider.

use std::collections::{BTreeMap, BTreeSet};

use foldhash::HashMap;

use super::StateChange;
use crate::config::Move;
use crate::problem::{Problem, Result};
use crate::state::provider::{ProviderAddress, ProviderSource};
use crate::state::{Address, Key, Selector, State, StateEdit};

/// A row for each instance under the old address.
pub fn renames(state: &State, moving: &Move) -> Result<Vec<StateChange>> {
    let Move { from, to } = moving;
    let refuse = |why: &str, next: &str| Err(Problem::new(format!("cannot rename {from} to {to}: {why}"), next));
    if matches!(from, Selector::Module(_)) != matches!(to, Selector::Module(_)) {
        return refuse("only one of them is a module", "give two modules, or two resources");
    }
    if from == to {
        return refuse("they are the same address", "check both addresses");
    }
    let under = (0..state.instances.len()).filter(|&instance| from.may_contain(state.resource_of(instance)));
    let addresses = BTreeSet::from_iter(under.map(|instance| state.address(instance)).filter(|it| from.contains(it)));
    if addresses.is_empty() {
        return refuse("the state has nothing there", "copy the address from `tfmend list`, in single quotes");
    }
    let rename = |address: Address| Some(StateChange::Rename { to: moving.apply(&address)?, address });
    match Vec::from_iter(addresses.into_iter().filter_map(rename)) {
        rows if rows.is_empty() => {
            refuse("the first has several instances, and the second is one", "give the key of one")
        }
        rows => Ok(rows),
    }
}

/// The new address of each object that these rows move, once nothing speaks against them.
pub(super) fn new_addresses(changes: &[StateChange], state: &State) -> Result<BTreeMap<usize, Address>> {
    let pairs = changes
        .iter()
        .filter_map(|it| if let StateChange::Rename { address, to } = it { Some((address, to)) } else { None });
    let (leaving, mut moves) = (BTreeSet::from_iter(pairs.clone().map(|(from, _)| from)), BTreeMap::new());
    if leaving.is_empty() {
        return Ok(moves);
    }
    let changed = BTreeSet::from_iter(
        changes.iter().filter(|it| !matches!(it, StateChange::Rename { .. })).map(StateChange::address),
    );
    let (mut reached, mut providers) =
        (BTreeSet::new(), staying_providers(state, &leaving, pairs.clone().map(|(_, to)| to)));
    for (from, to) in pairs {
        let refuse = |why: &str, next: &str| Err(Problem::new(format!("cannot rename {from} to {to}: {why}"), next));
        let Some(first) = state.objects_at(from).next() else {
            return refuse("the state has nothing at the old address", "scan again");
        };
        if (from.mode, &from.type_name) != (to.mode, &to.type_name) {
            return refuse("the types differ", "for another type, use --forget and --import");
        }
        if (state.objects_at(to).next().is_some() && !leaving.contains(to)) || !reached.insert(to) {
            return refuse("that address is taken", "first rename or forget what is there");
        }
        if changed.contains(from) || changed.contains(to) || moves.contains_key(&first) {
            return refuse("the same patch has another change there", "write one change, and then the other");
        }
        let provider = state.raw_provider(first);
        if *providers.entry(Address { key: Key::None, ..to.clone() }).or_insert(provider) != provider {
            return refuse(
                "the other instances there have another provider configuration",
                "use a moved block: add --edit",
            );
        }
        moves.extend(state.objects_at(from).map(|instance| (instance, to.clone())));
    }
    Ok(moves)
}

/// By resource, for those that gain an instance and keep one.
fn staying_providers<'s, 'a>(
    state: &'s State,
    leaving: &BTreeSet<&Address>,
    destinations: impl Iterator<Item = &'a Address>,
) -> HashMap<Address, &'s str> {
    let names = BTreeSet::from_iter(destinations.map(|address| &*address.name));
    let namesakes = (0..state.instances.len()).filter(|&instance| names.contains(&*state.resource_of(instance).name));
    let staying = namesakes.map(|instance| (state.address(instance), instance)).filter(|(it, _)| !leaving.contains(it));
    staying.map(|(address, instance)| (Address { key: Key::None, ..address }, state.raw_provider(instance))).collect()
}

/// A row for each instance that the old provider manages.
pub fn provider_changes(state: &State, old: &ProviderSource, new: &ProviderSource) -> Result<Vec<StateChange>> {
    let (mut rows, mut others) = (Vec::new(), BTreeSet::new());
    for instance in 0..state.instances.len() {
        let recorded = state.provider_of(instance);
        let Some(provider) = ProviderAddress::parse(&recorded) else { continue };
        if !old.selects(&provider.source) {
            others.insert(provider.source.to_string());
            continue;
        }
        let row = StateChange::ReplaceProvider {
            address: state.address(instance),
            old: recorded,
            new: provider.with_source(new).to_string(),
        };
        rows.extend((rows.last() != Some(&row)).then_some(row));
    }
    if rows.is_empty() {
        let next = format!("check it against those that it has: {}", Vec::from_iter(others).join(", "));
        return Err(Problem::new(format!("the state has nothing of the provider {old}"), next));
    }
    Ok(rows)
}

/// `None` where the instance does not have the old provider, or more than the source would change.
pub(super) fn provider_edits(state: &State, address: &Address, old: &str, new: &str) -> Option<Vec<StateEdit>> {
    ProviderAddress::parse(old)?.is_same_configuration(&ProviderAddress::parse(new)?).then_some(())?;
    let instances = state.objects_at(address).filter(|&instance| state.provider_of(instance) == old);
    let edits = Vec::from_iter(instances.map(|instance| StateEdit::SetProvider { instance, text: new.to_owned() }));
    (!edits.is_empty()).then_some(edits)
}
