//! All that is known about each object, by origin, with the most trusted first.

use std::sync::{Arc, OnceLock};

use foldhash::{HashMap, HashMapExt, HashSet, HashSetExt};
use rayon::prelude::*;

use super::log::{Conclusions, conclude, is_about};
use super::vault_server::Server;
use super::{
    Action, Attribute, Case, Finding, Kind, Place, Repair, Said, Staleness, Standing, overruling, state_facts,
};
use crate::config::Declared;
use crate::evidence::{Origin, Presence, Saved, Statement, Status};
use crate::stores::{Effect, Holder, Mention, Recovery, Reference, Role, Store, Target};

pub struct Knowledge<'a> {
    pub case: Case<'a>,
    pub log: Conclusions,
    pub server: Server,
    live: HashMap<&'a Target, &'a Status>,
    stated: HashMap<Target, Status>,
    /// From this state's own instances, or else another state's; with the instance that says so.
    recorded: HashMap<Target, (Origin, Status, String)>,
    /// The vaults that some reference here knows by an id that they no longer have.
    moved: HashSet<Target>,
    /// The objects that this state, or the operator, knows to have changed since the saved check.
    outgrown: HashSet<Target>,
    /// The objects whose provider uses another server than the one that was asked.
    elsewhere: HashSet<Target>,
    /// The objects that a plan's refresh found.
    refreshed: HashSet<Target>,
    /// A vault's id in the configuration's capitals.
    spellings: OnceLock<HashMap<Target, Vec<String>>>,
}

#[derive(Clone, Copy)]
pub struct Fact<'a> {
    pub origin: Origin,
    pub status: &'a Status,
    /// Who says so, where the origin is a state or a log.
    pub witness: &'a str,
}

impl<'a> Knowledge<'a> {
    pub fn gather(case: Case<'a>) -> Self {
        let answers = case.evidence.live.iter().flat_map(|check| &check.answers);
        let mut stated = HashMap::new();
        for statement in &case.evidence.statements {
            let target = case.inventory.adopt(statement.reference().clone()).target;
            let status = statement.amend(stated.remove(&target));
            stated.insert(target, status);
        }
        let outgrown = |saved: &Arc<Saved>| saved.outgrown_by(case.inventory, &case.evidence.statements);
        let recorded = |target: &Target| state_facts::recorded(case, target).map(|record| (target.clone(), record));
        let (objects, mut containers) = (case.inventory.objects(), HashSet::new());
        // Another state may manage a vault that this one knows only by its contents.
        if !case.others.is_empty() {
            containers.extend(case.inventory.targets().filter(|target| !objects.contains_key(target)));
        }
        let mut knowledge = Self {
            case,
            log: Conclusions::default(),
            server: Server::Trusted,
            live: answers.map(|answer| (&answer.target, &answer.status)).collect(),
            stated,
            recorded: objects.par_iter().map(|(target, _)| target).chain(&containers).filter_map(recorded).collect(),
            moved: HashSet::new(),
            outgrown: case.evidence.saved.iter().flat_map(outgrown).collect(),
            elsewhere: overruling::asked_elsewhere(case),
            refreshed: overruling::found_by_refresh(case),
            spellings: OnceLock::new(),
        };
        knowledge.conclude();
        knowledge.server = Server::of(&knowledge);
        if matches!(knowledge.server, Server::Doubted(_)) {
            knowledge.conclude();
        }
        knowledge
    }

    /// Works out what follows from the facts, afresh.
    fn conclude(&mut self) {
        self.log = self.read_logs();
        let has_moved = |mention: &Mention| {
            let held = mention.reference.incarnation.as_ref()?;
            let vault = mention.reference.target.outermost();
            let (now, _) = self.incarnation(&vault, &mention.reference)?;
            (!vault.same_incarnation(held, now)).then_some(vault)
        };
        self.moved = self.case.inventory.mentions.par_iter().with_min_len(512).filter_map(has_moved).collect();
    }

    fn read_logs(&self) -> Conclusions {
        let known = |target: &Target| {
            let whole = Reference::new(target.clone(), crate::stores::Version::Whole);
            let mut facts = self.facts(target, &whole).filter(|fact| fact.origin <= Origin::Operator);
            let first = facts.next()?;
            Some(std::iter::once(first).chain(facts).find(|fact| fact.is_settled()).unwrap_or(first).status.clone())
        };
        let Case { label, state, inventory, config, evidence, others, .. } = self.case;
        // Among several states, a guess would give the same missing instance to each.
        let expected = |address: &_| match evidence.expects(state, config, address) {
            Declared::Unknown if !others.is_empty() => Declared::No,
            declared => declared,
        };
        let labels: Vec<_> = others.iter().map(|(label, ..)| *label).collect();
        let mut all = Conclusions::default();
        for whole in evidence.all_logs() {
            let Some(log) = whole.for_source(label, &labels) else { continue };
            if !is_about(&log, state, inventory)
                && others.iter().any(|(_, state, theirs)| is_about(&log, state, theirs))
            {
                continue;
            }
            let found = conclude(&log, state, inventory, &known, &expected);
            all.facts.extend(found.facts);
            all.failed.extend(found.failed);
            all.missing.extend(found.missing);
            all.destroyed.extend(found.destroyed);
            all.changed_ids.extend(found.changed_ids);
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
        let fact = |origin, status: Option<&'k Status>| status.map(|status| Fact { origin, status, witness: "" });
        let saved = self
            .case
            .evidence
            .saved
            .as_ref()
            .filter(|saved| saved.covers(reference) && !self.outgrown.contains(target));
        let believed = |status| match &self.server {
            Server::Doubted(doubt) if target.store() == Store::Vault => doubt,
            _ => status,
        };
        let told = [
            fact(Origin::Live, self.live.get(target).copied().map(believed)),
            fact(Origin::Saved, saved.and_then(|saved| saved.status(target)).map(believed)),
            fact(Origin::Operator, self.stated.get(target)),
        ];
        let logged = self.log.facts.iter().rev().filter(move |fact| fact.target == *target);
        let logged = logged.map(|fact| Fact { origin: Origin::Log, status: &fact.status, witness: &fact.says });
        let recorded =
            self.recorded.get(target).map(|(origin, status, witness)| Fact { origin: *origin, status, witness });
        let is_elsewhere = self.elsewhere.contains(&reference.target);
        let is_refreshed = self.refreshed.contains(&reference.target);
        let stands =
            move |fact: &Fact| !(is_elsewhere && fact.origin <= Origin::Saved || is_refreshed && fact.is_deletion());
        told.into_iter().flatten().filter(stands).chain(logged).chain(recorded)
    }

    /// Azure ignores the capitals in an id. The provider does not, and replaces what differs from its configuration.
    pub fn as_configured<'k>(&'k self, vault: &Target, id: &'k str) -> &'k str {
        if vault.store() != Store::Azure {
            return id;
        }
        let spellings = self.spellings.get_or_init(|| overruling::configured_ids(self.case));
        spellings.get(vault).into_iter().flatten().find(|it| it.eq_ignore_ascii_case(id)).map_or(id, String::as_str)
    }

    /// The id of whatever holds this name now, by the best evidence.
    pub fn incarnation<'k>(&'k self, target: &'k Target, reference: &Reference) -> Option<(&'k str, Fact<'k>)> {
        self.facts(target, reference).find_map(|fact| match fact.status {
            Status::Present(presence) => Some((presence.incarnation.as_deref()?, fact)),
            _ => None,
        })
    }

    /// What the cloud itself has under this name.
    pub fn found<'k>(&'k self, reference: &'k Reference) -> Option<&'k Presence> {
        match self.facts(&reference.target, reference).find(|fact| fact.origin <= Origin::Saved)?.status {
            Status::Present(presence) => Some(presence),
            _ => None,
        }
    }

    pub fn has_moved(&self, vault: &Target) -> bool {
        self.moved.contains(vault)
    }

    pub fn count_unchecked(&self, standings: &[Standing]) -> usize {
        let mentions = &self.case.inventory.mentions;
        if self.case.evidence.checked().is_none() {
            return mentions.len();
        }
        let is_checked = |reference: &Reference| {
            let from_cloud = |fact: &Fact| fact.origin <= Origin::Saved && fact.is_settled();
            let deleted = |fact: Fact| from_cloud(&fact) && !matches!(fact.status, Status::Present(_));
            self.facts(&reference.target, reference).any(|fact| from_cloud(&fact))
                || reference.target.container().is_some_and(|vault| self.facts(&vault, reference).any(deleted))
        };
        let is_open = |(mention, standing): &(&Mention, &Standing)| {
            matches!(standing, Standing::Unchecked) || !is_checked(&mention.reference)
        };
        mentions.iter().zip(standings).filter(is_open).count()
    }

    /// The instances that failed in a log, where nothing since has settled why.
    pub fn failures(&self, findings: &[Finding]) -> Vec<Finding> {
        let mut found: Vec<Finding> = Vec::new();
        for failure in &self.log.failed {
            let holder = Holder::Instance(failure.instance);
            let cause = failure.target.outermost();
            let whole = Reference::new(failure.target.clone(), crate::stores::Version::Whole);
            let settled =
                self.facts(&failure.target, &whole).any(|fact| fact.origin <= Origin::Operator && fact.is_settled());
            let about_it = |finding: &Finding| {
                finding.place == Place::Held(holder)
                    && finding.cause.as_ref().is_some_and(|other| other.is_within(&cause))
            };
            if settled || findings.iter().chain(&found).any(about_it) {
                continue;
            }
            let said = Said { origin: Origin::Log, says: failure.why.clone() };
            let staleness = Staleness::new(Kind::Unverified, &cause, failure.why.clone(), said);
            let held = &self.case.inventory.mentions[self.case.inventory.held_by(holder)];
            let mention = held.iter().find(|mention| mention.reference.target.is_within(&cause));
            let effect = Effect::plain("The next run fails in the same way, unless the cause has passed.");
            let role = mention.map_or(Role::Consumer, |mention| mention.role);
            let mut finding = Finding::new(Place::Held(holder), role, &staleness, effect, self.case.state);
            finding.attributes.extend(mention.map(|mention| Attribute::of(mention, None)));
            finding.offer(Repair::None, &failure.settle, Action::Nothing);
            found.push(finding);
        }
        found
    }

    /// Where the evidence was set aside.
    pub fn notes(&self) -> Vec<String> {
        let overruled = |statement: &Statement| {
            let reference = statement.reference();
            let cloud = self
                .facts(&reference.target, reference)
                .find(|fact| fact.origin <= Origin::Saved && fact.is_settled())?;
            let agrees = match (statement, cloud.status) {
                (Statement::Gone(_), Status::Present(_)) => matches!(statement.amend(None), Status::Present(_)),
                (Statement::Gone(_), status) => matches!(status, Status::Gone { .. }),
                (Statement::Current(_), Status::Present(presence)) => reference.version.exact().is_none_or(|id| {
                    presence.tied.iter().any(|tied| tied == id)
                        || presence.current().is_some_and(|current| current.id == id)
                }),
                (Statement::Current(_), _) => false,
            };
            (!agrees).then(|| format!("You stated that {statement}. The cloud says otherwise, and overrules it."))
        };
        let mut notes: Vec<_> = self.case.evidence.statements.iter().filter_map(overruled).collect();
        let names = |targets: Vec<&Target>| {
            let names: std::collections::BTreeSet<_> = targets.iter().map(|target| target.short_name()).collect();
            super::words::first_and_others(&Vec::from_iter(names), "object")
        };
        notes.extend(names(self.elsewhere.iter().collect()).map(|names| {
format!("Not checked: {names}. The provider block has another address or namespace than the one that tfmend asked.")
}));
        let is_deleted = |target: &Target| {
            let statuses = self.live.get(target).copied().into_iter().chain(self.stated.get(target));
            statuses.into_iter().any(|status| Fact { origin: Origin::Live, status, witness: "" }.is_deletion())
        };
        let refuted = self.refreshed.iter().filter(|target| is_deleted(target) || is_deleted(&target.outermost()));
        notes.extend(names(refuted.filter(|target| !self.elsewhere.contains(target)).collect()).map(|names| {
format!("Terraform's plan found {names}, which seemed to be deleted. The plan is trusted, so nothing is removed.")
}));
        if let Some(saved) = &self.case.evidence.saved {
            let is_unknown =
                |reference: &Reference| !saved.covers(reference) || self.outgrown.contains(&reference.target);
            let unknown = self.case.inventory.mentions.iter().filter(|mention| is_unknown(&mention.reference)).count();
            let references = super::words::count(unknown, "reference");
            notes.extend(
                (unknown > 0).then(|| {
                    format!("The saved evidence does not cover {references}: it is older, or of another state.")
                }),
            );
        }
        notes
    }
}

impl Fact<'_> {
    fn is_deletion(&self) -> bool {
        matches!(
            self.status,
            Status::Gone { .. } | Status::Recoverable { recovery: Recovery { disabled: false, .. }, .. }
        )
    }

    pub fn is_settled(&self) -> bool {
        !matches!(self.status, Status::Unknown { .. })
    }
}
