//! What the errors of the google provider name, and what to say about them.

use super::context::LogContext;
use super::placed::PlacedError;
use super::store_errors::StoreErrors;
use super::wording::ErrorWording;
use crate::evidence::log::google::GoogleError;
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

pub fn wording(kind: GoogleError) -> &'static ErrorWording {
    match kind {
        GoogleError::VersionDestroyed => &VERSION_DESTROYED,
        GoogleError::VersionDisabled => &VERSION_DISABLED,
        GoogleError::NotFoundOrEmpty => &NOT_FOUND_OR_EMPTY,
        GoogleError::Denied => &DENIED,
        GoogleError::AlreadyExists => &ALREADY_EXISTS,
        GoogleError::WrongUrl => &WRONG_URL,
    }
}

const VERSION_DESTROYED: ErrorWording = ErrorWording {
    why: "",
    means: "Google has permanently destroyed {it}. There may be a newer version.",
    next: "Look for a newer version with --live before you forget anything.",
    detail: "If an apply re-creates the old version, that becomes `latest`.",
};

const VERSION_DISABLED: ErrorWording = ErrorWording {
    why: "",
    means: "Someone has disabled {it}.",
    next: "Enable {it}, unless it was disabled on purpose.",
    detail: "",
};

const NOT_FOUND_OR_EMPTY: ErrorWording = ErrorWording {
    why: "not found, or without a version",
    means: "Nothing could be read from {it}, which may be empty, deleted, or in another project.",
    next: "Check the project, then the secret with --live.",
    detail: "",
};

const DENIED: ErrorWording = ErrorWording {
    why: "403: Google denied access",
    means: "Google denied access to {it}. It adds \"or it may not exist\" to every refusal, so that shows \
            no deletion.",
    next: "Restore the role of Terraform's identity, and remove nothing.",
    detail: "",
};

const ALREADY_EXISTS: ErrorWording = ErrorWording {
    why: "",
    means: "Terraform tried to create {it}, which Secret Manager already has.",
    next: "Write the project exactly as the configuration does, or the next apply may replace the secret.",
    detail: "",
};

const WRONG_URL: ErrorWording = ErrorWording {
    why: "the request's URL was wrong",
    means: "The request for {it} went to a URL that Google does not have, which says nothing about the \
            secret.",
    next: "Check the project, the location and the secret's name in the configuration.",
    detail: "",
};
