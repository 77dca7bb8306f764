//! A token, from the same sources as the provider's, and in the same order.

use std::path::{Path, PathBuf};

use rustls::pki_types::PrivateKeyDer;
use rustls::pki_types::pem::PemObject;
use serde_json::{Value, json};

use crate::cloud::doubt::{CheckResult, Unanswered, plain};
use crate::cloud::environment::read_secret;
use crate::cloud::http::{Endpoint, Fields, encode};
use crate::cloud::session::CheckSession;
use crate::cloud::{Environment, Secret, jwt, program};
use crate::stores::Store;

const TOKEN: &str = "GOOGLE_OAUTH_ACCESS_TOKEN";
const IMPERSONATE: &str = "GOOGLE_IMPERSONATE_SERVICE_ACCOUNT";
const DELEGATES: &str = "impersonate_service_account_delegates.*";
const KEY_FILES: [&str; 4] = ["GOOGLE_CREDENTIALS", "GOOGLE_CLOUD_KEYFILE_JSON", "GCLOUD_KEYFILE_JSON", DEFAULT_FILE];
const DEFAULT_FILE: &str = "GOOGLE_APPLICATION_CREDENTIALS";
const ACCOUNTS: &str = "projects/-/serviceAccounts/";
const SCOPE: &str = "https://www.googleapis.com/auth/cloud-platform";
pub const SETTLE: &str =
    "run `gcloud auth application-default login`, or set GOOGLE_CREDENTIALS or GOOGLE_OAUTH_ACCESS_TOKEN";

enum CredentialSource {
    Token(Secret),
    /// The text of a service account's key, or of a user's refresh token.
    KeyFile(&'static str, Secret),
    Cli(PathBuf),
}

pub fn hint(environment: &Environment) -> Option<String> {
    let own = match source(environment)? {
        CredentialSource::Token(_) => format!("the token in {TOKEN}"),
        CredentialSource::KeyFile(variable, _) => format!("the key in {variable}"),
        CredentialSource::Cli(_) => "your gcloud default credentials".to_owned(),
    };
    Some(environment.get(IMPERSONATE).map_or(own, str::to_owned))
}

/// Each of these settings is the text itself, or the path of a file that has it.
fn contents(environment: &Environment, variable: &str) -> Option<Secret> {
    let text = environment.get(variable)?.trim();
    read_secret(Path::new(text)).or_else(|| Some(Secret::new(text.to_owned())))
}

fn source(environment: &Environment) -> Option<CredentialSource> {
    let is_overruled = environment.provider.configured("credentials").is_some()
        && environment.provider.configured("access_token").is_none();
    let key_file = || {
        let (variable, _) = environment.first(&KEY_FILES)?;
        let text = contents(environment, variable)?;
        let kind = serde_json::from_str::<Value>(&text).ok()?["type"].take();
        (kind == "service_account" || kind == "authorized_user").then_some(CredentialSource::KeyFile(variable, text))
    };
    let token = contents(environment, TOKEN).filter(|_| !is_overruled).map(CredentialSource::Token);
    token.or_else(key_file).or_else(|| program::find("gcloud", environment).map(CredentialSource::Cli))
}

/// The identity, and its token.
pub fn obtain(session: &CheckSession) -> CheckResult<(String, Secret)> {
    let environment = session.environment;
    let identity = hint(environment).unwrap_or_default();
    let token = match source(environment).ok_or_else(|| Unanswered::new("no Google credentials", SETTLE))? {
        CredentialSource::Token(token) => token,
        CredentialSource::KeyFile(variable, text) => exchange(session, variable, &text)?,
        CredentialSource::Cli(gcloud) => return from_gcloud(environment, &gcloud, identity),
    };
    match environment.get(IMPERSONATE) {
        Some(account) => Ok((identity, impersonate(session, account, &token)?)),
        None => Ok((identity, token)),
    }
}

fn from_gcloud(environment: &Environment, gcloud: &Path, identity: String) -> CheckResult<(String, Secret)> {
    // A file for workload identity federation is read by gcloud, which knows only this variable.
    let file = environment.first(&KEY_FILES).map(|(_, path)| path).filter(|path| Path::new(path).is_file());
    let environment = &environment.with(file.map(|path| (DEFAULT_FILE, path)));
    let impersonated = environment.get(IMPERSONATE);
    let chain = impersonated.map(|account| [delegates(environment), vec![account.to_owned()]].concat());
    let flag = chain.map(|chain| format!("--impersonate-service-account={}", chain.join(",")));
    let print = |command: &[&str]| {
        let arguments: Vec<_> =
            command.iter().copied().chain(["print-access-token", "--quiet"]).chain(flag.as_deref()).collect();
        program::run(gcloud, &arguments, environment, SETTLE)
    };
    // The provider uses the first. The second may be another account, so it goes by another name.
    print(&["auth", "application-default"])
        .map(|token| (identity, token))
        .or_else(|_| Ok((impersonated.unwrap_or("your gcloud login").to_owned(), print(&["auth"])?)))
}

fn exchange(session: &CheckSession, variable: &str, text: &str) -> CheckResult<Secret> {
    let mut file: Value = serde_json::from_str(text).unwrap_or_default();
    let [key, client_secret, refresh_token] =
        ["private_key", "client_secret", "refresh_token"].map(|it| file.take_secret(it));
    let url = file["token_uri"].as_str().unwrap_or("https://oauth2.googleapis.com/token");
    let (endpoint, unusable) =
        (Endpoint::chosen(Store::Google, variable, url)?, || Unanswered::new(format!("cannot use {variable}"), SETTLE));
    let request = match (key, client_secret.zip(refresh_token)) {
        (Some(pem), _) => {
            let key = PrivateKeyDer::from_pem_slice(pem.as_bytes()).map_err(|_| unusable())?;
            let claims = json!({"iss": file["client_email"], "scope": SCOPE, "aud": url});
            let assertion =
                jwt::signed(json!({"kid": file["private_key_id"]}), claims, key.secret_der()).ok_or_else(unusable)?;
            endpoint.post_form(
                "",
                &[("grant_type", "urn:ietf:params:oauth:grant-type:jwt-bearer"), ("assertion", &assertion)],
            )
        }
        (_, Some((secret, token))) => {
            let client = ("client_id", file["client_id"].as_str().unwrap_or_default());
            endpoint.post_form(
                "",
                &[("grant_type", "refresh_token"), client, ("client_secret", &secret), ("refresh_token", &token)],
            )
        }
        _ => return Err(unusable()),
    };
    let reply = session.client.send(&request)?;
    let mut body = reply.json();
    body.take_secret("access_token").ok_or_else(|| match body["error"].as_str().and_then(plain) {
        Some(code) => Unanswered::new(
            format!("sign-in refused: {code}"),
            format!("check that the key in {variable} is still valid"),
        ),
        None => reply.foreign(),
    })
}

/// The service accounts through which the provider reaches the one that it impersonates, in their order.
fn delegates(environment: &Environment) -> Vec<String> {
    let listed = environment.provider.configured(DELEGATES).and_then(|list| serde_json::from_str(list).ok());
    let listed: Vec<String> = listed.unwrap_or_default();
    listed.iter().map(|account| account.trim_start_matches(ACCOUNTS).to_owned()).collect()
}

fn impersonate(session: &CheckSession, account: &str, token: &str) -> CheckResult<Secret> {
    const VARIABLE: &str = "GOOGLE_IAM_CREDENTIALS_CUSTOM_ENDPOINT";
    let endpoint = match session.environment.get(VARIABLE) {
        Some(url) => Endpoint::chosen(Store::Google, VARIABLE, url.trim_end_matches('/').trim_end_matches("/v1"))?,
        None => Endpoint::own(Store::Google, "iamcredentials.googleapis.com")?,
    };
    let path = format!("/v1/{ACCOUNTS}{}:generateAccessToken", encode(account));
    let delegates = delegates(session.environment);
    let names: Vec<_> = delegates.iter().map(|delegate| format!("{ACCOUNTS}{delegate}")).collect();
    let request = endpoint.post(&path, "application/json", json!({"scope": [SCOPE], "delegates": names}).to_string());
    session.client.send(&request.bearing(token))?.json().take_secret("accessToken").ok_or_else(|| {
        let next_step = if session.environment.provider.unknown().contains(&DELEGATES) {
            "the provider's delegates are not known. Give its variables with --var-file or --var".to_owned()
        } else if delegates.is_empty() {
            format!("grant roles/iam.serviceAccountTokenCreator on {account}")
        } else {
            let chain = delegates.join(", ");
            format!("check that you, and then {chain}, each have roles/iam.serviceAccountTokenCreator on the next, up to {account}")
        };
        Unanswered::new("the service account cannot be impersonated", next_step)
    })
}
