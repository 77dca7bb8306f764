//! Two instances that manage one object.

use super::context::LogContext;
use crate::quote::sh;

/// Another current instance of the same type and provider, with the same id in the same place.
pub fn twin_of(context: &LogContext, instance: usize) -> Option<usize> {
    context.managing_same_object(instance).iter().copied().find(|&other| other != instance)
}

pub fn same_object(context: &LogContext, instance: usize, twin: usize) -> String {
    let [own, other] = [instance, twin].map(|it| context.state.address(it));
    format!("{own} and {other} have the same id, so they manage one object.")
}

/// `spare` is the instance to give up.
pub fn cure(context: &LogContext, spare: usize) -> String {
    format!(
        "Give each its own name in the configuration, or keep only one block. Before you apply, run `tfmend fix \
         --forget {} --write`.",
        sh(&context.state.address(spare).to_string())
    )
}
