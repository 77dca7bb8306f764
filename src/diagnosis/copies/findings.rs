//! The findings for whatever still holds an old value.

use std::collections::{BTreeMap, BTreeSet};

use foldhash::HashMap;

use super::adoption::{Adoptions, giving};
use super::past::{Pasts, SecretPast};
use super::reason::{CopySource, by_variable, source_of, suppliers};
use crate::diagnosis::case::Case;
use crate::diagnosis::choose::Decision;
use crate::diagnosis::draft::{Draft, DraftCause};
use crate::diagnosis::fault::Kind;
use crate::diagnosis::finding::{Choice, Finding, Remedy, Repair, Site};
use crate::state::Mode;
use crate::stores::{Holder, Role, Target};
use crate::values::{OldValue, OldValues, ValueCopy, copies_in};
use crate::words::{in_a_row, sentence};

type Copies<'c> = Vec<(&'c ValueCopy, &'c OldValue)>;

struct CopyFindings<'a, 'f> {
    case: Case<'a>,
    adoptions: &'f Adoptions,
    /// By the secret's instance.
    pasts: HashMap<usize, &'f SecretPast<'a>>,
    findings: &'f mut Vec<Finding>,
    /// One holder has one finding for each cause.
    places: HashMap<(Holder, Target), usize>,
}

/// What a search of the state for old values has found.
pub struct CopySearch {
    /// The old values that this state knows.
    pub own: Vec<OldValue>,
    /// Those, and the ones that other states know.
    pub sought: OldValues,
    copies: Vec<ValueCopy>,
}

impl CopySearch {
    pub fn of(case: Case, pasts: &Pasts) -> Self {
        let own = pasts.old_values(case);
        let elsewhere = case.evidence.old_elsewhere.iter().filter(|old| old.state.as_deref() != Some(case.label));
        let sought = OldValues::of(elsewhere.chain(&own).cloned());
        Self { copies: copies_in(case.state, sought.finder()), own, sought }
    }
}

pub fn add_findings<'a>(
    case: Case<'a>,
    pasts: &Pasts<'a>,
    adoptions: &Adoptions,
    CopySearch { sought, copies, .. }: &CopySearch,
    findings: &mut Vec<Finding>,
) {
    let mut by_secret: BTreeMap<&Target, Copies> = BTreeMap::new();
    for copy in copies.iter().filter(|copy| !copy.may_be_name) {
        let old = &sought.all()[copy.value];
        by_secret.entry(&old.secret).or_default().push((copy, old));
    }
    let place = |(index, finding): (usize, &Finding)| match (&finding.site, &finding.cause) {
        (Site::Held(holder), Some(cause)) if by_secret.contains_key(cause) => Some(((*holder, cause.clone()), index)),
        _ => None,
    };
    let places = findings.iter().enumerate().filter_map(place).collect();
    let pasts = pasts.0.iter().map(|past| (past.instance, past)).collect();
    let mut adding = CopyFindings { case, adoptions, pasts, findings, places };
    by_secret.iter().for_each(|(secret, copies)| adding.add_copies_of(secret, copies));
}

impl CopyFindings<'_, '_> {
    fn add_copies_of(&mut self, secret: &Target, copies: &Copies) {
        let holders = Vec::from_iter(copies.chunk_by(|(one, _), (next, _)| one.holder == next.holder));
        let (plain, own): (Vec<_>, Vec<_>) = holders.into_iter().partition(|it| self.is_copy(it[0].0.holder, secret));
        if plain.is_empty() {
            return;
        }
        let (suppliers, mut left_behind) = (suppliers(self.case, secret, copies), BTreeSet::new());
        for held in plain {
            let (holder, old) = (held[0].0.holder, held[0].1);
            let sources = held.iter().map(|(copy, old)| source_of(self.case, copy, old, &suppliers));
            let source = sources.min().unwrap_or(CopySource::Nothing);
            let (choice, if_left_alone) = match self.adopting(holder) {
                Some(adopting) => adopting,
                None if source == CopySource::PinnedVersion => continue,
                None => {
                    let (repair, text, if_left_alone) = source.words();
                    (Choice { repair, text, harmful: false, remedy: Remedy::Nothing }, if_left_alone)
                }
            };
            if choice.repair == Repair::Adopt || matches!(source, CopySource::Generator(_) | CopySource::Variable(_)) {
                left_behind.insert(holder);
            }
            self.add(holder, old, paths_of(held), choice, if_left_alone);
        }
        for held in own {
            let Some(&place) = self.places.get(&(held[0].0.holder, secret.clone())) else { continue };
            self.findings[place].copies = paths_of(held);
            self.warn_of_ignoring(place, held[0], &left_behind);
        }
    }

    /// A data source is read again, and a rotated secret has a finding of its own.
    fn is_copy(&self, holder: Holder, secret: &Target) -> bool {
        let Some(instance) = holder.instance() else { return true };
        let state = self.case.state;
        state.resource_of(instance).mode == Mode::Managed
            && state.instances[instance].deposed.is_none()
            && !self.pasts.get(&instance).is_some_and(|past| past.holds_earlier)
            && self.case.inventory.produced_by(instance).is_none_or(|own| own.reference.target != *secret)
    }

    fn adopting(&self, holder: Holder) -> Option<(Choice, String)> {
        let adoption = self.adoptions.by_generator.get(&holder.instance()?)?;
        let remedy = adoption.clone().map_or_else(Remedy::Blocked, |it| Remedy::Adopt(vec![it], None));
        let text = giving(&holder.label(self.case.state));
        let if_left_alone = "Its result is not the live value, and all that it feeds gets that result.".to_owned();
        Some((Choice { repair: Repair::Adopt, text, harmful: false, remedy }, if_left_alone))
    }

    fn add(&mut self, holder: Holder, old: &OldValue, copies: Vec<String>, choice: Choice, if_left_alone: String) {
        if let Some(&place) = self.places.get(&(holder, old.secret.clone())) {
            let finding = &mut self.findings[place];
            finding.copies = copies;
            if finding.recommended().repair == Repair::Apply && choice.repair != Repair::Apply {
                (finding.choices[0], finding.if_left_alone) = (choice, if_left_alone);
            }
            return;
        }
        let cause = DraftCause::Object(old.secret.clone());
        let draft = Draft::new(Site::Held(holder), Role::Consumer, Kind::Outdated, cause, &*old.summary);
        let needs_plan = choice.repair == Repair::Adopt;
        let decision = Decision { choices: vec![choice], needs_plan, ..Decision::default() };
        self.findings.push(Finding { copies, ..Draft { if_left_alone, ..draft }.finish(self.case.state, decision) });
    }

    /// To ignore a secret's value protects the secret alone.
    fn warn_of_ignoring(&mut self, place: usize, (copy, old): (&ValueCopy, &OldValue), left_behind: &BTreeSet<Holder>) {
        let (case, finding) = (self.case, &mut self.findings[place]);
        let Some(ignoring) = finding.choice(Repair::EditConfig).filter(|_| !left_behind.is_empty()) else { return };
        let names = in_a_row(&Vec::from_iter(left_behind.iter().map(|holder| holder.label(case.state))));
        let argument = copy.path.split(['.', '[']).next().unwrap_or_default();
        let variable = case.block(copy.holder).and_then(|block| by_variable(&block, argument, old.text.reveal()));
        match variable {
            _ if ignoring > 0 => {
                finding.choices[ignoring].text += &format!(". With ignore_changes, the old value stays in {names}");
            }
            Some(CopySource::Variable(name)) => finding.cautions.push(format!(
                "The variable {name} feeds this secret, and also {names}. Put the new value in that variable. With \
                 ignore_changes alone, they keep the old value."
            )),
            _ => {
                let generators = copy.holder.instance().and_then(|it| self.pasts.get(&it)).map(|past| &past.generators);
                let refusal =
                    |(it, _): &(crate::values::Generator, _)| self.adoptions.by_generator[&it.instance].clone().err();
                finding.cautions.push(format!("With ignore_changes alone, the old value stays in {names}."));
                finding.cautions.extend(generators.into_iter().flatten().filter_map(refusal).map(|why| sentence(&why)));
            }
        }
    }
}

fn paths_of(held: &[(&ValueCopy, &OldValue)]) -> Vec<String> {
    let mut paths = Vec::from_iter(held.iter().map(|(copy, _)| copy.shown_path.clone()));
    paths.dedup();
    paths
}
