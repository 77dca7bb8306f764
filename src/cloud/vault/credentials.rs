//! The server and the token, found as the `vault` program finds them.

use std::path::PathBuf;

use crate::cloud::doubt::{CheckResult, Unanswered};
use crate::cloud::environment::read_secret;
use crate::cloud::http::Endpoint;
use crate::cloud::{Environment, Secret, program};
use crate::stores::Store;

pub const SETTLE: &str = "run `vault login`, or set VAULT_TOKEN";

enum CredentialSource {
    Variable(Secret),
    Helper(PathBuf),
    File(Secret),
}

pub fn hint(environment: &Environment) -> Option<String> {
    let token = match source(environment)? {
        CredentialSource::Variable(_) => "VAULT_TOKEN",
        CredentialSource::Helper(_) | CredentialSource::File(_) => "your vault login",
    };
    Some(format!("{token} at {}", server(environment).ok()?.get("").host()))
}

/// There is no default: a development server on this machine would report every mount gone.
pub fn server(environment: &Environment) -> CheckResult<Endpoint> {
    let unset = || Unanswered::new("VAULT_ADDR is not set", "set VAULT_ADDR to the server that Terraform uses");
    Endpoint::chosen(Store::Vault, "VAULT_ADDR", environment.get("VAULT_ADDR").ok_or_else(unset)?)
}

pub fn token(environment: &Environment) -> CheckResult<Secret> {
    match source(environment).ok_or_else(|| Unanswered::new("no Vault token", SETTLE))? {
        CredentialSource::Variable(token) | CredentialSource::File(token) => Ok(token),
        CredentialSource::Helper(helper) => program::run(&helper, &["get"], environment, SETTLE),
    }
}

fn source(environment: &Environment) -> Option<CredentialSource> {
    let variable =
        environment.get("VAULT_TOKEN").map(|token| CredentialSource::Variable(Secret::new(token.trim().to_owned())));
    variable
        .or_else(|| helper(environment).map(CredentialSource::Helper))
        .or_else(|| read_secret(&environment.in_home(".vault-token")?).map(CredentialSource::File))
}

fn helper(environment: &Environment) -> Option<PathBuf> {
    let path = environment.path("VAULT_CONFIG_PATH").map(Into::into).or(environment.in_home(".vault"))?;
    let settings: serde_json::Value = hcl::from_str(&std::fs::read_to_string(path).ok()?).ok()?;
    Some(PathBuf::from(settings["token_helper"].as_str()?)).filter(|helper| helper.is_absolute())
}
