//! A replacement that a reference to a store forces, as of a database whose key changes.

use super::judge::Judge;
use super::{Harm, HarmCause};
use crate::plan::{Action, Change};
use crate::state::Node;
use crate::stores::{Class, HarmKind, Holder, Mention, Role, find_references, is_made_again_freely};

pub fn replacement(judge: &Judge, change: &Change) -> Option<Harm> {
    if !change.deletes() || is_made_again_freely(&change.address.type_name) {
        return None;
    }
    let inventory = judge.subject.inventory;
    let mentions = &inventory.mentions[inventory.held_by(Holder::Instance(judge.recorded(change)?))];
    // An instance that lies in a vault is replaced together with that vault, and the vault's ruling covers it.
    if mentions.iter().any(|mention| mention.role == Role::Producer) {
        return None;
    }
    let (before, after) = (change.before.node(), change.after.node());
    for argument in &change.forced_by {
        let (old, new) = (texts_in(before.get(argument)), texts_in(after.get(argument)));
        // A reference inside a longer text, such as a container's definition, changes with any other part of that text.
        let is_taken_away = |text: &str| old.iter().any(|it| it == text) && !new.iter().any(|it| it == text);
        let mut changed = mentions.iter().filter(|mention| mention.shown().is_some_and(is_taken_away));
        if let Some(mention) = changed.find(|mention| is_harmful(judge, change, mention, &new)) {
            let cause =
                HarmCause::ForcedByReference { argument: argument.clone(), object: mention.reference.target.clone() };
            return Some(Harm::new(change.address.clone(), HarmKind::Destroy, None, cause));
        }
    }
    None
}

/// Whether the replacement is caused by a key, or by a switch to another object. A replacement for a secret's new
/// version is how such a resource is meant to follow a rotation.
fn is_harmful(judge: &Judge, change: &Change, mention: &Mention, planned: &[String]) -> bool {
    let (inventory, target) = (judge.subject.inventory, &mention.reference.target);
    let mut named = planned.iter().flat_map(|text| find_references(text)).peekable();
    let is_other_object = match named.peek() {
        Some(_) => named.all(|found| inventory.canonicalize(found.reference).target != *target),
        None => is_made_anew(judge, mention) || !change.forced_by.iter().any(|it| change.has_unknown_part(it)),
    };
    let is_key = matches!(target.class(), Class::Key | Class::Alias);
    // These types hold no data. Replacing one only runs its provisioners again.
    if matches!(&*change.address.type_name, "terraform_data" | "null_resource") {
        return is_key && is_other_object;
    }
    is_key || is_other_object
}

fn is_made_anew(judge: &Judge, mention: &Mention) -> bool {
    let (state, inventory) = (judge.subject.state, judge.subject.inventory);
    let producers = inventory.producing(&mention.reference.target);
    let mut of_object = producers.filter(|producer| producer.resource_type().is_some_and(|row| !row.is_one_version()));
    of_object.any(|producer| {
        let change = producer.holder.instance().and_then(|it| judge.plan.change_of_recorded(&state.address(it)));
        change.is_some_and(|change| matches!(change.action, Action::Create | Action::Replace | Action::Delete))
    })
}

fn texts_in(node: &Node) -> Vec<String> {
    let mut texts = Vec::new();
    node.leaves(&mut |_, leaf, _| texts.extend(leaf.as_str().map(str::to_owned)));
    texts
}
