//! A workspace in HCP Terraform or Terraform Enterprise: its lock, its variables and its state versions. It only reads.

mod discovery;
mod login;

use std::sync::OnceLock;

use jiff::Timestamp;
use serde_json::Value;

use super::doubt::Unanswered;
use super::http::{Fields, Reply, TlsSettings, download, encode};
use super::{Environment, Secret};
use crate::problem::{Problem, Result};

const MOST_PAGES: usize = 10;

pub struct HcpWorkspace<'a> {
    /// From the backend's own settings, never from a state.
    pub host: String,
    pub organization: String,
    pub name: String,
    pub token: Option<&'a str>,
    pub environment: &'a Environment,
    /// The API's URL, once it is known.
    pub api: OnceLock<String>,
}

pub struct HcpVersion {
    pub id: String,
    pub serial: Option<u64>,
    pub at: Option<Timestamp>,
}

pub struct HcpDetails {
    pub id: String,
    pub is_locked: bool,
    /// Such as `the run run-a1B2`.
    pub locked_by: Option<String>,
    /// Otherwise its runs are local, and its variables do not count.
    pub runs_remotely: bool,
}

/// It has no `Debug`, as a value can be a secret.
pub struct HcpVariable {
    pub id: String,
    pub name: String,
    /// `None` for a sensitive one, which only a run gets.
    pub value: Option<String>,
    pub is_hcl: bool,
    pub is_environment: bool,
}

impl HcpWorkspace<'_> {
    /// `None` if there is no such workspace, or the token may not see it.
    pub fn details(&self) -> Result<Option<HcpDetails>> {
        let reply =
            self.fetch(&format!("organizations/{}/workspaces/{}", encode(&self.organization), encode(&self.name)))?;
        let body = reply.json();
        if reply.status == 404 && body["errors"].is_array() {
            return Ok(None);
        }
        let (data, _) = (&body["data"], self.succeeded(reply)?);
        let holder = &data["relationships"]["locked-by"]["data"];
        let holder = holder["type"].as_str().zip(holder["id"].as_str());
        Ok(Some(HcpDetails {
            id: data["id"].required().map_err(failure)?.to_owned(),
            is_locked: data["attributes"]["locked"] == true,
            locked_by: holder.map(|(kind, id)| format!("the {} {id}", kind.trim_end_matches('s'))),
            runs_remotely: data["attributes"]["execution-mode"] != "local",
        }))
    }

    /// Its own, and those of its variable sets.
    pub fn variables(&self, id: &str) -> Result<Vec<HcpVariable>> {
        let variable = |row: &Value| {
            let attributes = &row["attributes"];
            Some(HcpVariable {
                id: row["id"].as_str().unwrap_or_default().to_owned(),
                name: attributes["key"].as_str()?.to_owned(),
                value: (attributes["sensitive"] != true)
                    .then(|| attributes["value"].as_str().unwrap_or_default().to_owned()),
                is_hcl: attributes["hcl"] == true,
                is_environment: attributes["category"] == "env",
            })
        };
        let rows = self.rows(&format!("workspaces/{}/all-vars?", encode(id)))?;
        rows.iter().map(|row| variable(row).ok_or_else(|| failure(Unanswered::malformed()))).collect()
    }

    /// The ids of the variables in its priority sets, which overrule even the command line.
    pub fn priority_variables(&self, id: &str) -> Result<Vec<String>> {
        let list = format!("workspaces/{}/varsets?", encode(id));
        // An older Terraform Enterprise has no variable sets.
        if self.fetch(&list)?.status == 404 {
            return Ok(Vec::new());
        }
        let sets = self.rows(&list)?;
        let priority_sets = sets.iter().filter(|set| set["attributes"]["priority"] == true);
        let variables = priority_sets.filter_map(|set| set["relationships"]["vars"]["data"].as_array()).flatten();
        Ok(variables.filter_map(|variable| variable["id"].as_str()).map(str::to_owned).collect())
    }

    /// Newest first.
    pub fn versions(&self) -> Result<Vec<HcpVersion>> {
        let (organization, name) = (encode(&self.organization), encode(&self.name));
        let filter =
            format!("filter%5Borganization%5D%5Bname%5D={organization}&filter%5Bworkspace%5D%5Bname%5D={name}");
        let version = |row: Value| {
            let (id, attributes) = (row["id"].as_str()?.to_owned(), &row["attributes"]);
            let is_stored = attributes["status"].as_str().is_none_or(|status| status == "finalized");
            is_stored.then(|| HcpVersion {
                id,
                serial: attributes["serial"].as_u64(),
                at: attributes["created-at"].time(),
            })
        };
        Ok(self.rows(&format!("state-versions?{filter}&"))?.into_iter().filter_map(version).collect())
    }

    pub fn state(&self, id: &str) -> Result<Vec<u8>> {
        let body = self.get(&format!("state-versions/{}", encode(id)))?.json();
        let url = body["data"]["attributes"]["hosted-state-download-url"].required().map_err(failure)?;
        Ok(self.get(url)?.body.as_bytes().to_vec())
    }

    /// `list` ends where another parameter can follow.
    fn rows(&self, list: &str) -> Result<Vec<Value>> {
        let mut rows = Vec::new();
        for page in 1..=MOST_PAGES {
            let mut body = self.get(&format!("{list}page%5Bsize%5D=100&page%5Bnumber%5D={page}"))?.json();
            rows.extend(body.take_rows("data").ok_or_else(|| failure(Unanswered::malformed()))?);
            if body["meta"]["pagination"]["next-page"].is_null() {
                break;
            }
        }
        Ok(rows)
    }

    fn get(&self, place: &str) -> Result<Reply> {
        self.succeeded(self.fetch(place)?)
    }

    fn succeeded(&self, reply: Reply) -> Result<Reply> {
        let next = || format!("check that your token for {} may read the workspace {}", self.host, self.name);
        if reply.status == 200 {
            Ok(reply)
        } else {
            Err(Problem::new(format!("HCP Terraform answered {}", reply.status), next()))
        }
    }

    /// `place` is a URL, or a path from the API's host or from the API.
    fn fetch(&self, place: &str) -> Result<Reply> {
        let login = login::HostLogin::of(&self.host, self.environment);
        let Some(token) = self.token.or(login.token.as_deref().map(String::as_str)) else {
            let login = format!("run `terraform login {}`", self.host);
            return Err(Problem::new(format!("there is no token for {}", self.host), login));
        };
        let api = match login.configured_api.as_ref().or(self.api.get()) {
            Some(api) => api,
            None => {
                let discovered = self.discover(token)?;
                self.api.get_or_init(|| discovered)
            }
        };
        let is_whole = place.contains("://") || place.starts_with('/');
        let url = if is_whole { place.to_owned() } else { format!("{api}{place}") };
        Ok(self.follow(url, &origin_of(api), token)?.1)
    }

    fn discover(&self, token: &str) -> Result<String> {
        let origin = origin_of(&discovery::usual_api(&self.host));
        let (served_at, document) = self.follow(discovery::DOCUMENT.to_owned(), &origin, token)?;
        discovery::api_in(&document, &served_at, &self.host)
    }

    /// The last URL and its reply. Only `origin` gets the token: a download is redirected to a signed address elsewhere.
    fn follow(&self, mut url: String, origin: &str, token: &str) -> Result<(String, Reply)> {
        let bearer = Secret::new(format!("Bearer {token}"));
        for _ in 0..3 {
            url = url.strip_prefix('/').map_or_else(|| url.clone(), |path| format!("{origin}{path}"));
            let authorization = url.starts_with(origin).then_some(bearer.as_str());
            if authorization.is_none() && !url.starts_with("https://") {
                break;
            }
            let reply = download(&url, authorization, TlsSettings::default(), self.environment)
                .map_err(|fault| failure(fault.doubt(&self.host)))?;
            match (reply.status, reply.header("location")) {
                (301..=308, Some(location)) => url = location.to_owned(),
                _ => return Ok((url, reply)),
            }
        }
        Err(failure(Unanswered::malformed()))
    }
}

/// The scheme and the host, with the slash after them.
fn origin_of(url: &str) -> String {
    url.split_inclusive('/').take(3).collect()
}

fn failure(Unanswered { why, next_step, .. }: Unanswered) -> Problem {
    Problem::new(format!("HCP Terraform could not be asked: {why}"), next_step)
}
