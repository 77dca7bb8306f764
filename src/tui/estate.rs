//! All stacks of the screen with what is said of them together. One state is an estate of one stack.

use std::cmp::Reverse;
use std::ops::Range;
use std::sync::Arc;

use jiff::Timestamp;
use rayon::prelude::*;

use super::scene::Scene;
use super::standing::{self, Standing};
use super::tree::Tree;
use super::{plan_tree, story};
use crate::diagnosis::{Finding, Kind, Repair};
use crate::problem::Problem;
use crate::render::events::{self, IncidentEvent};
use crate::render::verdict::Verdict;
use crate::render::{Line, estate};
use crate::stores::Role;
use crate::words::in_a_row;
use crate::workflow::MultiStateScan;

pub struct EstateScene {
    pub survey: Arc<MultiStateScan>,
    /// In the order in which they are repaired and applied.
    pub scenes: Vec<Arc<Scene>>,
    /// The stacks' names, without the folder that all share. The stacks that could not be read come last.
    pub names: Vec<String>,
    /// Worst first.
    pub events: Vec<ListedEvent>,
    /// In the order of their events.
    pub findings: Vec<ListedFinding>,
    pub plans: Arc<Tree>,
    pub headline: Line,
    /// For several stacks, what an apply would do in each.
    pub prospects: Vec<Line>,
    pub verdict: Verdict,
    pub notes: Vec<String>,
    pub identities: Vec<String>,
    pub at: Timestamp,
}

pub struct ListedEvent {
    pub subject: String,
    pub summary: String,
    pub kind: Kind,
    pub until: Option<Timestamp>,
    /// Indexes into the estate's findings. The producers' come first.
    pub findings: Range<usize>,
    pub stacks: usize,
    pub awaits_only_applies: bool,
    pub story: Vec<Line>,
}

#[derive(Clone, Copy)]
pub struct ListedFinding {
    pub stack: usize,
    /// Into that stack's findings.
    pub index: usize,
    pub event: usize,
}

impl EstateScene {
    /// What has not changed since `earlier` is taken from there.
    pub fn of(survey: MultiStateScan, earlier: Option<&Self>) -> Arc<Self> {
        let scene = |(stack, session)| Scene::of(session, earlier.and_then(|it| it.scenes.get(stack)));
        let scenes: Vec<_> = survey.sessions.par_iter().enumerate().map(scene).collect();
        let names = short_names(&survey);
        let shown_names = if survey.whole.is_some() { &names[..] } else { &[] };
        let (events, findings) = listed_events(&scenes, shown_names);
        let mut identities = Vec::from_iter(scenes.iter().flat_map(|scene| scene.identities.iter().cloned()));
        identities.sort();
        identities.dedup();
        Arc::new(Self {
            headline: standing::headline(
                &scenes,
                shown_names,
                findings.first().map(|it| it.stack),
                survey.unreadable.len(),
            ),
            prospects: standing::table(&scenes, shown_names),
            plans: Arc::new(plan_tree::of(&scenes, shown_names)),
            verdict: verdict(&survey, &scenes),
            notes: survey.report().notes(),
            survey: Arc::new(survey),
            at: Timestamp::now(),
            identities,
            scenes,
            names,
            events,
            findings,
        })
    }

    pub fn then(&self, survey: MultiStateScan) -> Arc<Self> {
        Self::of(survey, Some(self))
    }

    pub fn has_several(&self) -> bool {
        self.survey.whole.is_some()
    }

    /// As in " of apps", to follow a noun. Empty where there is only one stack.
    pub fn of_stack(&self, stack: usize) -> String {
        if self.has_several() { format!(" of {}", self.names[stack]) } else { String::new() }
    }

    /// The table of stacks has a row for each, and one for all of them.
    pub fn stack_rows(&self) -> usize {
        self.names.len() + 1
    }

    pub fn finding(&self, listed: usize) -> &Finding {
        let ListedFinding { stack, index, .. } = self.findings[listed];
        &self.scenes[stack].findings()[index]
    }

    pub fn total(&self, number: impl Fn(&Scene) -> usize) -> usize {
        self.scenes.iter().map(|scene| number(scene)).sum()
    }

    pub fn any(&self, holds: impl Fn(&Scene) -> bool) -> bool {
        self.scenes.iter().any(|scene| holds(scene))
    }

    /// The index here of a stack of another estate.
    pub fn place_of(&self, scene: &Scene) -> Option<usize> {
        self.scenes.iter().position(|other| other.name == scene.name)
    }

    pub fn problem_of(&self, stack: usize) -> Option<&Problem> {
        self.survey.unreadable.get(stack.checked_sub(self.scenes.len())?).map(|(_, problem)| problem)
    }
}

fn short_names(survey: &MultiStateScan) -> Vec<String> {
    let read = survey.sessions.iter().map(|session| session.loaded.source.name());
    let names = Vec::from_iter(read.chain(survey.unreadable.iter().map(|(name, _)| name.clone())));
    let first = names.first().map_or("", String::as_str);
    let folders = first.rmatch_indices(std::path::is_separator).map(|(at, _)| &first[..=at]);
    let is_shared = |folder: &&str| names.iter().all(|name| name.starts_with(folder) && name.len() > folder.len());
    let shared = folders.filter(is_shared).map(str::len).next().unwrap_or(0);
    names.iter().map(|name| name[shared..].to_owned()).collect()
}

fn listed_events(scenes: &[Arc<Scene>], names: &[String]) -> (Vec<ListedEvent>, Vec<ListedFinding>) {
    let finding = |&(stack, index): &(usize, usize)| &scenes[stack].findings()[index];
    let with_findings = |event: IncidentEvent| {
        let own = event.causes.iter().flat_map(|(stack, cause)| cause.findings.clone().map(|index| (*stack, index)));
        let mut own = Vec::from_iter(own);
        own.sort_by_key(|place| finding(place).role != Role::Producer);
        let told = Vec::from_iter(own.iter().map(|place| (place.0, finding(place))));
        let listed = ListedEvent {
            subject: event
                .container_noun()
                .map_or_else(|| event.subject(), |noun| format!("{noun} {}", event.subject())),
            summary: event.summary(),
            kind: event.kind,
            until: event.causes.iter().filter_map(|(_, cause)| cause.until).min(),
            findings: 0..0,
            stacks: event.causes.chunk_by(|one, next| one.0 == next.0).count(),
            awaits_only_applies: told.iter().all(|(_, finding)| finding.recommended().repair == Repair::Apply),
            story: story::of_event(&event.as_sentence(), &told, names),
        };
        (listed, own)
    };
    let diagnoses = Vec::from_iter(scenes.iter().map(|scene| &*scene.session.diagnosis));
    let mut all: Vec<_> = events::of(&diagnoses).into_par_iter().map(with_findings).collect();
    all.sort_by_cached_key(|(event, own)| {
        let is_urgent =
            event.kind == Kind::Unsaved || event.until.is_some() || own.iter().any(|it| finding(it).harm.is_some());
        (!is_urgent, event.awaits_only_applies, event.kind, event.until.unwrap_or(Timestamp::MAX), Reverse(own.len()))
    });
    let (mut events, mut findings) = (Vec::new(), Vec::new());
    for (event, (listed, own)) in all.into_iter().enumerate() {
        events.push(ListedEvent { findings: findings.len()..findings.len() + own.len(), ..listed });
        findings.extend(own.into_iter().map(|(stack, index)| ListedFinding { stack, index, event }));
    }
    (events, findings)
}

/// The verdict on all stacks. If only some have a plan, it must not call the others safe.
fn verdict(survey: &MultiStateScan, scenes: &[Arc<Scene>]) -> Verdict {
    let mut report = survey.report();
    let lacks_plan = |scene: &Scene| scene.session.evidence.planned.is_none() && scene.session.unplanned.is_none();
    let Some(whole) = report.whole.filter(|_| !scenes.iter().all(|scene| lacks_plan(scene))) else {
        return report.verdict();
    };
    let (no_plan, mut left_out) = (Problem::new("no plan has run", "run a plan"), Vec::new());
    for (scanned, scene) in report.states.iter_mut().zip(scenes).filter(|(_, scene)| lacks_plan(scene)) {
        if scene.findings().is_empty() && scene.standing == Standing::NotPlanned {
            left_out.push(&scene.name);
        } else {
            scanned.unplanned = Some(&no_plan);
        }
    }
    let mut verdict = estate::after_repair(&report, whole);
    if !left_out.is_empty() {
        let names = in_a_row(&left_out);
        verdict.text = format!("No plan has run in {names}, so this speaks only of the other stacks. {}", verdict.text);
    }
    verdict
}
