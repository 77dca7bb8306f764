//! An ephemeral resource reads a secret in each run, and leaves no reference in the state.

use super::choose::{Candidate, choose};
use super::classify::status_of_reference;
use super::draft::{Draft, recovery, waiting};
use super::fault::Kind;
use super::finding::{Attribute, Finding, Remedy, Repair, Site};
use super::knowledge::Knowledge;
use super::rule::Outcome;
use crate::evidence::Absent;
use crate::stores::{Role, Usage};

pub fn findings(knowledge: &Knowledge) -> Vec<Finding> {
    knowledge.case.evidence.absent.ephemeral.iter().filter_map(|reader| finding(knowledge, reader)).collect()
}

fn finding(knowledge: &Knowledge, reader: &Absent) -> Option<Finding> {
    let (case, reference) = (knowledge.case, reader.reference());
    let status = status_of_reference(knowledge, &reference, Usage::Pinned);
    // The next apply creates a managed object again before it is read, and its producer has the finding.
    let is_managed = case.inventory.producing(&reference.target).next().is_some();
    let stale = status.stale().filter(|stale| !(is_managed && stale.kind() == Kind::Gone))?;
    let noun = reference.target.noun();
    let edit = || {
        Candidate::new(
            Repair::EditConfig,
            format!("create the {noun} again, or read another one"),
            Remedy::Nothing,
            Outcome::AsItIs,
        )
    };
    let (candidate, if_left_alone) = match stale.kind() {
        Kind::Unverified => {
            (waiting(stale.lead.next_step()?), "Not known. If Terraform cannot read it either, every plan fails.")
        }
        Kind::Outdated => {
            (waiting(format!("add a new version of the {noun}")), "Whatever checks the expiry date refuses it.")
        }
        _ => (recovery(stale).unwrap_or_else(edit), "Every plan fails, because Terraform cannot read it."),
    };
    let draft = Draft {
        attributes: vec![Attribute { path: "reads".to_owned(), reference: reference.to_string(), current: None }],
        if_left_alone: if_left_alone.to_owned(),
        ..Draft::of_stale(Site::Missing(reader.address.clone(), None), Role::Reader, stale, case.now)
    };
    Some(draft.finish(case.state, choose(vec![candidate], None, |_, _| None)))
}
