//! The steps of a diagnosis, in order.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::{Arc, OnceLock};

use foldhash::{HashMap, HashSet};
use jiff::Timestamp;
use rayon::prelude::*;

use super::case::Case;
use super::causes::{self, Cause};
use super::classify::status_of_mention;
use super::copies::{self, Adoptions, CopySearch, Pasts};
use super::dropped::{Dropped, StaysOut};
use super::fault::{Exemption, Kind, ReferenceStatus, Stale};
use super::finding::{Finding, Site};
use super::knowledge::Knowledge;
use super::log::Advice;
use super::situation::Surroundings;
use super::spelling::ConfiguredIds;
use super::stores::rules_of;
use super::supply::stack_with_old_name;
use super::{
    certificates, changed_ids, consumers, directing, dropped, ephemeral, expiry, failures, imports, notes, outlook,
    producers, renames, state_faults, trust, unsaved, unwritten,
};
use crate::evidence::{Origin, Relocation};
use crate::harm::{Basis, FailureCause, Outlook};
use crate::state::Address;
use crate::stores::{Damage, Mention, Reference, Role, Target, Version};
use crate::values::{OldValue, RecognisedSecrets};

#[derive(Debug, Default)]
pub struct Diagnosis {
    /// In the order of their causes, and producers first.
    pub findings: Vec<Finding>,
    /// Worst first.
    pub causes: Vec<Cause>,
    /// For a generator's instance, the findings that recommend its adoption. They are one repair.
    pub adopting: BTreeMap<usize, Vec<usize>>,
    /// What this state shows that its secrets have held before.
    pub old_values: Vec<OldValue>,
    /// Worked out only once the screen shows a value.
    pub secrets: OnceLock<Arc<RecognisedSecrets>>,
    /// One for each of the inventory's mentions.
    pub statuses: Vec<ReferenceStatus>,
    /// How many references the cloud has not settled.
    pub unchecked: usize,
    /// The answer to each error in a log.
    pub advice: Vec<Advice>,
    pub notes: Vec<String>,
    /// The earlier snapshot's instances that are not put back.
    pub left_out: Vec<(Address, StaysOut)>,
    /// The successors that the configuration has, and that exist.
    pub suggested_moves: Vec<Relocation>,
    /// The secrets that fail every plan, though nothing names them wrongly.
    pub unreadable: Vec<String>,
    /// The other stacks whose applies create or publish something that this one needs.
    pub awaited_stacks: Vec<String>,
    pub outlook: Outlook,
    /// Without a plan: what each harm in the outlook is expected to do.
    pub damages: Vec<Damage>,
    pub at: Timestamp,
}

pub fn diagnose(case: Case) -> Diagnosis {
    // On a thread of the pool, the many parallel steps need not wake it and wait for it each time.
    rayon::scope(|_| diagnose_in_pool(case))
}

fn diagnose_in_pool(case: Case) -> Diagnosis {
    let ((knowledge, unconfirmed_servers), ids) = (trust::gather(case), ConfiguredIds::of(case));
    let status = |it: &Mention| ids.respelled(it.reference.unique_id.as_deref(), status_of_mention(&knowledge, it));
    let mut statuses: Vec<_> = case.inventory.mentions.par_iter().with_min_len(512).map(status).collect();
    let surroundings = Surroundings {
        knowledge: &knowledge,
        unconfirmed_servers,
        recovering: recovering(&knowledge, &statuses),
        suggested_moves: suggested_moves(&knowledge),
    };
    let mut notes = notes::about_evidence(&knowledge);

    let Dropped { mut findings, left_out } = dropped::find(&surroundings, &ids);
    notes.extend(notes::about_snapshot(case, &left_out));
    exempt_users_of_dropped(case, &findings, &mut statuses);
    let (pasts, (unchecked, about_state)) = rayon::join(
        || Pasts::of(&knowledge, &statuses),
        || (count_unchecked(&knowledge, &statuses), notes::about_state(&knowledge)),
    );
    let (search, about_records) = rayon::join(
        || add_stale_and_copies(&surroundings, &statuses, &pasts, &mut findings),
        || state_faults::notes(case),
    );
    findings.extend(failures::findings(&knowledge, &findings));
    findings.extend(changed_ids::findings(&knowledge));

    findings.extend(ephemeral::findings(&knowledge));
    findings.extend(expiry::findings(&knowledge, &statuses));
    let (of_certificates, about_certificates) = certificates::findings_and_notes(&knowledge);
    findings.extend(of_certificates);
    notes.extend(about_certificates);
    findings.iter_mut().for_each(|finding| directing::direct_commands(case, finding));
    for (index, obstacle) in imports::obstacles(&knowledge, &findings).into_iter().enumerate() {
        findings[index].import_fails = obstacle;
    }
    let (mut outlook, mut damages) = outlook::of(&surroundings, &search.sought, &mut findings);
    findings.extend(unwritten::findings(&knowledge, &findings));
    notes.extend(add_findings_about_records(case, &mut findings, about_records));
    unsaved::drop_harms_that_a_push_ends(&findings, &mut outlook, &mut damages);
    let causes = causes::arrange(&mut findings, case.inventory);
    notes.extend(notes::about_last_copies(&findings));
    notes.extend(consumers::note(case, &findings).into_iter().chain(about_state));
    let unreadable = knowledge.checked_names(|it| rules_of(it.reference.target.store()).is_unreadable(&knowledge, it));
    let suggested_moves = surroundings.suggested_moves;
    Diagnosis {
        awaited_stacks: awaited_stacks(case, &statuses, &outlook),
        adopting: by_generator(&findings),
        old_values: search.own,
        findings,
        causes,
        statuses,
        unchecked,
        advice: unsaved::open_question(case).into_iter().chain(knowledge.log.answers).collect(),
        notes,
        left_out,
        suggested_moves,
        unreadable,
        outlook,
        secrets: OnceLock::new(),
        damages,
        at: case.now,
    }
}

/// Adds the findings for stale references, and then those for the copies that a search beside them has found.
fn add_stale_and_copies<'a>(
    surroundings: &'a Surroundings<'a>,
    statuses: &'a [ReferenceStatus],
    pasts: &Pasts<'a>,
    findings: &mut Vec<Finding>,
) -> CopySearch {
    let case = surroundings.knowledge.case;
    let adoptions = Adoptions::of(case, pasts);
    let add_stale = || {
        let (of_producers, of_consumers): (Vec<_>, Vec<_>) =
            stale_mentions(case, statuses).partition(|it| is_about_own_object(*it));
        let of_producer = |(mention, stale)| producers::finding(surroundings, &adoptions, mention, stale);
        findings.par_extend(of_producers.into_par_iter().with_min_len(32).filter_map(of_producer));
        let of_consumers = consumers::findings(case, by_holder_and_cause(of_consumers), findings);
        findings.extend(of_consumers);
    };
    let (search, ()) = rayon::join(|| CopySearch::of(case, pasts), add_stale);
    copies::add_findings(case, pasts, &adoptions, &search, findings);
    search
}

/// Adds the findings about the state's own records, and returns their notes. They need no store, and no plan overrules
/// them.
fn add_findings_about_records(case: Case, findings: &mut Vec<Finding>, about_faults: Vec<String>) -> Vec<String> {
    let mut notes = unsaved::add_findings(case, findings);
    // While a push is pending the state is out of date, so the other faults are looked for only afterwards.
    if !findings.iter().any(Finding::is_pushed) {
        renames::add_findings(case, findings);
        findings.extend(state_faults::findings(case.state));
        notes.extend(about_faults);
    }
    notes
}

fn by_generator(findings: &[Finding]) -> BTreeMap<usize, Vec<usize>> {
    let mut adopting: BTreeMap<_, Vec<_>> = BTreeMap::new();
    for (index, finding) in findings.iter().enumerate() {
        for adoption in finding.recommended().remedy.adoptions() {
            adopting.entry(adoption.generator).or_default().push(index);
        }
    }
    adopting
}

fn awaited_stacks(case: Case, statuses: &[ReferenceStatus], outlook: &Outlook) -> Vec<String> {
    let lost = stale_mentions(case, statuses).filter(|(_, stale)| stale.is_lost());
    let mut missing: HashSet<_> = lost.map(|(_, stale)| &stale.cause).collect();
    // After a forget, only the plan shows that the stack needs the container.
    for failure in &outlook.failures {
        if let FailureCause::NoContainer(container) = &failure.cause {
            missing.insert(container);
        }
    }
    let mut makers: BTreeSet<_> = missing.into_iter().filter_map(|target| case.other_maker(target)).collect();
    makers.extend(
        stale_mentions(case, statuses).filter_map(|(mention, stale)| stack_with_old_name(case, mention, stale)),
    );
    makers.into_iter().collect()
}

fn stale_mentions<'a>(
    case: Case<'a>,
    statuses: &'a [ReferenceStatus],
) -> impl Iterator<Item = (&'a Mention, &'a Stale)> {
    case.inventory.mentions.iter().zip(statuses).filter_map(|(mention, status)| Some((mention, status.stale()?)))
}

/// Whether the fault is in the object that the instance manages. An alias, for example, manages itself and only uses
/// its key.
fn is_about_own_object((mention, stale): (&Mention, &Stale)) -> bool {
    let is_in_unseen_container =
        || stale.is_part_of_move() && mention.reference.target.moved_with(&stale.cause, &stale.cause).is_some();
    mention.role == Role::Producer && (mention.reference.target.is_within(&stale.cause) || is_in_unseen_container())
}

fn by_holder_and_cause<'a>(stale: Vec<(&'a Mention, &'a Stale)>) -> Vec<Vec<(&'a Mention, &'a Stale)>> {
    let mut groups: BTreeMap<_, Vec<_>> = BTreeMap::new();
    stale
        .into_iter()
        .for_each(|(mention, stale)| groups.entry((mention.holder, &stale.cause)).or_default().push((mention, stale)));
    groups.into_values().collect()
}

fn recovering(knowledge: &Knowledge, statuses: &[ReferenceStatus]) -> HashMap<Target, Address> {
    let in_moved_vault = |(mention, stale): (&Mention, &Stale)| {
        let vault =
            stale.cause.container().filter(|vault| stale.kind() == Kind::Recoverable && knowledge.has_moved(vault))?;
        Some((
            vault,
            knowledge.case.state.address(mention.holder.instance().filter(|_| mention.role == Role::Producer)?),
        ))
    };
    stale_mentions(knowledge.case, statuses).filter_map(in_moved_vault).collect()
}

/// A secret that keeps its name in another container suggests a move of the whole container.
fn suggested_moves(knowledge: &Knowledge) -> Vec<Relocation> {
    let Case { state, inventory, config, evidence, .. } = knowledge.case;
    let mut moves: Vec<Relocation> = Vec::new();
    for (old, new) in evidence.renamed_by_configuration(state, inventory, config) {
        let whole = Relocation { from: old.outermost(), to: new.outermost(), unique_id: None, origin: Origin::Config };
        let is_known = knowledge.relocations.iter().chain(&moves).any(|it| it.place_of(&old).is_some());
        let exists = knowledge.found(&Reference::new(new.clone(), Version::Whole)).is_some();
        if exists && !is_known && old.renamed(&old.name_parts().1).is_some() {
            moves.push(if whole.place_of(&old).as_ref() == Some(&new) {
                whole
            } else {
                Relocation { from: old, to: new, ..whole }
            });
        }
    }
    moves
}

/// Holds back the findings for consumers of a dropped producer. What they need shows only after the producer is put
/// back.
fn exempt_users_of_dropped(case: Case, findings: &[Finding], statuses: &mut [ReferenceStatus]) {
    let object = |finding: &Finding| match (&finding.site, &case.evidence.previous) {
        (Site::Missing(_, Some(instance)), Some(snapshot)) => {
            Some(case.inventory.canonicalize(snapshot.inventory.produced_by(*instance)?.reference.clone()).target)
        }
        _ => finding.cause.clone(),
    };
    let dropped: HashSet<_> =
        findings.iter().filter(|finding| finding.kind == Kind::Dropped).filter_map(object).collect();
    for (mention, status) in case.inventory.mentions.iter().zip(statuses).filter(|_| !dropped.is_empty()) {
        let is_waiting = |stale: &Stale| !is_about_own_object((mention, stale)) && dropped.contains(&stale.cause);
        if status.stale().is_some_and(is_waiting) {
            *status = ReferenceStatus::Exempt(Exemption::ProducerDropped);
        }
    }
}

fn count_unchecked(knowledge: &Knowledge, statuses: &[ReferenceStatus]) -> usize {
    if knowledge.case.evidence.last_check().is_none() {
        return statuses.len();
    }
    let is_open = |(mention, status): &(&Mention, &ReferenceStatus)| {
        // A moved mount has no answer under its old name, and yet the cloud has settled it.
        let is_proven = status.stale().is_some_and(|it| it.lead.origin.is_cloud() && it.kind() == Kind::Replaced);
        let is_found_in_new_place = || {
            let shown = knowledge.relocations.iter().filter(|relocation| relocation.origin.is_cloud());
            shown.filter_map(|it| it.question_for(&mention.reference.target)).any(|new| knowledge.is_checked(&new))
        };
        let is_answered = is_proven || is_found_in_new_place() || knowledge.is_checked(&mention.reference);
        matches!(status, ReferenceStatus::Unchecked) || !is_answered
    };
    knowledge.case.inventory.mentions.iter().zip(statuses).filter(is_open).count()
}

impl Diagnosis {
    pub fn awaits_push(&self) -> bool {
        self.findings.first().is_some_and(Finding::is_pushed)
    }

    /// Whether an apply would destroy an instance that seems to have only a new address.
    pub fn awaits_rename(&self) -> bool {
        self.findings.iter().any(|finding| finding.kind == Kind::Renamed)
    }

    /// Whether there is no finding, and nothing to say of the apply.
    pub fn is_quiet(&self) -> bool {
        self.findings.is_empty() && self.outlook.is_quiet()
    }

    /// The outlook without the predictions that a finding already makes.
    pub fn beyond_findings(&self) -> Outlook {
        let said: HashSet<_> = self.findings.iter().filter(|it| it.harm.is_some()).map(|it| &it.address).collect();
        let mut outlook = self.outlook.clone();
        outlook.harms.retain(|harm| outlook.basis != Basis::Prediction || !said.contains(&harm.address.to_string()));
        outlook
    }
}
