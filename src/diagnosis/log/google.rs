//! What the errors of the google provider name, and what to say about them.

use super::context::LogContext;
use super::placed::PlacedError;
use super::store_errors::StoreErrors;
use crate::evidence::log::{ErrorClass, NamedParts};
use crate::stores::{Class, Reference, Target};

pub struct GoogleErrors;

impl StoreErrors for GoogleErrors {
    fn reference_in(&self, parts: &NamedParts, _context: &LogContext) -> Option<Reference> {
        parts.reference.clone()
    }

    fn is_same_object(&self, held: &Target, named: &Target) -> bool {
        // Errors give a project's number, where a state may have only its id.
        let (Target::Google(held), Target::Google(named)) = (held, named) else { return false };
        let is_number = |project: &str| project.bytes().all(|byte| byte.is_ascii_digit());
        is_number(named.project())
            && !is_number(held.project())
            && held.name().splitn(3, '/').last() == named.name().splitn(3, '/').last()
    }

    fn bare_name_is_unique(&self) -> bool {
        true
    }

    fn bare_names(&self, target: &Target) -> Vec<String> {
        vec![target.short_name()]
    }

    fn import_id(&self, error: &PlacedError) -> Option<String> {
        // The target has the configuration's spelling of the project, where the state knows that spelling.
        let secret = error.target().filter(|target| target.class() == Class::Secret);
        secret
            .map(Target::to_string)
            .or_else(|| error.matched.named.id.clone())
            .or_else(|| error.matched.structure.resource_id.clone())
    }

    fn how_to_keep_version(&self) -> Option<&'static str> {
        Some(
            "To keep the old version, first apply `deletion_policy = \"DISABLE\"` or `\"ABANDON\"` with the old value. \
             Then change the value.",
        )
    }

    fn hint(&self, error: &PlacedError) -> Option<String> {
        let text = match (error.type_name()?, error.class()) {
            ("google_kms_key_ring" | "google_kms_crypto_key", ErrorClass::Exists) => {
                "A destroy leaves a key ring and its keys, and schedules their versions for destruction. Import the keys too, \
                 and restore the versions that you need."
            }
            ("google_kms_secret", ErrorClass::Disabled) => {
                "A ciphertext needs the key version that made it. Afterwards, encrypt the value again with the primary version."
            }
            _ => return None,
        };
        Some(text.to_owned())
    }
}
