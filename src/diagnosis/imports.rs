//! Where `terraform import` would fail. A script would find that out only after its `state rm`.

use super::fault::Kind;
use super::finding::{Finding, Remedy, Site};
use super::knowledge::Knowledge;
use super::stores::rules_of;
use crate::stores::{Mention, Role, WRITE_ONLY};

/// For each finding, why an import cannot stand in for its repair.
pub fn obstacles(knowledge: &Knowledge, findings: &[Finding]) -> Vec<Option<&'static str>> {
    let inventory = knowledge.case.inventory;
    let fails_to_read =
        |it: &Finding| it.role == Role::Reader && matches!(it.kind, Kind::Gone | Kind::Replaced | Kind::Unverified);
    let is_unreadable =
        |it: &Mention| it.role == Role::Reader && rules_of(it.reference.target.store()).is_unreadable(knowledge, it);
    let of_all = (findings.iter().any(fails_to_read) || inventory.mentions.iter().any(is_unreadable))
        .then_some("an import reads the data sources, and one of them may fail");
    let obstacle = |finding: &Finding| {
        let mention = match (&finding.site, &knowledge.case.evidence.previous) {
            (Site::Missing(_, Some(instance)), Some(earlier)) => earlier.inventory.produced_by(*instance),
            _ => finding.instance().and_then(|instance| inventory.produced_by(instance)),
        };
        mention.and_then(|mention| of_own(knowledge, finding, mention)).or(of_all)
    };
    findings.iter().map(obstacle).collect()
}

fn of_own(knowledge: &Knowledge, finding: &Finding, mention: &Mention) -> Option<&'static str> {
    let (config, address) = (knowledge.case.config, finding.instance_address(knowledge.case.state)?);
    let block = config.and_then(|config| config.block(&address));
    let to = finding
        .choices
        .iter()
        .find_map(|choice| if let Remedy::Repoint(to) = &choice.remedy { Some(to) } else { None });
    let value = mention.resource_type().and_then(|resource_type| resource_type.applying.value.as_ref());
    if config.is_some_and(|config| config.after_moves(&address) != address) {
        Some("a moved block or a change of count gives it another address, and an import needs that one")
    } else if value.zip(block.as_ref()).is_some_and(|(value, block)| block.sets(value.write_only)) {
        Some(WRITE_ONLY)
    } else {
        rules_of(mention.reference.target.store()).import_obstacle(knowledge, mention, block.as_ref(), to)
    }
}
