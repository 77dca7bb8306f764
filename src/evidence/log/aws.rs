//! The errors of the aws provider, Secrets Manager, SSM and KMS.

use super::error_pattern::{ErrorPattern, Proves};
use super::noun::Noun;
use super::store_syntax::StoreSyntax;
use crate::evidence::Health;
use crate::stores::Target;
use crate::stores::aws::Service;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum AwsError {
    KeyPendingDeletion,
    NameScheduledForDeletion,
    SecretScheduledForDeletion,
    VersionCleanedUp,
    DeletionBegun,
    VersionNotFound,
    SecretExists,
    ParameterExists,
    ParameterNotFound,
    StageElsewhere,
    RotationUnfinished,
    Denied,
    ExpiredCredentials,
    Throttled,
}

pub(super) struct AwsSyntax;

impl StoreSyntax for AwsSyntax {
    fn parts(&self) -> &'static [&'static str] {
        PARTS
    }

    fn name_punctuation(&self) -> &'static str {
        "/_+=.@-"
    }

    fn noun_of(&self, target: &Target) -> Noun {
        match target {
            Target::Aws(aws) if aws.service() == Service::Parameter => Noun::Parameter,
            _ => Noun::of_class(target.class()),
        }
    }

    fn names_bystanders(&self) -> bool {
        // An error about a key can name the secret that the key encrypts, and the other way round.
        true
    }
}

const PARTS: &[&str] = &[
    r"(?<it> arn: [a-z*-]+ :kms: [^:]* : [^:]* :key/ [a-z0-9*-]+? ) is pending deletion",
    r"(?: Secret (?: Version | Rotation | Policy )? | Parameter | KMS (?: Key | Alias ) ) \( (?<it> [^)|]+ ) (?: \| (?<version> [^)]+ ) )? \)",
    r#"Secrets Manager Secret "(?<it> [^"]+ )""#,
    r"currently attached to version (?<version> [a-z0-9_*-]+ ) ,",
    r"on secret version (?<version> [a-z0-9_*-]+? ) because",
    r"the secret (?<it> [^:,]+? ) already exists",
    r"on resource: (?<it> arn: [^:]+ : (?: secretsmanager | ssm | kms ) : .+? ) (?: because | with an explicit )",
];

pub(super) const PATTERNS: &[ErrorPattern<AwsError>] = &[
    ErrorPattern {
        signs: &["is pending deletion"],
        also: Some("KMSInvalidStateException | InvalidKeyId"),
        noun: Some(Noun::Key),
        proves: Proves::Deleted,
        ..ErrorPattern::of(AwsError::KeyPendingDeletion)
    },
    ErrorPattern {
        signs: &["with this name is already scheduled for deletion"],
        proves: Proves::Deleted,
        noun: Some(Noun::Secret),
        ..ErrorPattern::of(AwsError::NameScheduledForDeletion)
    },
    ErrorPattern {
        signs: &["because it was marked for deletion"],
        proves: Proves::Deleted,
        noun: Some(Noun::Secret),
        ..ErrorPattern::of(AwsError::SecretScheduledForDeletion)
    },
    ErrorPattern {
        signs: &["because it was deleted"],
        also: Some("on secret version"),
        proves: Proves::Version(Health::Superseded),
        noun: Some(Noun::Secret),
        ..ErrorPattern::of(AwsError::VersionCleanedUp)
    },
    ErrorPattern {
        signs: &["on the secret because it was deleted"],
        proves: Proves::OnlyFailure,
        noun: Some(Noun::Secret),
        ..ErrorPattern::of(AwsError::DeletionBegun)
    },
    ErrorPattern {
        signs: &["find resource", "not found"],
        also: Some(
            r#"Secrets Manager Secret Version .* couldn'?t find resource | Secret .* Version "[^"]+" not found"#,
        ),
        proves: Proves::OnlyFailure,
        noun: Some(Noun::Secret),
        ..ErrorPattern::of(AwsError::VersionNotFound)
    },
    ErrorPattern {
        signs: &["ResourceExistsException"],
        also: Some("the secret .+ already exists"),
        proves: Proves::Exists,
        noun: Some(Noun::Secret),
        ..ErrorPattern::of(AwsError::SecretExists)
    },
    ErrorPattern {
        signs: &["ParameterAlreadyExists"],
        proves: Proves::Exists,
        noun: Some(Noun::Parameter),
        ..ErrorPattern::of(AwsError::ParameterExists)
    },
    ErrorPattern {
        signs: &["find resource", "ParameterNotFound"],
        also: Some("SSM Parameter"),
        proves: Proves::OnlyFailure,
        noun: Some(Noun::Parameter),
        ..ErrorPattern::of(AwsError::ParameterNotFound)
    },
    ErrorPattern {
        signs: &["AWSCURRENT is currently attached to version"],
        proves: Proves::Version(Health::Usable),
        noun: Some(Noun::Secret),
        ..ErrorPattern::of(AwsError::StageElsewhere)
    },
    ErrorPattern {
        signs: &["previous rotation isn't complete"],
        proves: Proves::OnlyFailure,
        noun: Some(Noun::Secret),
        ..ErrorPattern::of(AwsError::RotationUnfinished)
    },
    ErrorPattern {
        signs: &["AccessDeniedException"],
        proves: Proves::OnlyFailure,
        ..ErrorPattern::of(AwsError::Denied)
    },
    ErrorPattern {
        signs: &["ExpiredToken"],
        proves: Proves::OnlyFailure,
        ..ErrorPattern::of(AwsError::ExpiredCredentials)
    },
    ErrorPattern {
        signs: &["ThrottlingException"],
        proves: Proves::OnlyFailure,
        ..ErrorPattern::of(AwsError::Throttled)
    },
];
