//! What the diagnosis makes of one scene, and of the states that its repairs give.

use std::collections::BTreeSet;

use tfmend::diagnosis::{Case, Diagnosis, Finding, Kind, Remedy, Repair};
use tfmend::evidence::Origin;
use tfmend::render::Invocation;
use tfmend::render::report::Scanned;
use tfmend::render::verdict::{Verdict, banner};
use tfmend::repair::Selection;

use crate::support::Scene;

/// A repair may uncover one more, such as a version in a secret that was re-created. Past that, it is a loop.
const MOST_ROUNDS: usize = 3;

pub struct Observation {
    pub findings: Vec<Finding>,
    /// The addresses that the next apply is predicted to harm.
    pub harmed: BTreeSet<String>,
    pub verdict: Verdict,
    pub has_banner: bool,
    /// tfmend can make an edit that a finding or a harm asks for.
    pub has_edit: bool,
    /// After each round of recommended repairs: whom the next apply harms. An error says why a round was refused.
    pub rounds: Result<Vec<BTreeSet<String>>, String>,
}

impl Observation {
    pub fn of(scene: &Scene) -> Self {
        scene.diagnosed(|case, diagnosis| Self {
            findings: diagnosis.findings.clone(),
            harmed: harmed(diagnosis),
            verdict: verdict(case, diagnosis),
            has_banner: banner(diagnosis).is_some(),
            has_edit: has_edit(diagnosis),
            rounds: match diagnosis.findings.iter().any(|finding| finding.recommended().remedy.changes_state()) {
                true => rounds(scene),
                false => Ok(Vec::new()),
            },
        })
    }

    pub fn finding(&self, address: &str) -> Option<&Finding> {
        self.findings.iter().find(|finding| finding.address == address)
    }

    /// Whether the instance is pointed at, or put back as, what is live now.
    pub fn recommends_holding(&self, address: &str) -> bool {
        let recommended = self.finding(address).map(|finding| &finding.recommended().remedy);
        matches!(recommended, Some(Remedy::Repoint(_) | Remedy::PutBack(_) | Remedy::Import(_)))
    }

    /// Whether a repoint is on offer, and would do harm or cannot be carried out.
    pub fn holds_repoint_back(&self, address: &str) -> bool {
        self.finding(address).is_some_and(|finding| {
            let repoint = finding.choice(Repair::Repoint).map(|index| &finding.choices[index]);
            repoint.is_some() && finding.recommended().repair != Repair::Repoint
                || repoint.is_some_and(|choice| matches!(choice.remedy, Remedy::Blocked(_)))
        })
    }

    pub fn unproven_forget(&self) -> Option<&Finding> {
        let is_proof = |origin: Origin| origin.is_cloud() || origin == Origin::Operator;
        let is_proven =
            |finding: &Finding| finding.kind == Kind::Gone && finding.evidence.iter().any(|line| is_proof(line.origin));
        self.findings.iter().find(|finding| finding.recommended().repair == Repair::Forget && !is_proven(finding))
    }
}

fn has_edit(diagnosis: &Diagnosis) -> bool {
    diagnosis.findings.iter().any(|it| it.recommended().repair == Repair::EditConfig && it.can_be_edited())
        || diagnosis.outlook.harms.iter().flat_map(|harm| &harm.edits).any(|edit| edit.can_be_made())
}

fn harmed(diagnosis: &Diagnosis) -> BTreeSet<String> {
    diagnosis.outlook.harms.iter().map(|harm| harm.address.to_string()).collect()
}

fn verdict(case: Case, diagnosis: &Diagnosis) -> Verdict {
    let Case { state, inventory, evidence, .. } = case;
    let invocation = &Invocation { can_plan: true, writing: &["--write"], ..Invocation::default() };
    let (label, notes) = (String::new(), Vec::new());
    Scanned {
        held_lock: None,
        source: String::new(),
        label,
        state,
        inventory,
        evidence,
        diagnosis,
        invocation,
        notes,
        unplanned: None,
        snapshot_at_hand: None,
    }
    .verdict()
}

fn rounds(scene: &Scene) -> Result<Vec<BTreeSet<String>>, String> {
    let (mut scene, mut rounds) = (scene.clone(), Vec::new());
    while let (_, Some(repaired)) = scene.repaired(&Selection::default())? {
        if rounds.len() == MOST_ROUNDS {
            return Err("the repairs never end".to_owned());
        }
        scene = scene.after_write(&repaired);
        rounds.push(scene.diagnosed(|_, diagnosis| harmed(diagnosis)));
    }
    Ok(rounds)
}
