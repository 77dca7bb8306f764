//! Tokens, from the provider's `ARM_*` variables or else from `az`.

use std::path::{Path, PathBuf};

use serde_json::Value;

use super::certificate;
use crate::cloud::doubt::{CheckResult, Unanswered, plain};
use crate::cloud::http::{Endpoint, Fields, encode};
use crate::cloud::memo::Memo;
use crate::cloud::session::CheckSession;
use crate::cloud::{Environment, Secret, program};
use crate::stores::Store;
use crate::stores::azure::Cloud;

/// Each cloud's login and Resource Manager hosts.
const CLOUDS: [(Cloud, &str, &str); 4] = [
    (Cloud::Public, "login.microsoftonline.com", "management.azure.com"),
    (Cloud::UsGovernment, "login.microsoftonline.us", "management.usgovcloudapi.net"),
    (Cloud::China, "login.chinacloudapi.cn", "management.chinacloudapi.cn"),
    (Cloud::Bleu, "login.sovcloud-identity.fr", "management.sovcloud-api.fr"),
];
const SETTLE: &str = "run `az login`, or set ARM_TENANT_ID, ARM_CLIENT_ID and a secret, a certificate or an OIDC token, \
    as for Terraform. A managed identity is reached through `az login --identity`";
const TENANT: [&str; 2] = ["ARM_TENANT_ID", "AZURE_TENANT_ID"];
const REQUEST_TOKEN: [&str; 3] = ["ARM_OIDC_REQUEST_TOKEN", "ACTIONS_ID_TOKEN_REQUEST_TOKEN", "SYSTEM_ACCESSTOKEN"];
const SERVICE_CONNECTION: [&str; 3] = [
    "ARM_ADO_PIPELINE_SERVICE_CONNECTION_ID",
    "ARM_OIDC_AZURE_SERVICE_CONNECTION_ID",
    "AZURESUBSCRIPTION_SERVICE_CONNECTION_ID",
];

/// Each but the last has the variable that holds the credential, or its file's name.
enum CredentialSource {
    Certificate(&'static str),
    ClientSecret(&'static str),
    Assertion(&'static str),
    /// The URL at which a CI system hands out an OIDC token.
    AssertionUrl(&'static str),
    Cli(PathBuf),
}

pub struct Login<'a> {
    pub cloud: Cloud,
    pub arm_host: &'static str,
    login_host: &'static str,
    session: &'a CheckSession<'a>,
    source: CredentialSource,
    tokens: Memo<String, CheckResult<Secret>>,
}

pub fn hint(environment: &Environment) -> Option<String> {
    Some(match source(environment)? {
        CredentialSource::Cli(_) => "your az login".to_owned(),
        _ => client_id(environment).map_or("an Azure client".to_owned(), |id| format!("Azure client {:.8}", *id)),
    })
}

/// In the provider's order. A source that is incomplete is passed over.
fn source(environment: &Environment) -> Option<CredentialSource> {
    let first = |names: &[&'static str]| environment.first(names).map(|(name, _)| name);
    let when = |switch, names| first(names).filter(|_| environment.is_on(switch));
    let token = || first(&["ARM_OIDC_TOKEN", "ARM_OIDC_TOKEN_FILE_PATH"]).map(CredentialSource::Assertion);
    let of_client = first(&["ARM_CLIENT_CERTIFICATE", "ARM_CLIENT_CERTIFICATE_PATH"])
        .map(CredentialSource::Certificate)
        .or(first(&["ARM_CLIENT_SECRET", "ARM_CLIENT_SECRET_FILE_PATH"]).map(CredentialSource::ClientSecret))
        .or(token().filter(|_| environment.is_on("ARM_USE_OIDC")))
        .or(when("ARM_USE_AKS_WORKLOAD_IDENTITY", &["AZURE_FEDERATED_TOKEN_FILE"]).map(CredentialSource::Assertion))
        .or(when("ARM_USE_OIDC", &["ARM_OIDC_REQUEST_URL", "ACTIONS_ID_TOKEN_REQUEST_URL", "SYSTEM_OIDCREQUESTURI"])
            .filter(|_| first(&REQUEST_TOKEN).is_some())
            .map(CredentialSource::AssertionUrl));
    let cli = || program::find("az", environment).map(CredentialSource::Cli);
    match client_id(environment).is_ok() && first(&TENANT).is_some() {
        true => of_client.or_else(cli).or_else(token),
        // Without `az`, the incomplete source says what it lacks.
        false => cli().or(of_client).or_else(token),
    }
}

fn value(environment: &Environment, names: &[&str]) -> CheckResult<Secret> {
    match environment.first(names) {
        Some((name, _)) if name.contains("_FILE") => environment.file(name),
        Some((_, value)) => Ok(Secret::new(value.trim().to_owned())),
        None => Err(Unanswered::new(format!("{} is not set", names[0]), SETTLE)),
    }
}

pub fn client_id(environment: &Environment) -> CheckResult<Secret> {
    value(environment, &["ARM_CLIENT_ID", "ARM_CLIENT_ID_FILE_PATH", "AZURE_CLIENT_ID"])
}

pub fn tenant(environment: &Environment) -> CheckResult<Secret> {
    value(environment, &TENANT)
}

/// With its login and Resource Manager hosts.
pub fn cloud_of(environment: &Environment) -> Option<(Cloud, &'static str, &'static str)> {
    let named = Cloud::named(environment.get("ARM_ENVIRONMENT").unwrap_or("public"));
    let metadata_host = environment.get("ARM_METADATA_HOSTNAME");
    CLOUDS.into_iter().find(|(cloud, _, arm_host)| match metadata_host {
        Some(host) => host.eq_ignore_ascii_case(arm_host),
        None => named == Some(*cloud),
    })
}

pub fn has_client(environment: &Environment) -> bool {
    source(environment).is_some_and(|source| !matches!(source, CredentialSource::Cli(_)))
}

fn token_path(environment: &Environment) -> CheckResult<String> {
    Ok(format!("/{}/oauth2/v2.0/token", encode(&tenant(environment)?)))
}

fn token_from_cli(az: &Path, scope: &str, environment: &Environment) -> CheckResult<Secret> {
    let mut arguments = vec!["account", "get-access-token", "--scope", scope, "--output", "json"];
    // az refuses the two together. The subscription also chooses among several accounts.
    let tenant = environment.get("ARM_TENANT_ID").map(|id| ["--tenant", id]);
    let subscription = environment.get("ARM_SUBSCRIPTION_ID").map(|id| ["--subscription", id]);
    arguments.extend(subscription.or(tenant).into_iter().flatten());
    let output = program::run(az, &arguments, environment, SETTLE)?;
    let token = serde_json::from_str::<Value>(&output).unwrap_or_default().take_secret("accessToken");
    token.ok_or_else(|| Unanswered::new("az gave no credentials", SETTLE))
}

impl<'a> Login<'a> {
    pub fn new(session: &'a CheckSession<'a>) -> CheckResult<Self> {
        let environment = session.environment;
        let (cloud, login_host, arm_host) = cloud_of(environment).ok_or_else(|| {
            let next_step =
                "tfmend knows the environments public, usgovernment, china and bleu. Check this one with `az keyvault`";
            Unanswered::new("this Azure cloud is not supported", next_step)
        })?;
        let source = source(environment).ok_or_else(|| Unanswered::new("no Azure credentials", SETTLE))?;
        Ok(Self { cloud, arm_host, login_host, session, source, tokens: Memo::default() })
    }

    pub fn token(&self, audience: &str) -> CheckResult<Secret> {
        let scope = format!("https://{audience}/.default");
        self.tokens.get(audience.to_owned(), || {
            if let CredentialSource::Cli(az) = &self.source {
                return token_from_cli(az, &scope, self.session.environment);
            }
            let (proof, is_assertion) = self.proof()?;
            if !is_assertion {
                return self.exchange(&scope, &[("client_secret", &proof)]);
            }
            let kind = ("client_assertion_type", "urn:ietf:params:oauth:client-assertion-type:jwt-bearer");
            self.exchange(&scope, &[kind, ("client_assertion", &proof)])
        })
    }

    /// What the client signs in with, and whether that is an assertion rather than its secret.
    pub fn proof(&self) -> CheckResult<(Secret, bool)> {
        let environment = self.session.environment;
        let proof = match &self.source {
            CredentialSource::ClientSecret(name) | CredentialSource::Assertion(name) => value(environment, &[name])?,
            CredentialSource::Certificate(name) => certificate::assertion(
                environment,
                name,
                &client_id(environment)?,
                &format!("https://{}{}", self.login_host, token_path(environment)?),
            )?,
            CredentialSource::AssertionUrl(name) => self.request_assertion(name)?,
            CredentialSource::Cli(_) => return Err(Unanswered::new("no Azure client", SETTLE)),
        };
        Ok((proof, !matches!(self.source, CredentialSource::ClientSecret(_))))
    }

    fn exchange(&self, scope: &str, proof: &[(&str, &str)]) -> CheckResult<Secret> {
        let environment = self.session.environment;
        let (path, client) = (token_path(environment)?, client_id(environment)?);
        let fields =
            [&[("grant_type", "client_credentials"), ("client_id", &client), ("scope", scope)], proof].concat();
        let reply =
            self.session.client.send(&Endpoint::own(Store::Azure, self.login_host)?.post_form(&path, &fields))?;
        let mut body = reply.json();
        body.take_secret("access_token").ok_or_else(|| match body["error"].as_str().and_then(plain) {
            Some(code) => Unanswered::new(
                format!("sign-in refused: {code}"),
                "check ARM_TENANT_ID, ARM_CLIENT_ID, and that the secret, the certificate or the OIDC token has not expired",
            ),
            None => reply.foreign(),
        })
    }

    fn request_assertion(&self, variable: &str) -> CheckResult<Secret> {
        let environment = self.session.environment;
        let url = value(environment, &[variable])?;
        let (endpoint, joiner) =
            (Endpoint::chosen(Store::Azure, variable, &url)?, if url.contains('?') { '&' } else { '?' });
        let audience = format!("{joiner}audience={}", encode("api://AzureADTokenExchange"));
        let (request, field) = match environment.first(&SERVICE_CONNECTION) {
            Some((_, id)) => {
                let version = if url.contains("api-version=") { "" } else { "&api-version=7.1" };
                let query = format!("{audience}{version}&serviceConnectionId={}", encode(id));
                (endpoint.post(&query, "application/json", String::new()), "oidcToken")
            }
            None => (endpoint.get(&audience), "value"),
        };
        let request = request.bearing(&value(environment, &REQUEST_TOKEN)?);
        self.session.client.send(&request)?.json().take_secret(field).ok_or_else(|| {
            Unanswered::new("the CI system gave no OIDC token", format!("check {variable}, or set ARM_OIDC_TOKEN"))
        })
    }
}
