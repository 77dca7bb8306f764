//! When a producer may be pointed at a newer version or a re-created object, and what must come first.

use std::collections::HashMap;

use super::imports::changes_subscription;
use super::knowledge::Knowledge;
use super::old_id::{names_old_vault, reads_old_vault, unknown_source};
use super::old_value::{Value, has_other_value, holds_new_value, offer_ignoring, planned_value, unread, value};
use super::{Action, Finding, Kind, Repair, Staleness};
use crate::evidence::Origin;
use crate::stores::{Class, Effect, Mention, NewVersion, Owns, Reference, ResourceType, Rollback, Store};

const BEFORE_NEW_ID: &str = "while it is given the earlier one, the next apply destroys the live one";

const TAINTED: Effect =
    Effect::harmful(Effect::DESTROYS_TAINTED, "The next apply destroys it, and makes it again from the configuration.");

const RENAMED: Effect = Effect::harmful(
    Effect::PURGES,
    "The refresh takes up the new name's capitals, so the apply purges it and makes it again from the configuration.",
);

/// What is recovered in a vault that has moved still names the old id, so repointing the rest first would purge it.
pub fn await_recoveries(knowledge: &Knowledge, findings: &mut [Finding]) {
    let awaited = |finding: &Finding| {
        let vault = finding.cause.as_ref().filter(|_| finding.kind == Kind::Recoverable)?.container()?;
        (vault.store() == Store::Azure && knowledge.has_moved(&vault)).then(|| (vault, finding.address.clone()))
    };
    let awaited: HashMap<_, _> = findings.iter().filter_map(awaited).collect();
    for finding in findings.iter_mut().filter(|finding| finding.kind == Kind::Replaced) {
        let Some(address) = finding.cause.as_ref().and_then(|cause| awaited.get(cause)) else { continue };
        for choice in finding.choices.iter_mut().filter(|choice| choice.repair == Repair::Repoint) {
            choice.action = Action::Blocked(format!("recover {address} first, and scan again: they move together"));
        }
    }
}

pub fn offer_repoint(
    knowledge: &Knowledge,
    finding: &mut Finding,
    mention: &Mention,
    row: &ResourceType,
    staleness: &Staleness,
) {
    let (case, target) = (knowledge.case, &mention.reference.target);
    let current = staleness.current.as_ref();
    let (repair, text, action) = match (row.new_version, current) {
        (NewVersion::Refresh, _) if target.class() == Class::Alias => {
            (Repair::Apply, "the next apply points it at the configured key".to_owned(), Action::Nothing)
        }
        (NewVersion::Refresh, _) => (Repair::Apply, "the next apply takes it up".to_owned(), Action::Nothing),
        (NewVersion::Repoint, Some(to)) => {
            (Repair::Repoint, describe(staleness, mention, to), Action::Repoint(to.clone()))
        }
        (NewVersion::Repoint, None) => {
            let wanted = if staleness.kind == Kind::Malformed {
                "the vault's id or the version"
            } else {
                "a usable current version"
            };
            let settle = format!("{wanted} is not known yet: check the cloud, or state it with --current");
            (Repair::Repoint, format!("once known, name {wanted}"), Action::Blocked(settle))
        }
    };
    finding.together = staleness.kind == Kind::Replaced && repair == Repair::Repoint;
    let block = case.block(mention.holder);
    if let Some(edit) = names_old_vault(case, mention, staleness) {
        let noun = staleness.cause.noun();
        finding.note(Origin::Config, format!("{} still names the earlier {noun}", edit.at));
        let text = format!("name the new {noun} in the configuration; repoint follows");
        finding.offer(Repair::EditConfig, text, Action::Nothing);
        if edit.replace.as_deref() != mention.reference.incarnation.as_deref() {
            finding.cautions.push("If anything else uses that value, change it for this alone.".to_owned());
        }
        finding.suggest(edit);
        return finding.warn_of(repair, BEFORE_NEW_ID, action);
    }
    if let Some(reader) = reads_old_vault(case, mention, staleness) {
        finding.note(Origin::State, format!("{reader} still gives the earlier {}", staleness.cause.noun()));
        finding.offer(
            Repair::None,
            "repair the other state, and apply -refresh-only here; repoint follows",
            Action::Nothing,
        );
        return finding.warn_of(repair, BEFORE_NEW_ID, action);
    }
    if let Some(name) = in_other_capitals(knowledge, mention).filter(|_| staleness.kind == Kind::Replaced) {
        finding.predict(RENAMED);
        finding.note(staleness.said.origin, format!("the new secret is spelled {name}"));
        // Ignoring the name is safe whichever spelling Azure gives the provider; changing it is not.
        if let Some(block) = &block {
            finding.suggest(block.edit_to_ignore("name").into());
            finding.offer(Repair::EditConfig, "ignore changes to name; repoint follows", Action::Nothing);
            return finding.warn_of(repair, "the next apply still purges the live one", action);
        }
        finding.cautions.push("Ignore changes to its name before any apply, repointed or not.".to_owned());
    }
    let unseen_source = unknown_source(case, mention, staleness);
    finding.needs_plan = unseen_source.is_some() || (staleness.kind == Kind::Replaced && block.is_none());
    finding.cautions.extend(unseen_source);
    let new_value = staleness.kind != Kind::Malformed
        && !staleness.intact
        && (staleness.kind == Kind::Replaced || current.is_none_or(|to| to.version != mention.reference.version));
    let rule = row.value.as_ref().filter(|_| new_value);
    let by_plan = rule.and_then(|rule| planned_value(case, mention, rule));
    let is_planned = by_plan.is_some();
    let by_files = |rule| value(rule, block.as_ref(), Some(&mention.holder.values(case.state)));
    match rule.map(|rule| (rule, by_plan.unwrap_or_else(|| by_files(rule)))) {
Some((rule, Value::Enforced(argument))) if !is_planned && has_other_value(case, mention, block.as_ref(), argument) => {
finding.if_left_alone = format!("The configuration has a new {argument}. Only a plan shows whether it is the live value.");
finding.needs_plan |= rule.rollback == Rollback::AfterRepoint;
}
Some((_, Value::Enforced(argument))) if is_planned || !holds_new_value(case, mention, block.as_ref(), argument, current) => {
            if finding.harm.is_none() {
                finding.predict(row.effects.enforced);
            }
            return offer_ignoring(finding, block.as_ref(), argument, repair, action);
        }
        Some((rule, Value::Unknown)) if rule.rollback == Rollback::AfterRepoint || repair == Repair::Apply => {
            return unread(finding, rule, repair, action);
        }
        Some((rule, Value::Unknown)) => finding.cautions.push(format!(
            "Its configuration was not found. Unless that ignores changes to {}, the next apply writes the old value back, repointed or not.",
            rule.arguments[0]
        )),
        Some((_, Value::Safe(Some(says)))) => finding.note(Origin::Config, says),
        _ => {}
    }
    if mention.holder.instance().is_some_and(|index| case.state.instances[index].tainted) {
        finding
            .cautions
            .push("It is tainted, repaired or not. Run `terraform untaint` on it before any apply.".to_owned());
        if finding.harm.is_none() {
            finding.predict(TAINTED);
        }
        let adopts = staleness.kind == Kind::Replaced && repair == Repair::Repoint && row.owns != Owns::Attachment;
        if adopts || rule.is_some_and(|rule| rule.rollback == Rollback::AfterRepoint) {
            finding.offer(Repair::None, "untaint it; repoint follows", Action::Nothing);
            return finding.warn_of(repair, "the next apply destroys the live one, and makes it again", action);
        }
    }
    if current.is_some_and(|to| changes_subscription(&mention.reference, to)) {
        finding.cautions.push(
            "The new vault is in another subscription. Give the provider that one, or a refresh can drop its contents."
                .to_owned(),
        );
    }
    if target.class() == Class::Alias {
        finding.cautions.push("If it was moved to rotate the key, configure the new key before you apply.".to_owned());
    } else if finding.leads {
        finding.cautions.push(format!("Is the new {} yours? Secret values were not compared.", target.noun()));
        finding.cautions.push("If the configuration describes it differently, the next apply replaces it.".to_owned());
    } else if target.class() == Class::Key && staleness.kind == Kind::Outdated {
        finding
            .cautions
            .push("Whatever is configured with its id moves to the new version at the next apply.".to_owned());
    }
    finding.offer(repair, text, action);
}

/// Azure ignores a name's capitals, but the provider reads them back, and a changed name forces replacement.
fn in_other_capitals<'k>(knowledge: &'k Knowledge, mention: &'k Mention) -> Option<&'k str> {
    let case = knowledge.case;
    mention.row().filter(|row| row.name == "azurerm_key_vault_secret")?;
    let (spelled, block) = (knowledge.found(&mention.reference)?.name.as_deref()?, case.block(mention.holder));
    let configured = block.as_ref().and_then(|block| block.value_of("name")).map(|(name, _)| name);
    let own = configured.or_else(|| mention.holder.values(case.state).text("name").map(str::to_owned))?;
    let differs = own != spelled && own.eq_ignore_ascii_case(spelled);
    (differs && block.is_none_or(|block| !block.ignores("name"))).then_some(spelled)
}

fn describe(staleness: &Staleness, mention: &Mention, to: &Reference) -> String {
    match staleness.kind {
        Kind::Malformed => "fill in what the rest of the state proves".to_owned(),
        Kind::Replaced if to.version.exact().is_some() && staleness.cause != mention.reference.target => {
            format!("follow it into the new {}", staleness.cause.noun())
        }
        Kind::Replaced => format!("adopt the new {}", staleness.cause.noun()),
        _ => "name the current version".to_owned(),
    }
}
