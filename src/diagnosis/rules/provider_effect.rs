//! What the provider does if nothing is repaired.

use crate::diagnosis::fault::{Fault, Kind, Stale};
use crate::diagnosis::rule::{Objection, Outcome, Rule, RuleCheck};
use crate::diagnosis::situation::Producer;
use crate::stores::{Collision, Damage, Effect, HarmKind, Mention, Role};

pub const RULE: Rule = Rule {
    id: "provider-effect",
    reason: "Each resource type has a table of what the next apply does for each fault, measured with the real \
             provider in the lab. This rule reads that table. A real plan overrules it.",
    check: RuleCheck::Producer(check),
};

fn check(producer: &Producer, outcome: Outcome) -> Option<Objection> {
    if outcome != Outcome::AsItIs {
        return None;
    }
    let effect = match producer.stale {
        Some(stale) if producer.is_in_state() || stale.kind() == Kind::Recoverable => {
            let of_store =
                producer.store.effect(producer.resource_type, producer.reference, stale, producer.block.as_ref());
            of_store.unwrap_or_else(|| of_fault(producer, stale))
        }
        _ if producer.is_in_state() => return None,
        _ => of_dropped(producer),
    };
    Some(Objection::predicts(effect))
}

fn of_dropped(producer: &Producer) -> Effect {
    let resource_type = producer.resource_type;
    let is_false = |argument: &str| {
        producer.block.as_ref().is_none_or(|block| {
            block.is_null(argument) || block.value_of(argument).is_some_and(|(value, _)| value != "true")
        })
    };
    // A version is written only once its secret is in the state, or is managed elsewhere.
    let waits_for_secret =
        || resource_type.effects.dropped.harm.is_none() && resource_type.is_one_version() && !is_secret_named(producer);
    let overwrites = resource_type.applying.over_live.given(is_false) == Collision::Overwrites
        || producer.case().evidence.connections.of_target(producer.target()).overwrites;
    match overwrites && !waits_for_secret() {
        true if resource_type.effects.dropped.harm.is_none() => Effect::OVERWRITES,
        _ => resource_type.effects.dropped,
    }
}

fn is_secret_named(producer: &Producer) -> bool {
    producer.case().inventory.naming(producer.target()).any(|other| other.is_of_whole_object())
}

fn of_fault(producer: &Producer, stale: &Stale) -> Effect {
    let (resource_type, effects) = (producer.resource_type, producer.resource_type.effects);
    let is_other_version = |version: Option<&str>| {
        version.zip(producer.reference.version.exact()).is_some_and(|(other, own)| other != own)
    };
    let manages_secret = |other: &Mention| other.role == Role::Producer && other.is_of_whole_object();
    match &stale.lead.fault {
        Fault::NewerVersion { is_held_disabled: true, .. } if resource_type.applying.switch.is_some() => {
            effects.disabled
        }
        Fault::NewerVersion { .. } | Fault::WrittenOutside { .. } => effects.outdated,
        Fault::Expired { .. } => {
            Effect::plain("Whatever checks the expiry date refuses it, until a new version is added.")
        }
        // The instance's own version is gone, and what can be recovered is another one.
        Fault::Recoverable { recovery, .. }
            if resource_type.is_one_version() && is_other_version(recovery.version.as_deref()) =>
        {
            effects.destroyed_with_successor
        }
        Fault::Recoverable { recovery, .. } if recovery.disabled => effects.disabled,
        Fault::Recoverable { .. } => effects.recoverable,
        Fault::VersionLost { current: Some(_), .. } => effects.destroyed_with_successor,
        Fault::VersionLost { .. } | Fault::Purged { .. } | Fault::RecreatedEmpty | Fault::NotInSuccessor { .. } => {
            effects.gone
        }
        // This state does not manage the secret, so no "already exists" stops the apply before it writes the version.
        Fault::Recreated { .. }
            if resource_type.is_one_version()
                && !producer.case().inventory.producing(producer.target()).any(manages_secret) =>
        {
            effects.destroyed_with_successor
        }
        Fault::Recreated { .. } | Fault::RecreatedWithout { .. } => effects.replaced,
        Fault::Moved { is_old_gone, .. } if producer.block.is_some() && producer.edits_of_old_name().is_empty() => {
            if *is_old_gone || !resource_type.applying.is_precious {
                of_dropped(producer)
            } else {
                DELETES_OLD
            }
        }
        Fault::Moved { .. } if producer.owns_cause() && stale.lead.origin.is_cloud() => LEAVES_MOVED,
        Fault::Moved { is_old_gone: true, .. } => {
            Effect::plain("The apply tries to create it again under the old name.")
        }
        Fault::Moved { .. } => Effect::plain("Terraform goes on managing the old one."),
        Fault::Malformed(_) => Effect::plain("Every plan fails on this id."),
        Fault::Unverified(_) => Effect::plain("Not known. If Terraform has the same problem, its plan fails."),
    }
}

const DELETES_OLD: Effect = Effect::harmful(
    Damage::new(HarmKind::Destroy, "delete", "live object", " under its old name"),
    "The apply deletes the old one, and then tries to create the successor, which exists.",
);

const LEAVES_MOVED: Effect = Effect::harmful(
    Damage::new(HarmKind::Unmanage, "lose track of", "moved mount", ""),
    "The apply makes an empty one at the old path, and the live one is no longer managed.",
);
