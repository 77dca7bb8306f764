//! What must hold in every incident, whatever the right answer to it is.
//!
//! The dimensions are resource type, object status, vault status, configuration, tainted or dropped, and origin.

mod observation;
mod space;

use std::collections::{BTreeSet, HashMap};
use std::sync::LazyLock;

use observation::Observation;
use rayon::prelude::*;
use space::{Combination, Configuration, Membership, ObjectEvent, Source};
use tfmend::diagnosis::{Kind, RULES, Remedy, Repair};

static OBSERVED: LazyLock<HashMap<Combination, Observation>> =
    LazyLock::new(|| space::all().into_par_iter().map(|(it, scene)| (it, Observation::of(&scene))).collect());

/// `invariant` gets the subject's address too. It returns `None` where the invariant says nothing, and else whether it holds.
#[track_caller]
fn holds(invariant: impl Fn(Combination, &str, &Observation) -> Option<bool>) {
    let subjects = space::subjects();
    let (mut faults, mut tried) = (BTreeSet::new(), 0);
    for (&combination, observation) in OBSERVED.iter() {
        let address = subjects[combination.subject].address;
        let Some(is_kept) = invariant(combination, address, observation) else { continue };
        tried += 1;
        if !is_kept {
            let found = observation.findings.iter().map(|it| (&it.address, it.kind, it.recommended().repair));
            let (found, rounds) = (Vec::from_iter(found), &observation.rounds);
            faults.insert(format!("{address} {combination:?}\n    {found:?} {:?} {rounds:?}", observation.harmed));
        }
    }
    assert!(tried >= 50, "only {tried} combinations put this to the test");
    let shown: Vec<_> = faults.iter().step_by(faults.len() / 20 + 1).cloned().collect();
    assert!(faults.is_empty(), "{} of {tried} combinations, such as:\n{}", faults.len(), shown.join("\n"));
}

/// The same combination without one of its hazards.
fn milder(combination: Combination) -> Vec<&'static Observation> {
    let untainted = (combination.membership == Membership::Tainted)
        .then_some(Combination { membership: Membership::InState, ..combination });
    let well_configured = matches!(combination.configuration, Configuration::ValueEnforced | Configuration::OldParent)
        .then_some(Combination { configuration: Configuration::ValueIgnored, ..combination });
    untainted.into_iter().chain(well_configured).map(|milder| &OBSERVED[&milder]).collect()
}

#[test]
fn a_further_hazard_never_removes_a_harm() {
    holds(|combination, _, observation| {
        let harmful: Vec<_> = milder(combination).into_iter().filter(|milder| !milder.harmed.is_empty()).collect();
        (!harmful.is_empty()).then(|| harmful.iter().all(|milder| milder.harmed.is_subset(&observation.harmed)))
    });
}

#[test]
fn a_further_hazard_never_frees_a_repair() {
    holds(|combination, address, observation| {
        let is_held = milder(combination).iter().any(|milder| milder.holds_repoint_back(address));
        is_held.then(|| !observation.recommends_holding(address))
    });
}

#[test]
fn what_holds_a_repoint_back_holds_a_put_back_too() {
    holds(|combination, address, observation| {
        let in_state = OBSERVED.get(&Combination { membership: Membership::InState, ..combination })?;
        // An expired version has no successor to be repointed at, and goes back as it was.
        let is_put_back = combination.membership == Membership::Dropped && combination.object != ObjectEvent::Expired;
        (is_put_back && in_state.holds_repoint_back(address)).then(|| !observation.recommends_holding(address))
    });
}

#[test]
fn a_recommended_repair_can_be_carried_out_and_converges() {
    holds(|_, _, observation| {
        let is_harmless = observation.findings.iter().all(|finding| !finding.recommended().harmful);
        Some(is_harmless && observation.rounds.is_ok())
    });
}

#[test]
fn a_recommended_repair_adds_no_harm() {
    holds(|combination, _, observation| {
        // Saved evidence is of the state before the write, and may no longer count after it.
        let rounds = observation
            .rounds
            .as_ref()
            .ok()
            .filter(|rounds| !rounds.is_empty() && combination.source != Source::Saved)?;
        Some(rounds.iter().all(|harmed| harmed.is_subset(&observation.harmed)))
    });
}

#[test]
fn a_forget_rests_on_the_word_of_the_cloud_or_the_operator() {
    holds(|_, _, observation| {
        let forgets = observation.findings.iter().any(|finding| finding.recommended().repair == Repair::Forget);
        forgets.then(|| observation.unproven_forget().is_none())
    });
}

#[test]
fn nothing_that_could_not_be_checked_is_changed() {
    holds(|_, address, observation| {
        let finding = observation.finding(address).filter(|finding| finding.kind == Kind::Unverified)?;
        Some(!finding.recommended().remedy.is_work())
    });
}

#[test]
fn the_verdict_agrees_with_its_next_commands() {
    holds(|_, _, Observation { findings, harmed, verdict, has_banner, has_edit, rounds }| {
        let names = |words: &str| verdict.next.iter().any(|step| step.command.contains(words));
        let writes = rounds.as_ref().is_ok_and(|rounds| !rounds.is_empty());
        let recovers = findings.iter().any(|finding| matches!(finding.recommended().remedy, Remedy::Run(_)));
        let warns = verdict.text.starts_with("Do not run terraform apply");
        Some(
            !names("terraform apply")
                && !verdict.text.contains("safe to apply")
                && [warns, *has_banner] == [!harmed.is_empty(); 2]
                && [names("--write"), names("--edit")] == [writes || *has_edit, *has_edit]
                && verdict.text.contains("can be repaired now") == writes
                && verdict.next.first().is_some_and(|first| first.is_tfmends() != recovers),
        )
    });
}

#[test]
fn each_finding_that_is_held_back_names_a_rule() {
    holds(|_, address, observation| {
        let finding = observation.finding(address).filter(|_| observation.holds_repoint_back(address))?;
        let is_known = |id: &&str| RULES.iter().any(|rule| rule.id == *id);
        Some(finding.rules.iter().all(is_known) && finding.rules.iter().any(|id| *id != "provider-effect"))
    });
}

/// Without this, the invariants could all hold because nothing is ever found.
#[test]
fn the_combinations_reach_every_kind_and_every_repair() {
    let findings = || OBSERVED.values().flat_map(|observation| &observation.findings);
    let kinds: BTreeSet<_> = findings().map(|finding| finding.kind).collect();
    let repairs: BTreeSet<_> = findings().map(|finding| finding.recommended().repair).collect();
    assert_eq!(
        kinds,
        Kind::ALL.into_iter().filter(|kind| ![Kind::Malformed, Kind::Unsaved, Kind::Renamed].contains(kind)).collect()
    );
    assert_eq!(repairs.len(), 7, "{repairs:?}");
    assert!(OBSERVED.len() > 5_000, "{}", OBSERVED.len());
}
