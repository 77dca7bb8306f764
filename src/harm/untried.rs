//! The rules rest on what each provider did in the lab, so a verdict names a release that the lab has not run.

use std::collections::BTreeMap;

use super::judge::{Judge, Step};
use super::{Notice, Remark};
use crate::plan::{Action, Change};
use crate::stores::{Release, Store, find_valuable};

pub fn notice_all(judge: &Judge) {
    let mut first_changes = BTreeMap::new();
    for change in judge.plan.changes.iter().filter(|change| touches_a_store(change)) {
        if let Some(store) = Store::of_type(&change.address.type_name) {
            first_changes.entry(store).or_insert(change);
        }
    }
    for (store, change) in first_changes {
        if let Some(what) = notice(judge, store, change) {
            judge.notices.borrow_mut().push(Remark { address: None, what });
        }
    }
}

fn touches_a_store(change: &Change) -> bool {
    if matches!(change.action, Action::Nothing | Action::Read | Action::Forget) {
        return false;
    }
    Step::of(change).is_some() || find_valuable(&change.address.type_name).is_some()
}

fn notice(judge: &Judge, store: Store, change: &Change) -> Option<Notice> {
    let tried = store.tried_releases();
    if let Some(&release) = judge.planned.provider_releases.get(&store) {
        if release < tried.oldest {
            return Some(Notice::OlderProvider { store, release });
        }
        return (release > tried.newest).then_some(Notice::NewerProvider { store, release, is_lower_bound: false });
    }
    // A plan's JSON names no release, and has only the configuration's constraint.
    let release = Release::oldest_allowed_by(judge.plan.provider_constraint(&change.address)?)?;
    (release > tried.newest).then_some(Notice::NewerProvider { store, release, is_lower_bound: true })
}
