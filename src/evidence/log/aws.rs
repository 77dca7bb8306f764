//! The errors of the aws provider, Secrets Manager, SSM and KMS.

use super::shape::{Proves, Shape};
use crate::evidence::Health;
use crate::stores::Store;

pub const PARTS: &[&str] = &[
    r"(?<it> arn: [a-z*-]+ :kms: [^:]* : [^:]* :key/ [a-z0-9*-]+? ) is pending deletion",
    r"(?: Secret (?: Version | Rotation | Policy )? | Parameter | KMS Key ) \( (?<it> [^)|]+ ) (?: \| (?<version> [^)]+ ) )? \)",
    r#"Secrets Manager Secret "(?<it> [^"]+ )""#,
    r"on secret version (?<version> [a-z0-9_*-]+? ) because",
    r"the secret (?<it> [^:,]+? ) already exists",
    r"on resource: (?<it> arn: [^:]+ : (?: secretsmanager | ssm | kms ) : .+? ) (?: because | with an explicit )",
];

const AWS: Shape = Shape { store: Some(Store::Aws), ..Shape::USUAL };
const SECRET: Shape = Shape { noun: Some("secret"), ..AWS };
const PARAMETER: Shape = Shape { noun: Some("parameter"), ..AWS };

pub const SHAPES: &[Shape] = &[
    Shape {
        signs: &["is pending deletion"],
        also: Some("KMSInvalidStateException | InvalidKeyId"),
        noun: Some("key"),
        proves: Proves::Deleted,
        means: "KMS has scheduled {it} for deletion. The fault is the key's, not that of what it encrypts.",
        next: "Cancel the deletion of {it}, and leave the state as it is.",
        ..AWS
    },
    Shape {
        signs: &["with this name is already scheduled for deletion"],
        proves: Proves::Deleted,
        means: "Terraform could not create {it}: a secret of that name is scheduled for deletion.",
        next: "Restore {it}, and then import it. After a forced deletion, just wait a few minutes.",
        ..SECRET
    },
    Shape {
        signs: &["because it was marked for deletion"],
        proves: Proves::Deleted,
        means: "Secrets Manager has scheduled {it} for deletion.",
        next: "Restore {it} before the next apply, and leave the state as it is.",
        ..SECRET
    },
    Shape {
        signs: &["because it was deleted"],
        also: Some("on secret version"),
        proves: Proves::Version(Health::Superseded),
        means: "AWS cleaned up {it}, so a newer one is current. The secret is not gone.",
        next: "Find the current version with --live. Do not forget the instance: an apply would make the old value \
               current again.",
        ..SECRET
    },
    Shape {
        signs: &["on the secret because it was deleted"],
        proves: Proves::Unverified("a deletion began; it may be recoverable"),
        means: "A deletion of {it} began. The log does not say whether it can be undone.",
        next: "Check with --live whether a restore is possible, before you remove anything.",
        ..SECRET
    },
    Shape {
        signs: &["find resource", "not found"],
        also: Some(
            r#"Secrets Manager Secret Version .* couldn'?t find resource | Secret .* Version "[^"]+" not found"#,
        ),
        proves: Proves::Unverified("the read found no such version"),
        means: "The read found no such version of {it}. The provider says this for a secret that is missing, \
                scheduled for deletion, or without a value yet.",
        next: "Check the secret with --live, before you remove anything.",
        ..SECRET
    },
    Shape {
        signs: &["ResourceExistsException"],
        also: Some("the secret .+ already exists"),
        proves: Proves::Exists,
        means: "Terraform tried to create {it}, which Secrets Manager already has.",
        next: "The import id is its full ARN, which the log lacks: `aws secretsmanager describe-secret --secret-id \
               {it}` gives it. A new suffix means another secret.",
        ..SECRET
    },
    Shape {
        signs: &["ParameterAlreadyExists"],
        proves: Proves::Exists,
        means: "Terraform tried to create {it}, which Parameter Store already has.",
        ..PARAMETER
    },
    Shape {
        signs: &["find resource", "ParameterNotFound"],
        also: Some("SSM Parameter"),
        proves: Proves::Unverified("not found in that account and region"),
        means: "Parameter Store did not find {it} in that account and region.",
        next: "Check that the account and the region were the right ones, then with --live.",
        ..PARAMETER
    },
    Shape {
        signs: &["AccessDeniedException"],
        proves: Proves::Unverified("AWS denied access"),
        means: "AWS denied access to {it}. That shows neither that it exists nor that it does not.",
        next: "Restore the permissions of Terraform's identity, and remove nothing.",
        ..AWS
    },
    Shape {
        signs: &["ExpiredToken"],
        proves: Proves::Unverified("the AWS credentials had expired"),
        means: "The AWS credentials had expired, which says nothing about {it}.",
        next: "Sign in to AWS again, and run Terraform again.",
        ..AWS
    },
    Shape {
        signs: &["ThrottlingException"],
        proves: Proves::Unverified("AWS throttled the call"),
        means: "AWS throttled the call, which says nothing about {it}.",
        next: "Run Terraform again, with a lower -parallelism.",
        ..AWS
    },
];
