//! The finding for an instance that manages the stale object, and the repairs that are safe for it.

use super::judge::kept::{is_kept_previous, is_retired};
use super::knowledge::Knowledge;
use super::repoint::offer_repoint;
use super::{Action, Attribute, Case, ConfigEdit, Finding, Kind, Place, Repair, Staleness};
use crate::config::Declared;
use crate::evidence::Origin;
use crate::stores::{Class, Effect, MASK, Mention, NewVersion, Owns, Reference, ResourceType, Role, Store, Target};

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
    let recovered = staleness.recovery.as_ref().and_then(|recovery| recovery.version.as_deref());
    let is_of_other_version = recovered.zip(mention.reference.version.exact()).is_some_and(|(other, own)| other != own);
    let effect = match staleness.kind {
        Kind::Outdated if staleness.switched_off && row.carriers.contains(&"enabled") => effects.disabled,
        Kind::Outdated if claims_stage(case, mention) => Effect::harmful(
            Effect::ROLLS_BACK,
            "Its version_stages ask for AWSCURRENT, so the next apply makes the old version current again.",
        ),
        Kind::Outdated => effects.outdated,
        // Its own version is destroyed, and what can be recovered is a later one.
        Kind::Recoverable
            if row.owns == Owns::Version && row.new_version == NewVersion::Repoint && is_of_other_version =>
        {
            effects.succeeded
        }
        Kind::Recoverable if staleness.recovery.as_ref().is_some_and(|recovery| recovery.disabled) => effects.disabled,
        Kind::Recoverable
            if case.block(mention.holder).is_some_and(|block| block.ignores("data_json"))
                && mention.reference.target.store() == Store::Vault =>
        {
            Effect::plain("The plan is clean, but the secret stays unreadable.")
        }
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
            Effect::PURGES,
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
            finding.predict(effects.succeeded);
        }
        Kind::Replaced if is_retired(case, mention) => return retired(case, finding),
        Kind::Gone if staleness.current.is_none() => {
            finding.together = knowledge.has_moved(&staleness.cause);
            return gone(case, finding, mention, row, staleness);
        }
        _ => offer_repoint(knowledge, &mut finding, mention, row, staleness),
    }
    finding.warn_of(Repair::Forget, effects.forgotten, Action::Forget);
    finding
}

/// The new secret counts its versions afresh, so this instance's number may now be the live version's.
fn retired(case: Case, mut finding: Finding) -> Finding {
    // Were the others repointed first, nothing would show any more that this one is the old version.
    finding.together = true;
    let declared = finding.instance_address(case.state).map(|own| case.declares(&own));
    if declared == Some(Declared::No) {
        finding.offer(Repair::Forget, "it was an old version of the earlier secret", Action::Forget);
    } else {
        finding.offer(
            Repair::EditConfig,
            "remove this old version from the configuration; forget follows",
            Action::Nothing,
        );
        finding.cautions.push("Do not apply in between: that could destroy a version of the new secret.".to_owned());
        finding.warn_of(
            Repair::Forget,
            "while it is declared, the next apply adds its value as the newest",
            Action::Forget,
        );
    }
    finding
}

fn claims_stage(case: Case, mention: &Mention) -> bool {
    case.block(mention.holder).is_some_and(|block| {
        !block.is_null("version_stages") && !block.ignores("version_stages") && block.types_in("AWSCURRENT").is_some()
    })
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
    if matches!(cause, Target::Vault(secret) if !secret.namespace().is_empty()) {
        finding.cautions.push("If VAULT_NAMESPACE is set, put it before the command's own namespace.".to_owned());
    }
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
    } else if let Some(settle) = &staleness.settle {
        finding.offer(Repair::None, settle, Action::Nothing);
        finding.warn_of(Repair::Forget, row.effects.forgotten, Action::Forget);
    } else if staleness.said.origin == Origin::Log
        || (staleness.said.origin == Origin::Operator
            && staleness.version_only
            && staleness.cause.class() != Class::Key)
    {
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
        let has_earlier = mention.reference.version.exact().is_some_and(|id| id != "1");
        if staleness.said.origin == Origin::State && staleness.cause.store() == Store::Vault && has_earlier {
            finding.cautions.push("An earlier version may be newer than the configured value: check the cloud.".into());
        }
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
        typed.map(|(at, id)| ConfigEdit::replacing(at, id, None)).into_iter().for_each(|edit| finding.suggest(edit));
        finding.cautions.push(format!(
            "This state does not manage the {0}. Every apply fails until the configuration names another {0}.",
            cause.noun()
        ));
    }
    finding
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
