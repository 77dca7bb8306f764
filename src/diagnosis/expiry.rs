//! `--expiring`: what is in use, and ends soon.

use foldhash::HashSet;
use jiff::Timestamp;

use super::choose::choose;
use super::draft::{Draft, DraftCause, waiting};
use super::fault::{Exemption, Kind, ReferenceStatus};
use super::finding::{Attribute, EvidenceLine, Finding, Site};
use super::knowledge::Knowledge;
use crate::evidence::Origin;
use crate::stores::{Reference, Role, Usage, Version};
use crate::words::{date, within};

pub fn findings(knowledge: &Knowledge, statuses: &[ReferenceStatus]) -> Vec<Finding> {
    let case = knowledge.case;
    let Some(limit) = case.evidence.expiring_before else { return Vec::new() };
    let (mut findings, mut seen) = (Vec::new(), HashSet::default());
    let mut report = |site: Site, role, reference: &Reference, attribute: Attribute| {
        if let Some(end) = end_of(knowledge, reference).filter(|end| (case.now..=limit).contains(end)) {
            findings.push(finding(
                knowledge,
                Draft { attributes: vec![attribute], ..draft(knowledge, site, role, reference, end) },
            ));
        }
    };
    for (mention, status) in case.inventory.mentions.iter().zip(statuses) {
        let is_in_use = match status {
            ReferenceStatus::Healthy => true,
            ReferenceStatus::Exempt(why) => {
                !matches!(why, Exemption::Deposed | Exemption::DisabledByConfiguration | Exemption::DisabledByTerraform)
            }
            ReferenceStatus::Stale(_) | ReferenceStatus::Unchecked => false,
        };
        // An outdated reference has a finding, and what matters is the version that it will get.
        let successor = status
            .stale()
            .filter(|stale| stale.kind() == Kind::Outdated && mention.role == Role::Producer)
            .and_then(|it| it.current());
        let version = if mention.usage == Usage::Ignored { Version::Latest } else { mention.reference.version.clone() };
        let used = successor.cloned().or_else(|| is_in_use.then(|| Reference { version, ..mention.reference.clone() }));
        if let Some(used) = used.filter(|used| seen.insert((mention.holder, used.clone()))) {
            report(Site::Held(mention.holder), mention.role, &used, Attribute::of(mention, None));
        }
    }
    for reader in &case.evidence.absent.ephemeral {
        let attribute =
            Attribute { path: "reads".to_owned(), reference: reader.reference().to_string(), current: None };
        report(Site::Missing(reader.address.clone(), None), Role::Reader, &reader.reference(), attribute);
    }
    findings
}

fn end_of(knowledge: &Knowledge, reference: &Reference) -> Option<Timestamp> {
    let presence = knowledge.found(reference)?;
    let id = match &reference.version {
        Version::Exact(id) => Some(&**id),
        Version::Label(label) => presence.labels.get(&**label).map(String::as_str),
        Version::Latest | Version::Whole => presence.latest.as_deref(),
    };
    let version = presence.versions.iter().find(|version| Some(&*version.id) == id);
    version.and_then(|version| version.expires).into_iter().chain(presence.expires).min()
}

fn draft(Knowledge { case, .. }: &Knowledge, site: Site, role: Role, reference: &Reference, end: Timestamp) -> Draft {
    let origin = if case.evidence.live.is_some() { Origin::Live } else { Origin::Saved };
    let summary = format!("expires {}", within(end, case.now));
    Draft {
        evidence: vec![EvidenceLine::new(origin, format!("it expires on {}", date(end)))],
        if_left_alone: "It stops working on that date.".to_owned(),
        expires_at: Some(end),
        ..Draft::new(site, role, Kind::Outdated, DraftCause::Object(reference.target.clone()), summary)
    }
}

fn finding(knowledge: &Knowledge, draft: Draft) -> Finding {
    let renewal = waiting("add a new version before that date, or move the date");
    draft.finish(knowledge.case.state, choose(vec![renewal], None, |_, _| None))
}
