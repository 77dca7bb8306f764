//! All stacks at a glance.

use std::sync::Arc;

use crate::render::{Line, Tone, events};
use crate::words::count;
use crate::workflow::{MultiStateScan, Session};

pub struct Overview {
    /// The cause, for all stacks together.
    pub verdict: String,
    /// In the order in which they are repaired and applied. A stack that could not be read has no label.
    pub stacks: Vec<(Option<String>, Line)>,
}

impl Overview {
    /// `None` for a single stack.
    pub fn of(survey: &MultiStateScan) -> Option<Arc<Self>> {
        let labels = survey
            .sessions
            .iter()
            .map(|it| it.loaded.source.name())
            .chain(survey.unreadable.iter().map(|it| it.0.clone()));
        let width = labels.map(|label| label.chars().count()).max().unwrap_or(0);
        let name = |label: &str| Line::new(Tone::Heading, format!("{label:width$}  "));
        let row = |session: &Session| {
            let label = session.loaded.source.name();
            let waiting = survey.sessions.iter().find(|other| other.diagnosis.awaited_stacks.contains(&label));
            let line = match (events::of(&[&session.diagnosis]).first(), waiting) {
                (Some(event), _) => {
                    let copies = session.diagnosis.findings.iter().filter(|finding| !finding.copies.is_empty()).count();
                    let what = if copies > 0 {
                        format!("the old value is in {}", count(copies, "place"))
                    } else {
                        event.summary()
                    };
                    name(&label).with(Tone::Kind(event.kind), format!("{}: {what}", event.subject()))
                }
                (None, Some(waiting)) => {
                    name(&label).with(Tone::Warning, format!("{} waits for its apply", waiting.loaded.source.name()))
                }
                _ if session.diagnosis.unchecked > 0 => name(&label).with(Tone::Warning, "not checked"),
                _ => name(&label).with(Tone::Good, "nothing is stale"),
            };
            (Some(label), line)
        };
        let unread =
            survey.unreadable.iter().map(|(label, problem)| (None, name(label).with(Tone::Danger, &problem.what)));
        let stacks = survey.sessions.iter().map(row).chain(unread).collect();
        survey.whole.as_ref().map(|_| Arc::new(Self { verdict: survey.report().verdict().text, stacks }))
    }

    /// Counted from 1.
    pub fn position_of(&self, label: &str) -> Option<usize> {
        self.stacks.iter().position(|(other, _)| other.as_deref() == Some(label)).map(|index| index + 1)
    }
}
