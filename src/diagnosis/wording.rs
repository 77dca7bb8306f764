//! Faults and exemptions in English. Nothing reads these words back.

use jiff::Timestamp;

use super::fault::{Exemption, Fault, ProvenFault, Stale, Unverified};
use crate::evidence::Origin;
use crate::stores::{Class, Recovery};
use crate::words::{ago, date, left};

impl Stale {
    /// What happened to the cause, in a few words.
    pub fn summary(&self, now: Timestamp) -> String {
        let when = |time: Option<Timestamp>, lead: &str| {
            time.map(|time| format!("{lead}{}", ago(time, now))).unwrap_or_default()
        };
        match &self.lead.fault {
            Fault::NewerVersion { current, .. } => {
                format!("has a newer version{}", when(current.as_ref().and_then(|version| version.created), ", made "))
            }
            Fault::WrittenOutside { writer, at } => format!("changed by {writer}{}", when(*at, ", ")),
            Fault::Expired { at: Some(at), .. } => format!("expired {}", ago(*at, now)),
            Fault::Expired { .. } => "has expired".to_owned(),
            Fault::VersionLost { version, is_pruned, .. } => {
                format!("version {} is {}", short(version), loss(*is_pruned))
            }
            Fault::Recoverable { recovery, until: Some(until), .. } => {
                format!("{}; {}", if recovery.disabled { "disabled" } else { "deleted" }, left(*until, now))
            }
            Fault::Recoverable { recovery, .. } => unavailable(recovery).to_owned(),
            Fault::Purged { .. } if self.lead.origin == Origin::Operator => "deleted, as you told tfmend".to_owned(),
            Fault::Purged { .. } => "permanently deleted".to_owned(),
            Fault::Recreated { .. } if self.lead.subject.class() == Class::Alias => "moved to another key".to_owned(),
            Fault::Recreated { created, place, .. } => {
                format!(
                    "re-created{}{}",
                    place.as_ref().map(|it| format!(" in {it}")).unwrap_or_default(),
                    when(*created, ", ")
                )
            }
            Fault::RecreatedWithout { .. } => "re-created".to_owned(),
            Fault::RecreatedEmpty => "re-created, and empty".to_owned(),
            Fault::Moved { to, .. } => format!("moved to {}", to.short_name()),
            Fault::NotInSuccessor { to, .. } => format!("missing in {}", to.target.outermost().short_name()),
            Fault::Malformed(why) => (*why).to_owned(),
            Fault::Unverified(reason) => reason.why(),
        }
    }
}

impl ProvenFault {
    /// What the evidence says. `None` where another fault's line says it already.
    pub(super) fn says(&self) -> Option<String> {
        let text = match &self.fault {
            Fault::Unverified(Unverified::ConflictingIds) => return None,
            Fault::Unverified(reason) => return Some(reason.why()),
            Fault::Malformed(why) => return Some((*why).to_owned()),
            _ => self.fact(),
        };
        Some(match (self.origin, &self.fault) {
            (Origin::Log, _) => self.source_label.clone(),
            (Origin::Operator, Fault::Purged { .. } | Fault::Moved { .. }) => text,
            (Origin::Operator, _) => format!("{text} (assumed)"),
            (Origin::State | Origin::OtherState, _) => format!("{} records that {text}", self.source_label),
            _ => text,
        })
    }

    fn fact(&self) -> String {
        let noun = self.subject.noun();
        let on =
            |time: Option<Timestamp>, lead: &str| time.map(|time| format!("{lead}{}", date(time))).unwrap_or_default();
        match &self.fault {
            Fault::NewerVersion { current: Some(current), .. } => {
                format!("version {} is current{}", current.id, on(current.created, ", created "))
            }
            Fault::NewerVersion { held, .. } => format!("version {held} is no longer current"),
            Fault::WrittenOutside { writer, at } => {
                format!("its data was written by {writer}{}, and not by Terraform", on(*at, " on "))
            }
            Fault::Expired { version, at } => format!("version {version} has expired{}", on(*at, ", on ")),
            Fault::VersionLost { version, is_pruned, current, .. } => {
                let current = current.as_ref().map(|id| format!(", and version {id} is current")).unwrap_or_default();
                format!("version {version} is {}{current}", loss(*is_pruned))
            }
            Fault::Recoverable { recovery, until, is_version, is_namesake } => {
                let version = recovery.version.as_ref().filter(|_| *is_version);
                let what = version.map_or_else(|| format!("the {noun}"), |id| format!("version {id}"));
                let other = recovery.unique_id.as_ref().filter(|_| *is_namesake);
                let other = other.map(|id| format!("; it is another {noun} of that name, and comes back as {id}"));
                format!("{what} is {}{}{}", unavailable(recovery), on(*until, " until "), other.unwrap_or_default())
            }
            Fault::Purged { proof } => format!("the {noun} is gone: {proof}"),
            Fault::Recreated { id, created, .. } => {
                let holder = id.clone().unwrap_or_else(|| format!("another {noun}"));
                format!("the name now belongs to {holder}{}", on(*created, ", created "))
            }
            Fault::RecreatedWithout { version } => {
                format!("this {noun} has no version {version}, so it was re-created")
            }
            Fault::RecreatedEmpty => format!("the {noun} was re-created, and has no version yet"),
            Fault::Moved { to, .. } => format!("the {noun} is now {}", to.short_name()),
            Fault::NotInSuccessor { to, exists: false } => format!("{} does not exist", to.target.short_name()),
            Fault::NotInSuccessor { to, exists: true } => {
                format!("{} does not have this version", to.target.short_name())
            }
            Fault::Malformed(why) => (*why).to_owned(),
            Fault::Unverified(reason) => reason.why(),
        }
    }

    /// For a fault that is unverified: how to find out.
    pub(super) fn next_step(&self) -> Option<String> {
        let Fault::Unverified(reason) = &self.fault else { return None };
        Some(match reason {
            Unverified::Unanswered { next_step, .. } | Unverified::Successor { next_step, .. } => next_step.clone(),
            Unverified::TiedVersions => {
                format!("say which is current: --current {}", self.subject.with_version("VERSION"))
            }
            Unverified::NoSuchLabel(_) => "give a version that label, or use another label in the configuration".into(),
            Unverified::ConflictingIds => "check the cloud, or say which id is current with --current".to_owned(),
        })
    }
}

impl Unverified {
    fn why(&self) -> String {
        match self {
            Self::Unanswered { why, .. } | Self::Successor { why, .. } => why.clone(),
            Self::TiedVersions => "its newest versions were made in the same second".to_owned(),
            Self::NoSuchLabel(label) => format!("no version is labelled {label}"),
            Self::ConflictingIds => "the state has two different ids for it".to_owned(),
        }
    }
}

impl Exemption {
    pub const ALL: [Self; 12] = [
        Self::DataDependsOnVersion,
        Self::PathInPolicy,
        Self::VersionIgnored,
        Self::ManagedBesideCurrent,
        Self::DisabledByConfiguration,
        Self::DisabledByTerraform,
        Self::AskedForByDataSource,
        Self::ReadAgain,
        Self::OnlyDataSourceDiffers,
        Self::NoVersionYet,
        Self::Deposed,
        Self::ProducerDropped,
    ];

    pub fn reason(self) -> &'static str {
        match self {
            Self::Deposed => "a deposed object, which the next apply destroys",
            Self::DisabledByTerraform => "Terraform itself disabled it, and nothing uses it",
            Self::DisabledByConfiguration => {
                "the configuration disables it; repointed, it would disable the current version"
            }
            Self::ManagedBesideCurrent => "kept on purpose: this state manages this version besides the current one",
            Self::AskedForByDataSource => "a data source asks for exactly this version",
            Self::ReadAgain => "a data source, which the next plan reads again",
            Self::OnlyDataSourceDiffers => {
                "it differs from a data source's version; only the cloud can tell which is current"
            }
            Self::DataDependsOnVersion => "pinned: data depends on exactly this version",
            Self::PathInPolicy => "it is in a policy, where it can be the path above other parameters",
            Self::VersionIgnored => "the service ignores the version, and uses the newest one",
            Self::NoVersionYet => "the secret has no current version yet",
            Self::ProducerDropped => "its secret is missing from the state, and must be put back first",
        }
    }
}

fn unavailable(recovery: &Recovery) -> &'static str {
    if recovery.disabled { "disabled" } else { "deleted, and can be recovered" }
}

fn loss(is_pruned: bool) -> &'static str {
    if is_pruned { "no longer kept" } else { "destroyed" }
}

fn short(version: &str) -> &str {
    version.get(version.len().saturating_sub(8)..).unwrap_or(version)
}
