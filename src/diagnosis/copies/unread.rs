//! The secrets whose values `fix` must read before it can tell whether a generator should adopt one.

use std::cell::LazyCell;

use super::past::{configured_generators, depends_on_generator};
use crate::diagnosis::case::Case;
use crate::diagnosis::fault::{Kind, ReferenceStatus};
use crate::diagnosis::finding::{Finding, Remedy};
use crate::state::Address;
use crate::stores::{Reference, Role};
use crate::values::{Generators, value_of};

/// `is_named` says whether the operator has asked for the adoption by this generator.
pub fn secrets_to_read(
    case: Case,
    findings: &[Finding],
    statuses: &[ReferenceStatus],
    is_named: &dyn Fn(&Address) -> bool,
) -> Vec<Reference> {
    let mut secrets = Vec::new();
    for choice in findings.iter().flat_map(|finding| &finding.choices) {
        secrets.extend(choice.remedy.adoptions().iter().flat_map(|adoption| adoption.secrets.iter().cloned()));
    }
    // Only the live value proves that a write was refused.
    let unwritten = findings.iter().filter(|finding| matches!(finding.recommended().remedy, Remedy::Empty(_)));
    secrets.extend(unwritten.filter_map(|it| Some(case.inventory.produced_by(it.instance()?)?.reference.clone())));
    let generators = LazyCell::new(|| Generators::of(case.state));
    for (mention, status) in case.inventory.mentions.iter().zip(statuses) {
        let Some(instance) = mention.holder.instance().filter(|_| mention.role == Role::Producer) else { continue };
        let is_there = status.stale().is_none_or(|stale| stale.kind() == Kind::Replaced && !stale.is_moved());
        if !is_there || matches!(status, ReferenceStatus::Exempt(_)) || !depends_on_generator(case.state, instance) {
            continue;
        }
        let Some(value) = value_of(case.state, mention) else { continue };
        let held = generators.found_in(&value);
        let is_asked = held.iter().any(|(generator, _)| is_named(&case.state.address(generator.instance)));
        // After a saved refresh, only the earlier versions tell a rotation from an apply that is still to come.
        let lacks_result = || {
            let configured = configured_generators(case, mention, &generators);
            configured.iter().any(|(generator, _)| held.iter().all(|(it, _)| it.instance != generator.instance))
        };
        if is_asked || (status.stale().is_some() && !held.is_empty()) || lacks_result() {
            secrets.push(mention.reference.clone());
        }
    }
    secrets.retain(|secret| !case.evidence.values_to_adopt.contains_key(&secret.target));
    secrets
}
