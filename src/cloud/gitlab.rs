//! The earlier versions of a state that GitLab keeps behind its http backend. It only reads.

use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use ureq::http::Uri;

use super::http::{TlsSettings, download};
use super::{Environment, Secret};
use crate::problem::{Problem, Result};

pub struct GitLabState<'a> {
    /// From the backend's own settings, never from a state. It can hold a credential.
    pub address: &'a str,
    pub username: Option<&'a str>,
    pub password: Option<&'a str>,
    pub environment: &'a Environment,
}

impl GitLabState<'_> {
    /// Another server behind an http backend may do anything with a path that it does not know, so none is sent there.
    pub fn has_gitlab_address(&self) -> bool {
        let path = self.address.split('?').next().unwrap_or_default().trim_end_matches('/');
        path.rsplit_once("/terraform/state/").is_some_and(|(_, name)| !name.contains('/'))
    }

    /// `None` for one that was deleted.
    pub fn version(&self, serial: &str) -> Result<Option<Vec<u8>>> {
        let (path, query) = self.address.split_at(self.address.find('?').unwrap_or(self.address.len()));
        let url = format!("{}/versions/{serial}{query}", path.trim_end_matches('/'));
        let login = self.username.map(|name| Secret::new(format!("{name}:{}", self.password.unwrap_or_default())));
        let authorization = login.map(|login| Secret::new(format!("Basic {}", STANDARD.encode(&*login))));
        let host = url.parse::<Uri>().ok().and_then(|uri| uri.host().map(str::to_owned)).unwrap_or_default();
        let reply =
            download(&url, authorization.as_deref().map(String::as_str), TlsSettings::default(), self.environment);
        let reply = reply.map_err(|fault| fault.doubt(&host));
        match reply
            .map_err(|doubt| Problem::new(format!("GitLab could not be asked: {}", doubt.why), doubt.next_step))?
        {
            reply if reply.status == 200 => Ok(Some(reply.body.as_bytes().to_vec())),
            reply if matches!(reply.status, 204 | 404) => Ok(None),
            reply => Err(Problem::new(
                format!("GitLab answered {} for an earlier version", reply.status),
                "check that the backend's user has the Developer role, and its token the scope read_api",
            )),
        }
    }
}
