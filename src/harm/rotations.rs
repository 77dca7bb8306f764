//! The credentials that a plan makes anew though nobody asked for a rotation, and who holds their old results.

use foldhash::{HashMap, HashSet};

use super::judge::Judge;
use super::{Accident, Assumption, HarmCause, Harmless};
use crate::plan::{Action, Change, Plan, Reason, has_mark};
use crate::state::{Address, Key, Node, State};
use crate::stores::{Credential, find_valuable, judged_type};
use crate::values::ValueFinder;
use crate::values::fields::SHORTEST_SECRET;

#[derive(Default)]
pub struct Rotations<'a> {
    all: Vec<Unasked<'a>>,
    by_generator: HashMap<&'a Address, usize>,
    /// For each instance that gets a new value from one of them: its arguments that change, each with that one's index.
    by_holder: HashMap<&'a Address, Vec<(String, usize)>>,
}

pub struct Unasked<'a> {
    change: &'a Change,
    credential: &'static Credential,
    pub accident: Accident,
    /// Another key of the same resource takes its place, as in a rotation from `["v1"]` to `["v2"]`.
    pub is_new_key: bool,
    /// The instances and outputs that have its value, and stay.
    pub holders: Vec<String>,
    /// The apply gives one of those instances the new value.
    pub changes_an_instance: bool,
    pub changes_an_output: bool,
}

impl<'a> Rotations<'a> {
    pub fn of(judge: &Judge<'a>) -> Self {
        let (state, plan) = (judge.subject.state, judge.plan);
        let (mut rotations, twins) = (Self::default(), Twins::of(plan));
        for change in plan.changes.iter().filter(|change| !change.is_deposed) {
            let Some(credential) = credential_of(change) else { continue };
            let (accident, is_new_key) = match change.action {
                Action::Replace => match intent(judge, change, credential) {
                    Intent::Meant(_) => continue,
                    Intent::Unasked(accident) => (accident, false),
                },
                Action::Delete => match twins.of_deleted(&change.address) {
                    Some((twin, is_new_key)) => (Accident::Move(twin.clone()), is_new_key),
                    None => continue,
                },
                _ => continue,
            };
            rotations.by_generator.insert(&change.address, rotations.all.len());
            rotations.all.push(Unasked {
                change,
                credential,
                accident,
                is_new_key,
                holders: Vec::new(),
                changes_an_instance: false,
                changes_an_output: false,
            });
        }
        rotations.find_holders(state, plan);
        rotations
    }

    pub fn of_generator(&self, address: &Address) -> Option<&Unasked<'a>> {
        self.by_generator.get(address).map(|&index| &self.all[index])
    }

    /// The one from which this argument gets a new value.
    pub fn feeding(&self, holder: &Address, argument: &str) -> Option<&Unasked<'a>> {
        let (_, index) = self.by_holder.get(holder)?.iter().find(|(changed, _)| changed == argument)?;
        Some(&self.all[*index])
    }

    /// Looks for all their values in one pass.
    fn find_holders(&mut self, state: &State, plan: &'a Plan) {
        let result = |(index, unasked): (usize, &Unasked)| Some((index, result_of(unasked.change)?));
        let (indexes, results): (Vec<_>, Vec<_>) = self.all.iter().enumerate().filter_map(result).unzip();
        if results.is_empty() {
            return;
        }
        let finder = ValueFinder::of(results.iter().map(String::as_str)).also_inside_words();
        let held_in = |node: &Node| {
            let mut found = Vec::new();
            node.leaves(&mut |_, leaf, _| {
                found.extend(finder.found_in(leaf.as_str().unwrap_or_default()).into_iter().map(|it| indexes[it]));
            });
            found.sort_unstable();
            found.dedup();
            found
        };
        for change in plan.changes.iter().filter(|it| it.action != Action::Delete && credential_of(it).is_none()) {
            for (argument, value) in change.before.node().members() {
                held_in(value).into_iter().for_each(|index| self.add_holder(index, change, argument));
            }
        }
        for (position, output) in state.outputs.iter().enumerate() {
            for index in held_in(&state.output(position)) {
                self.all[index].holders.push(format!("output.{}", output.name));
                self.all[index].changes_an_output |= plan.unknown_outputs.contains(&output.name);
            }
        }
    }

    fn add_holder(&mut self, index: usize, holder: &'a Change, argument: &str) {
        let (unasked, address) = (&mut self.all[index], holder.address.to_string());
        if unasked.holders.last() != Some(&address) {
            unasked.holders.push(address);
        }
        let is_secret = judged_type(&holder.address.type_name).is_some_and(|row| row.applying.value.is_some())
            || has_mark(holder.before_sensitive.node().get(argument));
        // A new key for a generator is usually a rotation. But if its holder moves too, the team has only renamed both.
        let is_accident = !unasked.is_new_key || holder.previous_address.is_some();
        if holder.has_unknown_part(argument)
            && is_accident
            && !unasked.credential.is_issued
            && (is_secret || !unasked.credential.may_be_name)
        {
            unasked.changes_an_instance = true;
            self.by_holder.entry(&holder.address).or_default().push((argument.to_owned(), index));
        }
    }
}

impl Unasked<'_> {
    pub fn cause(&self) -> HarmCause {
        /// A limit, because each of thousands of holders would otherwise get a message that names all the others.
        const MOST_NAMED: usize = 20;
        let mut holders: Vec<_> = self.holders.iter().take(MOST_NAMED).cloned().collect();
        if self.holders.len() > MOST_NAMED {
            holders.push(format!("{} more", self.holders.len() - MOST_NAMED));
        }
        HarmCause::NewByAccident { generator: self.change.address.clone(), accident: self.accident.clone(), holders }
    }
}

/// The credentials that the plan creates for the first time, one of which may be a deleted one under a new address.
#[derive(Default)]
struct Twins<'a> {
    by_name: HashMap<(&'a str, &'a str, &'a Key), &'a Address>,
    by_type: HashMap<&'a str, &'a Address>,
    /// Each resource with a new instance, and whether that one's key is text.
    new_keys: HashSet<(Address, bool)>,
}

impl<'a> Twins<'a> {
    fn of(plan: &'a Plan) -> Self {
        let mut twins = Self::default();
        let created = plan.changes.iter().filter(|it| it.action == Action::Create && credential_of(it).is_some());
        for address in created.map(|change| &change.address).filter(|address| plan.before_drift(address).is_none()) {
            twins.by_name.entry((&address.type_name, &address.name, &address.key)).or_insert(address);
            twins.by_type.entry(&address.type_name).or_insert(address);
            twins.new_keys.extend(resource_and_kind_of_key(address));
        }
        twins
    }

    /// The new credential that may be this deleted one at another address, and whether the deleted one's resource gets
    /// a new key.
    fn of_deleted(&self, address: &Address) -> Option<(&'a Address, bool)> {
        let namesake = self.by_name.get(&(&*address.type_name, &*address.name, &address.key)).copied();
        let twin = namesake.or(self.by_type.get(&*address.type_name).copied())?;
        Some((twin, resource_and_kind_of_key(address).is_some_and(|resource| self.new_keys.contains(&resource))))
    }
}

fn resource_and_kind_of_key(address: &Address) -> Option<(Address, bool)> {
    let resource = Address { key: Key::None, ..address.clone() };
    (address.key != Key::None).then_some((resource, matches!(address.key, Key::Text(_))))
}

pub fn credential_of(change: &Change) -> Option<&'static Credential> {
    find_valuable(&change.address.type_name)?.credential()
}

pub enum Intent {
    Meant(Harmless),
    Unasked(Accident),
}

/// Why the plan replaces a credential.
pub fn intent(judge: &Judge, change: &Change, credential: &Credential) -> Intent {
    const MEANT: Intent = Intent::Meant(Harmless::RotatedOnPurpose);
    let after_import = || Intent::Unasked(Accident::Import(change.forced_by.clone()));
    if matches!(change.reason, Reason::Requested | Reason::Tainted) {
        return MEANT;
    }
    if change.is_import {
        return after_import();
    }
    let Some(trigger) = change.forced_by.iter().find(|argument| credential.triggers.contains(&&***argument)) else {
        return Intent::Unasked(Accident::Arguments(change.forced_by.clone()));
    };
    if !change.before.node().get(trigger).is_null() {
        return MEANT;
    }
    // `terraform import` leaves a trigger unset, and only the past tells that from one that is added now.
    judge.want_past(change, None, None);
    let (past, after) = (judge.past_of(change, None), change.after.node());
    if past.instances.iter().any(|(_, earlier)| earlier.attributes().get(trigger).equals(after.get(trigger))) {
        return after_import();
    }
    Intent::Meant(Harmless::Assumed(Assumption::NotImported(trigger.clone())))
}

/// The value that a generator has before the apply, if it is long enough to be recognised.
pub fn result_of(generator: &Change) -> Option<String> {
    let values = generator.before.node();
    values.text(credential_of(generator)?.secret).filter(|result| result.len() >= SHORTEST_SECRET).map(str::to_owned)
}
