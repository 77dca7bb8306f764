//! An apply that records a secret's new version and keeps its old value. The state then looks healthy to a scan,
//! which reads no value.

use std::collections::{BTreeMap, BTreeSet};

use crate::diagnosis::case::Case;
use crate::diagnosis::fault::Kind;
use crate::diagnosis::finding::{Finding, Repair};
use crate::diagnosis::stores::rules_of;
use crate::harm::{Notice, Remark};
use crate::plan::{Action, Plan};
use crate::state::Address;
use crate::stores::{Mention, ReadsBack, Role};
use crate::values::value_of;

/// A notice for each secret whose generator awaits an adoption that no scan would find after this plan's apply.
pub fn hidden_adoptions(case: Case, findings: &[Finding]) -> Vec<Remark<Notice>> {
    let Some(plan) = case.evidence.plan() else { return Vec::new() };
    let is_behind = |finding: &&Finding| finding.role == Role::Producer && finding.kind == Kind::Outdated;
    let behind = BTreeSet::from_iter(findings.iter().filter(is_behind).filter_map(Finding::instance));
    let is_behind = |producer: &&Mention| producer.holder.instance().is_some_and(|instance| behind.contains(&instance));
    let mut notices = BTreeMap::new();
    for finding in findings.iter().filter(|it| it.role == Role::Consumer && it.recommended().repair == Repair::Adopt) {
        let Some((generator, secret)) = finding.instance_address(case.state).zip(finding.cause.as_ref()) else {
            continue;
        };
        for address in
            case.inventory.producing(secret).filter(is_behind).filter_map(|it| taking_only_version(case, plan, it))
        {
            let what = Notice::HidesAdoption { generator: generator.clone(), secret: secret.clone() };
            notices.insert((address.clone(), generator.clone()), Remark { address: Some(address), what });
        }
    }
    notices.into_values().collect()
}

/// The producer's address, if the refresh gives it another version and leaves its value, and the apply writes nothing.
fn taking_only_version(case: Case, plan: &Plan, producer: &Mention) -> Option<Address> {
    let (address, resource_type) = (case.state.address(producer.holder.instance()?), producer.resource_type()?);
    if plan.change_of_recorded(&address).is_some_and(|change| change.action != Action::Nothing) {
        return None;
    }
    let writing = resource_type.applying.value.as_ref()?;
    // A plan's listing has no values, so the type's row must say what the refresh does.
    let Some(refreshed) = plan.refreshed(&address) else {
        let held = producer.holder.values(case.state);
        let reads = (writing.reads_otherwise)(&held).unwrap_or(writing.reads);
        let keeps_value = matches!(reads, ReadsBack::Nothing | ReadsBack::DependsOnRelease);
        return (keeps_value && rules_of(producer.reference.target.store()).refresh_reads(&held)).then_some(address);
    };
    let keeps_value = writing.value_in(&refreshed) == value_of(case.state, producer);
    let has_other_version = (resource_type.read)(&refreshed)?.reference.version != producer.reference.version;
    (keeps_value && has_other_version).then_some(address)
}
