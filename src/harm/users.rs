//! Which other states use what a plan removes.

use std::collections::BTreeSet;

use super::Removal;
use super::judge::{Judge, Step};
use crate::plan::Action;
use crate::stores::{Class, Mention, Owns};

pub fn of_removed(judge: &Judge, step: Step) -> Option<Removal> {
    // Deleting an instance that has labels takes them from its version, which stays readable.
    let keeps_version = || step.resource_type.applying.current_label.is_some() || step.keeps_value();
    let is_removed = step.change.deletes() && step.resource_type.owns != Owns::Attachment;
    if judge.subject.others.is_empty() || !is_removed || keeps_version() {
        return None;
    }
    let removed = judge.before(step)?;
    let mut users = Vec::new();
    for (label, state, inventory) in judge.subject.others {
        let target = inventory.canonicalize(removed.clone()).target;
        let is_affected =
            |mention: &&Mention| match (step.resource_type.is_one_version(), mention.reference.version.exact()) {
                (true, Some(version)) => removed.version.exact() == Some(version),
                (true, None) => step.change.action == Action::Delete && !judge.creating.contains_key(&removed.target),
                (false, _) => true,
            };
        let mentions: Vec<_> = match target.class() {
            Class::Container => inventory.mentions.iter().filter(|it| it.reference.target.is_within(&target)).collect(),
            _ => inventory.naming(&target).filter(is_affected).collect(),
        };
        let holders: BTreeSet<_> = mentions.iter().map(|mention| mention.holder.label(state)).collect();
        users.extend((!holders.is_empty()).then(|| ((*label).to_owned(), holders.into_iter().collect())));
    }
    (!users.is_empty()).then(|| Removal { address: step.change.address.clone(), target: removed.target, users })
}
