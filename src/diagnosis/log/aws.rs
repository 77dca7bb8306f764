//! What the errors of the aws provider name, and what to say about them.

use super::context::LogContext;
use super::placed::PlacedError;
use super::store_errors::StoreErrors;
use super::wording::ErrorWording;
use crate::evidence::log::aws::AwsError;
use crate::evidence::log::{Activity, ErrorClass, ErrorKind, NamedParts, Noun, StoreError, Verb};
use crate::quote::sh;
use crate::stores::aws::Service;
use crate::stores::{Reference, Target};

pub struct AwsErrors;

impl StoreErrors for AwsErrors {
    fn reference_in(&self, parts: &NamedParts, _context: &LogContext) -> Option<Reference> {
        parts.reference.clone()
    }

    fn bare_name_is_unique(&self) -> bool {
        true
    }

    fn bare_names(&self, target: &Target) -> Vec<String> {
        let Target::Aws(aws) = target else { return Vec::new() };
        vec![aws.name().to_owned(), format!("/{}", aws.name()), target.short_name()]
    }

    fn import_id(&self, error: &PlacedError) -> Option<String> {
        let named = &error.matched.named;
        match error.target() {
            // A secret is imported by its full ARN, which this error lacks.
            Some(Target::Aws(aws)) if aws.service() == Service::Secret => None,
            _ if error.pattern().noun == Some(Noun::Parameter) => named.name.clone().or_else(|| named.id.clone()),
            _ if error.type_name() == Some("aws_kms_alias") => named.name.clone(),
            // Few types are imported by their ARN, and a name in an error need not be the import id.
            _ if error.matched.is_general() => None,
            _ => named.id.clone(),
        }
    }

    fn import_id_once_recovered(&self, target: &Target) -> Option<String> {
        matches!(target, Target::Aws(aws) if aws.name_without_suffix().is_some()).then(|| target.to_string())
    }

    fn hint(&self, error: &PlacedError) -> Option<String> {
        let (type_name, name) = (error.type_name()?, error.bare_name());
        let secret = || error.target().map(|it| it.short_name()).or(name.clone());
        Some(match (type_name, error.class(), error.pattern().kind) {
            (.., ErrorKind::Store(StoreError::Aws(AwsError::RotationUnfinished))) => {
                format!("To cancel it, run `aws secretsmanager cancel-rotate-secret --secret-id {}`.", secret()?)
            }
            ("aws_secretsmanager_secret", ErrorClass::BeingDeleted, _) if error.target().is_none() => {
                format!("To restore it, run `aws secretsmanager restore-secret --secret-id {}`.", name?)
            }
            ("aws_ssm_parameter", ErrorClass::Exists, _) if error.verb() == Some(Verb::Update) => OVERWRITE.to_owned(),
            ("aws_secretsmanager_secret_version", ErrorClass::NotFound, _) if was_read_too_early(error) => {
                TOO_EARLY.to_owned()
            }
            (_, ErrorClass::Denied | ErrorClass::NotFound, _) if type_name.starts_with("aws_backup_") => {
                let address = sh(&error.context.state.address(*error.instances.first()?).to_string());
                format!(
                    "{BACKUP_DENIES} If it is deleted, upgrade the provider, or run `tfmend fix --forget {address}`."
                )
            }
            ("aws_acm_certificate", ErrorClass::InUse, _) => {
                "`aws acm describe-certificate` lists its users under InUseBy.".to_owned()
            }
            ("aws_iam_access_key", ..) => ACCESS_KEY.to_owned(),
            _ => return None,
        })
    }
}

/// A data source that depends only on the secret can run before the same apply has written the first version.
fn was_read_too_early(error: &PlacedError) -> bool {
    error.verb() == Some(Verb::Read) && error.context.run_has(error.matched.unit, Activity::Created)
}

const OVERWRITE: &str =
    "The update needs `overwrite = true`. Put that back in the configuration, or upgrade the provider.";
const TOO_EARLY: &str = "This apply was still creating things, so the read probably came too early, and nothing is \
    deleted. Add `depends_on` with the version's resource, and plan again.";
const BACKUP_DENIES: &str = "AWS Backup also denies access to a vault that does not exist. `aws backup list-backup-vaults` \
    shows whether it exists.";
const ACCESS_KEY: &str = "A rotated access key is a new object, so ignore_changes does not help. `aws iam list-access-keys` \
    shows the new id. Import that key, or stop managing the key in Terraform.";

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
        AwsError::StageElsewhere => &STAGE_ELSEWHERE,
        AwsError::RotationUnfinished => &ROTATION_UNFINISHED,
        AwsError::Denied => &DENIED,
        AwsError::ExpiredCredentials => &EXPIRED_CREDENTIALS,
        AwsError::Throttled => &THROTTLED,
    }
}

const KEY_PENDING_DELETION: ErrorWording = ErrorWording {
    why: "",
    means: "KMS has scheduled {it} for deletion. The problem is the key, not the resource that it encrypts.",
    next: "Cancel the deletion of {it}, and leave the state as it is.",
    detail: "",
};

const NAME_SCHEDULED_FOR_DELETION: ErrorWording = ErrorWording {
    why: "",
    means: "Terraform could not create {it}: a secret of that name is scheduled for deletion.",
    next: "Restore {it}, and then import it.",
    detail: "After a forced deletion, wait a few minutes. Where secrets need no recovery, \
             `recovery_window_in_days = 0` prevents this.",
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
    means: "Parameter Store refused to write {it}, because it already exists.",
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
    means: "AWS denied access to {it}. The object may or may not exist.",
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

const STAGE_ELSEWHERE: ErrorWording = ErrorWording {
    why: "",
    means: "Someone changed the secret outside Terraform, so {it} is the current one. The apply tried to make the old \
            version current again.",
    next: "To keep the new value, add version_stages and secret_string to ignore_changes.",
    detail: "A newer provider release does not fail here, and puts the old value back.",
};

const ROTATION_UNFINISHED: ErrorWording = ErrorWording {
    why: "an earlier rotation never finished",
    means: "An earlier rotation of {it} never finished, so AWS refuses to change {at}. The state is right.",
    next: "Repair the rotation function, or cancel the rotation. Then plan again.",
    detail: "",
};
