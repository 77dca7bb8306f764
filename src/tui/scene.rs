//! A session with all that is slow to derive from it, worked out once and off the screen's thread.

use std::collections::{HashMap, HashSet};
use std::sync::Arc;

use jiff::Timestamp;

use super::index::ResourceIndex;
use crate::config::Edit;
use crate::diagnosis::{Cause, Choice, Diagnosis, Finding, Kind, Remedy, Repair, Site};
use crate::harm::Harm;
use crate::quote::sh_command;
use crate::render::events::IncidentEvent;
use crate::render::summary::DetailLevel;
use crate::render::verdict::{self, Verdict};
use crate::render::{Line, Said, apply, events, summary};
use crate::repair::Staging;
use crate::stores::{Holder, Role, secret_texts};
use crate::workflow::Session;

pub struct Scene {
    pub session: Session,
    pub index: Arc<ResourceIndex>,
    /// For each node of the index, the worst that is found in it.
    pub marks: Vec<Option<Kind>>,
    pub findings_of: HashMap<Holder, Vec<usize>>,
    /// For each finding, what a search looks through, in lower case.
    pub searched: Vec<String>,
    pub events: Vec<ListedEvent>,
    /// For each finding, the index of its event.
    pub event_of: Vec<usize>,
    pub banner: Option<String>,
    /// What the plan does, where there is one, and the harms that no finding speaks of.
    pub apply: Vec<Line>,
    pub verdict: Verdict,

    pub notes: Vec<String>,
    pub identities: Vec<String>,
    /// How many of the recommended repairs tfmend can carry out or export, and can be staged now.
    pub repairable: usize,
    /// An edit cures a harm of the plan that no finding speaks of.
    pub has_cures: bool,
    /// Some finding has a repair to choose, recommended or not.
    pub has_repairs: bool,
    pub at: Timestamp,
}

pub struct ListedEvent {
    pub subject: String,
    pub summary: String,
    pub kind: Kind,
    pub until: Option<Timestamp>,
    /// The producers' come first.
    pub findings: Vec<usize>,
    pub cures: Vec<Line>,
}

impl ListedEvent {
    fn of(event: &IncidentEvent, diagnosis: &Diagnosis) -> Self {
        let mut findings: Vec<_> = event.findings().collect();
        findings.sort_by_key(|&index| diagnosis.findings[index].role != Role::Producer);
        let of_event = findings.iter().map(|&index| &diagnosis.findings[index]);
        Self {
            subject: event.subject(),
            summary: event.summary(),
            kind: event.kind,
            until: event.causes.iter().filter_map(|(_, cause)| cause.until).min(),
            cures: summary::cures(of_event, DetailLevel::Summary, &mut Said::default()),
            findings,
        }
    }
}

impl Scene {
    pub fn of(session: Session) -> Arc<Self> {
        let index = std::thread::scope(|threads| {
            // The first masked value needs these, and would otherwise hold up a key press in a large state.
            threads.spawn(|| secret_texts(&session.loaded.state));
            Arc::new(ResourceIndex::of(&session.loaded))
        });
        Self::indexed(session, index)
    }

    /// For the same state under other evidence.
    pub fn rediagnosed(&self, session: Session) -> Arc<Self> {
        Self::indexed(session, self.index.clone())
    }

    fn indexed(session: Session, index: Arc<ResourceIndex>) -> Arc<Self> {
        let (diagnosis, scanned) = (&session.diagnosis, session.scanned());
        let (mut marks, mut findings_of) = (vec![None; index.nodes.len()], HashMap::<_, Vec<_>>::new());
        for (number, finding) in diagnosis.findings.iter().enumerate() {
            let Site::Held(holder) = finding.site else { continue };
            findings_of.entry(holder).or_default().push(number);
            for node in index.node_of.get(&holder).into_iter().flat_map(|&node| index.ancestry(node)) {
                marks[node] = Some(finding.kind.min(marks[node].unwrap_or(finding.kind)));
            }
        }
        let mut staging = Staging::default();
        staging.stage_with_edits(diagnosis, &Vec::from_iter(0..diagnosis.findings.len()));
        let changes_state = |&(number, _): &(usize, usize)| {
            let remedy = &diagnosis.findings[number].recommended().remedy;
            remedy.changes_state() || matches!(remedy, Remedy::Edit | Remedy::Refill(_))
        };
        let edited: HashSet<_> =
            diagnosis.findings.iter().filter(|it| it.can_be_edited()).map(|it| &it.address).collect();
        let has_own_cure =
            |harm: &Harm| harm.edits.iter().any(Edit::can_be_made) && !edited.contains(&harm.address.to_string());
        let has_cures = diagnosis.outlook.harms.iter().any(has_own_cure);
        let mut choices = diagnosis.findings.iter().flat_map(|finding| &finding.choices);
        let events = Vec::from_iter(events::of(&[diagnosis]).iter().map(|event| ListedEvent::of(event, diagnosis)));
        let mut event_of = vec![0; diagnosis.findings.len()];
        for (number, event) in events.iter().enumerate() {
            event.findings.iter().for_each(|&finding| event_of[finding] = number);
        }
        let (verdict, mut said) = (scanned.verdict(), Said::default());
        if let Some(step) = verdict.by_hand.first() {
            said.add_step(step, "see \"Do\" above".to_owned());
        }
        Arc::new(Self {
            events,
            event_of,
            searched: diagnosis.findings.iter().map(searched).collect(),
            banner: verdict::banner(diagnosis),
            apply: apply::details_beyond(&diagnosis.beyond_findings(), &mut said),
            verdict,
            notes: session.report().notes(),
            identities: session.identities(),
            repairable: staging.chosen().filter(changes_state).count(),
            has_cures,
            has_repairs: has_cures || choices.any(|choice| choice.repair != Repair::None),
            at: Timestamp::now(),
            marks,
            findings_of,
            index,
            session,
        })
    }

    pub fn findings(&self) -> &[Finding] {
        &self.session.diagnosis.findings
    }

    pub fn causes(&self) -> &[Cause] {
        &self.session.diagnosis.causes
    }

    pub fn awaits_check(&self) -> bool {
        self.session.evidence.checked().is_none() && self.session.diagnosis.unchecked > 0
    }

    /// The index of a finding's cause.
    pub fn cause_of(&self, finding: usize) -> usize {
        self.causes().partition_point(|cause| cause.findings.end <= finding)
    }

    /// Whether a write carries this choice out. The operator runs any other, or a script does.
    pub fn is_written(&self, choice: &Choice) -> bool {
        match choice.remedy {
            Remedy::Import(_) => self.session.invocation.can_plan,
            ref remedy => remedy.changes_state() || *remedy == Remedy::Edit,
        }
    }

    /// How many of the staged repairs a write carries out.
    pub fn ticked(&self, staging: &Staging) -> usize {
        let is_other =
            |&(finding, choice): &(usize, usize)| !self.is_written(&self.findings()[finding].choices[choice]);
        staging.len() - staging.chosen().filter(is_other).count()
    }

    /// The findings that are repaired together with this one, itself among them.
    pub fn partners(&self, finding: usize) -> impl DoubleEndedIterator<Item = usize> + '_ {
        let cause = self.causes().get(self.cause_of(finding)).filter(|_| self.findings()[finding].together);
        cause.into_iter().flat_map(|cause| cause.findings.clone()).filter(|&other| self.findings()[other].together)
    }

    /// Why a finding's recommended repair cannot be staged, if it waits for a partner.
    pub fn held_back(&self, finding: usize, staging: &Staging) -> Option<String> {
        let is_ready = |other: usize| {
            staging.choice(other).is_some() || self.findings()[other].recommended().remedy.changes_state()
        };
        let partner = &self.findings()[self.partners(finding).find(|&other| is_ready(finding) && !is_ready(other))?];
        let (address, repair) = (&partner.address, partner.recommended().repair.as_str());
        Some(format!("It must be repaired together with {address}, which first needs: {repair}."))
    }
}

fn searched(finding: &Finding) -> String {
    let words = [&finding.address, &finding.cause_name, finding.kind.as_str(), finding.recommended().repair.as_str()];
    let references = finding.attributes.iter().map(|attribute| &*attribute.reference);
    words.into_iter().chain(references).collect::<Vec<_>>().join(" ").to_lowercase()
}

/// What the operator runs for the staged repair, or else for the recommended one.
pub fn recover_commands(finding: &Finding, staged: Option<usize>) -> Vec<String> {
    match finding.choices.get(staged.unwrap_or(0)).map(|choice| &choice.remedy) {
        Some(Remedy::Run(commands)) => commands.iter().map(|command| sh_command(command)).collect(),
        _ => Vec::new(),
    }
}
