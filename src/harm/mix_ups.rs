//! Writes that are new to their own secret, and still look like a slip: a value that moves to a neighbour, or two writers.

use std::collections::BTreeSet;

use foldhash::HashMap;

use super::Notice;
use super::judge::{Judge, Step};
use super::planned_value::PlannedValue;
use crate::plan::Action;
use crate::state::Address;
use crate::values::field_kinds::is_setting;
use crate::values::fields::{FieldMap, SHORTEST_SECRET};

pub fn notice_all(judge: &Judge) {
    notice_shifted_values(judge);
    for step in judge.plan.changes.iter().filter_map(Step::of).filter(|it| it.change.action == Action::Create) {
        if let Some(other) = other_writer(judge, step) {
            judge.notice(&step.change.address, Notice::SharedWith(other.clone()));
        }
    }
}

/// Several versions of one secret are usual, and several instances of one path are not.
fn other_writer<'a>(judge: &Judge<'a>, step: Step) -> Option<&'a Address> {
    step.resource_type.applying.value.as_ref().filter(|_| !step.resource_type.is_one_version())?;
    let target = judge.planned_target(step)?;
    let created = judge.creating.get(&target).into_iter().flatten().map(|change| &change.address);
    let stays = |address: &&Address| {
        judge.plan.change(address).is_none_or(|it| !matches!(it.action, Action::Delete | Action::Forget))
    };
    let managed = judge.holding(&target).iter().map(|(address, _)| *address).filter(stays);
    created.chain(managed).find(|other| {
        **other != step.change.address
            && other.type_name == step.change.address.type_name
            && other.mode == step.change.address.mode
    })
}

/// A new entry at the start of a list gives each later secret its neighbour's password.
fn notice_shifted_values(judge: &Judge) {
    let (mut leaving, mut arriving) = (HashMap::default(), Vec::new());
    for step in judge.plan.changes.iter().filter_map(Step::of) {
        let Some(planned) =
            PlannedValue::of(step).filter(|_| matches!(step.change.action, Action::Update | Action::Replace))
        else {
            continue;
        };
        let old = secrets_in(planned.writing.value_in(&step.change.before.node()).as_deref());
        let new = secrets_in(planned.text());
        let address = &step.change.address;
        arriving.extend(new.iter().filter(|it| !old.contains(*it)).map(|it| (address, it.clone())));
        leaving.extend(old.into_iter().filter(|it| !new.contains(it)).map(|it| (it, address)));
    }
    let mut shifts: Vec<_> = arriving.iter().filter_map(|(address, it)| Some((*address, *leaving.get(it)?))).collect();
    shifts.dedup_by_key(|(address, _)| *address);
    for (address, other) in shifts {
        judge.notice(address, Notice::TakesValueOf(other.clone()));
    }
}

fn secrets_in(value: Option<&str>) -> BTreeSet<String> {
    let fields = FieldMap::of_text(value.unwrap_or_default());
    let texts = fields.iter().filter_map(|(path, field)| Some((path, field.text.as_deref()?)));
    let secrets = texts.filter(|(path, text)| text.len() >= SHORTEST_SECRET && !is_setting(path, text));
    secrets.map(|(_, text)| text.to_owned()).collect()
}
