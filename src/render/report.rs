//! What `scan` prints for a person.

use super::holders::CopiedSecrets;
use super::verdict::{self, Verdict};
use super::{Invocation, Line, Said, Tone, apply, estate};
use crate::diagnosis::{Diagnosis, Finding};
use crate::evidence::Evidence;
use crate::harm::{ApplyStatus, Basis};
use crate::problem::Problem;
use crate::render::summary;
use crate::render::summary::DetailLevel;
use crate::state::State;
use crate::stores::Inventory;
use crate::words::{count, date};

/// For the findings. With the notes and the verdict, a report then fits in two screens.
const MOST_LINES: usize = 48;
/// The list of who holds an old value needs the rest.
const MOST_LINES_BESIDE_COPIES: usize = 6;
const MOST_NOTES: usize = 12;

/// One state's part in a scan.
#[derive(Clone)]
pub struct Scanned<'a> {
    /// With its workspace, where the run has several of one directory.
    pub label: String,
    /// As the operator would type it.
    pub source: String,
    pub state: &'a State,
    pub inventory: &'a Inventory,
    pub evidence: &'a Evidence,
    pub diagnosis: &'a Diagnosis,
    pub invocation: &'a Invocation,
    pub notes: Vec<String>,
    /// Who holds the state's lock, and how to lift it. It is among the notes too.
    pub held_lock: Option<String>,
    /// Why the plan that `guard` needs could not run.
    pub unplanned: Option<&'a Problem>,
    /// An earlier version of the state, found beside it, that has instances which are missing now.
    pub snapshot_at_hand: Option<&'a str>,
}

pub struct Report<'a> {
    /// States that others depend on come first.
    pub states: Vec<Scanned<'a>>,
    /// Each source that could not be read, and why.
    pub unreadable: Vec<(String, String)>,
    /// For a command on all sources, where there are several.
    pub whole: Option<&'a Invocation>,
}

impl Scanned<'_> {
    pub fn verdict(&self) -> Verdict {
        verdict::verdict(self)
    }

    pub fn why_unplanned(&self) -> Option<String> {
        let Problem { what, next, .. } = self.unplanned?;
        Some(format!("tfmend cannot tell whether an apply is safe: {what}. Next: {next}."))
    }

    /// Where a plan was wanted and could not run, a prediction decides nothing.
    pub(super) fn apply_status(&self) -> ApplyStatus {
        if self.unplanned.is_some() { ApplyStatus::Unknown } else { self.diagnosis.outlook.status() }
    }

    /// Whether a plan was made or wanted for it.
    pub(super) fn is_guarded(&self) -> bool {
        self.evidence.planned.is_some() || self.unplanned.is_some()
    }

    pub fn cloud(&self) -> Line {
        let (all, unchecked) = (self.inventory.mentions.len(), self.diagnosis.unchecked);
        match self.evidence.checked() {
            _ if all == 0 => Line::new(Tone::Muted, "No references to a secret store"),
            None => Line::new(Tone::Warning, format!("Cloud: NOT CHECKED ({})", count(all, "reference"))),
            Some((at, identity)) => {
                let identity = if identity.is_empty() { identity } else { format!(" as {identity}") };
                Line::new(
                    if unchecked == 0 { Tone::Plain } else { Tone::Warning },
                    format!("Cloud: {} of {all} checked at {}{identity}", all - unchecked, date(at)),
                )
            }
        }
    }

    fn lines(&self, copied: &CopiedSecrets, level: DetailLevel, said: &mut Said) -> Vec<Line> {
        let instances = count(self.state.instances.len(), "instance");
        let has_state = self.evidence.planned.as_ref().is_none_or(|planned| planned.has_state);
        let serial = if has_state { format!(" · serial {}", self.state.serial) } else { String::new() };
        let mut lines = vec![
            Line::new(Tone::Heading, &self.label).with(Tone::Muted, format!("{serial} · {instances}")),
            self.cloud(),
        ];
        let outlook = &self.diagnosis.outlook;
        if outlook.basis != Basis::Prediction {
            lines.push(Line::plain("Plan: ").joined(&said.shortened(&apply::headline(outlook))));
        }
        lines.extend(verdict::banner(self.diagnosis).map(|banner| Line::new(Tone::Danger, banner)));
        lines.extend(apply::details_beyond(&self.diagnosis.beyond_findings(), said));
        [lines, summary::lines(self.diagnosis, &|it| copied.has(it), level, said), vec![Line::default()]].concat()
    }
}

impl Report<'_> {
    pub fn findings(&self) -> impl Iterator<Item = (&Scanned<'_>, &Finding)> {
        self.states.iter().flat_map(|scanned| scanned.diagnosis.findings.iter().map(move |finding| (scanned, finding)))
    }

    /// The states whose apply is judged: those that were planned, or else all.
    pub fn judged(&self) -> impl Iterator<Item = &Scanned<'_>> {
        let is_any_guarded = self.states.iter().any(Scanned::is_guarded);
        self.states.iter().filter(move |scanned| scanned.is_guarded() || !is_any_guarded)
    }

    /// The worst of them.
    pub fn apply_status(&self) -> ApplyStatus {
        let unread = (!self.unreadable.is_empty()).then_some(ApplyStatus::Unknown);
        self.judged().map(Scanned::apply_status).chain(unread).min().unwrap_or(ApplyStatus::Unknown)
    }

    pub fn notes(&self) -> Vec<String> {
        self.notes_as(|note| Some(note.to_owned()))
    }

    /// `worded` gives what is left of a note, before the names of its stacks are put in front.
    fn notes_as(&self, mut worded: impl FnMut(&str) -> Option<String>) -> Vec<String> {
        let is_one = self.states.len() + self.unreadable.len() == 1;
        let mut notes: Vec<_> = self.unreadable.iter().map(|(_, why)| format!("Not read: {why}")).collect();
        let own = |it: &Scanned| {
            let mut notes = [verdict::notes(it.diagnosis, it.invocation), it.notes.clone()].concat();
            notes.sort_by_key(|note| Some(note) != it.held_lock.as_ref());
            notes
        };
        for (names, shared) in estate::by_stacks(&Vec::from_iter(&self.states), own) {
            let shared = shared.iter().filter_map(|note| worded(note));
            notes.extend(shared.map(|note| if is_one { note } else { format!("{names}: {note}") }));
        }
        notes
    }

    pub fn verdict(&self) -> Verdict {
        match (self.whole, &self.states[..]) {
            (None, [only]) => only.verdict(),
            (whole, _) => estate::verdict(self, whole.unwrap_or(&Invocation::default())),
        }
    }

    /// Without `details`, it says as much as fits in a screen or two.
    pub fn lines(&self, details: bool) -> Vec<Line> {
        let is_one = self.states.len() + self.unreadable.len() == 1;
        let copied = if details { CopiedSecrets::default() } else { CopiedSecrets::of(self) };
        let has_more_to_say = |it: &Scanned| {
            !it.diagnosis.findings.iter().all(|finding| copied.has(finding))
                || !it.diagnosis.beyond_findings().is_quiet()
        };
        let speaking: Vec<_> = self.states.iter().filter(|scanned| is_one || has_more_to_say(scanned)).collect();
        let verdict = self.verdict();
        let at = |level| {
            let (mut lines, mut said) = (Vec::new(), Said::ending_with(&verdict));
            for scanned in &speaking {
                said.enter_stack(if is_one { "" } else { &scanned.label });
                lines.extend(scanned.lines(&copied, level, &mut said));
            }
            (level, lines, said)
        };
        let room = if copied.is_empty() { MOST_LINES } else { MOST_LINES_BESIDE_COPIES };
        let may_fit = |level: &DetailLevel| {
            details
                || *level != DetailLevel::Whole
                || self.findings().filter(|(_, it)| !copied.has(it)).count() <= MOST_LINES
        };
        let mut levels = [DetailLevel::Whole, DetailLevel::Summary].into_iter().filter(may_fit).map(at);
        let fitting = levels.find(|(_, lines, _)| details || lines.len() <= room);
        let (level, mut lines, mut said) = fitting.unwrap_or_else(|| at(DetailLevel::Headlines));
        // The table and the verdict speak for many stacks.
        if !is_one && !details && lines.len() > 2 * MOST_LINES {
            (lines, said) = (Vec::new(), Said::ending_with(&verdict));
        }
        said.enter_stack("");
        lines.extend(copied.lines(!is_one, &mut said));
        // The list of copies names the states.
        if !is_one && (copied.is_empty() || !self.unreadable.is_empty() || self.states.iter().any(Scanned::is_guarded))
        {
            lines.extend(self.table());
        }
        let mut notes = self.notes_as(|note| said.unsaid(note));
        if !details && notes.len() > MOST_NOTES {
            let rest = notes.split_off(MOST_NOTES);
            notes.push(format!("To see {}, add --details.", count(rest.len(), "more note")));
        }
        if level != DetailLevel::Whole || !copied.is_empty() {
            let hint = "This is a summary. `tfmend scan --details` shows every finding.";
            lines.extend([Line::new(Tone::Muted, hint), Line::default()]);
        }
        lines.extend(ending(&notes, &verdict));
        lines
    }

    fn table(&self) -> Vec<Line> {
        let labels =
            self.states.iter().map(|scanned| &scanned.label).chain(self.unreadable.iter().map(|(label, _)| label));
        let width = labels.map(|label| label.chars().count()).max().unwrap_or(0).max(5);
        let is_guarded = self.states.iter().any(Scanned::is_guarded);
        let apply = |word: &str| if is_guarded { format!("  {word:7}") } else { String::new() };
        let heading = format!("{:width$}{}  instances  references  unchecked  findings", "state", apply("apply"));
        let mut lines = vec![Line::new(Tone::Heading, heading)];
        for scanned @ Scanned { label, state, inventory, diagnosis, .. } in &self.states {
            let counts = format!(
                "{label:width$}{}  {:>9}  {:>10}  {:>9}  {:>8}",
                apply(if scanned.is_guarded() { scanned.apply_status().as_str() } else { "" }),
                state.instances.len(),
                inventory.mentions.len(),
                diagnosis.unchecked,
                diagnosis.findings.len()
            );
            let worst = diagnosis.causes.first().map(|cause| cause.kind);
            lines.push(
                worst.into_iter().fold(Line::plain(counts), |line, kind| {
                    line.with(Tone::Kind(kind), format!("  {}", kind.as_str()))
                }),
            );
        }
        lines.extend(
            self.unreadable.iter().map(|(label, _)| Line::new(Tone::Danger, format!("{label:width$}  unreadable"))),
        );
        lines.push(Line::default());
        lines
    }
}

pub fn ending(notes: &[String], verdict: &Verdict) -> Vec<Line> {
    let mut lines: Vec<_> =
        notes.iter().map(|note| Line::new(Tone::Heading, "Note: ").with(Tone::Plain, note)).collect();
    lines.extend((!notes.is_empty()).then(Line::default));
    lines.push(Line::new(Tone::Heading, "Verdict: ").with(Tone::Plain, verdict.without_its_steps()));
    lines.extend(next(verdict));
    lines
}

fn next(verdict: &Verdict) -> Vec<Line> {
    let steps =
        verdict.steps().into_iter().zip(1..).map(|(step, number)| Line::plain(format!("  {number}. ")).joined(&step));
    let heading = (!verdict.next.is_empty()).then(|| Line::new(Tone::Heading, "Next:"));
    heading.into_iter().chain(steps).collect()
}
