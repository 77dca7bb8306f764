//! A session with all that is slow to derive from it, worked out once and off the screen's thread.

use std::collections::{HashMap, HashSet};
use std::sync::{Arc, OnceLock};

use super::index::ResourceIndex;
use super::plan_tree;
use super::standing::Standing;
use crate::config::Edit;
use crate::diagnosis::{Cause, Choice, Diagnosis, Finding, Kind, Remedy, Repair, Site};
use crate::quote::sh_command;
use crate::render::apply::{self, PlannedChange};
use crate::render::readable::Readable;
use crate::render::verdict::Verdict;
use crate::render::{Line, Said};
use crate::repair::Staging;
use crate::stores::{Holder, Target, secret_texts};
use crate::workflow::Session;

const MOST_UNPREPARED: usize = 2_000;

pub struct Scene {
    pub session: Session,
    pub name: String,
    /// These two are built by the first listing of the resources, so that the first frame does not wait for them.
    index: Arc<OnceLock<ResourceIndex>>,
    marks: OnceLock<Vec<Option<Kind>>>,
    pub findings_of: HashMap<Holder, Vec<usize>>,
    /// For each finding, what a search looks through, in lower case.
    pub searched: Vec<String>,
    pub standing: Standing,
    pub changes: Vec<PlannedChange>,
    /// What the plan has beside harmless changes. Without a plan, the harms that no finding speaks of.
    pub apply: Vec<Line>,
    pub verdict: Verdict,
    pub notes: Vec<String>,
    pub identities: Vec<String>,
    /// How many of the recommended repairs tfmend can carry out or export, and can be staged now.
    pub repairable: usize,
    /// The addresses where an edit cures a harm of the plan that no finding speaks of.
    pub curable: Vec<String>,
    /// Some finding has a repair to choose, recommended or not.
    pub has_repairs: bool,
}

impl Scene {
    /// What has not changed since `earlier` is taken from there.
    pub fn of(session: &Session, earlier: Option<&Arc<Self>>) -> Arc<Self> {
        let is_same = |it: &&Arc<Self>| {
            Arc::ptr_eq(&it.session.diagnosis, &session.diagnosis)
                && Arc::ptr_eq(&it.session.loaded, &session.loaded)
                && it.session.unplanned == session.unplanned
        };
        if let Some(earlier) = earlier.filter(is_same) {
            return earlier.clone();
        }
        let of_same_state = earlier.filter(|it| Arc::ptr_eq(&it.session.loaded.state, &session.loaded.state));
        Arc::new(Self::new(session.clone(), of_same_state.map(|earlier| earlier.index.clone()).unwrap_or_default()))
    }

    fn new(session: Session, index: Arc<OnceLock<ResourceIndex>>) -> Self {
        let (diagnosis, scanned) = (&session.diagnosis, session.scanned());
        let mut findings_of = HashMap::<_, Vec<_>>::new();
        for (number, finding) in diagnosis.findings.iter().enumerate() {
            if let Site::Held(holder) = finding.site {
                findings_of.entry(holder).or_default().push(number);
            }
        }
        let mut staging = Staging::default();
        staging.stage_with_edits(diagnosis, &Vec::from_iter(0..diagnosis.findings.len()));
        let changes_state = |&(number, _): &(usize, usize)| {
            let remedy = &diagnosis.findings[number].recommended().remedy;
            remedy.changes_state() || matches!(remedy, Remedy::Edit | Remedy::Refill(_))
        };
        let curable = curable(diagnosis);
        let mut choices = diagnosis.findings.iter().flat_map(|finding| &finding.choices);
        let (verdict, mut said) = (scanned.verdict(), Said::default());
        if let Some(step) = verdict.by_hand.first() {
            said.add_step(step, "see \"Do\" above".to_owned());
        }
        let changes = apply::changes(&scanned);
        let apply = match &session.evidence.planned {
            Some(_) => plan_tree::digest(&diagnosis.outlook, &changes),
            None => apply::details_beyond(&diagnosis.beyond_findings(), &mut said),
        };
        Self {
            name: scanned.label.clone(),
            searched: diagnosis.findings.iter().map(searched).collect(),
            standing: Standing::of(&scanned),
            changes,
            apply,
            verdict,
            notes: session.report().notes(),
            identities: session.identities(),
            repairable: staging.chosen().filter(changes_state).count(),
            has_repairs: !curable.is_empty() || choices.any(|choice| choice.repair != Repair::None),
            curable,
            marks: OnceLock::new(),
            findings_of,
            index,
            session,
        }
    }

    pub fn index(&self) -> &ResourceIndex {
        // The index is built on several threads, which must not wait here for each other.
        if self.index.get().is_none() {
            _ = self.index.set(ResourceIndex::of(&self.session.loaded));
        }
        self.index.get_or_init(ResourceIndex::default)
    }

    /// For each node of the index, the worst that is found in it.
    pub fn marks(&self) -> &[Option<Kind>] {
        let index = self.index();
        self.marks.get_or_init(|| {
            let mut marks = vec![None; index.nodes.len()];
            for (holder, findings) in &self.findings_of {
                let worst = findings.iter().map(|&finding| self.findings()[finding].kind).min();
                for node in index.node_of.get(holder).into_iter().flat_map(|&node| index.ancestry(node)) {
                    marks[node] = marks[node].into_iter().chain(worst).min();
                }
            }
            marks
        })
    }

    /// Works out all that showing an instance needs, which would otherwise hold up a key press in a large state.
    pub fn prepare_resources(&self) {
        secret_texts(self.session.state());
        Readable::of(&self.session.scanned());
        self.marks();
    }

    /// Whether one of its instances can be shown without delaying a frame.
    pub fn is_prepared(&self) -> bool {
        self.marks.get().is_some() || self.session.state().instances.len() <= MOST_UNPREPARED
    }

    pub fn findings(&self) -> &[Finding] {
        &self.session.diagnosis.findings
    }

    pub fn causes(&self) -> &[Cause] {
        &self.session.diagnosis.causes
    }

    /// The object that the holder manages or first names, or else the secret whose old value it holds.
    pub fn target_of(&self, holder: Holder) -> Option<Target> {
        let inventory = &self.session.loaded.inventory;
        let named =
            inventory.mentions[inventory.held_by(holder)].iter().filter(|it| !it.hidden).min_by_key(|it| it.role);
        let of_finding = || self.findings_of.get(&holder)?.iter().find_map(|&it| self.findings()[it].cause.clone());
        named.map(|mention| mention.reference.target.clone()).or_else(of_finding)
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

fn curable(diagnosis: &Diagnosis) -> Vec<String> {
    let findings = diagnosis.findings.iter();
    let has_own_cure = |it: &&Finding| it.can_be_edited() || it.recommended().repair == Repair::Adopt;
    let cured_by_finding: HashSet<_> = findings.filter(has_own_cure).map(|it| &it.address).collect();
    let harms = diagnosis.outlook.harms.iter().filter(|harm| harm.edits.iter().any(Edit::can_be_made));
    harms.map(|harm| harm.address.to_string()).filter(|address| !cured_by_finding.contains(address)).collect()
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
