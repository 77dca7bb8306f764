//! Where `terraform import` would fail. A script would find that out only after its `state rm`.

use super::knowledge::Knowledge;
use super::warnings::{is_in_hidden_vault, reads_disabled};
use super::{Action, Finding, Kind, Place};
use crate::stores::{Class, Mention, Reference, Role, Store, WRITE_ONLY, azure};

pub fn mark_failing(knowledge: &Knowledge, findings: &mut [Finding]) {
    let inventory = knowledge.case.inventory;
    let fails_to_read = |finding: &Finding| {
        finding.role == Role::Reader && matches!(finding.kind, Kind::Gone | Kind::Replaced | Kind::Unverified)
    };
    let of_all = (findings.iter().any(fails_to_read)
        || inventory.mentions.iter().any(|mention| mention.role == Role::Reader && reads_disabled(knowledge, mention)))
    .then_some("an import reads the data sources, and one of them may fail");
    for finding in findings {
        let mention = match (&finding.place, &knowledge.case.evidence.previous) {
            (Place::Missing(_, Some(instance)), Some(earlier)) => earlier.inventory.produced_by(*instance),
            _ => finding.instance().and_then(|instance| inventory.produced_by(instance)),
        };
        finding.import_fails = mention.and_then(|mention| of_own(knowledge, finding, mention)).or(of_all);
    }
}

fn of_own(knowledge: &Knowledge, finding: &Finding, mention: &Mention) -> Option<&'static str> {
    let target = &mention.reference.target;
    let leaves =
        |action: &Action| matches!(action, Action::Repoint(to) if changes_subscription(&mention.reference, to));
    if is_to_be_moved(knowledge, finding) {
        Some("a moved block or a change of count gives it another address, and an import needs that one")
    } else if mention
        .row()
        .and_then(|row| row.value.as_ref())
        .is_some_and(|rule| sets(knowledge, finding, rule.write_only))
    {
        Some(WRITE_ONLY)
    } else if reads_disabled(knowledge, mention) {
        Some("an import reads the newest version, which is disabled")
    } else if is_in_hidden_vault(knowledge, mention) {
        Some("an import looks for its vault in Azure's list, which lacks it")
    } else if target.class() != Class::Container && finding.choices.iter().any(|choice| leaves(&choice.action)) {
        Some("an import looks for its vault only in the provider's subscription")
    } else if target.store() == Store::Aws && sets(knowledge, finding, "region") {
        Some("an import looks for it in the provider's region, and it sets its own")
    } else {
        None
    }
}

fn is_to_be_moved(knowledge: &Knowledge, finding: &Finding) -> bool {
    let address = finding.instance_address(knowledge.case.state);
    knowledge.case.config.zip(address).is_some_and(|(config, address)| config.after_moves(&address) != address)
}

fn sets(knowledge: &Knowledge, finding: &Finding, argument: &str) -> bool {
    let block = || knowledge.case.config?.block(&finding.address.parse().ok()?);
    block().is_some_and(|block| block.sets(argument))
}

pub fn changes_subscription(from: &Reference, to: &Reference) -> bool {
    let [from, to] = [from, to].map(|reference| reference.incarnation.as_deref().and_then(azure::arm_id));
    from.zip(to).is_some_and(|(from, to)| !from.subscription.eq_ignore_ascii_case(to.subscription))
}
