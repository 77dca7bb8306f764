//! What each store has to say about the objects that its errors name.

use super::context::LogContext;
use super::placed::PlacedError;
use crate::evidence::log::NamedParts;
use crate::stores::{Reference, Target};

pub trait StoreErrors {
    /// The reference that an error spells out, whole or in parts.
    fn reference_in(&self, parts: &NamedParts, context: &LogContext) -> Option<Reference>;

    /// Whether an error's target, which the state lacks, is another spelling of one that the failed instance holds.
    fn is_same_object(&self, _held: &Target, _named: &Target) -> bool {
        false
    }

    /// Whether a name alone identifies an object. If not, only the dependents of the failed address are searched.
    fn bare_name_is_unique(&self) -> bool;

    /// The names by which an error may call this object, as `normal_name` spells them.
    fn bare_names(&self, target: &Target) -> Vec<String>;

    fn normal_name(&self, name: &str) -> String {
        name.to_owned()
    }

    /// The id with which to import the object of an "already exists" error.
    fn import_id(&self, error: &PlacedError) -> Option<String>;

    /// The id with which to import a deleted object after its recovery, if the target alone gives that id.
    fn import_id_once_recovered(&self, _target: &Target) -> Option<String> {
        None
    }

    /// What is known about this error for its resource type, which need not manage anything in the store.
    fn hint(&self, error: &PlacedError) -> Option<String>;

    /// How to give a version's resource a new value, and not destroy the old version.
    fn how_to_keep_version(&self) -> Option<&'static str> {
        None
    }

    /// A sentence on how to refer to the object so that a new version does not fail an apply.
    fn versionless_hint(&self, _target: &Target) -> Option<String> {
        None
    }
}
