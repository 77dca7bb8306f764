//! A token, from the environment or else from `gcloud`.

use crate::cloud::doubt::{CheckResult, Unanswered};
use crate::cloud::{Environment, Secret, program};

const TOKEN: &str = "GOOGLE_OAUTH_ACCESS_TOKEN";
const IMPERSONATE: &str = "GOOGLE_IMPERSONATE_SERVICE_ACCOUNT";

pub const SETTLE: &str = "run `gcloud auth application-default login`, or set GOOGLE_OAUTH_ACCESS_TOKEN; \
                          a key file (in GOOGLE_APPLICATION_CREDENTIALS) or a machine's own account is reached through gcloud";

pub fn hint(environment: &Environment) -> Option<String> {
    if environment.get(TOKEN).is_some() {
        return Some(format!("the token in {TOKEN}"));
    }
    program::find("gcloud", environment)?;
    Some(environment.get(IMPERSONATE).unwrap_or("your gcloud default credentials").to_owned())
}

/// The identity, and its token.
pub fn obtain(environment: &Environment) -> CheckResult<(String, Secret)> {
    let identity = hint(environment).unwrap_or_default();
    if let Some(token) = environment.get(TOKEN) {
        return Ok((identity, Secret::new(token.trim().to_owned())));
    }
    let gcloud =
        program::find("gcloud", environment).ok_or_else(|| Unanswered::new("no Google credentials", SETTLE))?;
    let impersonated = environment.get(IMPERSONATE);
    let flag = impersonated.map(|account| format!("--impersonate-service-account={account}"));
    let print = |command: &[&str]| {
        let arguments: Vec<_> =
            command.iter().copied().chain(["print-access-token", "--quiet"]).chain(flag.as_deref()).collect();
        program::run(&gcloud, &arguments, environment, SETTLE)
    };
    // The provider uses the first. The second may be another account, so it goes by another name.
    print(&["auth", "application-default"])
        .map(|token| (identity, token))
        .or_else(|_| Ok((impersonated.unwrap_or("your gcloud login").to_owned(), print(&["auth"])?)))
}
