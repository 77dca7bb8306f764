//! Why a create found its object's name taken, where the log, the state or the configuration shows that.

use super::placed::PlacedError;
use super::wording::Sentences;
use crate::evidence::log::{Activity, PrintedAction, Proves, Verb};
use crate::quote::sh;
use crate::state::Address;
use crate::words::in_a_row;

/// A replacement under `create_before_destroy`, whose new object has the name of the old one.
#[derive(Clone, PartialEq, Eq, Hash)]
pub struct SelfCollision {
    forcing: Vec<String>,
}

impl SelfCollision {
    /// `None` unless the state had the instance during the run. Otherwise it was imported afterwards, and there is no
    /// collision.
    pub fn of(error: &PlacedError) -> Option<Self> {
        let address = error.address().filter(|_| error.is_in_state() && error.verb() != Some(Verb::Update))?;
        let has = |activity| error.context.progress_at(error.matched.unit, address, activity).next().is_some();
        if has(Activity::Destroyed) {
            return None;
        }
        match error.printed_change() {
            Some(change) => {
                matches!(change.action, PrintedAction::Replace(_)).then(|| Self { forcing: change.forcing.clone() })
            }
            None => (has(Activity::Refreshing) && creates_first(error)).then(|| Self { forcing: Vec::new() }),
        }
    }

    pub fn sentences(&self) -> Sentences {
        let undo = match &self.forcing[..] {
            [] => "Undo the change that replaces {at}, or give the new object another name.".to_owned(),
            names => format!("Undo the change to {} in {{at}}, or give the new object another name.", quoted(names)),
        };
        Sentences::new(undo).and(
            "Terraform is replacing it, and the new object collides with the old one. Another plan fails in the same \
             way. Keep `create_before_destroy`: without it, the apply deletes the old object with all that it holds.",
        )
    }
}

pub fn quoted(names: &[String]) -> String {
    in_a_row(&Vec::from_iter(names.iter().map(|name| format!("`{name}`"))))
}

fn creates_first(error: &PlacedError) -> bool {
    let is_recorded =
        |&it: &usize| error.context.state.entry(it).get("create_before_destroy").as_plain() == Some("true");
    error.instances.iter().any(is_recorded)
        || error.configured("lifecycle.0.create_before_destroy").as_deref() == Some("true")
}

pub fn hint(error: &PlacedError) -> Option<String> {
    let address = error.address().filter(|_| error.pattern().proves == Proves::Exists)?;
    if error.context.progress_at(error.matched.unit, address, Activity::Destroyed).next().is_some() {
        return Some(format!(
            "The same run destroyed {address} just before, so the name may not be free yet. First wait a few minutes, \
             and plan again."
        ));
    }
    if error.absent_address().is_some() {
        return other_owner(error, address);
    }
    let may_collide = error.verb() != Some(Verb::Update) && creates_first(error) && SelfCollision::of(error).is_none();
    may_collide.then(|| {
        format!(
            "If the plan replaces {address}, the error comes back: with `create_before_destroy`, the new object \
             collides with the old one. Then undo the change that forces the replacement."
        )
    })
}

fn other_owner(error: &PlacedError, address: &Address) -> Option<String> {
    let producers = error.spelled_out().into_iter().flat_map(|target| error.context.producers(target));
    let mut owners = producers.chain(error.named_instance).map(|instance| error.context.state.address(instance));
    let owner = owners.find(|owner| owner.type_name == address.type_name && owner.mode == address.mode)?;
    Some(format!(
        "{owner} already manages the object of {address}, so an import would give it two owners. If only its address has \
         changed, run `tfmend fix --rename {} --write`.",
        sh(&format!("{owner}={address}"))
    ))
}
