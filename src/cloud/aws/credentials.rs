//! Keys: from the environment, a web identity, a profile, or else the AWS CLI.

use std::path::PathBuf;

use aws_credential_types::Credentials;
use serde_json::Value;

use super::profile::Profile;
use super::requests::{element, refusal};
use crate::cloud::doubt::{CheckResult, Unanswered};
use crate::cloud::http::Fields;
use crate::cloud::session::CheckSession;
use crate::cloud::{Environment, program};
use crate::stores::aws::Target;

pub const SETTLE: &str = "run `aws sso login`, or set AWS_PROFILE, or AWS_ACCESS_KEY_ID and AWS_SECRET_ACCESS_KEY; \
                          single sign-on, assumed roles and instance roles are reached through version 2 of the AWS CLI";

enum CredentialSource<'a> {
    Variables(Credentials),
    WebIdentity { role: &'a str },
    Profile(Credentials),
    Cli(PathBuf),
}

pub fn hint(environment: &Environment) -> Option<String> {
    let profile = Profile::load(environment);
    Some(match source(environment, &profile)? {
        CredentialSource::Variables(_) => "the key in AWS_ACCESS_KEY_ID".to_owned(),
        CredentialSource::WebIdentity { role } => format!("AWS role {}", role.rsplit('/').next().unwrap_or(role)),
        CredentialSource::Profile(_) | CredentialSource::Cli(_) => format!("AWS profile {}", profile.name),
    })
}

pub fn obtain(session: &CheckSession, profile: &Profile, targets: &[&Target]) -> CheckResult<Credentials> {
    let environment = session.environment;
    match source(environment, profile).ok_or_else(|| Unanswered::new("no AWS credentials", SETTLE))? {
        CredentialSource::Variables(credentials) | CredentialSource::Profile(credentials) => Ok(credentials),
        CredentialSource::WebIdentity { role } => {
            let anywhere = within_reach(environment, role, targets)?;
            let token = environment.file("AWS_WEB_IDENTITY_TOKEN_FILE")?;
            let fields = [
                ("Action", "AssumeRoleWithWebIdentity"),
                ("Version", "2011-06-15"),
                ("RoleArn", role),
                ("RoleSessionName", environment.get("AWS_ROLE_SESSION_NAME").unwrap_or("tfmend")),
                ("WebIdentityToken", &token),
            ];
            let reply = session.client.send(&profile.endpoint("sts", anywhere)?.post_form("/", &fields))?;
            keys(["AccessKeyId", "SecretAccessKey", "SessionToken"].map(|name| element(&reply.body, name)))
                .ok_or_else(|| refusal(&reply, "sts:AssumeRoleWithWebIdentity"))
        }
        CredentialSource::Cli(aws) => {
            let output =
                program::run(&aws, &["configure", "export-credentials", "--format", "process"], environment, SETTLE)?;
            let mut exported = serde_json::from_str::<Value>(&output).unwrap_or_default();
            let parts = ["AccessKeyId", "SecretAccessKey", "SessionToken"].map(|name| exported.take_secret(name));
            keys(parts.each_ref().map(|part| part.as_ref().map(|part| part.as_str())))
                .ok_or_else(|| Unanswered::new("aws gave no credentials", SETTLE))
        }
    }
}

/// The target in whose region a web identity is exchanged. A state must not send the token to another partition.
fn within_reach<'t>(environment: &Environment, role: &str, targets: &[&'t Target]) -> CheckResult<&'t Target> {
    let home = environment.first(&["AWS_REGION", "AWS_DEFAULT_REGION"]).map(|(_, region)| region);
    let reachable = targets.iter().filter(|target| role.split(':').nth(1) == Some(target.partition()));
    let nearest = reachable.min_by_key(|target| Some(target.region()) != home);
    nearest
        .copied()
        .ok_or_else(|| Unanswered::new("the role is in another partition", "set AWS_ROLE_ARN to a role in this one"))
}

fn source<'a>(environment: &'a Environment, profile: &Profile) -> Option<CredentialSource<'a>> {
    let names = ["aws_access_key_id", "aws_secret_access_key", "aws_session_token"];
    let role = environment.get("AWS_WEB_IDENTITY_TOKEN_FILE").and(environment.get("AWS_ROLE_ARN"));
    // Beside a role, a profile's keys are only the means of assuming it.
    let has_own_keys = profile.get("role_arn").is_none();
    keys(names.map(|name| environment.get(&name.to_ascii_uppercase())))
        .map(CredentialSource::Variables)
        .or(role.map(|role| CredentialSource::WebIdentity { role }))
        .or_else(|| keys(names.map(|name| profile.get(name))).filter(|_| has_own_keys).map(CredentialSource::Profile))
        .or_else(|| program::find("aws", environment).map(CredentialSource::Cli))
}

fn keys([id, secret, token]: [Option<&str>; 3]) -> Option<Credentials> {
    Some(Credentials::new(id?.trim(), secret?.trim(), token.map(|token| token.trim().to_owned()), None, "tfmend"))
}
