//! What happened, as an operator would tell it: forty secrets that were rotated in one vault are one event.

use std::collections::BTreeSet;

use crate::diagnosis::{Cause, Diagnosis, Kind};
use crate::stores::{Class, Target};
use crate::words::{count, sentence};

/// Causes of one kind, in one vault or store.
pub struct IncidentEvent<'a> {
    pub kind: Kind,
    /// Each with the index of its diagnosis.
    pub causes: Vec<(usize, &'a Cause)>,
    place: Option<EventPlace>,
}

#[derive(Clone, PartialEq, Eq, Hash)]
struct EventPlace {
    name: String,
    noun: &'static str,
    is_container: bool,
}

/// Worst first.
pub fn of<'a>(diagnoses: &[&'a Diagnosis]) -> Vec<IncidentEvent<'a>> {
    let (mut events, mut indexes): (Vec<IncidentEvent>, _) = (Vec::new(), std::collections::HashMap::new());
    for (source, diagnosis) in diagnoses.iter().enumerate() {
        for cause in &diagnosis.causes {
            let place = diagnosis.findings[cause.findings.start].cause.as_ref().map(EventPlace::of);
            // What could not be checked is one event only where the reason is the same.
            let detail = if place.is_none() {
                &cause.name
            } else if cause.kind == Kind::Unverified {
                &cause.summary
            } else if cause.expires_at.is_some() {
                "expiry"
            } else {
                ""
            };
            let index = *indexes.entry((cause.kind, place.clone(), detail)).or_insert(events.len());
            events.extend((index == events.len()).then(|| IncidentEvent {
                kind: cause.kind,
                causes: Vec::new(),
                place,
            }));
            events[index].causes.push((source, cause));
        }
    }
    events.sort_by_key(|event| event.kind);
    events
}

impl EventPlace {
    fn of(target: &Target) -> Self {
        Self {
            name: target.container().map_or_else(|| target.store().to_string(), |it| it.short_name()),
            noun: target.noun(),
            is_container: target.class() == Class::Container,
        }
    }
}

impl IncidentEvent<'_> {
    /// Indexes into the findings, where the event is of one diagnosis.
    pub fn findings(&self) -> impl Iterator<Item = usize> {
        self.causes.iter().flat_map(|(_, cause)| cause.findings.clone())
    }

    /// How many objects it is about.
    pub fn size(&self) -> usize {
        self.causes.iter().map(|(_, cause)| &cause.name).collect::<BTreeSet<_>>().len()
    }

    /// Such as `kv-shop/db`, or `40 secrets in kv-shop`.
    pub fn subject(&self) -> String {
        match (&self.place, self.size()) {
            (Some(EventPlace { name, noun, .. }), size @ 2..) => format!("{} in {name}", count(size, noun)),
            _ => {
                self.causes.iter().find_map(|(_, it)| it.alias.clone()).unwrap_or_else(|| self.causes[0].1.name.clone())
            }
        }
    }

    /// For one vault or mount, whose bare name could be taken for a stack's.
    pub fn container_noun(&self) -> Option<&'static str> {
        self.place.as_ref().filter(|place| place.is_container && self.size() == 1).map(|place| place.noun)
    }

    pub fn summary(&self) -> String {
        let first = &self.causes[0].1.summary;
        let plural = match self.kind {
            _ if self.size() == 1 => first,
            Kind::Replaced => "re-created or moved",
            Kind::Malformed => "recorded with a wrong id",
            Kind::Recoverable => "deleted or disabled, and can be recovered",
            Kind::Gone => "permanently deleted",
            Kind::Dropped => "they exist, but are not in the state",
            Kind::Outdated if self.causes[0].1.expires_at.is_some() => "expired, or about to expire",
            Kind::Outdated => "rotated outside Terraform",
            Kind::Renamed => "they have new addresses",
            Kind::Unsaved | Kind::Unverified => first,
        };
        plural.to_owned()
    }

    pub fn as_sentence(&self) -> String {
        let noun = self.place.as_ref().filter(|_| self.size() == 1).map(|place| format!("the {} ", place.noun));
        sentence(&format!("{}{}: {}", noun.unwrap_or_default(), self.subject(), self.summary()))
    }
}
