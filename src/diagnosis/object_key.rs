//! What tells one managed object from another, for any provider.

use crate::state::{Mode, State};

/// These providers make nothing outside the state, so equal ids mean nothing.
const LOCAL_PROVIDERS: &[&str] = &["random_", "time_", "null_", "tls_", "local_", "terraform_"];

/// An id is unique only within the place that these attributes give.
const PLACES: &[&str] =
    &["arn", "region", "location", "project", "namespace", "backend", "mount", "zone", "bucket", "repository"];

/// It has no `Debug`, as an id can be a secret.
#[derive(PartialEq, Eq, Hash)]
pub struct ObjectKey(Vec<String>);

impl ObjectKey {
    pub fn of(state: &State, instance: usize) -> Option<Self> {
        Self::of_any(state, instance).filter(|_| state.instances[instance].deposed.is_none())
    }

    /// The key of any instance, even one that exists only in the state. If it has no id, all of its values together
    /// identify it.
    pub fn of_record(state: &State, instance: usize) -> Self {
        Self::of_any(state, instance).unwrap_or_else(|| {
            let values = state.attributes(instance);
            let id = values.text("id").filter(|id| *id != "none").map(str::to_owned);
            let all = || serde_json::from_str::<serde_json::Value>(values.reveal()).unwrap_or_default().to_string();
            Self(vec![state.resource_of(instance).type_name.to_string(), id.unwrap_or_else(all)])
        })
    }

    pub fn all_in(state: &State) -> foldhash::HashSet<Self> {
        (0..state.instances.len()).map(|instance| Self::of_record(state, instance)).collect()
    }

    /// Also of a deposed object.
    pub fn of_any(state: &State, instance: usize) -> Option<Self> {
        let resource = state.resource_of(instance);
        let is_local = LOCAL_PROVIDERS.iter().any(|it| resource.type_name.starts_with(it));
        if resource.mode != Mode::Managed || is_local {
            return None;
        }
        let values = state.attributes(instance);
        let mut parts =
            vec![resource.type_name.to_string(), state.provider_of(instance), values.text("id")?.to_owned()];
        parts.extend(PLACES.iter().map(|place| values.text(place).unwrap_or_default().to_owned()));
        Some(Self(parts))
    }
}
