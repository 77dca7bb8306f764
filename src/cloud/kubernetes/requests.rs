//! Every request that a cluster can be sent, and how its errors read. Only `value` returns a value.

use std::collections::BTreeMap;

use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use serde::Deserialize;

use super::access::{Access, Material};
use super::credentials;
use crate::cloud::doubt::{CheckResult, Unanswered};
use crate::cloud::environment::read_secret;
use crate::cloud::http::{Endpoint, ServerRoute, encode};
use crate::cloud::session::CheckSession;
use crate::cloud::{Reply, Secret};
use crate::state::Node;
use crate::stores::kubernetes::Target;
use crate::stores::{Store, text_of_base64};

/// With a second type after this one, a server could answer with the whole Secret.
const ONLY_METADATA: &str = "application/json;as=PartialObjectMetadata;g=meta.k8s.io;v=v1";
const ONLY_METADATA_LIST: &str = "application/json;as=PartialObjectMetadataList;g=meta.k8s.io;v=v1";
/// Each item carries its annotations, which can be large.
const PAGE_SIZE: usize = 100;
const MOST_PAGES: usize = 100;

pub struct Api<'a> {
    session: &'a CheckSession<'a>,
    server: Endpoint,
    authorization: Option<Secret>,
    impersonated: Option<String>,
    pub identity: String,
}

/// It has no field for annotations, as `kubectl apply` keeps a copy of the value in one.
#[derive(Clone, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Metadata {
    name: String,
    pub uid: String,
    pub resource_version: String,
    pub creation_timestamp: Option<jiff::Timestamp>,
    pub deletion_timestamp: Option<jiff::Timestamp>,
    #[serde(default)]
    pub managed_fields: Vec<ManagedFields>,
}

#[derive(Clone, Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct ManagedFields {
    pub manager: String,
    pub time: Option<jiff::Timestamp>,
    /// A tree of the names of fields, with no values.
    pub fields_v1: serde_json::Value,
}

#[derive(Deserialize)]
struct PartialObject {
    #[serde(default)]
    kind: String,
    metadata: Metadata,
}

#[derive(Deserialize)]
struct PartialList {
    kind: String,
    metadata: ListMetadata,
    items: Option<Vec<PartialObject>>,
}

#[derive(Deserialize)]
struct ListMetadata {
    #[serde(default, rename = "continue")]
    next_page: String,
}

impl<'a> Api<'a> {
    pub fn new(session: &'a CheckSession<'a>) -> CheckResult<Self> {
        let mut access = credentials::find(session.environment)?;
        let server = Endpoint::chosen(Store::Kubernetes, "the cluster's address", &access.server)?;
        let identity = access.identity();
        // The provider sends no credential over plain HTTP, which is for `kubectl proxy`.
        if !server.base().to_ascii_lowercase().starts_with("https://") {
            access = Access { proxy: access.proxy, ..Access::default() };
        }
        if let Some(plugin) = access.plugin.take().filter(|_| !access.has_fixed_credential()) {
            plugin.sign_in(&mut access, session.environment)?;
        }
        let bearer = read(access.token)?.map(|token| Secret::new(["Bearer ", &token].concat()));
        let basic = access.username_and_password.map(|(username, password)| {
            let encoded = Secret::new(STANDARD.encode(Secret::new([&username, ":", &password].concat())));
            Secret::new(["Basic ", &encoded].concat())
        });
        let route = ServerRoute {
            authority: read(access.authority)?,
            skips_verification: access.skips_verification,
            certificate_and_key: read(access.certificate)?.zip(read(access.key)?),
            proxy: access.proxy,
        };
        let (authorization, impersonated) = (bearer.or(basic), access.impersonated);
        Ok(Self { session, server: server.by(route), authorization, impersonated, identity })
    }

    /// `None` where the cluster says that it has no such object.
    pub fn metadata(&self, target: &Target) -> CheckResult<Option<Metadata>> {
        let Some(reply) = self.get(target, ONLY_METADATA)? else { return Ok(None) };
        let object: PartialObject = serde_json::from_str(&reply.body).map_err(|_| Unanswered::malformed())?;
        if object.kind != "PartialObjectMetadata" || object.metadata.name != own_name(target) {
            return Err(Unanswered::malformed());
        }
        Ok(Some(object.metadata))
    }

    pub fn secrets_in(&self, namespace: &Target) -> CheckResult<Vec<Target>> {
        let (mut secrets, mut page) = (Vec::new(), String::new());
        for _ in 0..MOST_PAGES {
            let path = format!("{}/secrets?limit={PAGE_SIZE}&continue={}", namespace.api_path(), encode(&page));
            let reply = self.send(&path, ONLY_METADATA_LIST)?;
            if reply.status != 200 {
                return Err(refusal(&reply, "list", "secrets", namespace));
            }
            let list: PartialList = serde_json::from_str(&reply.body).map_err(|_| Unanswered::malformed())?;
            if list.kind != "PartialObjectMetadataList" {
                return Err(Unanswered::malformed());
            }
            for item in list.items.unwrap_or_default() {
                secrets.push(namespace.secret(&item.metadata.name).ok_or_else(Unanswered::malformed)?);
            }
            page = list.metadata.next_page;
            if page.is_empty() {
                return Ok(secrets);
            }
        }
        Err(Unanswered::new("the list of secrets is too long", "check the namespace with `kubectl get secrets`"))
    }

    /// The Secret's keys and their values, as one JSON object.
    pub fn value(&self, secret: &Target) -> CheckResult<Option<Secret>> {
        let Some(reply) = self.get(secret, "application/json")? else { return Ok(None) };
        let body = Node::of(&reply.body);
        if body.text("kind") != Some("Secret") {
            return Err(Unanswered::malformed());
        }
        let members = body.get("data").members().iter();
        let decoded: Vec<_> = members
            .map(|(key, text)| (&**key, Secret::new(text_of_base64(text.as_str().unwrap_or_default()))))
            .collect();
        let keys: BTreeMap<_, _> = decoded.iter().map(|(key, text)| (key, text.as_str())).collect();
        serde_json::to_string(&keys).map(|text| Some(Secret::new(text))).map_err(|_| Unanswered::malformed())
    }

    pub fn address(&self) -> &str {
        self.server.base()
    }

    fn get(&self, target: &Target, accepted: &str) -> CheckResult<Option<Reply>> {
        let reply = self.send(&target.api_path(), accepted)?;
        if reply.status == 200 {
            return Ok(Some(reply));
        }
        let (error, kind) = (reply.json(), if target.name().is_some() { "secrets" } else { "namespaces" });
        // A wrong path gives a 404 too, which names no object.
        let names = |kind: &str, name: &str| error["details"]["kind"] == kind && error["details"]["name"] == name;
        let is_named = names(kind, own_name(target)) || names("namespaces", target.namespace());
        if reply.status == 404 && error["reason"] == "NotFound" && is_named {
            return Ok(None);
        }
        Err(refusal(&reply, "get", kind, target))
    }

    fn send(&self, path: &str, accepted: &str) -> CheckResult<Reply> {
        let mut request = self.server.get(&format!("/api/v1/{path}")).with("accept", accepted);
        if let Some(authorization) = &self.authorization {
            request = request.with("authorization", authorization);
        }
        if let Some(user) = &self.impersonated {
            request = request.with("impersonate-user", user);
        }
        self.session.client.send(&request)
    }
}

fn refusal(reply: &Reply, verb: &str, kind: &str, target: &Target) -> Unanswered {
    let error = reply.json();
    match reply.status {
        _ if error["kind"] != "Status" => reply.foreign(),
        401 => Unanswered::new("401: the credential is wrong or has expired", "sign in to the cluster again"),
        403 => Unanswered::denial(
            format!("403: no permission to {verb} {kind}"),
            format!("allow `{verb}` on {kind} in the namespace {}", target.namespace()),
        ),
        status => {
            let reason = error["reason"].as_str().unwrap_or_default();
            Unanswered::refused(status, reason, "check the cluster's address, and any proxy in between")
        }
    }
}

fn own_name(target: &Target) -> &str {
    target.name().unwrap_or(target.namespace())
}

fn read(material: Option<Material>) -> CheckResult<Option<Secret>> {
    match material {
        None => Ok(None),
        Some(Material::Text(text)) => Ok(Some(text)),
        Some(Material::File(path)) => match read_secret(&path) {
            Some(text) => Ok(Some(text)),
            None => Err(Unanswered::new("cannot read a file of the kubeconfig", format!("check {}", path.display()))),
        },
    }
}
