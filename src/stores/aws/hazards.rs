//! What a key's policy, a secret's replicas and a rotation's schedule do in an apply.

use serde_json::Value;

use crate::state::Node;
use crate::stores::{Hazard, Target, Transition};

const DECRYPT: &str = "kms:decrypt";
const READ_SECRET: &str = "secretsmanager:getsecretvalue";

pub(super) fn of(transition: &Transition) -> Vec<Hazard> {
    match transition.type_name {
        "aws_kms_key" | "aws_kms_external_key" | "aws_kms_replica_key" | "aws_kms_replica_external_key"
            if !transition.before.is_null() =>
        {
            Vec::from_iter(of_key_policy(transition))
        }
        "aws_kms_key_policy" => Vec::from_iter(of_key_policy(transition)),
        "aws_secretsmanager_secret" => {
            of_replicas(transition).into_iter().chain(of_secret_policy(transition)).collect()
        }
        "aws_secretsmanager_secret_policy" => Vec::from_iter(of_secret_policy(transition)),
        "aws_secretsmanager_secret_rotation" if rotates_at_once(transition) => vec![Hazard::Notice(
            "AWS rotates the secret at once, so it gets a new value. To wait for the schedule, set `rotate_immediately = false`.",
        )],
        "aws_acmpca_certificate_authority" if transition.switches_to("enabled", "false") => {
            vec![Hazard::LockOut { argument: "enabled", how: "disables it" }]
        }
        "aws_acmpca_certificate_authority" if transition.switches("enabled", "false", "true") => {
            vec![Hazard::ReEnable { argument: "enabled" }]
        }
        "aws_iam_access_key" | "aws_iam_service_specific_credential"
            if transition.switches("status", "Inactive", "Active") =>
        {
            vec![Hazard::ReEnable { argument: "status" }]
        }
        _ => Vec::new(),
    }
}

fn of_secret_policy(transition: &Transition) -> Option<Hazard> {
    let denies = |values: &Node| values.text("policy").is_some_and(|policy| denies_everyone(policy, READ_SECRET));
    let hazard = Hazard::LockOut { argument: "policy", how: "lets nobody read it" };
    (denies(transition.after) && !denies(transition.before)).then_some(hazard)
}

fn rotates_at_once(transition: &Transition) -> bool {
    transition.after.get("rotate_immediately").as_plain() != Some("false")
}

fn of_key_policy(transition: &Transition) -> Option<Hazard> {
    const ARGUMENT: &str = "policy";
    if !transition.changes(ARGUMENT) {
        return None;
    }
    if transition.is_unknown(ARGUMENT) {
        // With its safety check on, AWS itself refuses a policy that nobody could change again.
        let is_unchecked = transition.after.get("bypass_policy_lockout_safety_check").as_plain() == Some("true");
        return Some(if is_unchecked {
            Hazard::MayLockOut { argument: ARGUMENT }
        } else {
            Hazard::UnlikelyToLockOut { argument: ARGUMENT }
        });
    }
    let locks_out = |values: &Node| {
        values.text(ARGUMENT).is_some_and(|policy| denies_everyone(policy, DECRYPT) || allows_nobody(policy))
    };
    if locks_out(transition.after) && !locks_out(transition.before) {
        return Some(Hazard::LockOut { argument: ARGUMENT, how: "lets nobody use it" });
    }
    None
}

/// A key, unlike a secret, can be used only if its own policy allows something.
fn allows_nobody(policy: &str) -> bool {
    let Ok(policy) = serde_json::from_str::<Value>(policy) else { return false };
    !one_or_many(&policy["Statement"]).iter().any(|statement| statement["Effect"] == "Allow")
}

fn denies_everyone(policy: &str, action: &str) -> bool {
    let Ok(policy) = serde_json::from_str::<Value>(policy) else { return false };
    let is_for_everyone = |statement: &Value| {
        let principal = &statement["Principal"];
        principal == "*" || one_or_many(&principal["AWS"]).iter().any(|it| it == "*")
    };
    let denies_it = |statement: &Value| {
        statement["Effect"] == "Deny"
            && is_for_everyone(statement)
            && statement["Condition"].as_object().is_none_or(|conditions| conditions.is_empty())
            && match statement.get("NotAction") {
                Some(spared) => !names_action(spared, action),
                None => names_action(&statement["Action"], action),
            }
    };
    one_or_many(&policy["Statement"]).iter().any(denies_it)
}

fn names_action(patterns: &Value, action: &str) -> bool {
    let covers =
        |pattern: String| pattern.strip_suffix('*').map_or(pattern == action, |start| action.starts_with(start));
    one_or_many(patterns).iter().filter_map(Value::as_str).map(str::to_ascii_lowercase).any(covers)
}

fn one_or_many(value: &Value) -> &[Value] {
    value.as_array().map_or(std::slice::from_ref(value), Vec::as_slice)
}

/// A forced replica takes the place of a secret with the same name in its region.
fn of_replicas(transition: &Transition) -> Vec<Hazard> {
    const ARGUMENT: &str = "force_overwrite_replica_secret";
    let Some(Target::Aws(secret)) = transition.object else { return Vec::new() };
    if transition.after.get(ARGUMENT).as_plain() != Some("true") {
        return Vec::new();
    }
    let regions = |values: &Node| {
        Vec::from_iter(values.get("replica").items().iter().filter_map(|it| it.text("region").map(str::to_owned)))
    };
    // The other secret has another suffix, so it is asked about by its name.
    let by_name = if transition.before.is_null() { secret.clone() } else { secret.partial().unwrap_or(secret.clone()) };
    let existing = regions(transition.before);
    let added = regions(transition.after).into_iter().filter(|region| !existing.contains(region));
    let others = added.filter_map(|region| by_name.in_region(&region));
    others.map(|other| Hazard::Overwrites { argument: ARGUMENT, other: Target::Aws(other) }).collect()
}
