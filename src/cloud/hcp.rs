//! The state versions of a workspace in HCP Terraform or Terraform Enterprise. It only reads.

use jiff::Timestamp;
use serde_json::Value;

use super::doubt::Unanswered;
use super::http::{Fields, Reply, download, encode};
use super::{Environment, Secret, environment};
use crate::problem::{Problem, Result};

const MOST_PAGES: usize = 10;

pub struct HcpWorkspace<'a> {
    /// From the backend's own settings, never from a state.
    pub host: String,
    pub organization: String,
    pub name: String,
    pub token: Option<&'a str>,
    pub environment: &'a Environment,
}

pub struct HcpVersion {
    pub id: String,
    pub serial: Option<u64>,
    pub at: Option<Timestamp>,
}

impl HcpWorkspace<'_> {
    /// Newest first.
    pub fn versions(&self) -> Result<Vec<HcpVersion>> {
        let (organization, name, mut versions) = (encode(&self.organization), encode(&self.name), Vec::new());
        let filter =
            format!("filter%5Borganization%5D%5Bname%5D={organization}&filter%5Bworkspace%5D%5Bname%5D={name}");
        for page in 1..=MOST_PAGES {
            let mut body = self
                .get(&format!("/api/v2/state-versions?{filter}&page%5Bsize%5D=100&page%5Bnumber%5D={page}"))?
                .json();
            let version = |row: Value| {
                let (id, attributes) = (row["id"].as_str()?.to_owned(), &row["attributes"]);
                let is_stored = attributes["status"].as_str().is_none_or(|status| status == "finalized");
                is_stored.then(|| HcpVersion {
                    id,
                    serial: attributes["serial"].as_u64(),
                    at: attributes["created-at"].time(),
                })
            };
            versions.extend(
                body.take_rows("data").ok_or_else(|| failure(Unanswered::malformed()))?.into_iter().filter_map(version),
            );
            if body["meta"]["pagination"]["next-page"].is_null() {
                break;
            }
        }
        Ok(versions)
    }

    pub fn state(&self, id: &str) -> Result<Vec<u8>> {
        let body = self.get(&format!("/api/v2/state-versions/{}", encode(id)))?.json();
        let url = body["data"]["attributes"]["hosted-state-download-url"].required().map_err(failure)?;
        Ok(self.get(url)?.body.as_bytes().to_vec())
    }

    /// A download is redirected to a signed address on another host, which never gets the token.
    fn get(&self, place: &str) -> Result<Reply> {
        let (origin, mut place) = (format!("https://{}/", self.host), place.to_owned());
        for _ in 0..3 {
            let url = place.strip_prefix('/').map_or_else(|| place.clone(), |path| format!("{origin}{path}"));
            if !url.starts_with("https://") {
                break;
            }
            let token = url.starts_with(&origin).then(|| self.find_token()).transpose()?;
            let reply = download(&url, token.as_deref().map(String::as_str), self.environment);
            let reply = reply.map_err(|fault| failure(fault.doubt(&self.host)))?;
            place = match (reply.status, reply.header("location")) {
                (200, _) => return Ok(reply),
                (301..=308, Some(location)) => location.to_owned(),
                (status, _) => {
                    let next =
                        format!("check that your token for {} may read the state versions of {}", self.host, self.name);
                    return Err(Problem::new(format!("HCP Terraform answered {status}"), next));
                }
            };
        }
        Err(failure(Unanswered::malformed()))
    }

    /// Where Terraform itself looks.
    fn find_token(&self) -> Result<Secret> {
        let variable = format!("TF_TOKEN_{}", self.host.replace('.', "_"));
        let given = self
            .token
            .or_else(|| [variable.replace('-', "__"), variable].iter().find_map(|it| self.environment.get(it)));
        let saved = || {
            let windows = self.environment.path("APPDATA").map(|it| it.join("terraform.d/credentials.tfrc.json"));
            let text =
                environment::read_secret(&windows.or(self.environment.in_home(".terraform.d/credentials.tfrc.json"))?)?;
            serde_json::from_str::<Value>(&text).ok()?.get_mut("credentials")?.get_mut(&self.host)?.take_secret("token")
        };
        let missing = || {
            Problem::new(format!("there is no token for {}", self.host), format!("run `terraform login {}`", self.host))
        };
        given.map(|token| Secret::new(token.to_owned())).or_else(saved).ok_or_else(missing)
    }
}

fn failure(Unanswered { why, next_step }: Unanswered) -> Problem {
    Problem::new(format!("HCP Terraform could not be asked: {why}"), next_step)
}
