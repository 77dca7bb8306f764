//! What a failed destroy has done and left.

use super::placed::PlacedError;
use crate::evidence::log::{Activity, Verb};
use crate::words::in_a_row;

pub const DEPOSED_IS_LEFT: &str = "A replacement has left an old, deposed object at {at}.";
pub const KEEP_THE_ADDRESS: &str = "Do not forget that address: the current object would leave the state too.";

/// Whether the destroy was of the old object that a replacement has left. Older releases do not print that.
pub fn is_of_deposed(error: &PlacedError) -> bool {
    let (context, unit) = (error.context, error.matched.unit);
    let is_deposed = |instance: usize| context.state.instances[instance].deposed.is_some();
    let Some(address) = error.address() else { return error.named_instance.is_some_and(is_deposed) };
    let has = |activity| context.progress_at(unit, address, activity).next().is_some();
    let is_in_state = || context.state.objects_at(address).any(is_deposed) && !has(Activity::ToBeDestroyed);
    error.verb() == Some(Verb::Delete) && (has(Activity::DestroyingDeposed) || is_in_state())
}

/// The instances that the run destroyed before this error, and did not create again.
pub fn already_deleted(error: &PlacedError) -> Option<String> {
    let (context, unit) = (error.context, error.matched.unit);
    let lines = context.log.progress.iter().filter(|line| line.unit == unit && line.activity == Activity::Destroyed);
    let is_still_gone = |address: &_| context.last_activity(unit, address) != Some(Activity::Created);
    let deleted: Vec<_> = lines.map(|line| &line.address).filter(|address| is_still_gone(address)).collect();
    (!deleted.is_empty()).then(|| format!("The run has already deleted {}.", in_a_row(&deleted)))
}

pub fn only_purge_failed(error: &PlacedError) -> Option<String> {
    let address = error.address().filter(|_| error.verb() == Some(Verb::Purge))?;
    Some(format!("The object of {address} is already deleted, and only its purge failed."))
}
