//! Where a credential may go. Every request starts from an `Endpoint`, and there are two ways to get one.

use std::sync::{Arc, LazyLock};

use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, utf8_percent_encode};
use regex::Regex;
use ureq::http::Uri;

use super::{Request, ServerRoute};
use crate::cloud::Secret;
use crate::cloud::doubt::{CheckResult, Unanswered};
use crate::cloud::registry::api_of;
use crate::stores::Store;

#[allow(clippy::expect_used, reason = "the patterns are constants")]
static OWN_HOSTS: LazyLock<Vec<(Store, Regex)>> = LazyLock::new(|| {
    let whole = |pattern| Regex::new(&format!("^{pattern}$")).expect("a store's host pattern is valid");
    let of_store = |store| api_of(store).own_hosts().iter().map(move |pattern| (store, whole(pattern)));
    Store::ALL.into_iter().flat_map(of_store).collect()
});

#[derive(Clone)]
pub struct Endpoint {
    store: Store,
    base: String,
    route: Option<Arc<ServerRoute>>,
}

impl Endpoint {
    /// One of the cloud's own hosts. Parts of the name may come from a state.
    pub fn own(store: Store, host: &str) -> CheckResult<Self> {
        if OWN_HOSTS.iter().any(|(owner, pattern)| *owner == store && pattern.is_match(host)) {
            return Ok(Self { store, base: format!("https://{host}"), route: None });
        }
        Err(Unanswered::new(format!("not one of {store}'s known hosts"), "check this one with the cloud's own CLI"))
    }

    /// A URL from the operator's own settings, which alone may use plain HTTP or another port.
    pub fn chosen(store: Store, setting: &str, url: &str) -> CheckResult<Self> {
        let is_usable = |uri: Uri| {
            matches!(uri.scheme_str(), Some("http" | "https"))
                && uri.authority().is_some_and(|authority| !authority.as_str().contains('@'))
        };
        let base = url.trim().trim_end_matches('/').to_owned();
        if base.parse().is_ok_and(is_usable) {
            return Ok(Self { store, base, route: None });
        }
        Err(Unanswered::new("the endpoint is not a usable URL", format!("set {setting} to https://HOST[:PORT]")))
    }

    pub fn by(self, route: ServerRoute) -> Self {
        Self { route: Some(Arc::new(route)), ..self }
    }

    pub fn base(&self) -> &str {
        &self.base
    }

    pub fn get(&self, path: &str) -> Request {
        let url = [&self.base, path].concat();
        Request {
            store: self.store,
            method: "GET",
            url,
            headers: Vec::new(),
            body: Secret::default(),
            route: self.route.clone(),
        }
    }

    pub fn post(&self, path: &str, content_type: &str, body: String) -> Request {
        Request { method: "POST", body: Secret::new(body), ..self.get(path) }.with("content-type", content_type)
    }

    pub fn post_form(&self, path: &str, fields: &[(&str, &str)]) -> Request {
        self.post(path, "application/x-www-form-urlencoded", form(fields))
    }
}

pub fn encode(text: &str) -> impl Iterator<Item = &str> + std::fmt::Display {
    const RESERVED: &AsciiSet = &NON_ALPHANUMERIC.remove(b'-').remove(b'_').remove(b'.').remove(b'~');
    utf8_percent_encode(text, RESERVED)
}

fn form(fields: &[(&str, &str)]) -> String {
    // Sized once, so that growing leaves no copy of a secret behind.
    let mut text = String::with_capacity(fields.iter().map(|(name, value)| name.len() + 3 * value.len() + 2).sum());
    for (name, value) in fields {
        text.extend([if text.is_empty() { "" } else { "&" }, name, "="]);
        text.extend(encode(value));
    }
    text
}
