//! Choosing a proxy by the URL's scheme and `NO_PROXY`, as Terraform does.

use std::net::IpAddr;

use ureq::http::Uri;
use ureq::{Proxy, ProxyProtocol};

use super::TransportError;
use crate::cloud::Environment;

pub fn variable_for(uri: &Uri, environment: &Environment) -> Option<&'static str> {
    let host = uri.host()?.trim_matches(['[', ']']).to_ascii_lowercase();
    let (default_port, [upper, lower]) = match uri.scheme_str() {
        Some("https") => (443, ["HTTPS_PROXY", "https_proxy"]),
        _ => (80, ["HTTP_PROXY", "http_proxy"]),
    };
    let port = format!(":{}", uri.port_u16().unwrap_or(default_port));
    let exempt = environment.first(&["NO_PROXY", "no_proxy"]).map_or("", |(_, list)| list).to_ascii_lowercase();
    let is_direct = host == "localhost"
        || host.parse().is_ok_and(|address: IpAddr| address.is_loopback())
        || exempt.split(',').map(str::trim).any(|entry| covers(entry.strip_suffix(&port).unwrap_or(entry), &host));
    environment.first(&[upper, lower, "ALL_PROXY", "all_proxy"]).filter(|_| !is_direct).map(|(name, _)| name)
}

pub fn named_by(variable: &'static str, environment: &Environment) -> Result<Proxy, TransportError> {
    environment.get(variable).and_then(at).ok_or(TransportError::Setting(variable))
}

pub fn at(url: &str) -> Option<Proxy> {
    // ureq is built without SOCKS, and panics when given it.
    Proxy::new(url).ok().filter(|proxy| matches!(proxy.protocol(), ProxyProtocol::Http | ProxyProtocol::Https))
}

fn covers(entry: &str, host: &str) -> bool {
    let domain = entry.trim_start_matches(['*', '.']);
    let in_domain = || host.strip_suffix(domain).is_some_and(|rest| rest.is_empty() || rest.ends_with('.'));
    entry == "*" || (!domain.is_empty() && in_domain()) || in_network(entry, host) == Some(true)
}

fn in_network(entry: &str, host: &str) -> Option<bool> {
    let (network, length) = entry.split_once('/')?;
    let differing = match (network.parse().ok()?, host.parse().ok()?) {
        (IpAddr::V4(a), IpAddr::V4(b)) => (a.to_bits() ^ b.to_bits()).leading_zeros(),
        (IpAddr::V6(a), IpAddr::V6(b)) => (a.to_bits() ^ b.to_bits()).leading_zeros(),
        _ => return None,
    };
    Some(differing >= length.parse().ok()?)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_scheme_and_the_exemptions_choose_the_proxy() {
        let environment: Environment =
            [("HTTPS_PROXY", "a"), ("all_proxy", "b"), ("NO_PROXY", ".corp.test, vault.test:8200,10.1.0.0/16")]
                .map(|(name, value)| (name.to_owned(), value.to_owned()))
                .into_iter()
                .collect();
        for (url, variable) in [
            ("https://kv.vault.azure.net", Some("HTTPS_PROXY")),
            ("http://vault.test", Some("all_proxy")),
            ("https://vault.test:8200", None),
            ("https://a.corp.test", None),
            ("https://notcorp.test", Some("HTTPS_PROXY")),
            ("https://10.1.2.3", None),
            ("https://10.2.2.3", Some("HTTPS_PROXY")),
            ("http://[::1]:8200", None),
        ] {
            assert_eq!(variable_for(&url.parse().unwrap(), &environment), variable, "{url}");
        }
    }
}
