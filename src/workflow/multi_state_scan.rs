//! One run over one or many states, which share their evidence and one live check.

use std::panic::resume_unwind;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

use rayon::prelude::*;

use super::order::producers_first;
use super::{Inputs, Loaded, Say, Session, old_values, run_secrets};
use crate::backend::{Cancel, Source, find_stacks, open_all};
use crate::evidence::{Evidence, Planned};
use crate::problem::{Problem, Result};
use crate::render::report::Report;
use crate::render::{Invocation, TypedVariables};
use crate::stores::CrossStateNames;

#[derive(Clone)]
pub struct MultiStateScan {
    /// The sources as they were typed.
    pub(super) specs: Vec<PathBuf>,
    /// States that others depend on come first.
    pub sessions: Vec<Session>,
    pub unreadable: Vec<(String, Problem)>,
    /// For a command on all stacks, where there are several.
    pub whole: Option<Invocation>,
}

impl MultiStateScan {
    /// Goes on past an unreadable source, unless it is the only one.
    pub fn take(specs: &[PathBuf], inputs: Arc<Inputs>, say: Say) -> Result<Self> {
        Self::run(specs, inputs, say, false)
    }

    /// Also plans each directory, unless a plan was given. The plans run while the cloud is asked.
    pub fn guard(specs: &[PathBuf], inputs: Arc<Inputs>, say: Say) -> Result<Self> {
        Self::run(specs, inputs, say, true)
    }

    fn run(specs: &[PathBuf], inputs: Arc<Inputs>, say: Say, is_guard: bool) -> Result<Self> {
        inputs.clone().with_history_read_once(|| Self::survey(specs, inputs, say, is_guard))
    }

    fn survey(specs: &[PathBuf], inputs: Arc<Inputs>, say: Say, is_guard: bool) -> Result<Self> {
        let stacks = find_stacks(specs, &inputs.access);
        let inputs = match stacks.len() {
            1 if stacks == specs && !inputs.access.all_workspaces => inputs,
            _ => Arc::new(Inputs { access: inputs.access.among(&stacks)?, ..Arc::unwrap_or_clone(inputs) }),
        };
        let (states, unreadable, given) =
            match is_guard.then(|| from_plan_alone(&stacks, &inputs)).transpose()?.flatten() {
                Some((loaded, planned)) => (vec![loaded], Vec::new(), Some((0, planned))),
                None => {
                    let (states, unreadable) = load(specs, &stacks, &inputs, is_guard, say)?;
                    (states, unreadable, None)
                }
            };

        if is_guard {
            states.iter().try_for_each(|loaded| loaded.allowances.clone().map(drop))?;
        }
        let shared = if states.is_empty() { Default::default() } else { inputs.evidence(&states)? };
        let states = producers_first(states, &shared);
        let given = if given.is_some() { given } else { given_plan(&states, &inputs)? };
        let own = |loaded: &Arc<Loaded>| {
            let fetched = if states.len() > 1 { inputs.version_of(loaded) } else { Ok(None) };
            let previous = fetched.map_err(|problem| problem.about(loaded.source.name()))?.or(shared.previous.clone());
            Ok(loaded.own_evidence(&inputs, Evidence { previous, ..shared.clone() }))
        };
        let mut evidence = states.par_iter().map(own).collect::<Result<Vec<_>>>()?;
        let looks = inputs.second_looks.as_deref().filter(|_| states.len() == 1);
        let (checked, mut plans) = std::thread::scope(|scope| {
            let check = || inputs.check(&paired(&states, &evidence), looks, say);
            let checking = (inputs.live && !states.is_empty()).then(|| scope.spawn(check));
            let plans = run_plans(&states, &inputs, is_guard && inputs.plan.is_none(), say);
            (checking.map(|thread| thread.join().unwrap_or_else(|panic| resume_unwind(panic))), plans)
        });
        let checks = checked.map(|(checks, saving)| saving.map(|()| checks)).transpose()?.unwrap_or_default();
        evidence.iter_mut().zip(checks).for_each(|(evidence, check)| evidence.live = Some(check));
        if let Some((index, planned)) = given {
            plans[index] = Some(Ok(planned));
        }
        let mut unplanned = Vec::new();
        for ((loaded, evidence), plan) in states.iter().zip(&mut evidence).zip(plans) {
            unplanned.push(plan.as_ref().and_then(|plan| plan.as_ref().err().cloned()));
            if let Some(Ok(planned)) = plan {
                *evidence =
                    loaded.own_evidence(&inputs, Evidence { planned: Some(Arc::new(planned)), ..evidence.clone() });
            }
        }
        let (states, evidence) = with_later_answers(states, evidence, &inputs, say);
        let session = |((loaded, evidence), unplanned): ((&Arc<Loaded>, Evidence), _)| {
            Session { unplanned, ..Session::of(inputs.clone(), loaded.clone(), evidence, &states) }
                .with_further_evidence(say)
        };
        let sessions = old_values::shared_among(states.par_iter().zip(evidence).zip(unplanned).map(session).collect());
        Ok(Self::of(specs.to_vec(), sessions, unreadable))
    }

    pub(super) fn of(specs: Vec<PathBuf>, mut sessions: Vec<Session>, unreadable: UnreadSources) -> Self {
        run_secrets::share_among(&mut sessions);
        let is_several = sessions.len() + unreadable.len() > 1;
        // On the screen, a statement goes only to the stacks that know its object. So take the flags of the stack that
        // has the most.
        let best_told = sessions.iter().rev().max_by_key(|session| session.inputs.evidence_flags().len());
        let whole = best_told.filter(|_| is_several).map(|session| whole_invocation(session, &specs));
        Self { specs, sessions, unreadable, whole }
    }

    pub fn report(&self) -> Report<'_> {
        let why =
            |(label, problem): &(String, Problem)| (label.clone(), format!("{}. Next: {}", problem.what, problem.next));
        Report {
            states: self.sessions.iter().map(Session::scanned).collect(),
            unreadable: self.unreadable.iter().map(why).collect(),
            whole: self.whole.as_ref(),
        }
    }
}

/// With the sources, the statements and the variables as they were typed.
fn whole_invocation(Session { loaded, inputs, evidence, .. }: &Session, specs: &[PathBuf]) -> Invocation {
    let own = loaded.invocation(inputs, &Evidence { previous: None, ..evidence.clone() }, false);
    let flags = inputs.access_flags(inputs.access.workspace.as_deref());
    let flags = flags.into_iter().chain(inputs.access.all_workspaces.then(|| "--all-workspaces".to_owned()));
    let sources = specs.iter().map(|spec| inputs.access.label_of(spec)).filter(|label| specs.len() > 1 || label != ".");
    let sources =
        sources.map(|label| if label.len() > 1 && label.starts_with('-') { format!("./{label}") } else { label });
    let variables = TypedVariables::new(&inputs.access.typed_assignments(Path::new(".")), None, &[]);
    Invocation { source: sources.chain(flags).collect(), variables, is_copy: false, writing: &["--write"], ..own }
}

pub(super) type UnreadSources = Vec<(String, Problem)>;

/// `stacks` were found for `specs`.
pub(super) fn load(
    specs: &[PathBuf],
    stacks: &[PathBuf],
    inputs: &Inputs,
    is_guard: bool,
    say: Say,
) -> Result<(Vec<Arc<Loaded>>, UnreadSources)> {
    let opened = open_all(specs, stacks, &inputs.access);
    // A scan names the workspaces that it did not read. `guard` does not, because it judges only one apply.
    let names_unread = !is_guard && !inputs.access.all_workspaces && stacks == specs;
    let read = |source: Source| {
        let list = || names_unread.then(|| source.warning_of_other_workspaces()).flatten();
        let (loaded, warning) = rayon::join(|| Loaded::read(source.clone(), inputs), list);
        let mut loaded = loaded?;
        Arc::get_mut(&mut loaded).into_iter().zip(warning).for_each(|(loaded, text)| loaded.warnings.push(text));
        Ok(loaded)
    };
    let (all, done) = (opened.len(), AtomicUsize::new(0));
    let is_one = all == 1;
    let outcomes = opened.into_par_iter().with_max_len(1).map(|(name, source)| {
        let outcome = source.and_then(read);
        if !is_one {
            say(&format!("Reading the states: {} of {all}", done.fetch_add(1, Relaxed) + 1));
        }
        (name, outcome)
    });
    let (mut states, mut unreadable) = (Vec::new(), Vec::new());
    for (name, outcome) in outcomes.collect::<Vec<_>>() {
        match outcome {
            Ok(loaded) if loaded.source.is_unused_workspace(&loaded.state) => {}
            Ok(loaded) => states.push(loaded),
            Err(problem) if is_one => return Err(problem),
            Err(problem) => unreadable.push((name, problem)),
        }
    }
    merge_names(&mut states);
    Ok((states, unreadable))
}

/// Gives the states that were just read the names that only another state spells out.
pub(super) fn merge_names(states: &mut [Arc<Loaded>]) {
    if states.len() > 1 {
        let estate = CrossStateNames::of(&states.iter().map(|loaded| &loaded.inventory).collect::<Vec<_>>());
        let unshared = states.par_iter_mut().filter_map(Arc::get_mut);
        unshared.for_each(|loaded| loaded.inventory.merge_names(&loaded.state, &estate));
    }
}

/// A state file beside a directory is only searched for uses of what that directory's plan removes.
fn run_plans(states: &[Arc<Loaded>], inputs: &Inputs, is_wanted: bool, say: Say) -> Vec<Option<Result<Planned>>> {
    let has_directory = states.iter().any(|loaded| !loaded.source.is_copy());
    let plan = |loaded: &Arc<Loaded>| {
        if !is_wanted || (has_directory && loaded.source.is_copy()) {
            return None;
        }
        Some(loaded.simulated_plan(&loaded.state, inputs).unwrap_or_else(|| loaded.run_plan(say, &Cancel::default())))
    };
    states.par_iter().with_max_len(1).map(plan).collect()
}

/// For `guard --plan` in one directory that has no state at hand.
fn from_plan_alone(specs: &[PathBuf], inputs: &Inputs) -> Result<Option<(Arc<Loaded>, Planned)>> {
    let ([spec], Some(path)) = (specs, &inputs.plan) else {
        return Ok(None);
    };
    let source = Source::open(spec, &inputs.access)?;
    source.is_without_state().then(|| Loaded::from_plan(source, path, inputs)).transpose()
}

/// Gives each state the answers about what its plan names, and the names that the cloud's replies have shown to be the same.
fn with_later_answers(
    states: Vec<Arc<Loaded>>,
    evidence: Vec<Evidence>,
    inputs: &Inputs,
    say: Say,
) -> (Vec<Arc<Loaded>>, Vec<Evidence>) {
    let rename = |(loaded, evidence): (Arc<Loaded>, Evidence)| {
        let evidence = Evidence { live: inputs.check_more(&loaded, &evidence, say), ..evidence };
        let renamed = loaded.clone().renamed_by(&evidence.scopes());
        let evidence = if Arc::ptr_eq(&loaded, &renamed) { evidence } else { renamed.own_evidence(inputs, evidence) };
        (renamed, evidence)
    };
    states.into_iter().zip(evidence).map(rename).unzip()
}

/// The plan from `--plan`, with the index of the state that it was made from.
fn given_plan(states: &[Arc<Loaded>], inputs: &Inputs) -> Result<Option<(usize, Planned)>> {
    let Some(path) = &inputs.plan else { return Ok(None) };
    if states.len() > 1 && !path.is_file() {
        return Err(Problem::new("with several sources, --plan must be a file", "save the plan, and give its name"));
    }
    let mut problems = Vec::new();
    for (index, loaded) in states.iter().enumerate() {
        match loaded.read_plan(path) {
            Ok(planned) => return Ok(Some((index, planned))),
            Err(problem) if states.len() == 1 => return Err(problem),
            Err(problem) => problems.push(format!("{}: {}", loaded.source.name(), problem.what)),
        }
    }
    let what = format!("the plan is for none of these sources\n{}", problems.join("\n"));
    Err(Problem::new(what, "add the directory that was planned, and make a new plan there"))
}

fn paired<'a>(states: &'a [Arc<Loaded>], evidence: &'a [Evidence]) -> Vec<(&'a Loaded, &'a Evidence)> {
    states.iter().map(|loaded| &**loaded).zip(evidence).collect()
}
