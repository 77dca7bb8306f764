//! Every request that Google can be sent, and how its errors read. Only `access` returns a value.

use serde_json::Value;

use super::credentials;
use crate::cloud::doubt::{CheckResult, Unanswered};
use crate::cloud::http::{Endpoint, Fields, all_pages, encode};
use crate::cloud::session::CheckSession;
use crate::cloud::{Reply, Secret};
use crate::stores::google::Target;
use crate::stores::{Object, Store};

pub struct Api<'a> {
    pub session: &'a CheckSession<'a>,
    pub token: Secret,
}

impl Api<'_> {
    /// `None` where Google itself says that there is no such thing.
    pub fn object(&self, target: &Target) -> CheckResult<Option<Value>> {
        self.get(target, "")
    }

    pub fn key_version(&self, key: &Target, number: u64) -> CheckResult<Option<Value>> {
        self.get(key, &format!("/cryptoKeyVersions/{number}"))
    }

    pub fn access(&self, secret: &Target, version: &str) -> CheckResult<Option<Value>> {
        self.get(secret, &format!("/versions/{version}:access")).map_err(|doubt| match doubt.is_denial {
            true => Unanswered::denial(
                "403: no permission to read its value",
                format!("grant roles/secretmanager.secretAccessor in {}", secret.project()),
            ),
            false => doubt,
        })
    }

    pub fn secret_versions(&self, secret: &Target) -> CheckResult<Vec<Value>> {
        all_pages(|token| {
            let token = token.map(|token| format!("&pageToken={}", encode(token))).unwrap_or_default();
            let page = self.get(secret, &format!("/versions?pageSize=100{token}"))?;
            let mut page = page.ok_or_else(|| Unanswered::new("it was deleted while being read", "check again"))?;
            // An empty list is left out, so an empty page is told from a stranger's by what else it holds.
            let is_own = |name: &String| ["versions", "nextPageToken", "totalSize"].contains(&name.as_str());
            let rows = match page.take_rows("versions") {
                Some(rows) => rows,
                None if page.as_object().is_some_and(|fields| fields.keys().all(is_own)) => Vec::new(),
                None => return Err(Unanswered::malformed()),
            };
            Ok((rows, page["nextPageToken"].as_str().map(str::to_owned)))
        })
    }

    fn get(&self, target: &Target, tail: &str) -> CheckResult<Option<Value>> {
        let environment = self.session.environment;
        let mut request = self.endpoint(target)?.get(&format!("/v1/{}{tail}", target.name())).bearing(&self.token);
        if environment.is_on("USER_PROJECT_OVERRIDE") {
            let project = environment.get("GOOGLE_BILLING_PROJECT").unwrap_or(target.project());
            request = request.with("x-goog-user-project", project);
        }
        let reply = self.session.client.send(&request)?;
        let body = reply.json();
        match reply.status {
            200 if body.is_object() => Ok(Some(body)),
            404 if body["error"]["status"] == "NOT_FOUND" && says_absent(target, &body["error"]) => Ok(None),
            _ => Err(refusal(target, &reply, &body["error"])),
        }
    }

    fn endpoint(&self, target: &Target) -> CheckResult<Endpoint> {
        let (host, variables): (_, &[_]) = match target.location() {
            _ if target.is_key() => {
                ("cloudkms".into(), &["GOOGLE_KMS_CUSTOM_ENDPOINT", "CLOUDSDK_API_ENDPOINT_OVERRIDES_CLOUDKMS"])
            }
            // The global host does not know regional secrets, so its override is not theirs.
            Some(location) => {
                (format!("secretmanager.{location}.rep"), &["GOOGLE_SECRET_MANAGER_REGIONAL_CUSTOM_ENDPOINT"])
            }
            None => (
                "secretmanager".into(),
                &["GOOGLE_SECRET_MANAGER_CUSTOM_ENDPOINT", "CLOUDSDK_API_ENDPOINT_OVERRIDES_SECRETMANAGER"],
            ),
        };
        let own = Endpoint::own(Store::Google, &format!("{host}.googleapis.com"))?;
        let Some((variable, url)) = self.session.environment.first(variables) else { return Ok(own) };
        let url = url.replace("{{location}}", target.location().unwrap_or_default());
        Endpoint::chosen(Store::Google, variable, url.trim_end_matches('/').trim_end_matches("/v1"))
    }
}

/// The same status also comes from the wrong region's host, and from a project that does not exist.
fn says_absent(target: &Target, error: &Value) -> bool {
    let message = error["message"].as_str().unwrap_or_default();
    // A key is missing too where its key ring is.
    let own = target.name().split("/cryptoKeys/").next().and_then(|name| name.rsplit('/').next());
    message.contains("not found") && own.is_some_and(|name| message.contains(&format!("/{name}")))
}

fn refusal(target: &Target, reply: &Reply, error: &Value) -> Unanswered {
    let Some(code) = error["status"].as_str() else { return reply.foreign() };
    let has_reason = |reason| error["details"].as_array().into_iter().flatten().any(|row| row["reason"] == reason);
    let (project, service) = (target.project(), if target.is_key() { "cloudkms" } else { "secretmanager" });
    match reply.status {
        401 => Unanswered::new("401: the token is wrong or has expired", credentials::SETTLE),
        403 if has_reason("SERVICE_DISABLED") || has_reason("USER_PROJECT_DENIED") => Unanswered::new(
            "403: the API is off, or needs a quota project",
            format!("enable {service}.googleapis.com, or set USER_PROJECT_OVERRIDE=true and GOOGLE_BILLING_PROJECT"),
        ),
        403 => Unanswered::denial(
            format!("403: no permission to view the {}", target.noun()),
            format!("grant roles/{service}.viewer in {project}, and check that the project exists"),
        ),
        404 => Unanswered::new(
            format!("404, but not about this {}", target.noun()),
            format!("check the project {project}, and any variable that overrides the endpoint of {service}"),
        ),
        status => Unanswered::refused(status, code, "look it up with gcloud, or try again later"),
    }
}
