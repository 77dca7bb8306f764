//! Two instances that manage one object.

use super::context::LogContext;
use crate::quote::sh;
use crate::state::Mode;

/// These providers make nothing outside the state, so equal ids mean nothing.
const LOCAL_PROVIDERS: &[&str] = &["random_", "time_", "null_", "tls_", "local_", "terraform_"];

/// An id is unique only within the place that these attributes give.
const PLACES: &[&str] = &["arn", "region", "location", "project", "namespace", "backend", "mount", "zone"];

/// Another current instance of the same type and provider, with the same id.
pub fn twin_of(context: &LogContext, instance: usize) -> Option<usize> {
    let (state, resource) = (context.state, context.state.resource_of(instance));
    if resource.mode != Mode::Managed || LOCAL_PROVIDERS.iter().any(|it| resource.type_name.starts_with(it)) {
        return None;
    }
    let own = state.attributes(instance);
    let is_twin = |&other: &usize| {
        other != instance
            && state.instances[other].deposed.is_none()
            && state.resource_of(other).type_name == resource.type_name
            && state.provider_of(other) == state.provider_of(instance)
            && PLACES.iter().all(|place| own.get(place).equals(state.attributes(other).get(place)))
    };
    context.with_id(own.text("id")?).iter().copied().find(is_twin)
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
