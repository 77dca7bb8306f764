//! What the errors of the aws provider name, and what to say about them.

mod key_policy;

use super::context::LogContext;
use super::placed::PlacedError;
use super::store_errors::StoreErrors;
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
        if error.pattern().kind == ErrorKind::Store(StoreError::Aws(AwsError::KeyPolicyDenies)) {
            return key_policy::hint(error);
        }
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
