//! The answers to a printed plan, in words.

use super::concern::{PlanConcern, PlanConcernKind, credential, is_meant};
use crate::diagnosis::log::collisions::quoted;
use crate::diagnosis::log::conclusions::{Advice, FailedInstance};
use crate::diagnosis::log::context::LogContext;
use crate::diagnosis::log::deletions::{DEPOSED_IS_LEFT, KEEP_THE_ADDRESS};
use crate::diagnosis::log::{stores, twins};
use crate::evidence::log::{PrintedAction, ReplaceReason};
use crate::quote::sh;
use crate::stores::{Damage, Effect, HarmKind};
use crate::words::in_a_row;

const LOSES_IT: &str = "The apply destroys it and makes a new one. What uses the old one stops working.";

/// One answer for concerns that are alike.
pub fn advice(context: &LogContext, alike: &[&PlanConcern]) -> Option<Advice> {
    let first = *alike.first()?;
    let at = in_a_row(&Vec::from_iter(alike.iter().map(|it| context.state.address(it.instance))));
    let (means, verdict, detail) = match first.kind {
        PlanConcernKind::Shares { twin } => (
            format!(
                "{} Each apply overwrites what the other wrote.",
                twins::same_object(context, first.instance, twin)
            ),
            twins::cure(context, first.instance),
            "Do not let Terraform destroy one of them: that deletes the object of both.".to_owned(),
        ),
        PlanConcernKind::MayBeRenamed { to, loss } => (
            format!("The plan destroys {at}, and creates {to}."),
            format!(
                "If only the address has changed, run `tfmend fix --rename {} --write`.",
                sh(&format!("{at}={to}"))
            ),
            loss.map(|noun| format!("Otherwise the apply loses the {noun}.")).unwrap_or_default(),
        ),
        PlanConcernKind::Replaces { .. } => (
            format!("The plan replaces {at}{}.", reason(first)),
            how_to_keep(context, first, &at),
            users(context, first).unwrap_or_default(),
        ),
        PlanConcernKind::DestroysVersion => (
            format!("The plan replaces {at}{}. That destroys the old version for good.", reason(first)),
            stores::how_to_keep_version(&first.change.at.address.type_name)
                .unwrap_or("Check that nothing needs the old version before you apply.")
                .to_owned(),
            String::new(),
        ),
        PlanConcernKind::Destroys { noun } => (
            format!("The plan destroys {at}, and so deletes the {noun}."),
            format!("Check that you mean to delete {at}."),
            "To keep the object and stop managing it, use --forget.".to_owned(),
        ),
        PlanConcernKind::DestroysDeposed => (
            DEPOSED_IS_LEFT.replace("{at}", &at),
            format!("Check that nothing uses the old object of {at}, and apply."),
            format!("The apply destroys only the old object. {KEEP_THE_ADDRESS}"),
        ),
        PlanConcernKind::HasReplaced { noun } => (
            format!("The run has replaced {at}{}.", reason(first)),
            format!("Give the new {noun} to all that used the old one."),
            "If you did not mean that, keep the state from before the run: it has the old instance.".to_owned(),
        ),
    };
    let text = format!("{means} {verdict} {detail}").trim_end().to_owned();
    let is_asked_for = matches!(first.kind, PlanConcernKind::Replaces { .. }) && is_meant(first.change);
    Some(Advice { text, verdict: Some(verdict), is_open: !is_asked_for, ..Advice::default() })
}

pub fn endangered(context: &LogContext, concern: &PlanConcern) -> Option<FailedInstance> {
    let PlanConcernKind::Replaces { loss: Some(noun) } = concern.kind else { return None };
    let address = context.state.address(concern.instance);
    Some(FailedInstance {
        next_step: how_to_keep(context, concern, &address.to_string()),
        name: Some(address.to_string()),
        address,
        instance: Some(concern.instance),
        target: None,
        has_no_id: false,
        why: "the plan in the log replaces it".to_owned(),
        effect: Effect::harmful(Damage::new(HarmKind::Destroy, "replace", noun, ""), LOSES_IT),
    })
}

fn reason(PlanConcern { change, .. }: &PlanConcern) -> String {
    match change.action {
        PrintedAction::Replace(ReplaceReason::Tainted) => ", because it is tainted".to_owned(),
        PrintedAction::Replace(ReplaceReason::Requested) => ", as -replace asks".to_owned(),
        PrintedAction::Replace(ReplaceReason::Triggered) => ", because of `replace_triggered_by`".to_owned(),
        _ if change.forcing.is_empty() => String::new(),
        _ => format!(", because of the change to {}", quoted(&change.forcing)),
    }
}

fn how_to_keep(context: &LogContext, concern: &PlanConcern, at: &str) -> String {
    let (change, address) = (concern.change, context.state.address(concern.instance));
    if change.action == PrintedAction::Replace(ReplaceReason::Tainted) {
        return format!("To keep {address}, run `tfmend fix --untaint {} --write`.", sh(&address.to_string()));
    }
    if is_meant(change) || change.forcing.is_empty() {
        return format!("Check that you mean to replace {at}.");
    }
    let block = context.background.config.and_then(|config| config.block(&address));
    let place = block.map(|block| format!(" ({})", block.location())).unwrap_or_default();
    format!(
        "To keep {at}, undo the change to {}, or add `ignore_changes = [{}]`{place}.",
        quoted(&change.forcing),
        change.forcing.join(", ")
    )
}

/// Who gets the new credential, or else who depends on the instance.
fn users(context: &LogContext, concern: &PlanConcern) -> Option<String> {
    let (state, address) = (context.state, &concern.change.at.address);
    let users: Vec<_> = state.dependents(concern.instance).into_iter().map(|user| state.address(user)).collect();
    if users.is_empty() {
        return None;
    }
    Some(match credential(address).is_some_and(|credential| !credential.may_be_name) {
        true => format!("The new value goes to {}. Clients that have the old one are locked out.", in_a_row(&users)),
        false => format!("{} depend{} on {address}.", in_a_row(&users), if users.len() == 1 { "s" } else { "" }),
    })
}
