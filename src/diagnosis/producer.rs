//! The finding for an instance that manages the stale object, and the repairs that are safe for it.

use std::collections::HashMap;

use super::judge::kept::is_kept_previous;
use super::knowledge::Knowledge;
use super::{Action, Attribute, Case, ConfigEdit, Finding, Kind, Place, Repair, Staleness, time};
use crate::config::Block;
use crate::evidence::{Health, Origin, Status};
use crate::stores::{
    Class, Condition, Effect, MASK, Mention, NewVersion, Owns, Reference, ResourceType, Role, Rollback, Store,
    ValueRule, azure,
};

impl Attribute {
    pub(super) fn of(mention: &Mention, current: Option<&Reference>) -> Self {
        let respell = |to| mention.shown().map_or_else(|| MASK.to_owned(), |text| mention.reference.respell(text, to));
        Self {
            path: mention.path.to_string(),
            reference: mention.shown().unwrap_or(MASK).to_owned(),
            current: current.map(respell),
        }
    }
}

pub fn finding(knowledge: &Knowledge, mention: &Mention, staleness: &Staleness) -> Finding {
    let case = knowledge.case;
    let row = mention.row().unwrap_or(&ResourceType::USUAL);
    let effects = row.effects;
    let effect = match staleness.kind {
        Kind::Outdated => effects.outdated,
        Kind::Recoverable if staleness.recovery.as_ref().is_some_and(|recovery| recovery.disabled) => effects.disabled,
        Kind::Recoverable => effects.recoverable,
        Kind::Gone if staleness.current.is_some() => effects.succeeded,
        Kind::Gone => effects.gone,
        // Made again in the same vault, it keeps its key_vault_id, and the refresh finds it by name.
        Kind::Replaced
            if mention.reference.target.store() == Store::Azure && staleness.cause.class() != Class::Container =>
        {
            effects.outdated
        }
        Kind::Replaced => effects.replaced,
        Kind::Dropped => effects.dropped,
        Kind::Malformed if mention.reference.incarnation.is_some() => Effect::plain("Every plan fails on this id."),
        Kind::Malformed => Effect::harmful(
            "delete and purge {n} live secret{s}",
            "The apply replaces it: it deletes and purges the live one, and makes it again from the configuration.",
        ),
        Kind::Unverified => Effect::plain("Not known. If Terraform meets the same obstacle, its plan fails."),
    };
    let mut finding = Finding::new(Place::Held(mention.holder), Role::Producer, staleness, effect, case.state);
    finding.attributes = attributes(case, mention, row, staleness.current.as_ref());
    finding.leads = row.owns == Owns::Object && mention.reference.target == staleness.cause && !staleness.version_only;
    match staleness.kind {
        Kind::Unverified => {
            finding.offer(Repair::None, staleness.settle.clone().unwrap_or_default(), Action::Nothing);
            finding.together = finding.leads;
            return finding;
        }
        Kind::Recoverable => offer_recovery(&mut finding, staleness),
        Kind::Gone if staleness.version_only && is_kept_previous(case, mention) && row.value.is_some() => {
            finding.offer(
                Repair::EditConfig,
                "remove this old version from the configuration, or it comes back as the newest",
                Action::Nothing,
            );
            (finding.if_left_alone, finding.harm) = (effects.succeeded.text.to_owned(), effects.succeeded.harm);
        }
        Kind::Gone if staleness.current.is_none() => {
            finding.together = knowledge.has_moved(&staleness.cause);
            return gone(case, finding, mention, row, staleness);
        }
        _ => offer_repoint(case, &mut finding, mention, row, staleness),
    }
    finding.warn_of(Repair::Forget, effects.forgotten, Action::Forget);
    finding
}

pub(super) fn offer_recovery(finding: &mut Finding, staleness: &Staleness) {
    let recovery = staleness.recovery.clone().unwrap_or_default();
    let cause = &staleness.cause;
    let commands = cause.recover(&recovery);
    let what = if staleness.version_only { "version" } else { cause.noun() };
    let action = if commands.is_empty() {
        Action::Blocked("check the cloud to learn what to recover".to_owned())
    } else {
        Action::Run(commands)
    };
    let verb = if recovery.disabled { "enable" } else { "recover" };
    finding.offer(Repair::Recover, format!("{verb} the {what}; the state stays as it is"), action);
    if recovery.disabled {
        finding.cautions.push("Was it disabled on purpose, such as after a leak?".to_owned());
    } else if cause.class() == Class::Container && cause.store() == Store::Azure && finding.leads {
        finding
            .cautions
            .push("The vault's role assignments and Event Grid subscriptions do not come back with it.".to_owned());
    }
}

fn gone(case: Case, mut finding: Finding, mention: &Mention, row: &ResourceType, staleness: &Staleness) -> Finding {
    if staleness.version_only && row.owns == Owns::Object {
        finding.offer(
            Repair::None,
            "no change to the state helps; give the key a new primary version",
            Action::Nothing,
        );
        finding.warn_of(Repair::Forget, row.effects.forgotten, Action::Forget);
    } else if staleness.said.origin == Origin::Log {
        finding.offer(
            Repair::None,
            "check the cloud: a newer version may exist, which a forget would displace",
            Action::Nothing,
        );
        finding.warn_of(
            Repair::Forget,
            format!("if a newer version exists, {}", row.effects.forgotten),
            Action::Forget,
        );
    } else {
        finding.offer(Repair::Forget, "remove it from the state; its contents are lost", Action::Forget);
    }
    let cause = &staleness.cause;
    let managed_here = || {
        case.inventory
            .naming(cause)
            .any(|other| other.role == Role::Producer && other.row().is_some_and(|row| row.owns == Owns::Object))
    };
    if cause.class() == Class::Container && !finding.together && !managed_here() {
        let typed = mention
            .reference
            .incarnation
            .as_deref()
            .and_then(|id| Some((case.block(mention.holder)?.types_in(id)?, id)));
        finding.edit = typed.map(|(at, id)| ConfigEdit::replacing(at, id, None));
        finding.cautions.push(format!(
            "This state does not manage the {0}. Every apply fails until the configuration names another {0}.",
            cause.noun()
        ));
    }
    finding
}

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

/// Whether an apply would write the configured value over a rotated one.
pub(super) enum Value {
    Safe(Option<String>),
    Enforced(&'static str),
    Unknown,
}

pub(super) fn value(rule: &ValueRule, block: Option<&Block>) -> Value {
    let Some(block) = block else { return Value::Unknown };
    let at = block.location();
    match rule.arguments.iter().find(|argument| block.sets(argument)) {
        Some(argument) if block.ignores(argument) => Value::Safe(Some(format!("{at} ignores changes to {argument}"))),
        Some(argument) => Value::Enforced(argument),
        None => Value::Safe(block.sets(rule.write_only).then(|| format!("{at} sets the value write-only"))),
    }
}

fn offer_repoint(case: Case, finding: &mut Finding, mention: &Mention, row: &ResourceType, staleness: &Staleness) {
    let target = &mention.reference.target;
    let current = staleness.current.as_ref();
    let (repair, text, action) = match (row.new_version, current) {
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
        finding.note(Origin::Config, format!("{} still names the earlier {}", edit.at, staleness.cause.noun()));
        finding.offer(
            Repair::EditConfig,
            format!("name the new {} in the configuration; repoint follows", staleness.cause.noun()),
            Action::Nothing,
        );
        finding.edit = Some(edit);
        return finding.warn_of(
            repair,
            "while the configuration names the earlier one, the next apply destroys the live one",
            action,
        );
    }
    let new_value = staleness.kind != Kind::Malformed
        && !staleness.intact
        && (staleness.kind == Kind::Replaced || current.is_none_or(|to| to.version != mention.reference.version));
    let rule = row.value.as_ref().filter(|_| new_value);
    match rule.map(|rule| (rule, value(rule, block.as_ref()))) {
        Some((_, Value::Enforced(argument))) if !holds_new_value(case, mention, block.as_ref(), argument, current) => {
            if finding.harm.is_none() {
                (finding.if_left_alone, finding.harm) = (row.effects.enforced.text.to_owned(), row.effects.enforced.harm);
            }
            return enforced(finding, block.as_ref(), argument, repair, action);
        }
        Some((rule, Value::Unknown)) if rule.rollback == Rollback::AfterRepoint || repair == Repair::Apply => {
            return unread(finding, rule, repair, action);
        }
        Some((rule, Value::Unknown)) => finding.cautions.push(format!(
            "No configuration was read. Unless it ignores changes to {}, the next apply writes the old value back, repointed or not.",
            rule.arguments[0]
        )),
        Some((_, Value::Safe(Some(says)))) => finding.note(Origin::Config, says),
        _ => {}
    }
    if mention.holder.instance().is_some_and(|index| case.state.instances[index].tainted) {
        finding.cautions.push(
            "It is tainted, so the next apply destroys it and makes it again. Run `terraform untaint` on it first."
                .to_owned(),
        );
        let adopts = staleness.kind == Kind::Replaced && repair == Repair::Repoint && row.owns != Owns::Attachment;
        if adopts || rule.is_some_and(|rule| rule.rollback == Rollback::AfterRepoint) {
            finding.offer(Repair::None, "untaint it; repoint follows", Action::Nothing);
            return finding.warn_of(repair, "the next apply destroys the live one, and makes it again", action);
        }
    }
    if finding.leads {
        finding.cautions.push(format!("Is the new {} yours? Secret values were not compared.", target.noun()));
        finding.cautions.push(
            "If the configuration describes it differently, the next apply replaces it: rehearse first.".to_owned(),
        );
    } else if target.class() == Class::Key && staleness.kind == Kind::Outdated {
        finding
            .cautions
            .push("Whatever is configured with its id moves to the new version at the next apply.".to_owned());
    }
    finding.offer(repair, text, action);
}

pub(super) fn enforced(finding: &mut Finding, block: Option<&Block>, argument: &str, then: Repair, action: Action) {
    if let Some(block) = block {
        finding.note(
            Origin::Config,
            format!("{} enforces {argument}: no ignore_changes, and not write-only", block.location()),
        );
        finding.edit = Some(block.edit_to_ignore(argument).into());
    }
    finding.offer(
        Repair::EditConfig,
        format!("ignore changes to {argument}; {} follows", then.as_str()),
        Action::Nothing,
    );
    finding.warn_of(then, "the next apply puts the configured value back in place of the rotated one", action);
}

pub(super) fn unread(finding: &mut Finding, rule: &ValueRule, then: Repair, action: Action) {
    let argument = rule.arguments[0];
    let name = then.as_str();
    finding.offer(
        Repair::EditConfig,
        format!("make sure that changes to {argument} are ignored; {name} follows"),
        Action::Nothing,
    );
    let by_name = if action == Action::Nothing { String::new() } else { format!(", or ask for the {name} by name") };
    finding.cautions.push(format!("Its configuration was not found. Give --config DIR{by_name}."));
    finding.warn_of(
        then,
        format!("unless {argument} is ignored or write-only, the next apply rolls the password back"),
        action,
    );
}

/// After a refresh, the state has the rotated value. If the configuration has it too, nothing can be rolled back.
fn holds_new_value(
    case: Case,
    mention: &Mention,
    block: Option<&Block>,
    argument: &str,
    current: Option<&Reference>,
) -> bool {
    let refreshed = matches!(mention.condition(), Condition::Superseded(Some(seen)) if current.and_then(|to| to.version.exact()) == Some(seen));
    let configured = || block?.value_of(argument).map(|(value, _)| value);
    refreshed && configured().is_some_and(|value| mention.holder.values(case.state).text(argument) == Some(&value))
}

/// The place where the configuration still gives the id, or the resource group, of the earlier object.
pub(super) fn names_old_vault(case: Case, mention: &Mention, staleness: &Staleness) -> Option<ConfigEdit> {
    let (to, block) = (staleness.current.as_ref()?, case.block(mention.holder)?);
    let (old, new) = mention.reference.incarnation.as_deref().zip(to.incarnation.as_deref())?;
    if mention.reference.target.same_incarnation(old, new) || mention.reference.target.class() == Class::Alias {
        return None;
    }
    let by_group = || {
        let (old, new) = azure::arm_id(old)
            .zip(azure::arm_id(new))
            .filter(|_| mention.reference.target.class() == Class::Container)?;
        let (group, at) = block.value_of("resource_group_name")?;
        (group.eq_ignore_ascii_case(old.group) && !group.eq_ignore_ascii_case(new.group))
            .then(|| ConfigEdit::replacing(at, old.group, Some(new.group)))
    };
    block.types_in(old).map(|at| ConfigEdit::replacing(at, old, Some(new))).or_else(by_group)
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

/// The attributes that a repoint would change, or else the id.
fn attributes(case: Case, mention: &Mention, row: &ResourceType, current: Option<&Reference>) -> Vec<Attribute> {
    let values = mention.holder.values(case.state);
    let changed = |(pointer, new): (String, serde_json::Value)| {
        let (path, new) = (pointer.strip_prefix("/attributes/")?, new.as_str()?);
        let old = values.get(path).as_str().or((path == "key_vault_id").then_some(""))?;
        (old != new).then(|| Attribute {
            path: path.to_owned(),
            reference: old.to_owned(),
            current: Some(new.to_owned()),
        })
    };
    let mut attributes: Vec<_> =
        current.into_iter().flat_map(|to| (row.repoint)(&values, to)).filter_map(changed).collect();
    attributes.sort_by_key(|attribute| attribute.path != "id");
    if attributes.is_empty() {
        attributes.push(Attribute::of(mention, current));
    }
    attributes
}

/// The Azure provider reads a secret's newest version, so a disabled one fails every plan, though the state is right.
pub fn notes(knowledge: &Knowledge) -> Vec<String> {
    if knowledge.case.evidence.checked().is_none() {
        return Vec::new();
    }
    let note = |mention: &Mention| {
        let reference = &mention.reference;
        let fact = knowledge.facts(&reference.target, reference).find(|fact| fact.origin <= Origin::Saved)?;
        let Status::Present(presence) = fact.status else { return None };
        let newest = presence
            .versions
            .last()
            .filter(|newest| newest.health == Health::Disabled && presence.current().is_some())?;
        let when =
            newest.created.map(|time| format!(", made {},", time::ago(time, knowledge.case.now))).unwrap_or_default();
        Some(format!(
            "The newest version of {}{when} is disabled. Plans fail with 403 until it is enabled or a newer one is added.",
            reference.target.short_name()
        ))
    };
    let is_azure_secret = |mention: &&Mention| {
        mention.role == Role::Producer && mention.row().is_some_and(|row| row.name == "azurerm_key_vault_secret")
    };
    knowledge.case.inventory.mentions.iter().filter(is_azure_secret).filter_map(note).collect()
}
