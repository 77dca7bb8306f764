//! A change to a key, a CA, a generated credential or a container that is no object of a store.

use super::judge::Judge;
use super::rotations::{Intent, intent};
use super::{FailureCause, Harm, HarmCause, Harmless, Ruling, Uncertainty, delete, other_types};
use crate::evidence::Search;
use crate::plan::{Action, Change};
use crate::stores::{Credential, HarmKind, Valuable, Worth};

/// Past this many, the dependents of a generator are not gone through.
const MOST_DEPENDENTS: usize = 64;

pub fn ruling<'a>(judge: &Judge<'a>, change: &'a Change, valuable: &'static Valuable) -> Ruling {
    if matches!(change.action, Action::Create | Action::Update) {
        return other_types::ruling(judge, change);
    }
    let stays = !change.deletes() || valuable.is_abandoned(&change.before.node());
    let destroy = |cause| harm(change, valuable, HarmKind::Destroy, cause);
    match &valuable.worth {
        Worth::Credential(credential) if !credential.is_issued => of_generator(judge, change, valuable, credential),
        _ if stays => Ruling::Harmless(Harmless::StaysInStore),
        Worth::Key | Worth::Container => destroy(delete::cause(judge, change, &[])),
        Worth::Group { protection_switch } => of_group(judge, change, valuable, protection_switch),
        // This is the old credential of a `create_before_destroy`. An earlier apply made the new one, and then failed.
        Worth::Credential(_) if change.is_deposed => Ruling::Harmless(Harmless::RotatedOnPurpose),
        Worth::Credential(_) if change.action == Action::Delete => destroy(delete::cause(judge, change, &[])),
        Worth::Credential(_) => match judge.rotations().of_generator(&change.address) {
            Some(unasked) => destroy(unasked.cause()),
            None => Ruling::Harmless(Harmless::RotatedOnPurpose),
        },
    }
}

/// A generator exists only in the state. So its change is judged by what happens to the instances that hold its value.
fn of_generator(judge: &Judge, change: &Change, valuable: &Valuable, credential: &Credential) -> Ruling {
    if change.action == Action::Replace
        && let Intent::Meant(reason) = intent(judge, change, credential)
    {
        return Ruling::Harmless(reason);
    }
    let Some(unasked) = judge.rotations().of_generator(&change.address).filter(|_| !change.is_deposed) else {
        return Ruling::Harmless(Harmless::GeneratorRetired);
    };
    if unasked.changes_an_instance {
        return Ruling::Harmless(Harmless::JudgedAtHolders);
    }
    if credential.may_be_name {
        return Ruling::NotJudged;
    }
    if unasked.is_new_key {
        return Ruling::Harmless(Harmless::RotatedOnPurpose);
    }
    if unasked.changes_an_output || changes_a_dependent(judge, change) {
        return harm(change, valuable, HarmKind::Overwrite, unasked.cause());
    }
    // Someone may have copied the value by hand, which no state shows.
    if change.action == Action::Replace {
        return Ruling::NotJudged;
    }
    Ruling::Harmless(Harmless::GeneratorRetired)
}

/// Whether the plan changes an instance that depends on this generator. Such an instance may hold the value in a form
/// that tfmend cannot recognise, such as a hash.
fn changes_a_dependent(judge: &Judge, generator: &Change) -> bool {
    let (state, Some(instance)) = (judge.subject.state, judge.recorded(generator)) else { return false };
    let users = state.depending_on(&state.address(instance).in_configuration());
    // Where each instance of a resource has its own generator, the one with the same keys is meant.
    let is_changed = |user: usize| {
        let address = state.address(user);
        let address = if users.len() > 1 { address.with_keys_of(&generator.address) } else { address };
        judge.plan.change_of_recorded(&address).is_some_and(|it| matches!(it.action, Action::Update | Action::Replace))
    };
    users.iter().copied().take(MOST_DEPENDENTS).any(is_changed)
}

fn of_group(judge: &Judge, change: &Change, valuable: &Valuable, protection_switch: &str) -> Ruling {
    let values = change.before.node();
    let Some(id) = values.text("id") else { return Ruling::doubt(&change.address, Uncertainty::Unreadable) };
    let vaults = match judge.search(&change.address, Search::InGroup(id.to_owned())) {
        Ok(vaults) => vaults,
        Err(silence) => return Ruling::doubt(&change.address, Uncertainty::UnknownContents(silence)),
    };
    // A vault that the plan itself deletes gets its own ruling.
    let vaults: Vec<_> = vaults.iter().filter(|vault| !judge.deleting.contains_key(vault)).cloned().collect();
    if vaults.is_empty() {
        return Ruling::NotJudged;
    }
    let providers = judge.subject.evidence.providers(judge.subject.config);
    if providers.is_switched_off(&change.address, protection_switch) == Some(false) {
        return Ruling::failure(&change.address, FailureCause::GroupNotEmpty(vaults));
    }
    harm(change, valuable, HarmKind::Destroy, HarmCause::HoldsVaults(vaults))
}

fn harm(change: &Change, valuable: &Valuable, kind: HarmKind, cause: HarmCause) -> Ruling {
    Ruling::harm(Harm { noun: valuable.noun, ..Harm::new(change.address.clone(), kind, None, cause) })
}
