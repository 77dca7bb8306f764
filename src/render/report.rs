//! What `scan` prints for a person.

use super::verdict::{self, Verdict};
use super::{Invocation, Line, Tone, apply, estate, finding};
use crate::diagnosis::{Diagnosis, Finding, Kind, Remedy};
use crate::evidence::Evidence;
use crate::harm::{ApplyStatus, Basis};
use crate::problem::Problem;
use crate::quote::sh_command;
use crate::state::State;
use crate::stores::{Inventory, Role};
use crate::words::{count, date};

/// One state's part in a scan.
#[derive(Clone)]
pub struct Scanned<'a> {
    pub label: String,
    pub state: &'a State,
    pub inventory: &'a Inventory,
    pub evidence: &'a Evidence,
    pub diagnosis: &'a Diagnosis,
    pub invocation: &'a Invocation,
    pub notes: Vec<String>,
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

    /// Whether a plan was made or wanted for it.
    pub(super) fn is_guarded(&self) -> bool {
        self.evidence.planned.is_some() || self.unplanned.is_some()
    }

    pub fn cloud(&self) -> Line {
        let (all, unchecked) = (self.inventory.mentions.len(), self.diagnosis.unchecked);
        match self.evidence.checked() {
            _ if all == 0 => Line::new(Tone::Muted, "No references to a secret store"),
            None => Line::new(Tone::Warning, format!("NOT CHECKED against the cloud: {}", count(all, "reference"))),
            Some((at, identity)) => {
                let identity = if identity.is_empty() { identity } else { format!(" as {identity}") };
                Line::new(
                    if unchecked == 0 { Tone::Plain } else { Tone::Warning },
                    format!("Cloud: {} of {all} checked at {}{identity}", all - unchecked, date(at)),
                )
            }
        }
    }

    fn lines(&self) -> Vec<Line> {
        let instances = count(self.state.instances.len(), "instance");
        let mut lines = vec![
            Line::new(Tone::Heading, &self.label)
                .with(Tone::Muted, format!(" · serial {} · {instances}", self.state.serial)),
            self.cloud(),
        ];
        let outlook = &self.diagnosis.outlook;
        lines.extend(
            (outlook.basis != Basis::Prediction).then(|| Line::plain("Plan: ").joined(&apply::headline(outlook))),
        );
        lines.extend(verdict::banner(self.diagnosis).map(|banner| Line::new(Tone::Danger, banner)));
        lines.extend(apply::details(&self.diagnosis.beyond_findings()));
        for cause in &self.diagnosis.causes {
            lines.push(Line::default());
            lines.push(
                Line::new(Tone::Kind(cause.kind), cause.kind.as_str())
                    .with(Tone::Heading, format!("  {}", cause.name))
                    .with(Tone::Plain, format!(": {}", cause.summary)),
            );
            // What a cause's findings share is said once.
            let mut said = std::collections::HashSet::new();
            for finding in &self.diagnosis.findings[cause.findings.clone()] {
                lines.push(headline(finding, cause.kind));
                lines.extend(
                    detail(finding, &mut |line| said.insert(line.to_string())).into_iter().map(|line| line.indented(6)),
                );
            }
        }
        lines
    }
}

fn headline(finding: &Finding, cause: Kind) -> Line {
    let line = Line::new(Tone::Heading, &finding.address).indented(2);
    let line = if finding.kind == cause {
        line
    } else {
        line.with(Tone::Kind(finding.kind), format!(" ({})", finding.kind.as_str()))
    };
    line.with(Tone::Good, format!("  {}", finding.recommended().repair.as_str()))
        .with(Tone::Plain, format!(": {}", finding.recommended().text))
}

fn detail(finding: &Finding, is_new: &mut impl FnMut(&Line) -> bool) -> Vec<Line> {
    // A producer's other attributes repeat its id; the diff has them all.
    let shown = if finding.role == Role::Producer { 1 } else { usize::MAX };
    let mut lines: Vec<_> = finding.attributes.iter().take(shown).flat_map(finding::attribute).collect();
    let mut shared: Vec<_> = finding::facts(finding)
        .into_iter()
        .map(|(label, tone, text)| Line::new(Tone::Muted, format!("{label:<12}")).with(tone, text))
        .collect();
    if let Remedy::Run(commands) = &finding.recommended().remedy {
        shared.extend(
            commands.iter().map(|command| {
                Line::new(Tone::Muted, format!("{:<12}", "Run")).with(Tone::Command, sh_command(command))
            }),
        );
    }
    lines.extend(shared.into_iter().filter(&mut *is_new));
    let edits = finding.edits.iter().map(finding::edit);
    lines.extend(edits.filter(|lines| lines.first().is_some_and(&mut *is_new)).flatten());
    lines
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

    /// The worst of them. Where a plan was wanted and could not run, a prediction decides nothing.
    pub fn apply_status(&self) -> ApplyStatus {
        let status =
            |it: &Scanned| if it.unplanned.is_some() { ApplyStatus::Unknown } else { it.diagnosis.outlook.status() };
        let unread = (!self.unreadable.is_empty()).then_some(ApplyStatus::Unknown);
        self.judged().map(status).chain(unread).min().unwrap_or(ApplyStatus::Unknown)
    }

    pub fn notes(&self) -> Vec<String> {
        let is_one = self.states.len() + self.unreadable.len() == 1;
        let mut notes: Vec<_> = self.unreadable.iter().map(|(_, why)| format!("Not read: {why}")).collect();
        for scanned in &self.states {
            let own = [verdict::notes(scanned.diagnosis, scanned.invocation), scanned.notes.clone()].concat();
            notes.extend(own.into_iter().map(|note| if is_one { note } else { format!("{}: {note}", scanned.label) }));
        }
        notes
    }

    pub fn verdict(&self) -> Verdict {
        match (self.whole, &self.states[..]) {
            (None, [only]) => only.verdict(),
            (whole, _) => estate::verdict(self, whole.unwrap_or(&Invocation::default())),
        }
    }

    pub fn lines(&self) -> Vec<Line> {
        let is_one = self.states.len() + self.unreadable.len() == 1;
        let mut lines = Vec::new();
        for scanned in self.states.iter().filter(|scanned| is_one || !scanned.diagnosis.is_quiet()) {
            lines.extend(scanned.lines());
            lines.push(Line::default());
        }
        if !is_one {
            lines.extend(self.table());
        }
        lines.extend(ending(&self.notes(), &self.verdict()));
        lines
    }

    fn table(&self) -> Vec<Line> {
        let labels =
            self.states.iter().map(|scanned| &scanned.label).chain(self.unreadable.iter().map(|(label, _)| label));
        let width = labels.map(|label| label.chars().count()).max().unwrap_or(0).max(5);
        let mut lines =
            vec![Line::new(Tone::Heading, format!("{:width$}  instances  references  unchecked  findings", "state"))];
        for Scanned { label, state, inventory, diagnosis, .. } in &self.states {
            let counts = format!(
                "{label:width$}  {:>9}  {:>10}  {:>9}  {:>8}",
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
    lines.push(Line::new(Tone::Heading, "Verdict: ").with(Tone::Plain, &verdict.text));
    lines.extend(next(&verdict.next));
    lines
}

pub fn next(commands: &[String]) -> Vec<Line> {
    let heading = (!commands.is_empty()).then(|| Line::new(Tone::Heading, "Next:"));
    heading.into_iter().chain(commands.iter().map(|command| Line::new(Tone::Command, command).indented(2))).collect()
}
