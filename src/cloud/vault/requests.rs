//! Every request that Vault can be sent, and how its errors read. Only `value` returns a value.

use percent_encoding::{AsciiSet, CONTROLS, utf8_percent_encode};
use serde_json::Value;

use super::credentials;
use crate::cloud::Secret;
use crate::cloud::doubt::{CheckResult, Unanswered};
use crate::cloud::http::{Endpoint, Fields};
use crate::cloud::session::CheckSession;
use crate::state::Node;
use crate::stores::vault::Target;

pub struct Api<'a> {
    pub session: &'a CheckSession<'a>,
    server: Endpoint,
    token: Secret,
}

/// A mount, as the server describes it.
#[derive(Clone)]
pub struct Mount {
    /// A prefix of the path that was asked about, without its last slash.
    pub path: String,
    pub accessor: Option<String>,
    pub engine: Engine,
}

#[derive(Clone)]
pub enum Engine {
    Kv1,
    Kv2(Versioned),
    Pki(Pki),
    Other,
}

/// Proof that a mount is of version 2. On version 1, reading `metadata/…` would return a value.
#[derive(Clone)]
pub struct Versioned {
    mount: String,
}

/// Proof that a mount is a PKI engine. On a key-value engine, reading `cert/…` would return a value.
#[derive(Clone)]
pub struct Pki {
    mount: String,
}

pub enum VaultReply<T> {
    Found(T),
    /// The engine has nothing at this path.
    Empty,
    /// No engine serves this path.
    NoRoute,
    Denied,
}

impl<'a> Api<'a> {
    pub fn new(session: &'a CheckSession<'a>) -> CheckResult<Self> {
        let environment = session.environment;
        Ok(Self { session, server: credentials::server(environment)?, token: credentials::token(environment)? })
    }

    /// The mount that serves the target. `None` is a 403, which a missing mount gives even to root.
    pub fn mount_of(&self, target: &Target) -> CheckResult<Option<Mount>> {
        let asked = target.mount().unwrap_or(target.path());
        let data = match self.get(target, &format!("sys/internal/ui/mounts/{asked}"))? {
            VaultReply::Found(data) => data,
            VaultReply::Denied => return Ok(None),
            VaultReply::Empty | VaultReply::NoRoute => {
                let next_step = format!("check VAULT_ADDR and VAULT_NAMESPACE, which now mean {}", self.place(target));
                return Err(Unanswered::new("404: no such namespace, or not a Vault", next_step));
            }
        };
        let mount = Mount::of(data["path"].required()?.trim_end_matches('/'), &data)?;
        // An auth method's path comes without its `auth/`.
        let is_consistent = mount.inside(asked).is_some() || matches!(mount.engine, Engine::Other);
        if is_consistent { Ok(Some(mount)) } else { Err(Unanswered::malformed()) }
    }

    /// Each mount that the token may see in the target's namespace.
    pub fn mounts(&self, target: &Target) -> CheckResult<Vec<Mount>> {
        let VaultReply::Found(data) = self.get(target, "sys/internal/ui/mounts")? else { return Ok(Vec::new()) };
        let row = |(path, row): (&String, &Value)| Mount::of(Target::new("", path, "", false)?.path(), row).ok();
        Ok(data["secret"].as_object().into_iter().flatten().filter_map(row).collect())
    }

    pub fn metadata(&self, target: &Target, engine: &Versioned, name: &str) -> CheckResult<VaultReply<Value>> {
        self.get(target, &format!("{}/metadata/{name}", engine.mount))
    }

    /// The public certificate and its time of revocation. The reply has no private key.
    pub fn certificate(&self, target: &Target, engine: &Pki, serial: &str) -> CheckResult<VaultReply<Value>> {
        self.get(target, &format!("{}/cert/{serial}", engine.mount))
    }

    /// The fields at `path`, as JSON. It is cut from the reply, so that a long number keeps its digits.
    pub fn value(&self, target: &Target, path: &str, version: Option<&str>) -> CheckResult<VaultReply<Secret>> {
        let query = version.map(|number| format!("?version={number}")).unwrap_or_default();
        self.get_with(target, &format!("{path}{query}"), |text, _| {
            let body = Node::of(text);
            let fields = if version.is_some() { body.get("data").get("data") } else { body.get("data") };
            Secret::new(fields.reveal().to_owned())
        })
    }

    pub fn list(&self, target: &Target, folder: &str) -> CheckResult<VaultReply<Value>> {
        self.get(target, &format!("{folder}?list=true"))
    }

    /// The token's own policies, merged.
    pub fn permissions(&self, target: &Target) -> CheckResult<VaultReply<Value>> {
        self.get(target, "sys/internal/ui/resultant-acl")
    }

    /// The server and the namespace, which a state does not record.
    pub fn place(&self, target: &Target) -> String {
        match self.namespace(target).as_str() {
            "" => format!("{}, in the root namespace", self.server.base()),
            namespace => format!("{}, in namespace {namespace}", self.server.base()),
        }
    }

    pub fn namespace(&self, target: &Target) -> String {
        let outer = self.session.environment.get("VAULT_NAMESPACE").unwrap_or_default().trim_matches('/');
        format!("{outer}/{}", target.namespace()).trim_matches('/').to_owned()
    }

    fn get(&self, target: &Target, path: &str) -> CheckResult<VaultReply<Value>> {
        self.get_with(target, path, |_, data| data)
    }

    /// `take` gets the reply's text and its `data`.
    fn get_with<T>(
        &self,
        target: &Target,
        path: &str,
        take: impl FnOnce(&str, Value) -> T,
    ) -> CheckResult<VaultReply<T>> {
        const SPACE: &AsciiSet = &CONTROLS.add(b' ');
        let path = utf8_percent_encode(path, SPACE);
        // An agent or proxy may insist on the second header.
        let mut request =
            self.server.get(&format!("/v1/{path}")).with("x-vault-token", &self.token).with("x-vault-request", "true");
        if let Some(namespace) = Some(self.namespace(target)).filter(|namespace| !namespace.is_empty()) {
            request = request.with("x-vault-namespace", &namespace);
        }
        let reply = self.session.client.send(&request)?;
        let mut body = reply.json();
        if reply.status == 200 && body["data"].is_object() {
            return Ok(VaultReply::Found(take(&reply.body, body["data"].take())));
        }
        let errors = body["errors"].as_array().ok_or_else(|| reply.foreign())?;
        let says = |words| errors.iter().filter_map(Value::as_str).any(|error| error.contains(words));
        match reply.status {
            404 if errors.is_empty() => Ok(VaultReply::Empty),
            404 if says("no handler for route") => Ok(VaultReply::NoRoute),
            403 if says("invalid token") => {
                Err(Unanswered::new("403: the token is wrong or has expired", credentials::SETTLE))
            }
            403 => Ok(VaultReply::Denied),
            503 if says("sealed") => {
                Err(Unanswered::new("503: Vault is sealed", "unseal it with `vault operator unseal`"))
            }
            status => {
                Err(Unanswered::refused(status, "", "see `vault status`, and check VAULT_ADDR and VAULT_NAMESPACE"))
            }
        }
    }
}

impl Mount {
    fn of(path: &str, row: &Value) -> CheckResult<Self> {
        let engine = match (row["type"].required()?, row["options"]["version"].as_str()) {
            ("kv" | "generic", Some("2")) => Engine::Kv2(Versioned { mount: path.to_owned() }),
            ("kv" | "generic", None | Some("" | "1")) => Engine::Kv1,
            ("pki", _) => Engine::Pki(Pki { mount: path.to_owned() }),
            _ => Engine::Other,
        };
        Ok(Self { path: path.to_owned(), accessor: row["accessor"].as_str().map(str::to_owned), engine })
    }

    /// The rest of `path`, if it lies in this mount.
    pub fn inside<'p>(&self, path: &'p str) -> Option<&'p str> {
        let rest = path.strip_prefix(&self.path)?;
        if rest.is_empty() { Some(rest) } else { rest.strip_prefix('/') }
    }
}

pub fn parent(path: &str) -> &str {
    path.rsplit_once('/').map_or(path, |(parent, _)| parent)
}
