//! The verdict on an SSM parameter.

use std::collections::HashMap;
use std::sync::Arc;

use jiff::Timestamp;
use serde_json::Value;

use super::requests::{Api, Call};
use crate::cloud::doubt::CheckResult;
use crate::cloud::http::Fields;
use crate::cloud::memo::Memo;
use crate::evidence::{Health, Presence, Status, VersionInfo, WriteSettings};
use crate::stores::aws::{Service, Target};

/// A filter takes 50 values, and a name without a hierarchy goes in with and without a first slash.
const BATCH: usize = 25;

/// Each parameter's newest version, by its name without the first slash.
type Versions = Arc<HashMap<String, (VersionInfo, WriteSettings)>>;

pub struct Parameters<'a> {
    api: &'a Api<'a>,
    asked: &'a [&'a Target],
    regions: Memo<(String, String), CheckResult<Versions>>,
}

impl<'a> Parameters<'a> {
    pub fn new(api: &'a Api<'a>, asked: &'a [&'a Target]) -> Self {
        Self { api, asked, regions: Memo::default() }
    }

    pub fn status(&self, target: &Target) -> CheckResult<Status> {
        // The list is of the caller's account, where the same name may be another parameter.
        self.api.require_own_account(target)?;
        let place = (target.partition().to_owned(), target.region().to_owned());
        let versions = self.regions.get(place, || self.describe_beside(target))?;
        let Some((version, settings)) = versions.get(target.name()).cloned() else { return self.api.not_found(target) };
        Ok(Status::Present(Presence {
            latest: Some(version.id.clone()),
            versions: vec![version],
            write_settings: Some(Box::new(settings)),
            ..Presence::default()
        }))
    }

    /// All that are asked about in the target's region, one batch after another: this call throttles early.
    fn describe_beside(&self, target: &Target) -> CheckResult<Versions> {
        let is_beside = |other: &&&Target| other.service() == Service::Parameter && other.region() == target.region();
        let mut names: Vec<&str> = self.asked.iter().filter(is_beside).map(|other| other.name()).collect();
        names.sort_unstable();
        names.dedup();
        let mut versions = HashMap::new();
        for batch in names.chunks(BATCH) {
            let spellings: Vec<String> = batch
                .iter()
                .flat_map(|&name| [Some(format!("/{name}")), (!name.contains('/')).then(|| name.to_owned())])
                .flatten()
                .collect();
            for row in self.api.list(target, Call::DescribeParameters(&spellings), "Parameters")? {
                let version = VersionInfo::new(row["Version"].number()?.to_string(), Health::Usable);
                let version = VersionInfo { created: row["LastModifiedDate"].time(), expires: expiry(&row), ..version };
                let (name, key) = (row["Name"].required()?, row["KeyId"].as_str().map(str::to_owned));
                let settings = WriteSettings { name: name.to_owned(), key };
                versions.insert(name.trim_start_matches('/').to_owned(), (version, settings));
            }
        }
        Ok(Arc::new(versions))
    }
}

/// An advanced parameter can have a policy by which AWS deletes it.
fn expiry(row: &Value) -> Option<Timestamp> {
    let policy = row["Policies"].as_array()?.iter().find(|policy| policy["PolicyType"] == "Expiration")?;
    serde_json::from_str::<Value>(policy["PolicyText"].as_str()?).ok()?["Attributes"]["Timestamp"].time()
}
