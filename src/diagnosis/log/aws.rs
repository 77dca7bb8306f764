//! What the errors of the aws provider name, and what to say about them.

use super::context::LogContext;
use super::placed::PlacedError;
use super::store_errors::StoreErrors;
use super::wording::ErrorWording;
use crate::evidence::log::aws::AwsError;
use crate::evidence::log::{NamedParts, Noun};
use crate::stores::aws::Service;
use crate::stores::{Reference, Target};

pub struct AwsErrors;

impl StoreErrors for AwsErrors {
    fn reference_in(&self, parts: &NamedParts, _context: &LogContext) -> Option<Reference> {
        parts.reference.clone()
    }

    fn is_same_object(&self, _held: &Target, _named: &Target) -> bool {
        false
    }

    fn bare_name_is_unique(&self) -> bool {
        true
    }

    fn bare_names(&self, target: &Target) -> Vec<String> {
        let Target::Aws(aws) = target else { return Vec::new() };
        vec![aws.name().to_owned(), format!("/{}", aws.name()), target.short_name()]
    }

    fn normal_name(&self, name: &str) -> String {
        name.to_owned()
    }

    fn import_id(&self, error: &PlacedError) -> Option<String> {
        let named = &error.matched.named;
        match error.target() {
            // A secret is imported by its full ARN, which this error lacks.
            Some(Target::Aws(aws)) if aws.service() == Service::Secret => None,
            _ if error.pattern().noun == Some(Noun::Parameter) => named.name.clone().or_else(|| named.id.clone()),
            _ => named.id.clone(),
        }
    }

    fn import_id_once_recovered(&self, target: &Target) -> Option<String> {
        matches!(target, Target::Aws(aws) if aws.name_without_suffix().is_some()).then(|| target.to_string())
    }

    fn versionless_hint(&self, _target: &Target) -> Option<String> {
        None
    }
}

pub fn wording(kind: AwsError) -> &'static ErrorWording {
    match kind {
        AwsError::KeyPendingDeletion => &KEY_PENDING_DELETION,
        AwsError::NameScheduledForDeletion => &NAME_SCHEDULED_FOR_DELETION,
        AwsError::SecretScheduledForDeletion => &SECRET_SCHEDULED_FOR_DELETION,
        AwsError::VersionCleanedUp => &VERSION_CLEANED_UP,
        AwsError::DeletionBegun => &DELETION_BEGUN,
        AwsError::VersionNotFound => &VERSION_NOT_FOUND,
        AwsError::SecretExists => &SECRET_EXISTS,
        AwsError::ParameterExists => &PARAMETER_EXISTS,
        AwsError::ParameterNotFound => &PARAMETER_NOT_FOUND,
        AwsError::Denied => &DENIED,
        AwsError::ExpiredCredentials => &EXPIRED_CREDENTIALS,
        AwsError::Throttled => &THROTTLED,
    }
}

const KEY_PENDING_DELETION: ErrorWording = ErrorWording {
    why: "",
    means: "KMS has scheduled {it} for deletion. The fault is the key's, not that of what it encrypts.",
    next: "Cancel the deletion of {it}, and leave the state as it is.",
    detail: "",
};

const NAME_SCHEDULED_FOR_DELETION: ErrorWording = ErrorWording {
    why: "",
    means: "Terraform could not create {it}: a secret of that name is scheduled for deletion.",
    next: "Restore {it}, and then import it.",
    detail: "After a forced deletion, just wait a few minutes.",
};

const SECRET_SCHEDULED_FOR_DELETION: ErrorWording = ErrorWording {
    why: "",
    means: "Secrets Manager has scheduled {it} for deletion.",
    next: "Restore {it} before the next apply, and leave the state as it is.",
    detail: "",
};

const VERSION_CLEANED_UP: ErrorWording = ErrorWording {
    why: "",
    means: "AWS cleaned up {it}, so a newer one is current. The secret is not gone.",
    next: "Find the current version with --live.",
    detail: "Do not forget the instance: an apply would make the old value current again.",
};

const DELETION_BEGUN: ErrorWording = ErrorWording {
    why: "a deletion began; it may be recoverable",
    means: "A deletion of {it} began. The log does not say whether it can be undone.",
    next: "Check with --live whether a restore is possible, before you remove anything.",
    detail: "",
};

const VERSION_NOT_FOUND: ErrorWording = ErrorWording {
    why: "the read found no such version",
    means: "The read found no such version of {it}. The provider says this for a secret that is missing, \
            scheduled for deletion, or without a value yet.",
    next: "Check the secret with --live, before you remove anything.",
    detail: "",
};

const SECRET_EXISTS: ErrorWording = ErrorWording {
    why: "",
    means: "Terraform tried to create {it}, which Secrets Manager already has.",
    next: "The import id is its full ARN, which the log lacks: `aws secretsmanager describe-secret \
           --secret-id {it}` gives it.",
    detail: "A new suffix means another secret.",
};

const PARAMETER_EXISTS: ErrorWording = ErrorWording {
    why: "",
    means: "Terraform tried to create {it}, which Parameter Store already has.",
    next: "",
    detail: "",
};

const PARAMETER_NOT_FOUND: ErrorWording = ErrorWording {
    why: "not found in that account and region",
    means: "Parameter Store did not find {it} in that account and region.",
    next: "Check that the account and the region were the right ones, then with --live.",
    detail: "",
};

const DENIED: ErrorWording = ErrorWording {
    why: "AWS denied access",
    means: "AWS denied access to {it}. That shows neither that it exists nor that it does not.",
    next: "Restore the permissions of Terraform's identity, and remove nothing.",
    detail: "",
};

const EXPIRED_CREDENTIALS: ErrorWording = ErrorWording {
    why: "the AWS credentials had expired",
    means: "The AWS credentials had expired, which says nothing about {it}.",
    next: "Sign in to AWS again, and run Terraform again.",
    detail: "",
};

const THROTTLED: ErrorWording = ErrorWording {
    why: "AWS throttled the call",
    means: "AWS throttled the call, which says nothing about {it}.",
    next: "Run Terraform again, with a lower -parallelism.",
    detail: "",
};
