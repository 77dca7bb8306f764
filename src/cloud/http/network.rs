//! The real transport.

use std::io::ErrorKind;
use std::time::Duration;

use ureq::http::{self, Uri};
use ureq::tls::TlsConfig;
use ureq::{Agent, Error, Proxy};

use super::{Reply, Request, TlsSettings, Transport, TransportError, proxy, trust};
use crate::cloud::memo::Memo;
use crate::cloud::registry::api_of;
use crate::cloud::{Environment, Secret};
use crate::state::SIZE_LIMIT;
use crate::stores::Store;

const REPLY_LIMIT: u64 = 10 << 20;

pub struct Network<'a> {
    environment: &'a Environment,
    /// How many connections to one host are kept.
    width: usize,
    /// One for each store, proxy variable and use of TLS. Each keeps its connections. A session has one route at most.
    agents: Memo<(Store, Option<&'static str>, bool), Result<Agent, TransportError>>,
}

/// For one exchange.
pub fn time_limit(environment: &Environment) -> Duration {
    environment.milliseconds("TFMEND_TIMEOUT_MS", 15_000)
}

impl<'a> Network<'a> {
    pub fn new(environment: &'a Environment, width: usize) -> Self {
        Self { environment, width, agents: Memo::default() }
    }
}

impl Transport for Network<'_> {
    fn exchange(&self, request: &Request) -> Result<Reply, TransportError> {
        let uri: Uri = request.url.parse().map_err(|_| TransportError::Setting("the endpoint"))?;
        let is_tls = uri.scheme_str() == Some("https");
        let proxy = proxy::variable_for(&uri, self.environment);
        let own_proxy = request.route.as_ref().and_then(|route| route.proxy.as_ref());
        let is_proxied = proxy.is_some() || own_proxy.is_some();
        let agent = self.agents.get((request.store, proxy, is_tls), || {
            let tls = match &request.route {
                Some(route) if is_tls => trust::of_route(route, self.environment)?,
                _ => trust::settings(is_tls.then(|| api_of(request.store).tls_settings()), self.environment)?,
            };
            let proxy = match own_proxy {
                Some(url) => Some(proxy::at(url).ok_or(TransportError::Setting("the proxy's URL"))?),
                None => proxy.map(|variable| proxy::named_by(variable, self.environment)).transpose()?,
            };
            Ok(agent(self.environment, proxy, tls, self.width))
        })?;
        let head = http::Request::builder().method(request.method).uri(uri);
        let head = request.headers.iter().fold(head, |head, (name, value)| head.header(name, value.as_str()));
        let sent = match request.method {
            "GET" => head.body(()).map(|get| agent.run(get)),
            _ => head.body(request.body.as_bytes()).map(|post| agent.run(post)),
        };
        reply(sent.map_err(|_| TransportError::Setting("the token's characters"))?, is_proxied, REPLY_LIMIT)
    }
}

/// One `GET` that is for no store, and whose reply can be as large as a state.
pub fn download(
    url: &str,
    authorization: Option<&str>,
    tls: TlsSettings,
    environment: &Environment,
) -> Result<Reply, TransportError> {
    let uri: Uri = url.parse().map_err(|_| TransportError::Setting("the backend's address"))?;
    let proxy = proxy::variable_for(&uri, environment);
    let proxy = proxy.map(|variable| proxy::named_by(variable, environment)).transpose()?;
    let tls = trust::settings((uri.scheme_str() == Some("https")).then_some(tls), environment)?;
    let mut request = agent(environment, proxy.clone(), tls, 1).get(uri);
    if let Some(credential) = authorization {
        request = request.header("authorization", credential);
    }
    reply(
        request.config().timeout_global(Some(20 * time_limit(environment))).build().call(),
        proxy.is_some(),
        SIZE_LIMIT,
    )
}

fn agent(environment: &Environment, proxy: Option<Proxy>, tls: TlsConfig, width: usize) -> Agent {
    let config = Agent::config_builder()
        .max_redirects(0)
        .http_status_as_error(false)
        .timeout_global(Some(time_limit(environment)))
        .max_idle_connections(8 * width)
        .max_idle_connections_per_host(width)
        .user_agent(concat!("tfmend/", env!("CARGO_PKG_VERSION")))
        .proxy(proxy)
        .tls_config(tls);
    config.build().new_agent()
}

fn reply(
    sent: Result<http::Response<ureq::Body>, Error>,
    is_proxied: bool,
    limit: u64,
) -> Result<Reply, TransportError> {
    let fault = |error| fault(error, is_proxied);
    let mut response = sent.map_err(fault)?;
    let body = response.body_mut().with_config().limit(limit).read_to_vec().map_err(fault)?;
    let headers = response.headers().iter();
    Ok(Reply {
        status: response.status().as_u16(),
        headers: headers.filter_map(|(name, value)| Some((name.to_string(), value.to_str().ok()?.into()))).collect(),
        body: Secret::new(String::from_utf8(body).unwrap_or_default()),
    })
}

fn fault(error: Error, is_proxied: bool) -> TransportError {
    let is_unresolved = |error: &Error| match error {
        // The standard library gives a failed look-up no kind of its own.
        Error::Io(error) => error.to_string().contains("failed to lookup") || error.raw_os_error() == Some(11001),
        other => matches!(other, Error::HostNotFound),
    };
    match error {
        Error::BodyExceedsLimit(_) => TransportError::TooLarge,
        Error::Timeout(_) => TransportError::TimedOut,
        Error::Tls(_) | Error::Rustls(_) | Error::Pem(_) => TransportError::Tls,
        Error::Io(error) if error.get_ref().is_some_and(|inner| inner.is::<rustls::Error>()) => TransportError::Tls,
        Error::Io(error) if error.kind() == ErrorKind::TimedOut => TransportError::TimedOut,
        Error::ConnectProxyFailed(reason) if ["502", "503", "504"].iter().any(|code| reason.contains(code)) => {
            TransportError::Gateway
        }
        Error::ConnectProxyFailed(_) => TransportError::Proxy,
        // Behind a proxy, only the proxy's own name is looked up and connected to.
        Error::Io(error) if is_proxied && error.kind() == ErrorKind::ConnectionRefused => TransportError::Proxy,
        error if is_unresolved(&error) && is_proxied => TransportError::Proxy,
        error if is_unresolved(&error) => TransportError::NoSuchHost,
        _ => TransportError::Connection,
    }
}
