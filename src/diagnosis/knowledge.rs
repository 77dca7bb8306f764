//! All that is known about each object, by origin, with the most trusted first.

use std::collections::BTreeSet;
use std::sync::OnceLock;

use foldhash::{HashMap, HashMapExt, HashSet, HashSetExt};
use rayon::prelude::*;

use super::case::Case;
use super::fault::{Fault, ProvenFault};
use super::log::{self, Conclusions};
use super::readers::{ReaderIndex, Readers};
use super::state_facts;
use crate::config::Declared;
use crate::evidence::{Answers, Fact, Origin, Presence, Relocation, SetAside, Status};
use crate::stores::{Mention, Reference, Target, Version};

pub struct Knowledge<'a> {
    pub case: Case<'a>,
    pub log: Conclusions,
    pub answers: Answers<'a>,
    pub relocations: Vec<Relocation>,
    /// The indexes of the log's facts about each object.
    logged: HashMap<Target, Vec<usize>>,
    /// From this state's own instances, or else another state's; with the instance that says so.
    recorded: HashMap<Target, Box<(Origin, Status, String)>>,
    /// The vaults that some reference here knows by an id that they no longer have.
    moved: HashSet<Target>,
    readers: OnceLock<ReaderIndex>,
    version_readers: OnceLock<ReaderIndex>,
}

impl<'a> Knowledge<'a> {
    pub fn gather(case: Case<'a>, set_aside: SetAside) -> Self {
        let recorded =
            |target: &Target| state_facts::recorded(case, target).map(|record| (target.clone(), Box::new(record)));
        let (objects, mut containers) = (case.inventory.objects(), HashSet::new());
        // Another state may manage a vault that this one knows only by its contents.
        if !case.others.is_empty() {
            containers.extend(case.inventory.targets().filter(|target| !objects.contains_key(target)));
        }
        let mut knowledge = Self {
            case,
            log: Conclusions::default(),
            answers: Answers::new(case.evidence, case.state, case.inventory, case.now, set_aside),
            relocations: case.evidence.relocations_in(&case.inventories()),
            logged: HashMap::new(),
            recorded: objects.par_iter().map(|(target, _)| target).chain(&containers).filter_map(recorded).collect(),
            moved: HashSet::new(),
            readers: OnceLock::new(),
            version_readers: OnceLock::new(),
        };
        knowledge.conclude();
        knowledge
    }

    /// Works out afresh what follows from the facts.
    pub fn conclude(&mut self) {
        (self.log, self.logged) = (self.read_logs(), HashMap::new());
        for (index, fact) in self.log.facts.iter().enumerate() {
            self.logged.entry(fact.target.clone()).or_default().push(index);
        }
        let has_moved = |mention: &Mention| {
            let held = mention.reference.unique_id.as_ref()?;
            let target = &mention.reference.target;
            let vault = if target.has_id_of_container() { target.outermost() } else { target.clone() };
            let (now, _) = self.unique_id(&vault, &mention.reference)?;
            (!vault.is_same_unique_id(held, now)).then_some(vault)
        };
        self.moved = self.case.inventory.mentions.par_iter().with_min_len(512).filter_map(has_moved).collect();
    }

    fn read_logs(&self) -> Conclusions {
        let known = |target: &Target| {
            let whole = Reference::new(target.clone(), Version::Whole);
            let mut facts = self.facts(target, &whole).filter(|fact| fact.origin <= Origin::Operator);
            let first = facts.next()?;
            Some(std::iter::once(first).chain(facts).find(Fact::is_settled).unwrap_or(first).status.clone())
        };
        let Case { label, state, inventory, config, evidence, others, .. } = self.case;
        // Among several states, a guess would give the same missing instance to each.
        let expected = |address: &_| match evidence.expects(state, config, address) {
            Declared::Unknown if !others.is_empty() => Declared::No,
            declared => declared,
        };
        let labels: Vec<_> = others.iter().map(|(label, ..)| *label).collect();
        let mut all = Conclusions::default();
        for own in evidence.all_logs().filter_map(|whole| whole.for_source(label, &labels)) {
            if !log::is_about(&own, state, inventory)
                && others.iter().any(|(_, state, theirs)| log::is_about(&own, state, theirs))
            {
                continue;
            }
            let found =
                log::conclude(&own, state, inventory, log::Background { known: &known, expected: &expected, config });
            all.facts.extend(found.facts);
            all.failed.extend(found.failed);
            all.missing.extend(found.missing);
            all.destroyed.extend(found.destroyed);
            all.changed_ids.extend(found.changed_ids);
            all.hindered.extend(found.hindered);
            all.reversions.extend(found.reversions);
            all.unpurged.extend(found.unpurged);
            all.answers.extend(found.answers);
        }
        all
    }

    /// The facts about `target` that bear on `reference`, which names it or something in it.
    pub fn facts<'k>(
        &'k self,
        target: &'k Target,
        reference: &Reference,
    ) -> impl Iterator<Item = Fact<'k>> + Clone + use<'k> {
        let is_found = self.answers.set_aside.found_by_refresh.contains(&reference.target);
        let counts = move |fact: &Fact| !(is_found && fact.is_deletion());
        let logged = self.logged.get(target).into_iter().flatten().rev().map(|&index| &self.log.facts[index]);
        let logged = logged.map(|fact| Fact { origin: Origin::Log, status: &fact.status, source_label: &fact.says });
        let recorded = self.recorded.get(target).map(Box::as_ref).map(|(origin, status, label)| Fact {
            origin: *origin,
            status,
            source_label: label,
        });
        self.answers.about(target, reference).filter(counts).chain(logged).chain(recorded)
    }

    /// The id of whatever holds this name now, by the best evidence.
    pub fn unique_id<'k>(&'k self, target: &'k Target, reference: &Reference) -> Option<(&'k str, Fact<'k>)> {
        self.facts(target, reference).find_map(|fact| Some((fact.status.unique_id()?, fact)))
    }

    /// What the cloud itself has under this name.
    pub fn found<'k>(&'k self, reference: &'k Reference) -> Option<&'k Presence> {
        match self.facts(&reference.target, reference).find(|fact| fact.origin.is_cloud())?.status {
            Status::Present(presence) => Some(presence),
            _ => None,
        }
    }

    /// The stores' own data sources.
    pub fn readers(&self, target: &Target) -> Readers<'_> {
        self.readers
            .get_or_init(|| ReaderIndex::of(self.case, |reader| reader.resource_type().is_some()))
            .reading(self.case, target)
    }

    /// The data sources that ask for one version.
    pub fn version_readers(&self, target: &Target, asks_for_version: fn(Case, &Mention) -> bool) -> Readers<'_> {
        let asks = |it: &Mention| asks_for_version(self.case, it);
        self.version_readers.get_or_init(|| ReaderIndex::of(self.case, asks)).reading(self.case, target)
    }

    pub fn has_moved(&self, vault: &Target) -> bool {
        self.moved.contains(vault)
    }

    /// Whether the cloud has said what became of the reference's object, or that its vault is deleted.
    pub fn is_checked(&self, reference: &Reference) -> bool {
        let is_answer = |fact: &Fact| fact.origin.is_cloud() && fact.is_settled();
        let is_deleted = |fact: Fact| is_answer(&fact) && !matches!(fact.status, Status::Present(_));
        self.facts(&reference.target, reference).any(|fact| is_answer(&fact))
            || reference.target.container().is_some_and(|vault| self.facts(&vault, reference).any(is_deleted))
    }

    /// The short names of the objects whose mentions pass a test that needs the cloud's answers.
    pub fn checked_names(&self, test: impl Fn(&Mention) -> bool) -> Vec<String> {
        let mentions = if self.case.evidence.last_check().is_some() { &self.case.inventory.mentions[..] } else { &[] };
        let names =
            mentions.iter().filter(|mention| test(mention)).map(|mention| mention.reference.target.short_name());
        names.collect::<BTreeSet<_>>().into_iter().collect()
    }
}

impl Fact<'_> {
    pub fn proves(&self, subject: &Target, fault: Fault) -> ProvenFault {
        ProvenFault { fault, subject: subject.clone(), origin: self.origin, source_label: self.source_label.to_owned() }
    }
}
