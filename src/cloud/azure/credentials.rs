//! Tokens, from the provider's `ARM_*` variables or else from `az`.

use std::path::PathBuf;

use serde_json::Value;

use crate::cloud::doubt::{CheckResult, Unanswered, plain};
use crate::cloud::http::{Endpoint, Fields, encode};
use crate::cloud::memo::Memo;
use crate::cloud::session::CheckSession;
use crate::cloud::{Environment, Secret, program};
use crate::stores::Store;
use crate::stores::azure::Cloud;

/// `ARM_ENVIRONMENT`, and that cloud's login and Resource Manager hosts.
const CLOUDS: [(&str, Cloud, &str, &str); 3] = [
    ("public", Cloud::Public, "login.microsoftonline.com", "management.azure.com"),
    ("usgovernment", Cloud::UsGovernment, "login.microsoftonline.us", "management.usgovcloudapi.net"),
    ("china", Cloud::China, "login.chinacloudapi.cn", "management.chinacloudapi.cn"),
];

const SETTLE: &str = "run `az login`, or set ARM_TENANT_ID, ARM_CLIENT_ID and ARM_CLIENT_SECRET or ARM_OIDC_TOKEN; \
                      a managed identity or a certificate is reached through `az login`";

enum CredentialSource {
    /// The variable that holds it, or names its file.
    ClientSecret(&'static str),
    Assertion(&'static str),
    /// The variable with the URL at which a CI system hands out an OIDC token.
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

fn source(environment: &Environment) -> Option<CredentialSource> {
    let first = |names: &[&'static str]| environment.first(names).map(|(name, _)| name);
    let when = |switch, names| first(names).filter(|_| environment.is_on(switch));
    first(&["ARM_CLIENT_SECRET", "ARM_CLIENT_SECRET_FILE_PATH"])
        .map(CredentialSource::ClientSecret)
        .or(first(&["ARM_OIDC_TOKEN", "ARM_OIDC_TOKEN_FILE_PATH"]).map(CredentialSource::Assertion))
        .or(when("ARM_USE_AKS_WORKLOAD_IDENTITY", &["AZURE_FEDERATED_TOKEN_FILE"]).map(CredentialSource::Assertion))
        .or(when("ARM_USE_OIDC", &["ARM_OIDC_REQUEST_URL", "ACTIONS_ID_TOKEN_REQUEST_URL"])
            .map(CredentialSource::AssertionUrl))
        .or_else(|| program::find("az", environment).map(CredentialSource::Cli))
}

fn value(environment: &Environment, names: &[&str]) -> CheckResult<Secret> {
    match environment.first(names) {
        Some((name, _)) if name.contains("_FILE") => environment.file(name),
        Some((_, value)) => Ok(Secret::new(value.trim().to_owned())),
        None => Err(Unanswered::new(format!("{} is not set", names[0]), SETTLE)),
    }
}

fn client_id(environment: &Environment) -> CheckResult<Secret> {
    value(environment, &["ARM_CLIENT_ID", "ARM_CLIENT_ID_FILE_PATH", "AZURE_CLIENT_ID"])
}

impl<'a> Login<'a> {
    pub fn new(session: &'a CheckSession<'a>) -> CheckResult<Self> {
        let environment = session.environment;
        let name = environment.get("ARM_ENVIRONMENT").unwrap_or("public").to_ascii_lowercase();
        let known = CLOUDS.into_iter().find(|cloud| match environment.get("ARM_METADATA_HOSTNAME") {
            Some(host) => host.eq_ignore_ascii_case(cloud.3),
            None => name == cloud.0 || (name == "global" && cloud.1 == Cloud::Public),
        });
        let (_, cloud, login_host, arm_host) = known.ok_or_else(|| {
            let next_step = "set ARM_ENVIRONMENT to public, usgovernment or china, and unset ARM_METADATA_HOSTNAME";
            Unanswered::new("this Azure cloud is not supported", next_step)
        })?;
        let source = source(environment).ok_or_else(|| Unanswered::new("no Azure credentials", SETTLE))?;
        Ok(Self { cloud, arm_host, login_host, session, source, tokens: Memo::default() })
    }

    pub fn token(&self, audience: &str) -> CheckResult<Secret> {
        let (environment, scope) = (self.session.environment, format!("https://{audience}/.default"));
        let asserting = |assertion: Secret| {
            let kind = ("client_assertion_type", "urn:ietf:params:oauth:client-assertion-type:jwt-bearer");
            self.exchange(&scope, &[kind, ("client_assertion", &assertion)])
        };
        self.tokens.get(audience.to_owned(), || match &self.source {
            CredentialSource::ClientSecret(name) => {
                self.exchange(&scope, &[("client_secret", &value(environment, &[name])?)])
            }
            CredentialSource::Assertion(name) => asserting(value(environment, &[name])?),
            CredentialSource::AssertionUrl(name) => asserting(self.request_assertion(name)?),
            CredentialSource::Cli(az) => {
                let mut arguments = vec!["account", "get-access-token", "--scope", &scope, "--output", "json"];
                // az refuses the two together.
                let tenant = environment.get("ARM_TENANT_ID").map(|id| ["--tenant", id]);
                let subscription = environment.get("ARM_SUBSCRIPTION_ID").map(|id| ["--subscription", id]);
                arguments.extend(tenant.or(subscription).into_iter().flatten());
                let output = program::run(az, &arguments, environment, SETTLE)?;
                let token = serde_json::from_str::<Value>(&output).unwrap_or_default().take_secret("accessToken");
                token.ok_or_else(|| Unanswered::new("az gave no credentials", SETTLE))
            }
        })
    }

    fn exchange(&self, scope: &str, proof: &[(&str, &str)]) -> CheckResult<Secret> {
        let environment = self.session.environment;
        let (tenant, client) = (value(environment, &["ARM_TENANT_ID", "AZURE_TENANT_ID"])?, client_id(environment)?);
        let fields =
            [&[("grant_type", "client_credentials"), ("client_id", &client), ("scope", scope)], proof].concat();
        let path = format!("/{}/oauth2/v2.0/token", encode(&tenant));
        let reply =
            self.session.client.send(&Endpoint::own(Store::Azure, self.login_host)?.post_form(&path, &fields))?;
        let mut body = reply.json();
        body.take_secret("access_token").ok_or_else(|| match body["error"].as_str().and_then(plain) {
            Some(code) => Unanswered::new(
                format!("sign-in refused: {code}"),
                "check ARM_TENANT_ID, ARM_CLIENT_ID, and that ARM_CLIENT_SECRET or the OIDC token has not expired",
            ),
            None => reply.foreign(),
        })
    }

    fn request_assertion(&self, variable: &str) -> CheckResult<Secret> {
        let environment = self.session.environment;
        let url = value(environment, &[variable])?;
        let bearer = value(environment, &["ARM_OIDC_REQUEST_TOKEN", "ACTIONS_ID_TOKEN_REQUEST_TOKEN"])?;
        let query =
            format!("{}audience={}", if url.contains('?') { '&' } else { '?' }, encode("api://AzureADTokenExchange"));
        let request = Endpoint::chosen(Store::Azure, variable, &url)?.get(&query).bearing(&bearer);
        self.session.client.send(&request)?.json().take_secret("value").ok_or_else(|| {
            Unanswered::new("the CI system gave no OIDC token", format!("check {variable}, or set ARM_OIDC_TOKEN"))
        })
    }
}
