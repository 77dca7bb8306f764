//! The errors of the aws provider, Secrets Manager, SSM and KMS.

use super::error_pattern::{ErrorPattern, Proves};
use super::noun::Noun;
use super::store_syntax::StoreSyntax;
use crate::evidence::Health;
use crate::stores::Target;
use crate::stores::aws::Service;

/// The errors whose answer takes more than their row.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum AwsError {
    Plain,
    RotationUnfinished,
    KeyPolicyDenies,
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

const PLAIN: ErrorPattern<AwsError> = ErrorPattern::of(AwsError::Plain);

pub(super) const PATTERNS: &[ErrorPattern<AwsError>] = &[
    ErrorPattern {
        signs: &["is pending deletion"],
        also: Some("KMSInvalidStateException | InvalidKeyId"),
        noun: Some(Noun::Key),
        proves: Proves::Deleted,
        means: "KMS has scheduled {it} for deletion. The problem is the key, not the resource that it encrypts.",
        next: "Cancel the deletion of {it}, and leave the state as it is.",
        ..PLAIN
    },
    ErrorPattern {
        signs: &["with this name is already scheduled for deletion"],
        proves: Proves::Deleted,
        noun: Some(Noun::Secret),
        means: "Terraform could not create {it}: a secret of that name is scheduled for deletion.",
        next: "Restore {it}, and then import it.",
        detail: "After a forced deletion, wait a few minutes. Where secrets need no recovery, \
                 `recovery_window_in_days = 0` prevents this.",
        ..PLAIN
    },
    ErrorPattern {
        signs: &["because it was marked for deletion"],
        proves: Proves::Deleted,
        noun: Some(Noun::Secret),
        means: "Secrets Manager has scheduled {it} for deletion.",
        next: "Restore {it} before the next apply, and leave the state as it is.",
        ..PLAIN
    },
    ErrorPattern {
        signs: &["because it was deleted"],
        also: Some("on secret version"),
        proves: Proves::Version(Health::Superseded),
        noun: Some(Noun::Secret),
        means: "AWS cleaned up {it}, so a newer one is current. The secret is not gone.",
        next: "Find the current version with --live.",
        detail: "Do not forget the instance: an apply would make the old value current again.",
        ..PLAIN
    },
    ErrorPattern {
        signs: &["on the secret because it was deleted"],
        proves: Proves::OnlyFailure,
        noun: Some(Noun::Secret),
        why: "a deletion began; it may be recoverable",
        means: "A deletion of {it} began. The log does not say whether it can be undone.",
        next: "Check with --live whether a restore is possible, before you remove anything.",
        ..PLAIN
    },
    ErrorPattern {
        signs: &["find resource", "not found"],
        also: Some(
            r#"Secrets Manager Secret Version .* couldn'?t find resource | Secret .* Version "[^"]+" not found"#,
        ),
        proves: Proves::OnlyFailure,
        noun: Some(Noun::Secret),
        why: "the read found no such version",
        means: "The read found no such version of {it}. The provider says this for a secret that is missing, \
                scheduled for deletion, or without a value yet.",
        next: "Check the secret with --live, before you remove anything.",
        ..PLAIN
    },
    ErrorPattern {
        signs: &["ResourceExistsException"],
        also: Some("the secret .+ already exists"),
        proves: Proves::Exists,
        noun: Some(Noun::Secret),
        means: "Terraform tried to create {it}, which Secrets Manager already has.",
        next: "The import id is its full ARN, which the log lacks: `aws secretsmanager describe-secret --secret-id \
               {it}` gives it.",
        detail: "A new suffix means another secret.",
        ..PLAIN
    },
    ErrorPattern {
        signs: &["ParameterAlreadyExists"],
        proves: Proves::Exists,
        noun: Some(Noun::Parameter),
        means: "Parameter Store refused to write {it}, because it already exists.",
        ..PLAIN
    },
    ErrorPattern {
        signs: &["find resource", "ParameterNotFound"],
        also: Some("SSM Parameter"),
        proves: Proves::OnlyFailure,
        noun: Some(Noun::Parameter),
        why: "not found in that account and region",
        means: "Parameter Store did not find {it} in that account and region.",
        next: "Check that the account and the region were the right ones, then with --live.",
        ..PLAIN
    },
    ErrorPattern {
        signs: &["AWSCURRENT is currently attached to version"],
        proves: Proves::Version(Health::Usable),
        noun: Some(Noun::Secret),
        means: "Someone changed the secret outside Terraform, so {it} is the current one. The apply tried to make \
                the old version current again.",
        next: "To keep the new value, add version_stages and secret_string to ignore_changes.",
        detail: "A newer provider release does not fail here, and puts the old value back.",
        ..PLAIN
    },
    ErrorPattern {
        signs: &["previous rotation isn't complete"],
        proves: Proves::OnlyFailure,
        noun: Some(Noun::Secret),
        why: "an earlier rotation never finished",
        means: "An earlier rotation of {it} never finished, so AWS refuses to change {at}. The state is right.",
        next: "Repair the rotation function, or cancel the rotation. Then plan again.",
        ..ErrorPattern::of(AwsError::RotationUnfinished)
    },
    ErrorPattern {
        signs: &["which is different from"],
        also: Some("New certificate has a key of"),
        proves: Proves::OnlyFailure,
        why: "ACM refused a certificate with another key type",
        means: "ACM refused the new certificate for {at}: an imported certificate cannot change its key type.",
        next: "Go back to the earlier key type, or replace {at} with `create_before_destroy = true`.",
        ..PLAIN
    },
    ErrorPattern {
        signs: &["will not allow you to update the key policy"],
        proves: Proves::OnlyFailure,
        noun: Some(Noun::Key),
        why: "the key policy would lock Terraform out",
        means: "KMS refused the key policy of {at}, because Terraform's identity could never change it again.",
        next: "Allow kms:PutKeyPolicy for Terraform's identity or the account's root in that policy.",
        detail: "Do not bypass this check: it can lock everyone out of the key.",
        ..PLAIN
    },
    ErrorPattern {
        signs: &["no resource-based policy allows", "explicit deny in a resource-based policy"],
        also: Some("perform: kms:"),
        proves: Proves::OnlyFailure,
        noun: Some(Noun::Key),
        why: "the key's own policy denies access",
        means: "The key policy of {it} denies access to Terraform's identity. More IAM permissions do not help.",
        next: "Have a principal that the key policy allows add Terraform's identity to that policy.",
        detail: "If the policy allows nobody who still exists, only AWS Support can change it. Do not remove the key from the state: \
                 it still encrypts data.",
        ..ErrorPattern::of(AwsError::KeyPolicyDenies)
    },
    ErrorPattern {
        signs: &["no resource-based policy allows", "explicit deny in a resource-based policy"],
        proves: Proves::OnlyFailure,
        why: "its own policy denies access",
        means: "The resource policy of {it} denies access to Terraform's identity. More IAM permissions do not help.",
        next: "Have the owner of {it} allow Terraform's identity in its resource policy, and remove nothing.",
        ..PLAIN
    },
    ErrorPattern {
        signs: &["no service control policy allows", "explicit deny in a service control policy"],
        proves: Proves::OnlyFailure,
        why: "a service control policy denies access",
        means: "A service control policy denies access to {it}. More IAM permissions do not help.",
        next: "Ask the administrator of your AWS organization to allow the action, and remove nothing.",
        ..PLAIN
    },
    ErrorPattern {
        signs: &["AccessDeniedException"],
        proves: Proves::OnlyFailure,
        why: "AWS denied access",
        means: "AWS denied access to {it}. The object may or may not exist.",
        next: "Restore the permissions of Terraform's identity, and remove nothing.",
        ..PLAIN
    },
    ErrorPattern {
        signs: &["ExpiredToken"],
        proves: Proves::OnlyFailure,
        why: "the AWS credentials had expired",
        means: "The AWS credentials had expired, which says nothing about {it}.",
        next: "Sign in to AWS again, and run Terraform again.",
        ..PLAIN
    },
    ErrorPattern {
        signs: &["ThrottlingException"],
        proves: Proves::OnlyFailure,
        why: "AWS throttled the call",
        means: "AWS throttled the call, which says nothing about {it}.",
        next: "Run Terraform again, with a lower -parallelism.",
        ..PLAIN
    },
];
