//! One request and its reply, apart from how they travel.

use std::sync::Arc;

use serde_json::Value;

use super::ServerRoute;
use crate::cloud::Secret;
use crate::cloud::doubt::Unanswered;
use crate::stores::Store;

/// One exchange, with no retry and no redirect.
pub trait Transport: Sync {
    fn exchange(&self, request: &Request) -> Result<Reply, TransportError>;
}

/// It has no `Debug`, as it carries credentials.
#[derive(Clone)]
pub struct Request {
    pub store: Store,
    pub method: &'static str,
    pub url: String,
    /// Names are in lower case.
    pub headers: Vec<(String, Secret)>,
    pub body: Secret,
    pub(in crate::cloud) route: Option<Arc<ServerRoute>>,
}

#[derive(Clone)]
pub struct Reply {
    pub status: u16,
    pub headers: Vec<(String, String)>,
    pub body: Secret,
}

/// Why there was no reply.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum TransportError {
    /// The name does not resolve.
    NoSuchHost,
    /// The proxy answered 502, 503 or 504. It does so both for a host that does not exist and in an outage.
    Gateway,
    /// The connection was refused or broke off.
    Connection,
    /// The proxy is down, or will not carry the request.
    Proxy,
    TimedOut,
    Tls,
    TooLarge,
    /// The named setting cannot be used.
    Setting(&'static str),
}

impl Request {
    /// With its port, if the URL has one.
    pub fn host(&self) -> &str {
        self.after_scheme().split(['/', '?']).next().unwrap_or_default()
    }

    pub fn path(&self) -> &str {
        self.after_scheme()[self.host().len()..].split('?').next().unwrap_or_default()
    }

    pub fn query(&self) -> &str {
        self.url.split_once('?').map_or("", |(_, query)| query)
    }

    pub fn header(&self, name: &str) -> Option<&str> {
        self.headers.iter().find(|(held, _)| held == name).map(|(_, value)| value.as_str())
    }

    pub(in crate::cloud) fn with(mut self, name: &str, value: &str) -> Self {
        self.headers.push((name.to_owned(), Secret::new(value.to_owned())));
        self
    }

    pub(in crate::cloud) fn bearing(self, token: &str) -> Self {
        self.with("authorization", &Secret::new(["Bearer ", token].concat()))
    }

    fn after_scheme(&self) -> &str {
        self.url.split_once("://").map_or(&self.url, |(_, rest)| rest)
    }
}

impl Reply {
    pub fn new(status: u16, body: impl ToString) -> Self {
        Self { status, headers: Vec::new(), body: Secret::new(body.to_string()) }
    }

    pub fn with(mut self, name: &str, value: &str) -> Self {
        self.headers.push((name.to_owned(), value.to_owned()));
        self
    }

    pub(in crate::cloud) fn header(&self, name: &str) -> Option<&str> {
        self.headers.iter().find(|(held, _)| held.eq_ignore_ascii_case(name)).map(|(_, value)| value.as_str())
    }

    /// `Null` if it is not JSON.
    pub(in crate::cloud) fn json(&self) -> Value {
        serde_json::from_str(&self.body).unwrap_or_default()
    }

    /// For an error that is not in the store's own words.
    pub(in crate::cloud) fn foreign(&self) -> Unanswered {
        let doubt = Unanswered::malformed();
        Unanswered { why: format!("{}: {}", self.status, doubt.why), ..doubt }
    }
}

impl TransportError {
    pub(in crate::cloud) fn doubt(&self, host: &str) -> Unanswered {
        let reach = format!("run this where {host} can be reached: check the VPN, private DNS and HTTPS_PROXY");
        match self {
            Self::NoSuchHost => Unanswered::new("the host was not found", reach),
            Self::Gateway => Unanswered::new("the proxy could not reach the host", reach),
            Self::Connection => Unanswered::new("the connection failed", reach),
            Self::TimedOut => Unanswered::new("no reply in time", reach),
            Self::Proxy => Unanswered::new(
                "the proxy did not let it through",
                format!("check HTTPS_PROXY and NO_PROXY for {host}"),
            ),
            Self::Tls => Unanswered::new(
                "the TLS handshake failed",
                format!(
                    "put the authority that signs {host} in SSL_CERT_FILE, AWS_CA_BUNDLE, VAULT_CACERT or the kubeconfig"
                ),
            ),
            Self::TooLarge => Unanswered::new("the reply is too large", "check this one with the store's own CLI"),
            Self::Setting(name) => Unanswered::new(format!("cannot use {name}"), format!("correct {name}")),
        }
    }
}
