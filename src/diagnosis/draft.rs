//! What is known of a finding before any rule has run, and putting a decision into it.

use jiff::Timestamp;

use super::choose::{Candidate, Decision};
use super::fault::{Fault, Kind, Stale};
use super::finding::{Attribute, EvidenceLine, Finding, Remedy, Repair, Site};
use super::rule::Outcome;
use super::stores::rules_of;
use crate::state::State;
use crate::stores::{Role, Target};

pub struct Draft {
    pub site: Site,
    pub role: Role,
    pub kind: Kind,
    pub cause: DraftCause,
    pub summary: String,
    pub attributes: Vec<Attribute>,
    pub evidence: Vec<EvidenceLine>,
    /// What the next apply does, unless a rule predicts something else.
    pub if_left_alone: String,
    pub until: Option<Timestamp>,
    pub is_part_of_move: bool,
    pub expires_at: Option<Timestamp>,
}

pub enum DraftCause {
    Object(Target),
    /// Another resource, or a name from a log.
    Named(String),
}

impl Draft {
    pub fn new(site: Site, role: Role, kind: Kind, cause: DraftCause, summary: impl Into<String>) -> Self {
        let (attributes, evidence, if_left_alone) = Default::default();
        Self {
            site,
            role,
            kind,
            cause,
            summary: summary.into(),
            attributes,
            evidence,
            if_left_alone,
            until: None,
            is_part_of_move: false,
            expires_at: None,
        }
    }

    pub fn of_stale(site: Site, role: Role, stale: &Stale, now: Timestamp) -> Self {
        let draft = Self::new(site, role, stale.kind(), DraftCause::Object(stale.cause.clone()), stale.summary(now));
        Self {
            evidence: evidence_of(stale),
            until: stale.until(),
            is_part_of_move: stale.is_part_of_move(),
            expires_at: if let Fault::Expired { at, .. } = stale.lead.fault { at } else { None },
            ..draft
        }
    }

    pub fn finish(self, state: &State, decision: Decision) -> Finding {
        let damage = decision.effect.and_then(|effect| effect.harm);
        let (cause, cause_name) = match self.cause {
            DraftCause::Object(target) => {
                let provider = target.provider().map(|provider| format!(" ({provider})")).unwrap_or_default();
                (Some(target.clone()), target.short_name() + &provider)
            }
            DraftCause::Named(name) => (None, name),
        };
        Finding {
            address: match &self.site {
                Site::Held(holder) => holder.label(state),
                Site::Missing(address, _) => address.to_string(),
            },
            site: self.site,
            role: self.role,
            kind: self.kind,
            cause,
            cause_name,
            summary: self.summary,
            attributes: self.attributes,
            copies: Vec::new(),
            evidence: [self.evidence, decision.evidence].concat(),
            if_left_alone: decision.effect.map_or(self.if_left_alone, |effect| effect.text.to_owned()),
            harm: damage.map(|damage| damage.kind),
            damage,
            choices: decision.choices,
            rules: decision.rules,
            cautions: decision.cautions,
            prevention: None,
            edits: decision.edits,
            until: self.until,
            owns_cause: false,
            together: false,
            import_fails: None,
            parents_to_import: Vec::new(),
            needs_plan: decision.needs_plan,
            holds_last_copy: false,
            expires_at: self.expires_at,
            renewal: None,
            is_part_of_move: self.is_part_of_move,
        }
    }
}

pub fn evidence_of(stale: &Stale) -> Vec<EvidenceLine> {
    stale.faults().filter_map(|proven| Some(EvidenceLine::new(proven.origin, proven.says()?))).collect()
}

/// The repair in the store itself, where the fault has one.
pub fn recovery(stale: &Stale) -> Option<Candidate<'static>> {
    let subject = &stale.lead.subject;
    let undoing = || Some(vec![rules_of(subject.store()).command_that_undoes(&stale.lead)?]);

    let (text, commands) = match &stale.lead.fault {
        Fault::Recoverable { recovery, is_version, .. } => {
            let verb = if recovery.disabled { "enable" } else { "recover" };
            (format!("{verb} the {}", if *is_version { "version" } else { subject.noun() }), subject.recover(recovery))
        }
        Fault::VersionLost { survivor: Some(version), .. } => (
            format!("make version {version} the latest again or, if it was rotated out, write a new value"),
            undoing()?,
        ),
        Fault::Moved { .. } if stale.lead.origin.is_cloud() => {
            (format!("move the {} back", subject.noun()), undoing()?)
        }
        _ => return None,
    };
    let unknown = || Remedy::Blocked("check the cloud to learn what to recover".to_owned());
    let remedy = if commands.is_empty() { unknown() } else { Remedy::Run(commands) };
    Some(Candidate::new(Repair::Recover, format!("{text}; the state stays as it is"), remedy, Outcome::Recovered))
}

/// Nothing can be repaired until the reference is checked.
pub fn waiting(text: impl Into<String>) -> Candidate<'static> {
    Candidate::new(Repair::None, text, Remedy::Nothing, Outcome::AsItIs)
}

pub fn forgetting(text: &str) -> Candidate<'static> {
    Candidate::new(Repair::Forget, text, Remedy::Forget, Outcome::Absent)
}
