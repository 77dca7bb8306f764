//! Every reference in a state, with all spellings of one object brought together.

use foldhash::{HashMap, HashSet};
use rayon::prelude::*;

use super::bare_names::BareNames;
use super::loose_versions::{self, LooseWord};
use super::mention_collector::Harvest;
use super::{CrossStateNames, Holder, Mention, Reference, Role, Scopes, Store, Target};
use crate::state::State;
use crate::stores::Locator;

const CROWD: usize = 16;

#[derive(Clone, Debug, Default)]
pub struct Inventory {
    /// Ordered by holder.
    pub mentions: Vec<Mention>,
    by_target: HashMap<Target, Vec<usize>>,
    /// For each object with many mentions, those of its producers.
    producers_of_crowded: HashMap<Target, Vec<usize>>,
    aliases: HashMap<Target, Target>,
    scopes: Scopes,
    locations: HashMap<Target, Box<str>>,
}

impl Inventory {
    pub fn of(state: &State) -> Self {
        const SHARE: usize = 128;
        const WAVE: usize = 20 * SHARE;
        let holders = holders(state);
        let mut inventory = Self { mentions: Vec::with_capacity(holders.len()), ..Self::default() };
        let (mut loose, mut harvests) = (Vec::new(), Vec::new());
        // Each wave is added while the next is read, so that a large state's mentions are never all in memory twice.
        for wave in holders.chunks(WAVE).chain([&[][..]]) {
            let read = || wave.par_chunks(SHARE).with_max_len(1).map(|share| Harvest::of(state, share)).collect();
            (harvests, ()) = rayon::join(read, || inventory.add(harvests, &mut loose));
        }
        Locator::new(state).locate_all(&mut inventory.mentions);
        Store::ALL.iter().for_each(|store| store.complete_names(&mut inventory.mentions));
        let by_version = loose_versions::mentions(state, &inventory, loose);
        inventory.mentions.extend(by_version);
        let by_bare_name = inventory.bare_names().find(state, &holders);
        inventory.mentions.extend(by_bare_name);
        inventory.index();
        inventory
    }

    fn add(&mut self, harvests: Vec<Harvest>, loose: &mut Vec<LooseWord>) {
        for harvest in harvests {
            self.mentions.extend(harvest.mentions);
            loose.extend(harvest.loose);
            self.scopes.merge(&harvest.scopes);
            for claim in harvest.claims {
                let target = claim.reference.target;
                self.aliases.extend(claim.aliases.into_iter().map(|alias| (alias, target.clone())));
                self.locations.extend(claim.location.map(|location| (target, location)));
            }
        }
    }

    /// Takes up the names and paths that only other states know.
    pub fn merge_names(&mut self, state: &State, estate: &CrossStateNames) {
        let (mentions, aliases) = (self.mentions.len(), self.aliases.len());
        let (own, found) = (self.bare_names(), estate.bare_names.find(state, &holders(state)));
        self.mentions.extend(found.into_iter().filter(|mention| !own.has(&mention.reference.target)));
        for (alias, target) in &estate.aliases {
            if self.by_target.contains_key(alias) || self.by_target.contains_key(target) {
                self.aliases.entry(alias.clone()).or_insert_with(|| target.clone());
            }
        }
        self.scopes.merge(&estate.scopes);
        if (mentions, aliases) != (self.mentions.len(), self.aliases.len()) || self.is_renamed_by(&self.scopes) {
            self.index();
        }
    }

    /// This inventory with scope aliases that were learned elsewhere. `None` if they rename no object in it.
    pub fn with_scopes(&self, scopes: &Scopes) -> Option<Self> {
        self.is_renamed_by(scopes).then(|| {
            let mut inventory = self.clone();
            inventory.scopes.merge(scopes);
            inventory.index();
            inventory
        })
    }

    fn is_renamed_by(&self, scopes: &Scopes) -> bool {
        !scopes.is_empty() && self.by_target.keys().any(|target| scopes.renamed(target).is_some())
    }

    pub(super) fn scopes(&self) -> &Scopes {
        &self.scopes
    }

    pub(super) fn aliases(&self) -> &HashMap<Target, Target> {
        &self.aliases
    }

    fn bare_names(&self) -> BareNames {
        BareNames::of(self.mentions.iter().map(|mention| (&mention.reference.target, Some(mention.holder))))
    }

    /// The mentions of one object.
    pub fn naming<'a>(&'a self, target: &Target) -> impl Iterator<Item = &'a Mention> + Clone + use<'a> {
        self.by_target.get(target).into_iter().flatten().map(|&index| &self.mentions[index])
    }

    /// The mentions by the instances that manage it. Its users, who can be thousands, are not gone through.
    pub fn producing<'a>(&'a self, target: &Target) -> impl Iterator<Item = &'a Mention> + Clone + use<'a> {
        let indexes = self.producers_of_crowded.get(target).or_else(|| self.by_target.get(target));
        indexes.into_iter().flatten().map(|&index| &self.mentions[index]).filter(|it| it.role == Role::Producer)
    }

    pub fn held_by(&self, holder: Holder) -> std::ops::Range<usize> {
        let start = self.mentions.partition_point(|mention| mention.holder < holder);
        start..self.mentions.partition_point(|mention| mention.holder <= holder)
    }

    /// Each object with the indexes of its mentions, in no order.
    pub fn objects(&self) -> &HashMap<Target, Vec<usize>> {
        &self.by_target
    }

    /// Each object and the vault that it is in, in no order and with repeats.
    pub fn targets(&self) -> impl Iterator<Item = Target> {
        self.by_target.keys().flat_map(|target| target.container().into_iter().chain([target.clone()]))
    }

    /// The mention of the object that an instance manages.
    pub fn produced_by(&self, instance: usize) -> Option<&Mention> {
        self.produced_at(instance).map(|index| &self.mentions[index])
    }

    /// That mention's index.
    pub fn produced_at(&self, instance: usize) -> Option<usize> {
        self.held_by(Holder::Instance(instance)).find(|&index| self.mentions[index].role == Role::Producer)
    }

    pub fn location(&self, target: &Target) -> Option<&str> {
        self.locations.get(target).map(AsRef::as_ref)
    }

    /// A reference from elsewhere, under the name that its object has in this state.
    pub fn canonicalize(&self, mut reference: Reference) -> Reference {
        self.rename(&mut reference);
        reference
    }

    fn rename(&self, reference: &mut Reference) {
        if let Some(target) = self.aliases.get(&reference.target) {
            // The alias is the name without an id, so what was read as an id is only the end of that name.
            reference.unique_id.take_if(|_| target.has_id_in_name());
            reference.target = target.clone();
        } else if let Some(target) = self.scopes.renamed(&reference.target) {
            reference.target = target;
        } else if let Some(name) = reference.target.without_id()
            && !self.by_target.contains_key(&reference.target)
            && let Some(target) = self.aliases.get(&name)
        {
            reference.target = target.clone();
        }
    }

    fn index(&mut self) {
        self.by_target.clear();
        let mut mentions = std::mem::take(&mut self.mentions);
        if !mentions.is_sorted_by_key(|mention| mention.holder) {
            mentions.sort_by_key(|mention| mention.holder);
        }
        // Two producers of one name are two objects, so a producer keeps the id in its name.
        let keeps_name = |mention: &Mention| {
            let Reference { target, unique_id, .. } = &mention.reference;
            mention.resource_type().is_some() && unique_id.is_some() && target.has_id_in_name()
        };
        let own = mentions.iter().filter(|mention| keeps_name(mention));
        self.by_target.reserve(mentions.iter().filter(|mention| mention.is_of_whole_object()).count());
        self.by_target.extend(own.map(|mention| (mention.reference.target.clone(), Vec::new())));
        if !(self.aliases.is_empty() && self.scopes.is_empty()) {
            mentions
                .par_iter_mut()
                .filter(|mention| !keeps_name(mention))
                .for_each(|mention| self.rename(&mut mention.reference));
        }
        if mentions.iter().any(|mention| mention.hidden) {
            // What only a secret's value names is part of that secret, and is neither shown nor asked about.
            let public: HashSet<_> =
                mentions.iter().filter(|m| !m.hidden).map(|m| m.reference.target.clone()).collect();
            mentions.retain(|mention| public.contains(&mention.reference.target));
        }
        for (index, mention) in mentions.iter().enumerate() {
            match self.by_target.get_mut(&mention.reference.target) {
                Some(indexes) => indexes.push(index),
                None => _ = self.by_target.insert(mention.reference.target.clone(), vec![index]),
            }
        }
        let producers = |all: &[usize]| all.iter().copied().filter(|&it| mentions[it].role == Role::Producer).collect();
        let crowded = self.by_target.iter().filter(|(_, all)| all.len() > CROWD);
        self.producers_of_crowded = crowded.map(|(target, all)| (target.clone(), producers(all))).collect();
        self.mentions = mentions;
    }
}

fn holders(state: &State) -> Vec<Holder> {
    (0..state.instances.len()).map(Holder::Instance).chain((0..state.outputs.len()).map(Holder::Output)).collect()
}
