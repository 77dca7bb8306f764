//! What the operator should know beside the findings: evidence that was set aside, and what was not checked.

use std::collections::BTreeSet;

use super::case::Case;
use super::dropped::StaysOut;
use super::finding::Finding;
use super::knowledge::Knowledge;
use super::stores::rules_of;
use crate::evidence::{Health, Presence, Statement, Status};
use crate::quote::sh;
use crate::state::{Address, Mode, Resource};
use crate::stores::expiring::Issued;
use crate::stores::{Reference, Role, Store, Target, Version, Worth, find_resource_type, find_valuable};
use crate::words::{count, first_and_others};

pub fn about_evidence(knowledge: &Knowledge) -> Vec<String> {
    let statements = knowledge.case.evidence.statements.iter().filter(|statement| is_overruled(knowledge, statement));
    let overruled = statements.map(|it| {
        format!("You told tfmend that {it}. The cloud's answer is different, so tfmend uses the cloud's answer.")
    });
    overruled.chain(refuted_deletions(knowledge)).chain(not_covered_by_saved(knowledge)).collect()
}

pub fn about_snapshot(case: Case, left_out: &[(Address, StaysOut)]) -> Vec<String> {
    let serves_another = || case.others.iter().any(|(_, state, _)| case.evidence.snapshot_of(state).is_some());
    let objection = case.evidence.previous.as_ref().and_then(|snapshot| snapshot.objection(case.state));
    let stays_out = |(address, why): &(Address, StaysOut)| {
        format!("{address} is missing from the state. tfmend does not put it back: {}.", why.reason())
    };
    objection.filter(|_| !serves_another()).into_iter().chain(left_out.iter().map(stays_out)).collect()
}

/// Which values of deleted secrets survive, and how to get them into a successor.
pub fn about_last_copies(findings: &[Finding]) -> Option<String> {
    let is_waiting = |finding: &&Finding| finding.holds_last_copy && !finding.is_part_of_move;
    let copies: Vec<_> = findings.iter().filter(is_waiting).collect();
    let old = copies.first()?.cause.as_ref()?;
    Some(format!(
        "The state still holds the value of {}. To write {} into a successor, create that {}, and run \
`tfmend fix --move {} --emit sh`. After a forget, also give tfmend's backup with --previous.",
        count(copies.len(), "deleted secret"),
        if copies.len() == 1 { "it" } else { "them" },
        old.noun(),
        sh(&format!("{}=NEW", old.short_name()))
    ))
}

pub fn about_state(knowledge: &Knowledge) -> Vec<String> {
    let case = knowledge.case;
    let unnamed = first_and_others(&case.evidence.absent.unknown, "resource").map(|resources| {
        format!("The configuration has {resources}, and the state does not. tfmend could not work out their names, so it did not check them.")
    });
    let of_stores = Store::ALL.into_iter().flat_map(|store| rules_of(store).notes(knowledge));
    unnamed.into_iter().chain(of_stores).chain(unread_ids(case)).chain(without_check(case)).collect()
}

fn names<'t>(targets: impl Iterator<Item = &'t Target>) -> Option<String> {
    let names: BTreeSet<_> = targets.map(|target| target.short_name()).collect();
    first_and_others(&Vec::from_iter(names), "object")
}

fn is_overruled(knowledge: &Knowledge, statement: &Statement) -> bool {
    let reference = statement.reference();
    let cloud = knowledge.facts(&reference.target, reference).find(|fact| fact.origin.is_cloud() && fact.is_settled());
    match (statement, cloud.map(|fact| fact.status)) {
        (_, None) | (Statement::Gone(_), Some(Status::Gone { .. })) => false,
        (Statement::Gone(_), Some(Status::Present(presence))) => {
            let is_left =
                |id| presence.versions.iter().any(|version| version.id == id && version.health != Health::Destroyed);
            matches!(statement.amend(None), Status::Gone { .. }) || reference.version.exact().is_some_and(is_left)
        }
        (Statement::Current(_), Some(Status::Present(presence))) => !is_current(reference, presence),
        _ => true,
    }
}

fn is_current(reference: &Reference, presence: &Presence) -> bool {
    let is_version =
        |id| presence.tied.iter().any(|tied| tied == id) || presence.current().is_some_and(|it| it.id == id);
    let ids = reference.unique_id.as_deref().zip(presence.unique_id.as_deref());
    reference.version.exact().is_none_or(is_version)
        && ids.is_none_or(|(stated, live)| reference.target.is_same_unique_id(stated, live))
}

fn refuted_deletions(knowledge: &Knowledge) -> Option<String> {
    let seemed_deleted = |target: &&Target| {
        let whole = Reference::new((*target).clone(), Version::Whole);
        let mut answers =
            knowledge.answers.about(target, &whole).chain(knowledge.answers.about(&target.outermost(), &whole));
        answers.any(|fact| fact.is_deletion())
    };
    let names = names(knowledge.answers.set_aside.found_by_refresh.iter().filter(seemed_deleted))?;
    Some(format!(
        "Terraform's plan found {names}, which seemed to be deleted. tfmend trusts the plan, and removes nothing."
    ))
}

fn not_covered_by_saved(knowledge: &Knowledge) -> Option<String> {
    knowledge.case.evidence.saved.as_ref()?;
    let references = knowledge.case.inventory.mentions.iter().map(|mention| &mention.reference);
    let number =
        references.filter(|reference| !knowledge.answers.is_covered_by_saved(&reference.target, reference)).count();
    (number > 0).then(|| {
        format!("The saved evidence does not cover {}: it is older, or of another state.", count(number, "reference"))
    })
}

/// A note for the instances of a store's type whose id could not be read. Without it, they would be skipped in silence.
fn unread_ids(Case { state, inventory, .. }: Case) -> Option<String> {
    let is_known =
        |resource: &Resource| resource.mode == Mode::Managed && find_resource_type(&resource.type_name).is_some();
    let known = Vec::from_iter(state.resources.iter().map(is_known));
    let mut is_read = vec![false; state.instances.len()];
    let producers = inventory.mentions.iter().filter(|mention| mention.role == Role::Producer);
    producers.filter_map(|mention| mention.holder.instance()).for_each(|instance| is_read[instance] = true);
    let unread = (0..state.instances.len()).filter(|&it| !is_read[it] && known[state.instances[it].resource]);
    let addresses: Vec<_> = unread.map(|instance| state.address(instance).to_string()).collect();
    Some(format!(
        "Not checked, as tfmend cannot look up an id of that form: {}.",
        first_and_others(&addresses, "instance")?
    ))
}

/// "All checked" must not seem to cover a CA or a transit key that is gone.
fn without_check(Case { state, evidence, .. }: Case) -> Option<String> {
    evidence.last_check()?;
    let is_unchecked = |&index: &usize| {
        let Resource { mode, type_name, .. } = &state.resources[index];
        let is_key = || find_valuable(type_name).is_some_and(|valuable| matches!(valuable.worth, Worth::Key));
        let is_of_store = *mode == Mode::Managed && Store::of_type(type_name).is_some();
        is_of_store && find_resource_type(type_name).is_none() && (is_key() || type_name.ends_with("_cert"))
    };
    let instances = (0..state.resources.len()).filter(is_unchecked).flat_map(|index| state.instances_of(index));
    let asked: BTreeSet<_> =
        Issued::all_in(state).iter().filter(|it| it.record.is_some()).map(|it| it.instance).collect();
    let instances = instances.filter(|instance| !asked.contains(instance));
    let addresses: Vec<_> = instances.map(|instance| state.address(instance).to_string()).collect();
    Some(format!(
        "Not checked, as tfmend cannot ask about this type of key or certificate: {}.",
        first_and_others(&addresses, "instance")?
    ))
}
