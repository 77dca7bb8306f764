//! Reading the mentions out of each instance and output.

use std::sync::{Arc, LazyLock};

use foldhash::HashSet;
use memchr::memmem;

use super::finder::{Finder, FoundReference};
use super::loose_versions::{LooseWord, loose_words};
use super::place::{Place, places};
use super::resource_type::attachment;
use super::scopes::ScopeReader;
use super::{
    Claim, Holder, Mention, PartialReferences, Reference, ResourceType, Role, Scopes, Store, Usage, find_resource_type,
};
use crate::state::{Mode, Node, Resource, State};
use crate::stores::{Condition, Target};

static VERSION_SOURCES: LazyLock<Vec<memmem::Finder>> =
    LazyLock::new(|| Store::ALL.iter().filter_map(|store| store.version_source()).map(memmem::Finder::new).collect());

/// What one thread finds.
#[derive(Default)]
pub(super) struct Harvest {
    pub mentions: Vec<Mention>,
    pub claims: Vec<Claim>,
    pub loose: Vec<LooseWord>,
    pub scopes: Scopes,
}

#[derive(Default)]
struct MentionCollector {
    harvest: Harvest,
    finder: Finder,
    texts: HashSet<Arc<str>>,
    targets: HashSet<Target>,
    /// The last resource's index and plan. A resource's instances are read one after another.
    last_plan: Option<(usize, ReadingPlan)>,
}

/// What the stores say about one resource's type. An output has the default.
#[derive(Clone, Copy, Default)]
struct ReadingPlan {
    resource_type: Option<&'static ResourceType>,
    attachment: Option<&'static ResourceType>,
    /// The store that joins this type's partial references.
    joiner: Option<Store>,
    scope_reader: Option<ScopeReader>,
    always_parse: bool,
}

impl ReadingPlan {
    fn of(resource: &Resource) -> Self {
        let type_name = &resource.type_name;
        let (store, resource_type) = (Store::of_type(type_name), find_resource_type(type_name));
        let partial = store.map_or(PartialReferences::Never, |store| store.partial_references(type_name));
        let scope_reader = store.and_then(|store| store.scope_reader(type_name));
        Self {
            resource_type,
            attachment: attachment(type_name).filter(|_| resource.mode == Mode::Managed),
            joiner: store.filter(|_| partial != PartialReferences::Never),
            scope_reader,
            always_parse: resource_type.is_some() || scope_reader.is_some() || partial == PartialReferences::Anywhere,
        }
    }
}

impl Harvest {
    pub fn of(state: &State, holders: &[Holder]) -> Self {
        let mut collector = MentionCollector::default();
        // To grow step by step would touch memory of each size on the way.
        collector.harvest.mentions.reserve(holders.len());
        collector.texts.reserve(holders.len());
        collector.targets.reserve(holders.len() / 2);
        holders.iter().for_each(|&holder| collector.read(state, holder));
        collector.harvest
    }
}

impl MentionCollector {
    fn read(&mut self, state: &State, holder: Holder) {
        let (mut plan, mut may_hold_version) = (ReadingPlan::default(), true);
        if let Holder::Instance(index) = holder {
            plan = self.plan_for(state, index);
            let dependencies = state.raw_dependencies(index).as_bytes();
            may_hold_version = plan.resource_type.is_none()
                && VERSION_SOURCES.iter().any(|source| source.find(dependencies).is_some());
            if !(plan.always_parse || may_hold_version || self.finder.is_worth_parsing(state.raw_attributes(index))) {
                return;
            }
        }
        let (attributes, first) = (holder.values(state), self.harvest.mentions.len());
        if let Some(alias) = plan.scope_reader.and_then(|read| read(&attributes)) {
            self.harvest.scopes.add(alias);
        }
        let resource_type = plan.resource_type.or(plan.attachment);
        let own = holder
            .instance()
            .zip(resource_type)
            .and_then(|(index, resource_type)| self.claim(state, index, resource_type, &attributes));
        places(state, holder, &attributes, |place| {
            if own.as_ref().is_some_and(|(resource_type, _)| resource_type.id_attributes.contains(&place.field())) {
                return;
            }
            let before = self.harvest.mentions.len();
            self.read_place(place, plan.joiner, own.as_ref().map(|(_, reference)| reference));
            if may_hold_version {
                self.harvest.loose.extend(loose_words(place, &self.harvest.mentions[before..]));
            }
        });
        self.share_texts(first);
    }

    /// An object's users spell it as its producer does, and mostly stand near it.
    fn share_texts(&mut self, first: usize) {
        for Mention { path, text, reference, .. } in &mut self.harvest.mentions[first..] {
            share(&mut self.targets, &mut reference.target);
            [path, text].into_iter().chain(&mut reference.unique_id).for_each(|text| share(&mut self.texts, text));
        }
    }

    fn plan_for(&mut self, state: &State, instance: usize) -> ReadingPlan {
        let resource = state.instances[instance].resource;
        self.last_plan.take_if(|(last, _)| *last != resource);
        self.last_plan.get_or_insert_with(|| (resource, ReadingPlan::of(&state.resources[resource]))).1
    }

    /// Adds the references in one string, except those to the holder's `own` object and its container.
    fn read_place(&mut self, place: &Place, joiner: Option<Store>, own: Option<&Reference>) {
        let found = self.finder.find(place.text, Some(place.attributes));
        if found.is_empty() {
            let joined = joiner.and_then(|store| store.join(place));
            self.harvest.mentions.extend(joined.map(|reference| place.mention(&reference.to_string(), reference)));
            return;
        }
        let is_foreign = |found: &FoundReference| own.is_none_or(|own| !own.target.is_within(&found.reference.target));
        self.harvest
            .mentions
            .extend(found.into_iter().filter(is_foreign).map(|found| place.mention(&found.text, found.reference)));
    }

    fn claim(
        &mut self,
        state: &State,
        index: usize,
        resource_type: &'static ResourceType,
        attributes: &Node,
    ) -> Option<(&'static ResourceType, Reference)> {
        let resource = state.resource_of(index);
        let claim = (resource_type.read)(attributes)?;
        let reference = claim.reference.clone();
        let normal = reference.to_string();
        let is_whole_reference = |id: &&str| self.finder.find(id, None).first().is_some_and(|found| found.text == *id);
        let other_spelling = attributes.text("id").filter(|id| *id != normal).filter(is_whole_reference);
        self.harvest.mentions.push(Mention {
            holder: Holder::Instance(index),
            role: if resource.mode == Mode::Data { Role::Reader } else { Role::Producer },
            usage: Usage::Follows { versionless: false },
            hidden: false,
            path: "id".into(),
            masked_path: None,
            text: other_spelling.unwrap_or(&normal).into(),
            reference: reference.clone(),
            resource_type: Some(resource_type),
            condition: (claim.condition != Condition::Fine).then(|| Box::new(claim.condition.clone())),
        });
        if !claim.aliases.is_empty() || claim.location.is_some() {
            self.harvest.claims.push(claim);
        }
        Some((resource_type, reference))
    }
}

/// Puts an equal value that is known in this one's place, so that its text is kept once.
fn share<T: Clone + Eq + std::hash::Hash>(known: &mut HashSet<T>, value: &mut T) {
    match known.get(value) {
        Some(same) => *value = same.clone(),
        None => _ = known.insert(value.clone()),
    }
}
