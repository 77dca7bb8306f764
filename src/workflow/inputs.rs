//! What the operator gave besides the source, and reading the evidence among it.

use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, PoisonError};
use std::time::Duration;

use jiff::Timestamp;

use super::{BackendVersion, Loaded};
use crate::backend::{Access, Entry, History, KnownReaders, canonical, read_limited};
use crate::cloud::{Environment, Transport};
use crate::document;
use crate::evidence::log::{self, Log};
use crate::evidence::{
    ALLOWANCES_FILE, Allowance, Evidence, ProviderDefaults, Relocation, Saved, Snapshot, Statement, Unpinning,
};
use crate::problem::{Problem, Result};
use crate::state::{self, Address, State};
use crate::stores::{Inventory, Mention, Owns, Reference, ResourceType, Version};
use crate::workflow::demo::Simulator;

#[derive(Clone)]
pub struct Inputs {
    pub access: Access,
    pub config: Option<PathBuf>,
    pub live: bool,
    pub gone: Vec<String>,
    pub current: Vec<String>,
    /// Each as `OLD=NEW`.
    pub moves: Vec<String>,
    pub logs: Vec<PathBuf>,
    pub previous: Option<PathBuf>,
    /// From `--push`, in place of `errored.tfstate`.
    pub push: Option<PathBuf>,
    pub saved: Option<PathBuf>,
    pub save_to: Option<PathBuf>,
    pub plan: Option<PathBuf>,
    pub allowed: Vec<Allowance>,
    /// No value is read from a store.
    pub metadata_only: bool,
    pub expiring: Option<Duration>,
    pub unpinning: Unpinning,
    pub environment: Environment,
    /// In place of the network.
    pub transport: Option<Arc<dyn Transport + Send>>,
    /// In place of Terraform.
    pub simulator: Option<Arc<dyn Simulator>>,
    /// In place of the user's data directory.
    pub home: Option<PathBuf>,
    /// What the history calls this run's writes, which are one repair.
    pub repair: Option<String>,
    /// Set while many states are read, so that the history is read only once.
    pub known_history: Arc<Mutex<Option<History>>>,
    pub readers: KnownReaders,
    /// If set, a check of one state leaves its second look running here. `Review::permit` waits for it.
    pub second_looks: Option<Arc<super::SecondLooks>>,
}

type Read = fn(&str, &Loaded) -> Result<Option<Statement>>;

impl Inputs {
    pub fn new(environment: Environment) -> Self {
        Self {
            access: Access::default(),
            config: None,
            live: false,
            gone: Vec::new(),
            current: Vec::new(),
            moves: Vec::new(),
            logs: Vec::new(),
            previous: None,
            push: None,
            saved: None,
            save_to: None,
            plan: None,
            allowed: Vec::new(),
            metadata_only: false,
            second_looks: None,
            expiring: None,
            unpinning: Unpinning::Nowhere,
            environment,
            transport: None,
            simulator: None,
            home: None,
            repair: None,
            known_history: Arc::default(),
            readers: KnownReaders::default(),
        }
    }

    /// These inputs with a new repair id, so that one undo takes back all writes that are made with them.
    pub fn of_new_repair(self) -> Self {
        Self { repair: Some(format!("{:016x}", fastrand::u64(..))), ..self }
    }

    /// The folder that shown paths count from.
    pub fn here(&self) -> PathBuf {
        self.access.base.as_deref().map_or_else(super::here, canonical)
    }

    pub fn history(&self) -> Result<History> {
        Ok(History::open(self.home.as_deref())?.of_repair(self.repair.clone()))
    }

    /// The history as it was last read. It may be out of date, so use it only for reading.
    pub(super) fn history_so_far(&self) -> Result<History> {
        self.known_history.lock().ok().and_then(|known| known.clone()).map_or_else(|| self.history(), Ok)
    }

    pub(super) fn past_writes(&self, loaded: &Loaded) -> Vec<Entry> {
        self.history_so_far().and_then(|it| it.entries(&loaded.source, Some(&loaded.state.lineage))).unwrap_or_default()
    }

    /// Runs `work`, which writes nothing, with the history as it is now.
    pub fn with_history_read_once<T>(&self, work: impl FnOnce() -> T) -> T {
        let set = |history| *self.known_history.lock().unwrap_or_else(PoisonError::into_inner) = history;
        set(self.history().and_then(History::read_now).ok());
        let result = work();
        set(None);
        result
    }

    /// All the evidence but the live check.
    pub(super) fn evidence(&self, states: &[Arc<Loaded>]) -> Result<Evidence> {
        let log = |path: &PathBuf| read(path, log::SIZE_LIMIT, log::too_large, |bytes| Log::read(&bytes).map(Arc::new));
        let snapshot = |path: &Path| match states {
            [only] => read_earlier(path, only).map(Arc::new),
            _ => read_snapshot(path).map(Arc::new),
        };
        let saved = |path: &Path| read_saved(path).map(Arc::new);
        let is_plain = |typed: &&String| states.iter().any(|loaded| plain_instance(typed, loaded).is_some());
        let (instances, objects): (Vec<_>, Vec<_>) = self.gone.iter().partition(is_plain);
        let gone = objects.into_iter().map(|typed| statement("--gone", typed, gone_object, states));
        let current = self.current.iter().map(|typed| {
            statement("--current", typed, |typed, loaded| Statement::current(typed, &loaded.inventory), states)
        });
        let previous = match (self.backend_version()?, states) {
            (None, _) => self.previous.as_deref().map(snapshot).transpose()?,
            (Some(_), [only]) => self.version_of(only)?,
            (Some(_), _) => None,
        };
        let inventories: Vec<_> =
            states.iter().map(|loaded| &loaded.inventory).chain(previous.iter().map(|it| &it.inventory)).collect();
        let moves = self
            .moves
            .iter()
            .filter_map(|typed| relocation(typed, &inventories).map_err(|it| it.about("--move")).transpose());
        Ok(Evidence {
            gone_instances: instances.into_iter().filter_map(|typed| typed.parse().ok()).collect(),
            relocations: moves.collect::<Result<_>>()?,
            saved: self.saved.as_deref().map(saved).transpose()?,
            statements: gone.chain(current).collect::<Result<_>>()?,
            logs: self.logs.iter().map(log).collect::<Result<_>>()?,
            previous,
            provider_defaults: Arc::new(ProviderDefaults::of(|name| self.environment.get(name).map(str::to_owned))),
            allowed: self.allowed.clone(),
            unpinning: self.unpinning,
            expiring_before: self.expiring.map(|time| Timestamp::now().saturating_add(time).unwrap_or(Timestamp::MAX)),
            ..Evidence::default()
        })
    }

    pub(super) fn backend_version(&self) -> Result<Option<BackendVersion>> {
        self.previous
            .as_deref()
            .map_or(Ok(None), BackendVersion::named_by)
            .map_err(|problem| problem.about("--previous"))
    }

    /// With `--previous backend`, each state has an earlier version of its own.
    pub(super) fn version_of(&self, loaded: &Loaded) -> Result<Option<Arc<Snapshot>>> {
        let fetch = |version: BackendVersion| {
            version.fetch(loaded, self).map_err(|problem| problem.about("--previous backend"))
        };
        Ok(self.backend_version()?.map(fetch).transpose()?.map(Arc::new))
    }

    /// The flags that reach a state again, in this workspace.
    pub(super) fn access_flags(&self, workspace: Option<&str>) -> Vec<String> {
        let binary = self.access.binary.map(|binary| ["--binary", binary.name()]);
        binary.into_iter().chain(workspace.map(|name| ["--workspace", name])).flatten().map(str::to_owned).collect()
    }

    pub(super) fn expiring_as_typed(&self) -> Option<String> {
        let seconds = self.expiring?.as_secs();
        let (size, unit) =
            [(86_400, "d"), (3_600, "h")].into_iter().find(|(size, _)| seconds % size == 0).unwrap_or((1, "s"));
        Some(format!("{}{unit}", seconds / size))
    }

    /// The flags that give this evidence again.
    pub(super) fn evidence_flags(&self) -> Vec<String> {
        let pair = |flag: &str, value: String| [flag.to_owned(), value];
        let files = [("--config", &self.config), ("--previous", &self.previous), ("--evidence", &self.saved)];
        let files = files
            .into_iter()
            .filter_map(|(flag, path)| Some((flag, path.as_ref()?)))
            .chain(self.logs.iter().map(|path| ("--log", path)));
        let mut flags: Vec<_> = self.live.then(|| "--live".to_owned()).into_iter().collect();
        flags.extend(files.flat_map(|(flag, path)| pair(flag, path.display().to_string())));
        flags.extend(self.allowed.iter().flat_map(|allowance| pair("--allow", allowance.to_string())));
        flags.extend(self.metadata_only.then(|| "--metadata-only".to_owned()));
        flags.extend((self.unpinning == Unpinning::Everywhere).then(|| "--versionless".to_owned()));
        flags.extend(self.moves.iter().flat_map(|typed| pair("--move", typed.clone())));
        flags.extend(self.gone.iter().flat_map(|typed| pair("--gone", typed.clone())));
        flags.extend(self.current.iter().flat_map(|typed| pair("--current", typed.clone())));
        flags
    }
}

pub(super) fn read<T>(
    path: &Path,
    limit: u64,
    too_large: fn() -> Problem,
    parse: impl FnOnce(Vec<u8>) -> Result<T>,
) -> Result<T> {
    let name = if path == Path::new("-") { "standard input".to_owned() } else { path.display().to_string() };
    read_limited(path, limit, too_large).and_then(parse).map_err(|problem| problem.about(name))
}

pub(super) fn read_snapshot(path: &Path) -> Result<Snapshot> {
    let state = read(path, state::SIZE_LIMIT, state::too_large, State::parse)?;
    Ok(Snapshot::new(path.display().to_string(), state))
}

/// The same for an earlier version of this state, which may need its keys.
pub(super) fn read_earlier(path: &Path, loaded: &Loaded) -> Result<Snapshot> {
    let parse = |bytes| loaded.source.parse_earlier(bytes, &loaded.state);
    Ok(Snapshot::new(path.display().to_string(), read(path, state::SIZE_LIMIT, state::too_large, parse)?))
}

/// A source without a directory, such as standard input, has those of the current one.
pub(super) fn read_allowances(directory: Option<&Path>) -> Result<Arc<[Allowance]>> {
    let path = directory.unwrap_or(Path::new("")).join(ALLOWANCES_FILE);
    if path.symlink_metadata().is_err() {
        return Ok(Arc::default());
    }
    let parse = |bytes| Allowance::parse_file(&state::decode_text(bytes)?.0).map(Arc::from);
    read(&path, document::SIZE_LIMIT, document::too_large, parse)
}

pub(super) fn read_saved(path: &Path) -> Result<Saved> {
    read(path, document::SIZE_LIMIT, document::too_large, |bytes| Saved::parse(&bytes))
}

fn statement(flag: &str, typed: &str, read: Read, states: &[Arc<Loaded>]) -> Result<Statement> {
    let found = states.iter().find_map(|loaded| read(typed, loaded).transpose());
    let unknown = || {
        Err(Problem::new(format!("nothing in the state refers to {typed}"), "check the spelling against `tfmend refs`"))
    };
    found.unwrap_or_else(unknown).map_err(|problem| problem.about(flag))
}

/// The address that was typed, if the state has it and it manages nothing in a store.
pub(super) fn plain_instance(typed: &str, loaded: &Loaded) -> Option<Address> {
    let address = typed.parse().ok()?;
    loaded.inventory.produced_by(loaded.state.find(&address)?).is_none().then_some(address)
}

/// A reference, or the address of the instance that manages it.
pub(super) fn gone_object(typed: &str, loaded: &Loaded) -> Result<Option<Statement>> {
    let own = typed.parse().ok().and_then(|address| loaded.inventory.produced_by(loaded.state.find(&address)?));
    let Some(Mention { reference, .. }) = own else { return Statement::gone(typed, &loaded.inventory) };
    let resource_type = own.and_then(Mention::resource_type);
    if resource_type.is_some_and(|it| it.owns == Owns::Attachment) {
        let what = format!("{typed} is only a part of {}", reference.target.short_name());
        return Err(Problem::new(what, "to remove just this instance from the state, use --forget"));
    }
    let is_version = resource_type.is_some_and(ResourceType::is_one_version);
    let version = if is_version { reference.version.clone() } else { Version::Whole };
    Ok(Some(Statement::Gone(Reference::new(reference.target.clone(), version))))
}

/// `None` for a move that is written already.
pub(super) fn relocation(typed: &str, inventories: &[&Inventory]) -> Result<Option<Relocation>> {
    let found = inventories.iter().find_map(|inventory| Relocation::parse(typed, inventory).transpose()).transpose()?;
    if found.is_none() && !inventories.iter().any(|inventory| Relocation::is_done(typed, inventory)) {
        let old = typed.split('=').next().unwrap_or_default();
        let next =
            "check the spelling against `tfmend refs`. If it has left the state, add an earlier state with --previous";
        return Err(Problem::new(format!("nothing in the state refers to {old}"), next));
    }
    Ok(found)
}
