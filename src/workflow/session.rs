//! One state with its evidence and its findings. A session never changes: each step gives a new one.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::sync::{Arc, OnceLock};

use jiff::Timestamp;

use super::inputs::{gone_object, plain_instance, read_allowances, read_earlier, relocation};
use super::repointings::{self, Repointings};
use super::{BackendVersion, Inputs, Say, afterwards, checking, earlier, hints, old_values};
use crate::backend::{Binary, Source, StoredVersion, canonical};
use crate::cloud;
use crate::config::Config;
use crate::diagnosis::{Case, Diagnosis, UnsavedState, diagnose};
use crate::evidence::log::Log;
use crate::evidence::{
    Absentees, Allowance, Check, Connections, Evidence, InstanceValue, PlanLapse, Planned, Relocation, Snapshot,
    Statement, Status,
};
use crate::problem::{Problem, Result};
use crate::quote::with_slashes;
use crate::render::Invocation;
use crate::render::report::{Report, Scanned};
use crate::repair::FileChange;
use crate::state::{Address, Format, State};
use crate::stores::{Inventory, Scopes};

#[derive(Debug)]
pub struct Loaded {
    pub source: Source,
    pub state: Arc<State>,
    pub inventory: Inventory,
    pub config: Option<Arc<Config>>,
    pub binary: Binary,
    pub warnings: Vec<String>,
    pub(super) unsaved: Option<Arc<UnsavedState>>,
    /// From `.tfmend-allow`. A mistake in that file matters only once a plan is judged.
    pub(super) allowances: Result<Arc<[Allowance]>>,
    /// Without a plan, and worked out only once the cloud is to be asked.
    pub(super) absent: OnceLock<Arc<Absentees>>,
    pub(super) repointed: OnceLock<Arc<Repointings>>,
    pub(super) written_over: OnceLock<Arc<[InstanceValue]>>,
    pub(super) paths_read: OnceLock<BTreeSet<PathBuf>>,
    /// By the configuration alone, and worked out only once another state has a rename.
    pub(super) new_addresses: OnceLock<foldhash::HashMap<Address, Address>>,
}

/// Cheap to clone.
#[derive(Clone)]
pub struct Session {
    pub inputs: Arc<Inputs>,
    pub loaded: Arc<Loaded>,
    pub evidence: Evidence,
    pub diagnosis: Arc<Diagnosis>,
    pub invocation: Arc<Invocation>,
    /// Warnings about the source, and evidence that lies at hand.
    pub notes: Arc<[String]>,
    /// Why the plan that `guard` needs could not run.
    pub unplanned: Option<Problem>,
    pub(super) snapshot_at_hand: Option<String>,
    /// The other stacks of this run.
    pub(super) others: Arc<[Arc<Loaded>]>,
    /// If this session assumes unwritten edits: the same session without them.
    pub unedited: Option<Arc<Self>>,
}

impl Loaded {
    pub fn read(source: Source, inputs: &Inputs) -> Result<Arc<Self>> {
        let state = Arc::new(source.read()?);
        let read_the_rest = || (source.configuration(&state, inputs.config.as_deref()), source.warnings(&state));
        let (inventory, (reading, warnings)) = rayon::join(|| Inventory::of(&state), read_the_rest);
        if let Some(folder) = inputs.config.as_ref().filter(|_| reading.config.is_none() && reading.warnings.is_empty())
        {
            return Err(Problem::new(
                format!("--config: {} holds no Terraform configuration", folder.display()),
                "give the folder with the root module's .tf files",
            ));
        }
        let warnings = [warnings, reading.warnings].concat();
        Ok(Arc::new(Self {
            binary: source.binary(&state),
            config: reading.config.map(Arc::new),
            unsaved: super::surgery::read_unsaved(&source, &state, inputs),
            allowances: read_allowances(inputs.config.as_deref().or(source.directory())),
            source,
            state,
            inventory,
            warnings,
            absent: OnceLock::new(),
            repointed: OnceLock::new(),
            written_over: OnceLock::new(),
            paths_read: OnceLock::new(),
            new_addresses: OnceLock::new(),
        }))
    }

    /// The same state, with the configuration as this source gives it.
    pub(super) fn with_source(loaded: &Self, source: Source, inputs: &Inputs) -> Arc<Self> {
        let config = source.configuration(&loaded.state, inputs.config.as_deref()).config.map(Arc::new);
        Arc::new(Self { source, config, ..loaded.with_inventory(loaded.inventory.clone()) })
    }

    pub(super) fn with_inventory(&self, inventory: Inventory) -> Self {
        Self {
            source: self.source.clone(),
            state: self.state.clone(),
            inventory,
            config: self.config.clone(),
            binary: self.binary,
            warnings: self.warnings.clone(),
            unsaved: self.unsaved.clone(),
            allowances: self.allowances.clone(),
            absent: OnceLock::new(),
            repointed: self.repointed.clone(),
            written_over: self.written_over.clone(),
            paths_read: OnceLock::new(),
            new_addresses: OnceLock::new(),
        }
    }

    /// The files and module folders of its configuration, in full.
    pub fn paths_read(&self) -> &BTreeSet<PathBuf> {
        self.paths_read.get_or_init(|| {
            let Some((config, root)) = self.config.as_ref().zip(self.source.configuration_folder()) else {
                return BTreeSet::new();
            };
            config.paths_read().into_iter().map(|path| canonical(&root.join(path))).collect()
        })
    }

    pub fn reads(&self, change: &FileChange) -> bool {
        self.paths_read().contains(change.read_by_way_of())
    }

    /// With the objects under the names that the cloud's replies have shown to be the same.
    pub(super) fn renamed_by(self: Arc<Self>, scopes: &Scopes) -> Arc<Self> {
        let Some(inventory) = self.inventory.with_scopes(scopes) else { return self };
        Arc::new(self.with_inventory(inventory))
    }

    /// Adds what only this state's configuration, plan and history tell.
    pub(super) fn own_evidence(&self, inputs: &Inputs, evidence: Evidence) -> Evidence {
        let find =
            || Arc::new(Absentees::of(&self.state, &self.inventory, evidence.providers(config(self, &evidence))));
        let absent = match &evidence.planned {
            Some(_) => find(),
            None if inputs.live || evidence.last_check().is_some() => self.absent.get_or_init(find).clone(),
            None => Arc::default(),
        };
        let repointed = self.repointed.get_or_init(|| Arc::new(repointings::recorded(inputs, self))).clone();
        let written_over = self.written_over.get_or_init(|| old_values::in_backups(inputs, self).into()).clone();
        let entries = evidence.saved.as_ref().map(|_| inputs.past_writes(self));
        let writes = entries.iter().flatten().map(|entry| (entry.at, entry.serial)).collect();
        let (providers, root) =
            (evidence.providers(config(self, &evidence)), inputs.config.as_deref().or(self.source.directory()));
        let connections =
            Arc::new(Connections::of(&self.state, &self.inventory, &absent, providers, root.unwrap_or(Path::new(""))));
        let allowed_by_file = self.allowances.clone().unwrap_or_default();
        Evidence {
            allowed_by_file,
            absent,
            connections,
            repointed,
            written_over,
            writes,
            metadata_only: inputs.metadata_only,
            ..evidence
        }
    }

    pub(super) fn invocation(&self, inputs: &Inputs, evidence: &Evidence, among_others: bool) -> Invocation {
        let mut own = Inputs { live: evidence.live.is_some(), ..inputs.clone() };
        // A suggested command reads this state alone, and would refuse a statement about another's objects.
        if among_others && !inputs.gone.iter().chain(&inputs.current).all(String::is_empty) {
            let alone = Inventory::of(&self.state);
            own.gone.retain(|typed| {
                typed.parse().is_ok_and(|it| self.state.find(&it).is_some())
                    || matches!(Statement::gone(typed, &alone), Ok(Some(_)))
            });
            own.current.retain(|typed| matches!(Statement::current(typed, &alone), Ok(Some(_))));
        }
        if let (Ok(Some(_)), Some(snapshot)) = (inputs.backend_version(), &evidence.previous) {
            // A later search could find another version.
            own.previous = Some(snapshot.label.clone().into());
        }
        own.moves.retain(|typed| !among_others || matches!(Relocation::parse(typed, &self.inventory), Ok(Some(_))));
        let mut source = match self.source.label() {
            label if label == "." || self.source.is_rebuilt => Vec::new(),
            // A path that begins with a dash would be read as a flag.
            label if label.len() > 1 && label.starts_with('-') => vec![format!("./{label}")],
            label => vec![label],
        };
        source.extend(inputs.access_flags(self.source.asked_workspace()));
        let here = inputs.here();
        let directory = self
            .source
            .directory()
            .filter(|_| !self.source.is_copy())
            .map(|path| with_slashes(path.strip_prefix(&here).unwrap_or(path)));
        Invocation {
            source,
            evidence: own.evidence_flags(),
            expiring: inputs.expiring_as_typed(),
            plan_options: self.source.plan_options(),
            can_plan: self.source.is_rebuilt || self.source.plannable(&self.state).is_ok(),
            is_copy: self.source.is_copy(),
            is_encrypted: self.source.is_encrypted(),
            variables: self.source.typed_variables(&self.state),
            program: self.binary.words().into_iter().map(str::to_owned).collect(),
            directory: directory.map(|path| path.display().to_string()).filter(|path| !path.is_empty() && path != "."),
            workspace: self.source.workspace().map(str::to_owned),
            names_workspace: self.source.named_workspace().is_some() || self.source.unselected_workspace().is_some(),
            writing: match self.source.writable(&self.state) {
                Ok(()) => &["--write"],
                // Its commands are for the Terraform directory.
                Err(_) if self.source.is_rebuilt => &["--write"],
                Err(_) if self.state.format == Format::Current => &["--out", "patched.tfstate"],
                Err(_) => &["--emit", "sh"],
            },
        }
    }
}

impl Session {
    pub(super) fn diagnosed(inputs: Arc<Inputs>, loaded: Arc<Loaded>, evidence: Evidence) -> Self {
        Self::among(inputs, loaded, evidence, &[])
    }

    pub(super) fn rediagnosed(&self, loaded: Arc<Loaded>, evidence: Evidence) -> Self {
        Self::among(self.inputs.clone(), loaded, evidence, &self.others)
    }

    fn among(inputs: Arc<Inputs>, loaded: Arc<Loaded>, evidence: Evidence, others: &[Arc<Loaded>]) -> Self {
        let loaded = loaded.renamed_by(&evidence.scopes());
        let evidence = loaded.own_evidence(&inputs, evidence);
        Self::of(inputs, loaded, evidence, others)
    }

    /// With the cloud's answers about what a plan or an edit has named since the check.
    pub(super) fn asking_more(self, say: Say) -> Self {
        let live = self.inputs.check_more(&self.loaded, &self.evidence, say);
        let is_same = live.as_ref().zip(self.evidence.live.as_ref()).is_none_or(|(new, old)| Arc::ptr_eq(new, old));
        if is_same { self } else { self.with_evidence(Evidence { live, ..self.evidence.clone() }) }
    }

    /// `evidence` has been through `Loaded::own_evidence`.
    pub(super) fn of(inputs: Arc<Inputs>, loaded: Arc<Loaded>, evidence: Evidence, all: &[Arc<Loaded>]) -> Self {
        let all: Arc<[_]> = all.iter().filter(|other| !Arc::ptr_eq(other, &loaded)).cloned().collect();
        let labelled: Vec<_> = all.iter().map(|other| (other.source.name(), other)).collect();
        let others: Vec<_> =
            labelled.iter().map(|(label, other)| (label.as_str(), &*other.state, &other.inventory)).collect();
        let (label, declared_elsewhere) =
            (&loaded.source.name(), &|it: &_| super::order::declaring(&all, it, &evidence));
        let renamed_otherwise = &|from: &_, to: &_| super::surgery::renaming_otherwise(&loaded, &all, from, to);
        let case = Case { label, others: &others, declared_elsewhere, renamed_otherwise, ..case(&loaded, &evidence) };
        let mut diagnosis = diagnose(case);
        if let Some(afterwards) = afterwards::after_recommended(&inputs, &loaded, case, &diagnosis) {
            diagnosis.withhold_circles(&afterwards);
        }
        let hint =
            hints::earlier_snapshot(&inputs, &loaded, &evidence, &diagnosis).filter(|_| !diagnosis.awaits_push());
        Self {
            notes: loaded.warnings.iter().cloned().chain(hint.as_ref().map(|hint| hint.text.clone())).collect(),
            snapshot_at_hand: hint.and_then(|hint| hint.needed_file),
            unplanned: None,
            invocation: Arc::new(loaded.invocation(&inputs, &evidence, !others.is_empty())),
            diagnosis: Arc::new(diagnosis),
            others: all.clone(),
            unedited: None,
            inputs,
            loaded,
            evidence,
        }
    }

    pub fn with_evidence(&self, evidence: Evidence) -> Self {
        Self { unedited: self.unedited.clone(), ..self.rediagnosed(self.loaded.clone(), evidence) }
    }

    /// For when the configuration has changed under its plan.
    pub fn without_plan(&self) -> Self {
        let planned_before_edits = self.evidence.planned_before_edits.clone();
        self.with_evidence(Evidence {
            planned_before_edits,
            ..self.evidence.clone().without_plan(PlanLapse::Configuration)
        })
    }

    /// This session without a plan, and with the reason why none could be made.
    pub fn unjudged(&self, why: Problem) -> Self {
        Self {
            unplanned: Some(why),
            ..self.with_evidence(self.evidence.clone().without_plan(PlanLapse::NewPlanFailed))
        }
    }

    /// After asking the cloud.
    pub(super) fn checked(&self, say: Say) -> Self {
        let asking = Inputs { live: true, save_to: None, ..(*self.inputs).clone() };
        let evidence = self.loaded.own_evidence(&asking, self.evidence.clone());
        let check = asking.check(&[(&self.loaded, &evidence)], asking.second_looks.as_deref(), say).0.pop();
        self.with_evidence(self.evidence_with_check(check)).with_further_evidence(say)
    }

    pub(super) fn evidence_with_check(&self, live: Option<Arc<Check>>) -> Evidence {
        let checked = self.evidence.planned.as_ref().zip(live.as_ref());
        let has_lapsed = checked.is_some_and(|(planned, check)| !self.outlasts(planned, check));
        let (further, values_to_adopt) = Default::default();
        let evidence = Evidence { live, further, values_to_adopt, ..self.evidence.clone() };
        if has_lapsed { evidence.without_plan(PlanLapse::Cloud) } else { evidence }
    }

    /// Whether a plan still holds after this check. It does not where the cloud has changed since it was made.
    fn outlasts(&self, planned: &Planned, check: &Check) -> bool {
        if let Some(earlier) = &self.evidence.live {
            // The stacks of a run share one check, and each has asked only a part of it.
            let own = checking::objects_of(&self.loaded, &self.evidence);
            return !check.differs_from(earlier, |target| own.contains(target));
        }
        let is_dropped = |address: &&Address| planned.plan.refreshed(address).is_none();
        let dropped = planned.plan.drifted_addresses().filter(is_dropped);
        let mut producers = dropped.filter_map(|it| self.loaded.inventory.produced_by(self.state().find(it)?));
        let present: BTreeSet<_> =
            check.answers.iter().filter(|it| matches!(it.status, Status::Present(_))).map(|it| &it.target).collect();
        !producers.any(|mention| present.contains(&mention.reference.target))
    }

    /// With one more thing that the operator says is so.
    pub fn stating(&self, statement: Statement) -> Self {
        self.amended(|inputs, evidence| {
            let typed = if matches!(statement, Statement::Gone(_)) { &mut inputs.gone } else { &mut inputs.current };
            typed.push(statement.spelling());
            evidence.statements.push(statement);
        })
    }

    /// With a reference or an address that the operator says is gone. `None` if the state has no such thing.
    pub fn stating_gone(&self, typed: &str) -> Result<Option<Self>> {
        let Some(address) = plain_instance(typed, &self.loaded) else {
            return Ok(gone_object(typed, &self.loaded)?.map(|statement| self.stating(statement)));
        };
        Ok(Some(self.amended(|inputs, evidence| {
            inputs.gone.push(address.to_string());
            evidence.gone_instances.push(address);
        })))
    }

    /// With a move, given as `OLD=NEW`. Only a new check tells about the successor.
    pub fn moving(&self, typed: &str) -> Result<Self> {
        let inventories: Vec<_> =
            [&self.loaded.inventory].into_iter().chain(self.evidence.previous.iter().map(|it| &it.inventory)).collect();
        let relocation = relocation(typed, &inventories)?;
        Ok(self.amended(|inputs, evidence| {
            inputs.moves.push(typed.to_owned());
            evidence.relocations.extend(relocation);
        }))
    }

    /// With nothing that the operator has stated.
    pub fn without_statements(&self) -> Self {
        self.amended(|inputs, evidence| {
            (
                inputs.gone,
                inputs.current,
                inputs.moves,
                evidence.statements,
                evidence.gone_instances,
                evidence.relocations,
            ) = Default::default()
        })
    }

    /// With one more log. A pasted one is named `-`, as it can be given again on standard input.
    pub fn with_log(&self, name: &Path, log: Arc<Log>) -> Self {
        self.amended(|inputs, evidence| {
            inputs.logs.retain(|other| other != name);
            inputs.logs.push(name.to_owned());
            evidence.logs.push(log);
        })
    }

    pub fn with_snapshot(&self, path: &Path) -> Result<Self> {
        let from_backend = BackendVersion::named_by(path)?.map(|version| version.fetch(&self.loaded, &self.inputs));
        from_backend.unwrap_or_else(|| read_earlier(path, &self.loaded)).map(|snapshot| self.with_earlier(snapshot))
    }

    pub fn with_version(&self, version: &StoredVersion) -> Result<Self> {
        earlier::fetch_listed(version, &self.loaded, &self.inputs).map(|snapshot| self.with_earlier(snapshot))
    }

    fn with_earlier(&self, snapshot: Snapshot) -> Self {
        let path = snapshot.label.clone().into();
        self.amended(|inputs, evidence| (inputs.previous, evidence.previous) = (Some(path), Some(Arc::new(snapshot))))
    }

    /// Changes the inputs together with the evidence, so that suggested commands repeat the new flags.
    fn amended(&self, amend: impl FnOnce(&mut Inputs, &mut Evidence)) -> Self {
        let (mut inputs, mut evidence) = ((*self.inputs).clone(), self.evidence.clone());
        amend(&mut inputs, &mut evidence);
        Self::among(Arc::new(inputs), self.loaded.clone(), evidence, &self.others)
    }

    /// With the state and the configuration read again, and so without a plan.
    pub fn reloaded(&self) -> Result<Self> {
        let loaded = Loaded::read(self.loaded.source.with_inherited_edits(Vec::new()), &self.inputs)?;
        Ok(self.rediagnosed(loaded, self.evidence.clone().without_plan(PlanLapse::ReadAgain)))
    }

    pub fn state(&self) -> &State {
        &self.loaded.state
    }

    pub fn case(&self) -> Case<'_> {
        case(&self.loaded, &self.evidence)
    }

    /// Who a live check would ask as. It sends nothing.
    pub fn identities(&self) -> Vec<String> {
        let stores: BTreeSet<_> = self.loaded.inventory.objects().keys().map(|target| target.store()).collect();
        cloud::identity_hints(&Vec::from_iter(stores), &self.inputs.environment)
    }

    /// A report on this state alone.
    pub fn report(&self) -> Report<'_> {
        Report { states: vec![self.scanned()], unreadable: Vec::new(), whole: None }
    }

    pub fn scanned(&self) -> Scanned<'_> {
        Scanned {
            label: self.loaded.source.name(),
            source: self.loaded.source.label(),
            state: &self.loaded.state,
            inventory: &self.loaded.inventory,
            evidence: &self.evidence,
            diagnosis: &self.diagnosis,
            invocation: &self.invocation,
            notes: self.notes.to_vec(),
            held_lock: self.loaded.source.lock_warning(),
            unplanned: self.unplanned.as_ref(),
            snapshot_at_hand: self.snapshot_at_hand.as_deref(),
        }
    }
}

fn config<'a>(loaded: &'a Loaded, evidence: &'a Evidence) -> Option<&'a Config> {
    evidence.planned.as_ref().and_then(|planned| planned.config.as_deref()).or(loaded.config.as_deref())
}

pub(super) fn case<'a>(loaded: &'a Loaded, evidence: &'a Evidence) -> Case<'a> {
    let alone = Case::alone(&loaded.state, &loaded.inventory, evidence, Timestamp::now());
    Case { config: config(loaded, evidence), unsaved: loaded.unsaved.as_deref(), ..alone }
}
