//! A session with all that is slow to derive from it, worked out once and off the screen's thread.

use std::collections::{HashMap, HashSet};
use std::sync::Arc;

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

pub struct Scene {
    pub session: Session,
    pub name: String,
    pub index: Arc<ResourceIndex>,
    /// For each node of the index, the worst that is found in it.
    pub marks: Vec<Option<Kind>>,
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
        let index = match earlier.filter(|it| Arc::ptr_eq(&it.session.loaded.state, &session.loaded.state)) {
            Some(earlier) => earlier.index.clone(),
            // The first masked value needs the texts, and would otherwise hold up a key press in a large state.
            None => Arc::new(rayon::join(|| ResourceIndex::of(&session.loaded), || secret_texts(session.state())).0),
        };
        Arc::new(Self::indexed(session.clone(), index))
    }

    fn indexed(session: Session, index: Arc<ResourceIndex>) -> Self {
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
        // The first instance that is shown needs this, and would otherwise hold up a key press in a large state.
        Readable::of(&scanned);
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
            marks,
            findings_of,
            index,
            session,
        }
    }

    pub fn findings(&self) -> &[Finding] {
        &self.session.diagnosis.findings
    }

    pub fn causes(&self) -> &[Cause] {
        &self.session.diagnosis.causes
    }

    /// What it manages or first names; or else the secret whose old value it holds.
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
