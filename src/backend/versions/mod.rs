//! The earlier versions of a state that its backend keeps. A version is read into memory, and never saved.

mod azurerm;
mod gcs;
mod gitlab;
mod hcp;
mod s3;
mod s3_sign_in;
mod tool;

use std::cmp::Reverse;
use std::path::Path;

use jiff::Timestamp;

pub(super) use azurerm::Container;
pub(super) use gcs::GcsBucket;
pub(super) use s3::lock_holder as s3_lock_holder;
pub(super) use tool::Stop;

use super::complaint::excerpt;
use super::{Source, files};
use crate::cloud::Environment;
use crate::problem::{Problem, Result};
use crate::state::{State, StateHead};

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct StoredVersion {
    /// The backend's own name for it.
    pub id: String,
    pub at: Option<Timestamp>,
    /// Where the list gives it.
    pub serial: Option<u64>,
}

trait VersionStore: Sync {
    /// With the current version, in any order.
    fn list(&self) -> Result<Vec<StoredVersion>>;
    fn fetch(&self, id: &str) -> Result<Vec<u8>>;
    /// What makes the backend keep versions.
    fn how_to_turn_on(&self) -> String;
}

pub struct Versions<'a> {
    source: &'a Source,
    store: Box<dyn VersionStore + 'a>,
    /// Newest first.
    pub all: Vec<StoredVersion>,
}

/// The backups that Terraform leaves beside a local state.
struct LocalBackups<'a>(&'a Source);

impl Source {
    /// `current` saves a pull where the backend has no list, and needs the serial.
    pub fn versions<'a>(&'a self, current: Option<&State>, environment: &'a Environment) -> Result<Versions<'a>> {
        let elsewhere = "take one from a backup or a pipeline's artefacts, and give that file with --previous";
        let layout = self.layout.as_deref().filter(|_| !self.is_copy());
        let layout =
            layout.ok_or_else(|| Problem::new("a copy of a state has no backend", "give the Terraform directory"))?;
        let store: Box<dyn VersionStore> = match layout.backend() {
            "local" => Box::new(LocalBackups(self)),
            "s3" => Box::new(s3::S3Bucket::of(self, layout)?),
            "azurerm" => Box::new(Container::signed_in(self, layout)?),
            "gcs" => Box::new(GcsBucket::of(self, layout)?),
            _ if layout.is_hcp() => {
                Box::new(super::hcp::workspace(layout, self.workspace().unwrap_or_default(), environment)?)
            }
            _ if let Some(state) = gitlab::state_of(layout, environment) => {
                let serial = current.map_or_else(|| self.read_state().map(|it| it.serial), |it| Ok(it.serial))?;
                Box::new(gitlab::GitLabVersions { state, serial })
            }
            other => {
                return Err(Problem::new(
                    format!("tfmend cannot list versions in the {} backend", excerpt(other)),
                    elsewhere,
                ));
            }
        };
        let mut all = store.list()?;
        all.sort_by_key(|version| Reverse((version.serial, version.at)));
        if all.len() < 2 {
            let next = format!("{elsewhere}. For the next time, {}", store.how_to_turn_on());
            return Err(Problem::new("the backend has no earlier version of this state", next));
        }
        Ok(Versions { source: self, store, all })
    }

    /// Whether `versions` knows this backend, and asks it over the network.
    pub fn can_list_versions(&self) -> bool {
        let layout = self.layout.as_deref().filter(|_| !self.is_copy());
        let is_gitlab = |layout| gitlab::state_of(layout, &self.access.for_requests()).is_some();
        layout.is_some_and(|it| it.is_hcp() || ["s3", "azurerm", "gcs"].contains(&it.backend()) || is_gitlab(it))
    }
}

impl Versions<'_> {
    /// `None` for what is no readable state, such as the empty object that `init` can leave.
    pub fn read(&self, version: &StoredVersion, current: &State) -> Result<Option<State>> {
        Ok(self.source.parse_earlier(self.store.fetch(&version.id)?, current).ok())
    }
}

impl VersionStore for LocalBackups<'_> {
    fn list(&self) -> Result<Vec<StoredVersion>> {
        let version = |path: &Path| {
            let serial = StateHead::of(&files::head(path)).serial()?;
            let at = files::modified(path).and_then(|time| time.try_into().ok());
            Some(StoredVersion { id: path.to_str()?.to_owned(), at, serial: Some(serial) })
        };
        Ok(self
            .0
            .stored_file()
            .as_deref()
            .into_iter()
            .chain(self.0.earlier_snapshots().iter().map(AsRef::as_ref))
            .filter_map(version)
            .collect())
    }

    fn fetch(&self, id: &str) -> Result<Vec<u8>> {
        files::read_state(Path::new(id))
    }

    fn how_to_turn_on(&self) -> String {
        "keep the files that Terraform leaves beside the state, whose names end in .backup".to_owned()
    }
}
