//! What each secret of a state held before, as far as the state, the history and the values that were read show.
//!
//! Nothing here has a `Debug` form, as it holds secrets.

use std::cell::LazyCell;
use std::collections::BTreeMap;
use std::sync::Arc;

use foldhash::{HashMap, HashSet};
use rayon::prelude::*;

use crate::diagnosis::case::Case;
use crate::diagnosis::classify::status_of_reference;
use crate::diagnosis::fault::{Exemption, Fault, ReferenceStatus, Stale};
use crate::diagnosis::knowledge::Knowledge;
use crate::diagnosis::outside_keys::other_writers;
use crate::evidence::{InstanceValue, KeyWriter, StoredValue, ValueAnswer};
use crate::plan::Action;
use crate::state::{Address, State};
use crate::stores::{Condition, Inventory, Mention, Reference, Role, Target};
use crate::values::field_kinds::holds_placeholder;
use crate::values::fields::FieldMap;
use crate::values::{
    Generator, Generators, OldValue, SecretText, holds, is_generator_name, is_half_replaced, part_in_place_of,
    telling_parts, value_of,
};

/// Only the secrets that may have had another value.
#[derive(Default)]
pub struct Pasts<'a>(pub(super) Vec<SecretPast<'a>>);

pub(super) struct SecretPast<'a> {
    pub mention: &'a Mention,
    pub instance: usize,
    pub stale: Option<Stale>,
    pub answer: Option<&'a ValueAnswer>,
    /// Of the check, in a store without versions.
    pub revision: Option<String>,
    pub keeps_no_versions: bool,
    /// `None` where only its version is known to be newer.
    pub now: Option<String>,
    pub earlier: Vec<String>,
    /// The instance still has one of those.
    pub holds_earlier: bool,
    /// Those that feed it, and whose result it may have no longer. Each with the position of that result.
    pub generators: Vec<(Generator, usize)>,
}

struct PastReader<'a> {
    knowledge: &'a Knowledge<'a>,
    written_over: HashMap<&'a Address, Vec<&'a InstanceValue>>,
    /// By secret: what a data source has read from its current version.
    read_by_data_source: HashMap<Target, Option<String>>,
}

impl<'a> Pasts<'a> {
    pub fn of(knowledge: &'a Knowledge<'a>, statuses: &[ReferenceStatus]) -> Self {
        let case = knowledge.case;
        let mut reader =
            PastReader { knowledge, written_over: HashMap::default(), read_by_data_source: HashMap::default() };
        for value in case.evidence.written_over.iter() {
            reader.written_over.entry(&value.address).or_default().push(value);
        }
        let (generators, mut pasts) = (LazyCell::new(|| Generators::of(case.state)), Vec::new());
        let mut kept = HashSet::default();
        for (mention, status) in case.inventory.mentions.iter().zip(statuses) {
            if mention.resource_type().is_none_or(|it| it.applying.value.is_none()) || case.is_deposed(mention) {
                continue;
            }
            if mention.role == Role::Producer && matches!(status, ReferenceStatus::Exempt(_)) {
                kept.extend(value_of(case.state, mention));
            } else if let Some(mut past) = reader.read(mention, status) {
                past.generators = past.find_generators(case, &generators);
                pasts.push(past);
            }
        }
        // A version that the team keeps beside the current one is in use.
        pasts.iter_mut().for_each(|past| past.earlier.retain(|value| !kept.contains(value)));
        pasts.retain(|past| !past.earlier.is_empty() || !past.generators.is_empty());
        // Of two secrets that had one password, the one that had nothing else is its source.
        pasts.sort_by_key(|past| (past.mention.role, past.earlier.first().map(String::len)));
        Self(pasts)
    }

    pub(super) fn old_values(&self, case: Case) -> Vec<OldValue> {
        let of_secret = |past: &SecretPast| {
            let (summary, state) = (Arc::<str>::from(past.summary(case)), Arc::<str>::from(case.label));
            let (secret, successor) = (&past.mention.reference.target, past.now.clone().map(SecretText::new));
            let generated = past.generators.iter().flat_map(|(it, _)| it.results.iter().map(|(_, text)| text.clone()));
            let parts = past.earlier.iter().flat_map(|value| telling_parts(Some(secret), value));
            let live_fields = past.now.as_deref().map(FieldMap::of_text).unwrap_or_default();
            let live_parts = HashSet::from_iter(live_fields.texts().map(str::trim));
            let is_half_gone = |part: &str| {
                past.now.as_ref().is_some_and(|now| past.earlier.iter().any(|value| is_half_replaced(value, part, now)))
            };
            let retired = parts.filter(|part| !live_parts.contains(&**part) || is_half_gone(part)).map(SecretText::new);
            Vec::from_iter(generated.chain(retired).map(|text| OldValue {
                text,
                secret: secret.clone(),
                successor: successor.clone(),
                state: Some(state.clone()),
                summary: summary.clone(),
            }))
        };
        self.0.par_iter().flat_map_iter(of_secret).collect()
    }
}

impl<'a> PastReader<'a> {
    fn read(&mut self, mention: &'a Mention, status: &ReferenceStatus) -> Option<SecretPast<'a>> {
        let (case, instance) = (self.knowledge.case, mention.holder.instance()?);
        let stale = match status {
            ReferenceStatus::Exempt(Exemption::ReadAgain) => {
                status_of_reference(self.knowledge, &mention.reference, mention.usage).stale().cloned()
            }
            _ => status.stale().filter(|_| mention.role == Role::Producer).cloned(),
        };
        let is_rotated = stale.as_ref().is_some_and(is_rotation);
        let (answer, before_writes) = match mention.role {
            Role::Producer => (case.evidence.values_of(&mention.reference.target), self.before_writes(instance)),
            _ => (None, &[][..]),
        };
        let is_known = answer.is_some() || !before_writes.is_empty() || case.evidence.previous.is_some();
        if !is_rotated && (mention.role != Role::Producer || !(is_known || may_lag_behind_generator(case, mention))) {
            return None;
        }
        let held = value_of(case.state, mention)?;
        let mut earlier = Vec::from_iter(before_writes.iter().map(|it| it.value.reveal().to_owned()));
        let awaits_refresh = before_writes.iter().any(|it| it.awaits_refresh && it.value.reveal() == held);
        earlier.extend(value_in_snapshot(case, instance));
        let current = stale.as_ref().and_then(Stale::current);
        let has_seen_current = matches!(mention.condition(),
            Condition::Superseded(Some(seen)) if current.is_none_or(|to| to.version.exact() == Some(seen)));
        let presence = self.knowledge.found(&mention.reference).filter(|_| mention.role == Role::Producer);
        let (values, revision) = (case.state.attributes(instance), presence.and_then(|it| it.revision.clone()));
        let outside_keys = presence.map(|presence| other_writers(mention, &values, presence)).unwrap_or_default();
        let pointer = mention.resource_type().and_then(|it| it.recorded_version.first()).filter(|_| revision.is_some());
        let recorded = pointer.and_then(|pointer| values.at(pointer.strip_prefix("/attributes")?)?.as_plain());
        let has_seen_current = has_seen_current || (revision.is_some() && recorded == revision.as_deref());
        let is_behind = awaits_refresh || (is_rotated && !has_seen_current);
        let mut now = if is_behind { current.and_then(|to| self.read_at(to)) } else { Some(held.clone()) };
        let mut holds_earlier = is_behind;
        if let Some(ValueAnswer::Read(history)) = answer
            && let Some(live) = history.live.as_ref().and_then(StoredValue::text)
        {
            earlier.extend(history.earlier.iter().filter_map(StoredValue::text).map(str::to_owned));
            // A write that the store refused can leave the state with a value that the secret never had.
            let was_stored = !history.is_whole() || stale.is_some() || earlier.contains(&held);
            (now, holds_earlier) = (Some(live.to_owned()), was_stored && held != live);
        }
        earlier.extend(as_configured(case, mention, &held, &outside_keys));
        if holds_earlier {
            earlier.insert(0, if now.is_some() { held } else { only_keys(held, &outside_keys) });
        }
        earlier.retain(|value| Some(value) != now.as_ref());
        Some(SecretPast {
            mention,
            instance,
            stale,
            answer,
            revision,
            keeps_no_versions: presence.is_some_and(|presence| presence.versions.is_empty()),
            now,
            earlier,
            holds_earlier,
            generators: Vec::new(),
        })
    }

    fn before_writes(&self, instance: usize) -> &[&'a InstanceValue] {
        if self.written_over.is_empty() {
            return &[];
        }
        self.written_over.get(&self.knowledge.case.state.address(instance)).map_or(&[], Vec::as_slice)
    }

    /// What a data source in any state has read from this version.
    fn read_at(&mut self, version: &Reference) -> Option<String> {
        let case = self.knowledge.case;
        let in_state = |(state, inventory): (&State, &Inventory)| {
            let is_there = |it: &&Mention| it.role == Role::Reader && it.reference.version == version.version;
            inventory.naming(&version.target).filter(is_there).find_map(|reader| value_of(state, reader))
        };
        let states = case.others.iter().map(|&(_, state, inventory)| (state, inventory));
        let find = || [(case.state, case.inventory)].into_iter().chain(states).find_map(in_state);
        self.read_by_data_source.entry(version.target.clone()).or_insert_with(find).clone()
    }
}

impl SecretPast<'_> {
    pub fn summary(&self, case: Case) -> String {
        self.stale.as_ref().map_or_else(|| "has a new value".to_owned(), |stale| stale.summary(case.now))
    }

    /// An earlier value that has this text.
    pub fn value_with(&self, text: &SecretText) -> Option<&str> {
        self.earlier.iter().map(String::as_str).find(|value| holds(value, text.reveal()))
    }

    fn find_generators(&self, case: Case, generators: &Generators) -> Vec<(Generator, usize)> {
        if self.mention.role != Role::Producer || self.now.as_deref().is_some_and(holds_placeholder) {
            return Vec::new();
        }
        let mut found = Vec::from_iter(self.earlier.iter().flat_map(|value| generators.found_in(value)));
        found.retain(|(generator, _)| case.state.depends_on(self.instance, generator.instance));
        // A generator whose result the secret lacks may just be newer than the secret. So it counts only if the secret
        // was rotated, or its value is ignored.
        if self.stale.as_ref().is_some_and(is_rotation) || ignores_value(case, self.mention) {
            found.extend(configured_generators(case, self.mention, generators));
        }
        found.sort_by_key(|(generator, _)| generator.instance);
        found.dedup_by_key(|(generator, _)| generator.instance);
        let in_use = Vec::from_iter(self.now.iter().flat_map(|now| generators.found_in(now)));
        let resource = |generator: &Generator| case.state.instances[generator.instance].resource;
        found.retain(|&(generator, result)| match in_use.iter().find(|(it, _)| resource(it) == resource(generator)) {
            Some((other, _)) if other.instance == generator.instance => self.is_left_over(&generator.results[result].1),
            // The team has switched to another key of the same resource.
            Some(_) => false,
            None => true,
        });
        found.retain(|(generator, _)| !is_made_anew(case, generator));
        found.into_iter().map(|(generator, result)| (generator.clone(), result)).collect()
    }

    /// Whether the new password is the old one with something added, or the old one is left in a URL beside it.
    fn is_left_over(&self, result: &SecretText) -> bool {
        let Some((value, now)) = self.value_with(result).zip(self.now.as_deref()) else { return false };
        let is_whole_field = FieldMap::of_text(value).texts().any(|text| text == result.reveal());
        is_half_replaced(value, result.reveal(), now)
            || (is_whole_field && part_in_place_of(value, result.reveal(), now).is_some_and(|it| it != result.reveal()))
    }
}

/// A map with just the keys that others wrote, where those are known. The rest of it is still live.
fn only_keys(value: String, writers: &[&KeyWriter]) -> String {
    let mut keys: BTreeMap<String, String> = serde_json::from_str(&value).unwrap_or_default();
    if keys.is_empty() || writers.is_empty() || writers.iter().any(|writer| writer.key.is_empty()) {
        return value;
    }
    let written = HashSet::from_iter(writers.iter().map(|writer| &writer.key));
    keys.retain(|key, _| written.contains(key));
    serde_json::to_string(&keys).unwrap_or(value)
}

/// Without versions, a saved refresh leaves no earlier value. Where another client wrote a key that a generator feeds,
/// the configuration still shows what Terraform had put there.
fn as_configured(case: Case, producer: &Mention, held: &str, writers: &[&KeyWriter]) -> Option<String> {
    let block = case.block(producer.holder).filter(|_| !writers.is_empty())?;
    let generated = |address: &Address, attribute: &str| {
        let generator = Generator::at(case.state, case.state.find(address)?)?;
        generator.results.iter().find(|(name, _)| *name == attribute).map(|(_, text)| text.reveal().to_owned())
    };
    let (argument, mut keys): (_, BTreeMap<String, String>) =
        (value_arguments(producer).first()?, serde_json::from_str(held).ok()?);
    let before = keys.clone();
    for KeyWriter { key, .. } in writers {
        let is_literal = block.entry_of(argument, key, &|_, _| None).is_some();
        let text = block.entry_of(argument, key, &generated).flatten().filter(|_| !is_literal);
        keys.extend(text.map(|text| (key.clone(), text)));
    }
    serde_json::to_string(&keys).ok().filter(|_| keys != before)
}

/// The secret is the same one, and has another value or version.
pub(super) fn is_rotation(stale: &Stale) -> bool {
    matches!(
        stale.lead.fault,
        Fault::NewerVersion { .. } | Fault::WrittenOutside { .. } | Fault::VersionLost { current: Some(_), .. }
    )
}

pub(super) fn depends_on_generator(state: &State, instance: usize) -> bool {
    state.raw_dependencies(instance).split('"').any(is_generator_name)
}

fn may_lag_behind_generator(case: Case, producer: &Mention) -> bool {
    producer.holder.instance().is_some_and(|it| depends_on_generator(case.state, it)) && ignores_value(case, producer)
}

fn value_arguments(mention: &Mention) -> &'static [&'static str] {
    mention.resource_type().and_then(|it| it.applying.value.as_ref()).map_or(&[], |writing| writing.arguments)
}

fn ignores_value(case: Case, producer: &Mention) -> bool {
    let Some(block) = case.block(producer.holder) else { return false };
    value_arguments(producer).iter().any(|argument| block.sets(argument) && block.ignores(argument))
}

/// The generators whose results the configuration passes on to the secret's value.
pub(super) fn configured_generators<'g>(
    case: Case,
    producer: &Mention,
    generators: &'g Generators,
) -> Vec<(&'g Generator, usize)> {
    let Some(block) = case.block(producer.holder) else { return Vec::new() };
    let resolve = |address: &Address, attribute: &str| {
        let results = &generators.at(case.state.find(address)?)?.results;
        results.iter().find(|(name, _)| *name == attribute).map(|(_, text)| text.reveal().to_owned())
    };
    let texts = value_arguments(producer).iter().flat_map(|argument| block.texts_in(argument, &resolve));
    texts.flat_map(|text| generators.found_in(&text)).collect()
}

fn value_in_snapshot(case: Case, instance: usize) -> Option<String> {
    let snapshot = case.evidence.snapshot_of(case.state)?;
    let then = snapshot.inventory.produced_by(snapshot.state.find(&case.state.address(instance))?)?;
    let is_same_secret = case.inventory.produced_by(instance)?.reference.target == then.reference.target;
    value_of(&snapshot.state, then).filter(|_| is_same_secret)
}

/// Whether the generator is tainted, or the plan replaces or removes it. Its result is then about to go.
fn is_made_anew(case: Case, generator: &Generator) -> bool {
    let change = case.evidence.plan().and_then(|plan| plan.change_of_recorded(&case.state.address(generator.instance)));
    case.state.instances[generator.instance].tainted
        || change.is_some_and(|change| matches!(change.action, Action::Replace | Action::Delete))
}
