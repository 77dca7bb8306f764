//! Keys: from the environment, a web identity, a profile, or else the AWS CLI.

use std::path::PathBuf;

use aws_credential_types::Credentials;
use serde_json::Value;

use super::profile::Profile;
use super::requests::{element, refusal};
use crate::cloud::doubt::{Asked, Doubt};
use crate::cloud::http::Fields;
use crate::cloud::session::Session;
use crate::cloud::{Environment, program};
use crate::stores::aws::Target;

pub const SETTLE: &str = "run `aws sso login`, or set AWS_PROFILE, or AWS_ACCESS_KEY_ID and AWS_SECRET_ACCESS_KEY; \
                          single sign-on, assumed roles and instance roles are reached through version 2 of the AWS CLI";

enum Source<'a> {
    Variables(Credentials),
    WebIdentity { role: &'a str },
    Profile(Credentials),
    Cli(PathBuf),
}

pub fn hint(environment: &Environment) -> Option<String> {
    let profile = Profile::load(environment);
    Some(match source(environment, &profile)? {
        Source::Variables(_) => "the key in AWS_ACCESS_KEY_ID".to_owned(),
        Source::WebIdentity { role } => format!("AWS role {}", role.rsplit('/').next().unwrap_or(role)),
        Source::Profile(_) | Source::Cli(_) => format!("AWS profile {}", profile.name),
    })
}

pub fn obtain(session: &Session, profile: &Profile, targets: &[&Target]) -> Asked<Credentials> {
    let environment = session.environment;
    match source(environment, profile).ok_or_else(|| Doubt::new("no AWS credentials", SETTLE))? {
        Source::Variables(credentials) | Source::Profile(credentials) => Ok(credentials),
        Source::WebIdentity { role } => {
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
        Source::Cli(aws) => {
            let output =
                program::run(&aws, &["configure", "export-credentials", "--format", "process"], environment, SETTLE)?;
            let mut exported = serde_json::from_str::<Value>(&output).unwrap_or_default();
            let parts = ["AccessKeyId", "SecretAccessKey", "SessionToken"].map(|name| exported.take_secret(name));
            keys(parts.each_ref().map(|part| part.as_ref().map(|part| part.as_str())))
                .ok_or_else(|| Doubt::new("aws gave no credentials", SETTLE))
        }
    }
}

/// The target in whose region a web identity is exchanged. A state must not send the token to another partition.
fn within_reach<'t>(environment: &Environment, role: &str, targets: &[&'t Target]) -> Asked<&'t Target> {
    let home = environment.first(&["AWS_REGION", "AWS_DEFAULT_REGION"]).map(|(_, region)| region);
    let reachable = targets.iter().filter(|target| role.split(':').nth(1) == Some(target.partition()));
    let nearest = reachable.min_by_key(|target| Some(target.region()) != home);
    nearest
        .copied()
        .ok_or_else(|| Doubt::new("the role is in another partition", "set AWS_ROLE_ARN to a role in this one"))
}

fn source<'a>(environment: &'a Environment, profile: &Profile) -> Option<Source<'a>> {
    let names = ["aws_access_key_id", "aws_secret_access_key", "aws_session_token"];
    let role = environment.get("AWS_WEB_IDENTITY_TOKEN_FILE").and(environment.get("AWS_ROLE_ARN"));
    // Beside a role, a profile's keys are only the means of assuming it.
    let has_own_keys = profile.get("role_arn").is_none();
    keys(names.map(|name| environment.get(&name.to_ascii_uppercase())))
        .map(Source::Variables)
        .or(role.map(|role| Source::WebIdentity { role }))
        .or_else(|| keys(names.map(|name| profile.get(name))).filter(|_| has_own_keys).map(Source::Profile))
        .or_else(|| program::find("aws", environment).map(Source::Cli))
}

fn keys([id, secret, token]: [Option<&str>; 3]) -> Option<Credentials> {
    Some(Credentials::new(id?.trim(), secret?.trim(), token.map(|token| token.trim().to_owned()), None, "tfmend"))
}
