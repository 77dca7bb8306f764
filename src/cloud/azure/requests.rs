//! Every request that Azure can be sent, and how its errors read. Only `Call::Value` returns a value.

use serde_json::{Value, json};

use super::credentials::Login;
use crate::cloud::doubt::{CheckResult, Unanswered};
use crate::cloud::http::{Endpoint, Fields, all_pages, encode};
use crate::cloud::session::CheckSession;
use crate::cloud::{Reply, Request};
use crate::stores::Store;
use crate::stores::azure::{ArmId, Collection, Target};

const ARM_VERSION: &str = "api-version=2026-02-01";
const DATA_VERSION: &str = "api-version=7.4";

#[derive(Clone, Copy)]
pub enum Call<'a> {
    Subscriptions,
    Vault(ArmId<'a>),
    Vaults {
        subscription: &'a str,
        hsm: bool,
    },
    /// The other list in which the provider looks a vault up.
    Resources(&'a str),
    DeletedVault {
        subscription: &'a str,
        location: &'a str,
        vault: &'a Target,
    },
    DeletedVaults {
        subscription: &'a str,
        hsm: bool,
    },
    /// A POST that changes nothing.
    NameAvailability {
        subscription: &'a str,
        vault: &'a Target,
    },
    /// One row of a list, to learn whether the host answers at all.
    Knock(&'a Target),
    Versions(&'a Target, Collection, &'a str),
    DeletedObjects(&'a Target, Collection),
    /// Of a secret, by its name and version. Without a version it is the newest.
    Value(&'a Target, &'a str, &'a str),
    InGroup {
        subscription: &'a str,
        group: &'a str,
    },
}

pub struct Api<'a> {
    pub session: &'a CheckSession<'a>,
    login: &'a Login<'a>,
}

impl Call<'_> {
    fn path_and_query(&self) -> String {
        let provider = |subscription| format!("/subscriptions/{}/providers/Microsoft.KeyVault", encode(subscription));
        let live = |hsm| if hsm { "managedHSMs" } else { "vaults" };
        let deleted = |hsm| if hsm { "deletedManagedHSMs" } else { "deletedVaults" };
        let path = match *self {
            Self::Subscriptions => return "/subscriptions?api-version=2022-12-01".to_owned(),
            Self::Resources(subscription) => {
                let filter = encode("resourceType eq 'Microsoft.KeyVault/vaults'");
                return format!(
                    "/subscriptions/{}/resources?$filter={filter}&api-version=2015-11-01",
                    encode(subscription)
                );
            }
            Self::Vault(ArmId { subscription, group, name, hsm, .. }) => {
                let group = encode(group);
                format!(
                    "/subscriptions/{subscription}/resourceGroups/{group}/providers/Microsoft.KeyVault/{}/{name}",
                    live(hsm)
                )
            }
            Self::Vaults { subscription, hsm } => format!("{}/{}", provider(subscription), live(hsm)),
            Self::DeletedVault { subscription, location, vault } => {
                format!("{}/locations/{location}/{}/{}", provider(subscription), deleted(vault.is_hsm()), vault.vault())
            }
            Self::DeletedVaults { subscription, hsm } => format!("{}/{}", provider(subscription), deleted(hsm)),
            Self::NameAvailability { subscription, vault } => {
                format!("{}/check{}NameAvailability", provider(subscription), if vault.is_hsm() { "Mhsm" } else { "" })
            }
            Self::Knock(vault) => {
                return format!("/{}?maxresults=1&{DATA_VERSION}", if vault.is_hsm() { "keys" } else { "secrets" });
            }
            Self::Value(_, name, version) => return format!("/secrets/{name}/{version}?{DATA_VERSION}"),
            Self::InGroup { subscription, group } => {
                let (subscription, group) = (encode(subscription), encode(group));
                return format!(
                    "/subscriptions/{subscription}/resourceGroups/{group}/resources?api-version=2021-04-01"
                );
            }
            Self::Versions(_, collection, name) => format!("/{}/{name}/versions", collection.as_str()),
            Self::DeletedObjects(_, collection) => format!("/deleted{}", collection.as_str()),
        };
        match self.data_plane() {
            Some(_) => format!("{path}?maxresults=25&{DATA_VERSION}"),
            None => format!("{path}?{ARM_VERSION}"),
        }
    }

    fn data_plane(&self) -> Option<&Target> {
        match *self {
            Self::Knock(vault)
            | Self::Versions(vault, ..)
            | Self::DeletedObjects(vault, _)
            | Self::Value(vault, ..) => Some(vault),
            _ => None,
        }
    }

    /// Whether this code of a 404 says that the thing asked for is absent, rather than its subscription or route.
    fn is_absent(&self, code: &str) -> bool {
        match self {
            Self::Vault(_) => matches!(code, "ResourceNotFound" | "ResourceGroupNotFound"),
            Self::DeletedVault { .. } => matches!(code, "ResourceNotFound" | "DeletedVaultNotFound"),
            Self::InGroup { .. } => code == "ResourceGroupNotFound",
            Self::Versions(..) | Self::Value(..) => {
                matches!(code, "SecretNotFound" | "KeyNotFound" | "CertificateNotFound")
            }
            _ => false,
        }
    }

    /// What it does, and the right that allows it.
    fn needs(&self) -> (String, String) {
        let reader = |collection: &Collection, hsm_role| match self.data_plane() {
            Some(vault) if vault.is_hsm() => format!("Managed HSM Crypto {hsm_role} on {}", vault.vault()),
            _ => format!("Key Vault Reader on the vault, or list on {} in its access policy", collection.as_str()),
        };
        match self {
            Self::Versions(_, kind, _) => (format!("list {}", kind.as_str()), reader(kind, "Auditor")),
            Self::DeletedObjects(_, kind) => (format!("list deleted {}", kind.as_str()), reader(kind, "Officer")),
            Self::DeletedVault { .. } | Self::DeletedVaults { .. } => ("read deleted vaults".to_owned(), self.role()),
            Self::Value(..) => (
                "read its value".to_owned(),
                "Key Vault Secrets User on the vault, or get on secrets in its access policy".to_owned(),
            ),
            Self::InGroup { .. } => ("list what the group holds".to_owned(), "Reader on the resource group".to_owned()),
            Self::NameAvailability { .. } => ("check whether its name is free".to_owned(), self.role()),
            _ => ("read the vault".to_owned(), self.role()),
        }
    }

    /// A role on the vault itself is deleted with the vault, and Key Vault Reader does not cover HSMs.
    fn role(&self) -> String {
        let is_hsm = match *self {
            Self::Vault(ArmId { hsm, .. }) | Self::Vaults { hsm, .. } | Self::DeletedVaults { hsm, .. } => hsm,
            Self::DeletedVault { vault, .. } | Self::NameAvailability { vault, .. } => vault.is_hsm(),
            _ => false,
        };
        format!("{} on the subscription", if is_hsm { "Reader" } else { "Key Vault Reader" })
    }

    pub fn refusal(&self, reply: &Reply, error: &Value) -> Unanswered {
        let Some(code) = error["code"].as_str() else { return reply.foreign() };
        let inner = error["innererror"]["code"].as_str().unwrap_or(code);
        let tenant = "sign in to the tenant that holds it: set ARM_TENANT_ID, or run `az login --tenant`";
        match (reply.status, inner) {
            (401, _) => Unanswered::new("401: the token is not accepted here", tenant),
            (403, "ForbiddenByFirewall" | "ForbiddenByConnection") => Unanswered::new(
                "403: the vault's firewall refuses this network",
                "run this from a network that the vault allows, or through its private endpoint",
            ),
            (403, _) => {
                let (action, right) = self.needs();
                Unanswered::denial(format!("403: no permission to {action}"), format!("grant {right}"))
            }
            (_, "SubscriptionNotFound") => Unanswered::new("its subscription is not visible", tenant),
            (status, _) => Unanswered::refused(status, code, "look it up with `az keyvault`, or try again later"),
        }
    }
}

impl<'a> Api<'a> {
    /// Signs in first, so that wrong credentials cost one request.
    pub fn new(session: &'a CheckSession<'a>, login: &'a Login<'a>) -> CheckResult<Self> {
        login.token(login.arm_host).map(|_| Self { session, login })
    }

    pub fn send(&self, call: Call) -> CheckResult<Reply> {
        self.session.client.send(&self.request(call)?)
    }

    /// `None` where Azure itself says that there is no such thing.
    pub fn get(&self, call: Call) -> CheckResult<Option<Value>> {
        read(call, &self.send(call)?)
    }

    pub fn list(&self, call: Call) -> CheckResult<Vec<Value>> {
        let first = self.request(call)?;
        all_pages(|link| {
            let request = link.map(|link| follow(&first, link)).transpose()?;
            match read(call, &self.session.client.send(request.as_ref().unwrap_or(&first))?)? {
                Some(mut page) => {
                    let rows = page.take_rows("value").ok_or_else(Unanswered::malformed)?;
                    Ok((rows, page["nextLink"].as_str().map(str::to_owned)))
                }
                None if link.is_none() => Ok((Vec::new(), None)),
                None => Err(Unanswered::new("it was deleted while being read", "check again")),
            }
        })
    }

    fn request(&self, call: Call) -> CheckResult<Request> {
        let host = call.data_plane().map_or(self.login.arm_host.to_owned(), Target::host);
        let audience = call.data_plane().and(host.split_once('.')).map_or(host.as_str(), |(_, suffix)| suffix);
        let (endpoint, path) = (Endpoint::own(Store::Azure, &host)?, call.path_and_query());
        let request = match call {
            Call::NameAvailability { vault, .. } => {
                let body = match vault.is_hsm() {
                    true => json!({"name": vault.vault()}),
                    false => json!({"name": vault.vault(), "type": "Microsoft.KeyVault/vaults"}),
                };
                endpoint.post(&path, "application/json", body.to_string())
            }
            _ => endpoint.get(&path),
        };
        Ok(request.bearing(&self.login.token(audience)?))
    }
}

pub fn read(call: Call, reply: &Reply) -> CheckResult<Option<Value>> {
    let body = reply.json();
    match reply.status {
        200 if body.is_object() => Ok(Some(body)),
        404 if body["error"]["code"].as_str().is_some_and(|code| call.is_absent(code)) => Ok(None),
        _ => Err(call.refusal(reply, &body["error"])),
    }
}

/// Only the query is taken from a `nextLink`, and only if the rest is the first page's.
fn follow(first: &Request, link: &str) -> CheckResult<Request> {
    let [bare, with_port] = ["", ":443"].map(|port| format!("https://{}{port}{}", first.host(), first.path()));
    let is_same = |place: &str| place.eq_ignore_ascii_case(&bare) || place.eq_ignore_ascii_case(&with_port);
    match link.split_once('?') {
        Some((place, query)) if is_same(place) => Ok(Request { url: format!("{bare}?{query}"), ..first.clone() }),
        _ => Err(Unanswered::new("the list's next page is somewhere else", Unanswered::malformed().next_step)),
    }
}
