//! Facts about the objects in a store, and where each comes from.

mod absent;
mod allowance;
mod answers;
mod connections;
mod fact;
mod further;
mod past;
mod planned;
mod providers;
mod questions;
mod relocation;
mod saved;
mod snapshot;
mod statement;
mod values;

pub mod log;

use std::collections::BTreeMap;
use std::sync::Arc;

use jiff::Timestamp;

pub use absent::{Absent, Absentees};
pub use allowance::{ALLOWANCES_FILE, Allowance, MARK_LENGTH};
pub use answers::{Answers, Fact, SetAside, Silence};
pub use connections::{Connection, Connections, ProviderPlaces};
pub use fact::{Answer, Check, Health, KeyWriter, Origin, Presence, Question, Status, VersionInfo, WriteSettings};
pub use further::{AmountRead, Further, Search, Wanted};
pub use past::{Past, PastInstance, PastState, Present, Watch};
pub use planned::{PlanError, PlanLapse, PlanOrigin, Planned};
pub use providers::{ProviderDefaults, Providers};
pub use questions::{Questions, places_of};
pub use relocation::Relocation;
pub use saved::Saved;
pub use snapshot::Snapshot;
pub use statement::Statement;
pub use values::{InstanceValue, StoredValue, Unreadable, ValueAnswer, ValueHistory, ValueQuestion};

use crate::config::{Config, Declared};
use crate::plan::Plan;
use crate::state::{Address, State};
use crate::stores::{Scopes, Store, Target};
use crate::values::{OldValue, RunSecrets};

/// Everything that is known besides the state and its configuration. Cheap to clone.
#[derive(Clone, Debug, Default)]
pub struct Evidence {
    pub live: Option<Arc<Check>>,
    pub saved: Option<Arc<Saved>>,
    pub statements: Vec<Statement>,
    /// From `--gone ADDRESS`, where the instance manages nothing in a store.
    pub gone_instances: Vec<Address>,
    /// From `--move`.
    pub relocations: Vec<Relocation>,
    pub logs: Vec<Arc<log::Log>>,
    pub previous: Option<Arc<Snapshot>>,
    pub provider_defaults: Arc<ProviderDefaults>,
    /// From `--allow`.
    pub allowed: Vec<Allowance>,
    /// From `--expiring`: what expires before this time is reported.
    pub expiring_before: Option<Timestamp>,
    pub unpinning: Unpinning,
    pub metadata_only: bool,
    /// What the other states of the run show that secrets have held before.
    pub old_elsewhere: Arc<[OldValue]>,
    /// Only where the run has several stacks. The screen hides these in each of them.
    pub run_secrets: Option<Arc<RunSecrets>>,
    /// From `.tfmend-allow`. This and what follows are about one state alone.
    pub allowed_by_file: Arc<[Allowance]>,
    pub planned: Option<Arc<Planned>>,
    /// What the whole plan had against the repair that made this state. A later plan alone would not show that.
    pub late_objection: Option<String>,
    /// It has a meaning only while there is no plan.
    pub plan_lapse: Option<PlanLapse>,
    /// The plan of the configuration as it was, where tfmend has edited that since.
    pub planned_before_edits: Option<Arc<Planned>>,
    pub further: Further,
    pub absent: Arc<Absentees>,
    pub connections: Arc<Connections>,
    pub repointed: Arc<BTreeMap<Address, Repointing>>,
    /// What secrets held before tfmend repaired them, from its backups.
    pub written_over: Arc<[InstanceValue]>,
    /// Unlike those in `further`, they outlast a plan.
    pub values_to_adopt: BTreeMap<Target, Arc<ValueAnswer>>,
    /// With saved evidence: the time of each write by tfmend, and the serial before it.
    pub writes: Vec<(Timestamp, u64)>,
}

/// Which consumers get an edit that takes the version out of their reference.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Unpinning {
    #[default]
    Nowhere,
    /// For `fix --edit`: those that lag behind a producer which needs no repair.
    WhereLagging,
    /// From `--versionless`.
    Everywhere,
}

/// tfmend gave an instance this id, so its value may be one that Terraform did not write.
#[derive(Clone, Debug)]
pub struct Repointing {
    pub id: String,
    /// The state before that repair, where the configuration enforces the value and the backup is still there.
    pub before: Option<Arc<State>>,
}

impl Evidence {
    pub fn without_plan(self, why: PlanLapse) -> Self {
        let plan_lapse = if self.planned.is_some() { Some(why) } else { self.plan_lapse };
        Self { planned: None, planned_before_edits: None, further: Further::default(), plan_lapse, ..self }
    }

    /// Whether an address belongs in the state: by an earlier snapshot, or else by the configuration.
    pub fn expects(&self, state: &State, config: Option<&Config>, address: &Address) -> Declared {
        let had_it = |it: &Arc<Snapshot>| it.objection(state).is_none() && it.state.find(address).is_some();
        match self.previous.as_ref().is_some_and(had_it) {
            true => Declared::Yes,
            false => self.declares(config, address),
        }
    }

    /// The plan overrules what the files seem to say.
    pub fn declares(&self, config: Option<&Config>, address: &Address) -> Declared {
        let moved = config.map(|config| config.after_moves(address));
        match self.plan().and_then(|plan| plan.declares(moved.as_ref().unwrap_or(address))) {
            Some(true) => Declared::Yes,
            Some(false) => Declared::No,
            None => config.map_or(Declared::Unknown, |config| config.declares(address)),
        }
    }

    /// What the store has given of a secret's values, to a ruling or for an adoption.
    pub fn values_of(&self, secret: &Target) -> Option<&ValueAnswer> {
        self.values_to_adopt.get(secret).or(self.further.values.get(secret)).map(|answer| &**answer)
    }

    pub fn plan(&self) -> Option<&Plan> {
        self.planned.as_ref().map(|planned| &planned.plan)
    }

    /// The operator's logs, and the errors of a plan that failed.
    pub fn all_logs(&self) -> impl Iterator<Item = &log::Log> {
        self.logs.iter().chain(self.planned.iter().flat_map(|planned| &planned.log)).map(|log| &**log)
    }

    pub fn providers<'a>(&'a self, config: Option<&'a Config>) -> Providers<'a> {
        Providers { config, plan: self.plan(), defaults: &self.provider_defaults }
    }

    /// The earlier snapshot, if it is one of this state.
    pub fn snapshot_of(&self, state: &State) -> Option<&Snapshot> {
        self.previous.as_deref().filter(|snapshot| snapshot.objection(state).is_none())
    }

    /// Whether an allowance without a mark covers this instance.
    pub fn allows_all_at(&self, address: &Address) -> bool {
        self.allowed.iter().any(|allowance| allowance.covers_all_at(address))
    }

    /// The scope aliases that the stores' replies have shown.
    pub fn scopes(&self) -> Scopes {
        self.statuses().filter_map(Status::scope_alias).cloned().collect()
    }

    /// Every answer of a store, live or saved, whether or not it counts.
    pub fn statuses(&self) -> impl Iterator<Item = &Status> {
        let live = self.live.iter().flat_map(|check| &check.answers).map(|answer| &answer.status);
        live.chain(self.saved.iter().flat_map(|saved| saved.statuses()))
    }

    /// When the cloud was last asked, and as whom.
    pub fn checked(&self) -> Option<(Timestamp, String)> {
        let (at, identities) = self.last_check()?;
        Some((at, identities.values().cloned().collect::<Vec<_>>().join(", ")))
    }

    /// The same, by store.
    pub fn last_check(&self) -> Option<(Timestamp, &BTreeMap<Store, String>)> {
        let live = self.live.as_ref().map(|check| (check.at, &check.identities));
        live.or(self.saved.as_ref().map(|saved| (saved.checked_at, &saved.identities)))
    }
}
