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

/// OpenBao's variables fill in for Vault's, unless the two sets are for different servers.
pub fn with_openbao(environment: Environment) -> Environment {
    const NAMES: [&str; 9] =
        ["ADDR", "NAMESPACE", "TOKEN", "CACERT", "CAPATH", "CLIENT_CERT", "CLIENT_KEY", "SKIP_VERIFY", "CONFIG_PATH"];
    let [own, other] = ["VAULT_ADDR", "BAO_ADDR"].map(|name| environment.get(name).map(|it| it.trim_end_matches('/')));
    let filled = NAMES.iter().filter_map(|name| {
        let (vault, value) = (format!("VAULT_{name}"), environment.get(&format!("BAO_{name}"))?);
        (environment.get(&vault).is_none() && own.zip(other).is_none_or(|(own, other)| own == other))
            .then_some((vault, value))
    });
    environment.with(filled)
}

/// Whether the block has a server of its own, and signs in to it in a way that tfmend cannot repeat.
fn needs_own_token(Environment { provider, .. }: &Environment) -> bool {
    provider.configured("address").is_some_and(|address| !provider.is_inherited("address", address))
        && provider.unknown().iter().any(|argument| *argument == "token" || argument.starts_with("auth_login"))
}

pub fn hint(environment: &Environment) -> Option<String> {
    let token = match source(environment)? {
        CredentialSource::Variable(_) if environment.provider.configured("token").is_some() => "the provider's token",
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
    if needs_own_token(environment) {
        let next_step = format!("sign in to {0}, and run this again with VAULT_ADDR={0}", server(environment)?.base());
        return Err(Unanswered::new("no token for this server", next_step));
    }
    match source(environment).ok_or_else(|| Unanswered::new("no Vault token", SETTLE))? {
        CredentialSource::Variable(token) | CredentialSource::File(token) => Ok(token),
        CredentialSource::Helper(helper) => program::run(&helper, &["get"], environment, SETTLE),
    }
}

fn source(environment: &Environment) -> Option<CredentialSource> {
    if needs_own_token(environment) {
        return None;
    }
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
