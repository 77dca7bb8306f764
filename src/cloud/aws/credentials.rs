//! Keys: from the environment, a web identity, a profile, or else the AWS CLI.

use std::path::PathBuf;

use aws_credential_types::Credentials;
use serde_json::Value;

use super::profile::Profile;
use super::requests::{element, refusal, send_signed};
use crate::cloud::doubt::{CheckResult, Unanswered};
use crate::cloud::http::Fields;
use crate::cloud::session::CheckSession;
use crate::cloud::{Environment, Reply, program};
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
    let role_in = |arn: &str| format!("AWS role {}", arn.rsplit('/').next().unwrap_or(arn));
    let own = match source(environment, &profile)? {
        CredentialSource::Variables(_) if environment.provider.configured("access_key").is_some() => {
            "the provider's key".to_owned()
        }
        CredentialSource::Variables(_) => "the key in AWS_ACCESS_KEY_ID".to_owned(),
        CredentialSource::WebIdentity { role } => role_in(role),
        CredentialSource::Profile(_) | CredentialSource::Cli(_) => format!("AWS profile {}", profile.name),
    };
    Some(roles(environment).last().map_or(own, |(_, arn)| role_in(arn)))
}

/// The roles that the provider block assumes, one after another, each with the path of its own block.
fn roles(environment: &Environment) -> impl Iterator<Item = (&'static str, &str)> {
    let role = |block| Some((block, environment.provider.configured(&format!("{block}.role_arn"))?));
    ["assume_role.0", "assume_role.1"].into_iter().filter_map(role)
}

pub fn obtain(session: &CheckSession, profile: &Profile, targets: &[&Target]) -> CheckResult<Credentials> {
    roles(session.environment).try_fold(first_keys(session, profile, targets)?, |credentials, (block, role)| {
        let given = |argument| session.environment.provider.configured(&format!("{block}.{argument}"));
        let name = given("session_name").unwrap_or("tfmend");
        let mut fields =
            vec![("Action", "AssumeRole"), ("Version", "2011-06-15"), ("RoleArn", role), ("RoleSessionName", name)];
        fields.extend(given("external_id").map(|id| ("ExternalId", id)));
        fields.extend(given("source_identity").map(|id| ("SourceIdentity", id)));
        let anywhere = within_reach(session.environment, role, targets)?;
        let request = profile.endpoint("sts", anywhere)?.post_form("/", &fields);
        let reply = send_signed(session, &credentials, "sts", anywhere, request)?;
        keys_in(&reply).ok_or_else(|| {
            let next_step = format!("sign in as an identity that {role} trusts, as Terraform does");
            Unanswered::new(
                "the provider's role cannot be assumed",
                format!("{next_step}; STS said: {}", refusal(&reply, "sts:AssumeRole").why),
            )
        })
    })
}

fn keys_in(reply: &Reply) -> Option<Credentials> {
    keys(["AccessKeyId", "SecretAccessKey", "SessionToken"].map(|name| element(&reply.body, name)))
}

fn first_keys(session: &CheckSession, profile: &Profile, targets: &[&Target]) -> CheckResult<Credentials> {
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
            keys_in(&reply).ok_or_else(|| refusal(&reply, "sts:AssumeRoleWithWebIdentity"))
        }
        CredentialSource::Cli(aws) => {
            let mut arguments = vec!["configure", "export-credentials", "--format", "process"];
            let flag = environment.provider.configured("profile").map(|name| format!("--profile={name}"));
            arguments.extend(flag.as_deref());
            let output = program::run(&aws, &arguments, environment, SETTLE)?;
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
    nearest.copied().ok_or_else(|| Unanswered::new("the role is in another partition", "use a role in this one"))
}

fn source<'a>(environment: &'a Environment, profile: &Profile) -> Option<CredentialSource<'a>> {
    let names = ["aws_access_key_id", "aws_secret_access_key", "aws_session_token"];
    let role = environment.get("AWS_WEB_IDENTITY_TOKEN_FILE").and(environment.get("AWS_ROLE_ARN"));
    // Beside a role, a profile's keys are only the means of assuming it.
    let has_own_keys = profile.get("role_arn").is_none();
    // What the provider block chooses goes before the keys in the environment.
    let chooses = |argument| environment.provider.configured(argument).is_some();
    let role = role.filter(|_| !chooses("profile") || chooses("assume_role_with_web_identity.0.role_arn"));
    let is_overruled = chooses("profile") || chooses("assume_role_with_web_identity.0.role_arn");
    let in_block = ["access_key", "secret_key", "token"].map(|argument| environment.provider.configured(argument));
    keys(in_block)
        .or_else(|| keys(names.map(|name| environment.get(&name.to_ascii_uppercase()))).filter(|_| !is_overruled))
        .map(CredentialSource::Variables)
        .or(role.map(|role| CredentialSource::WebIdentity { role }))
        .or_else(|| keys(names.map(|name| profile.get(name))).filter(|_| has_own_keys).map(CredentialSource::Profile))
        .or_else(|| program::find("aws", environment).map(CredentialSource::Cli))
}

fn keys([id, secret, token]: [Option<&str>; 3]) -> Option<Credentials> {
    Some(Credentials::new(id?.trim(), secret?.trim(), token.map(|token| token.trim().to_owned()), None, "tfmend"))
}
