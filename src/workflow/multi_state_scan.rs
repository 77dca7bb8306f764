//! One run over one or many states, which share their evidence and one live check.

use std::panic::resume_unwind;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use rayon::prelude::*;

use super::{Inputs, Loaded, Say, Session};
use crate::backend::{Cancel, Source, find_stacks};
use crate::evidence::{Evidence, Planned, Relocation};
use crate::problem::{Problem, Result};
use crate::render::report::Report;
use crate::render::{Invocation, TypedVariables};
use crate::stores::{CrossStateNames, Role};

pub struct MultiStateScan {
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
        let stacks = find_stacks(specs, &inputs.access);
        let inputs = match stacks.len() {
            1 => inputs,
            _ => Arc::new(Inputs { access: inputs.access.among(&stacks)?, ..Arc::unwrap_or_clone(inputs) }),
        };
        let (states, unreadable, given) =
            match is_guard.then(|| from_plan_alone(&stacks, &inputs)).transpose()?.flatten() {
                Some((loaded, planned)) => (vec![loaded], Vec::new(), Some((0, planned))),
                None => load(&stacks, &inputs).map(|(states, unreadable)| (states, unreadable, None))?,
            };

        if is_guard {
            states.iter().try_for_each(|loaded| loaded.allowances.clone().map(drop))?;
        }
        let shared = if states.is_empty() { Default::default() } else { inputs.evidence(&states)? };
        let states = producers_first(states, &shared.relocations);
        let given = if given.is_some() { given } else { given_plan(&states, &inputs)? };
        let own = |loaded: &Arc<Loaded>| {
            let fetched = if states.len() > 1 { inputs.version_of(loaded) } else { Ok(None) };
            let previous = fetched.map_err(|problem| problem.about(loaded.source.label()))?.or(shared.previous.clone());
            Ok(loaded.own_evidence(&inputs, Evidence { previous, ..shared.clone() }))
        };
        let mut evidence = states.par_iter().map(own).collect::<Result<Vec<_>>>()?;
        let (checked, mut plans) = std::thread::scope(|scope| {
            let check = || inputs.check(&paired(&states, &evidence), say);
            let checking = (inputs.live && !states.is_empty()).then(|| scope.spawn(check));
            let plans = run_plans(&states, is_guard && inputs.plan.is_none(), say);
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
        let sessions: Vec<_> = states.par_iter().zip(evidence).zip(unplanned).map(session).collect();
        let whole = sessions.first().filter(|_| stacks.len() > 1).map(|first| whole_invocation(first, specs));
        Ok(Self { sessions, unreadable, whole })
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
    let flags = own.source.iter().skip_while(|word| !word.starts_with("--")).cloned();
    let sources = specs.iter().map(|spec| spec.display().to_string()).filter(|label| specs.len() > 1 || label != ".");
    let sources =
        sources.map(|label| if label.len() > 1 && label.starts_with('-') { format!("./{label}") } else { label });
    let variables = TypedVariables::new(&inputs.access.typed_assignments(Path::new(".")), None, &[]);
    Invocation { source: sources.chain(flags).collect(), variables, is_copy: false, writing: &["--write"], ..own }
}

type UnreadSources = Vec<(String, Problem)>;

fn load(specs: &[PathBuf], inputs: &Inputs) -> Result<(Vec<Arc<Loaded>>, UnreadSources)> {
    let load = |spec: &PathBuf| Source::open(spec, &inputs.access).and_then(|source| Loaded::read(source, inputs));
    let (mut states, mut unreadable) = (Vec::new(), Vec::new());
    for (spec, outcome) in specs.iter().zip(specs.par_iter().with_max_len(1).map(load).collect::<Vec<_>>()) {
        match outcome {
            Ok(loaded) => states.push(loaded),
            Err(problem) if specs.len() == 1 => return Err(problem),
            Err(problem) => unreadable.push((spec.display().to_string(), problem)),
        }
    }
    if states.len() > 1 {
        let estate = CrossStateNames::of(&states.iter().map(|loaded| &loaded.inventory).collect::<Vec<_>>());
        let unshared = states.par_iter_mut().filter_map(Arc::get_mut);
        unshared.for_each(|loaded| loaded.inventory.merge_names(&loaded.state, &estate));
    }
    Ok((states, unreadable))
}

/// A state file beside a directory is only searched for uses of what that directory's plan removes.
fn run_plans(states: &[Arc<Loaded>], is_wanted: bool, say: Say) -> Vec<Option<Result<Planned>>> {
    let has_directory = states.iter().any(|loaded| !loaded.source.is_copy());
    let plan = |loaded: &Arc<Loaded>| {
        (is_wanted && !(has_directory && loaded.source.is_copy())).then(|| loaded.run_plan(say, &Cancel::default()))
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
            Err(problem) => problems.push(format!("{}: {}", loaded.source.label(), problem.what)),
        }
    }
    let what = format!("the plan is for none of these sources\n{}", problems.join("\n"));
    Err(Problem::new(what, "add the directory that was planned, and make a new plan there"))
}

fn paired<'a>(states: &'a [Arc<Loaded>], evidence: &'a [Evidence]) -> Vec<(&'a Loaded, &'a Evidence)> {
    states.iter().map(|loaded| &**loaded).zip(evidence).collect()
}

/// Each state after those that manage what it names; otherwise, and in a cycle, as they were given.
fn producers_first(states: Vec<Arc<Loaded>>, relocations: &[Relocation]) -> Vec<Arc<Loaded>> {
    if states.len() < 2 {
        return states;
    }
    let manages = |loaded: &Loaded, target: &_| loaded.inventory.naming(target).any(|it| it.role == Role::Producer);
    // A stack that has moved already stays ahead of those that still have the old name.
    let produces = |loaded: &Loaded, target: &_| {
        manages(loaded, target)
            || relocations.iter().filter_map(|it| it.place_of(target)).any(|new| manages(loaded, &new))
    };
    let suppliers = |loaded: &Arc<Loaded>| -> Vec<usize> {
        let foreign: Vec<_> = loaded.inventory.targets().filter(|target| !produces(loaded, target)).collect();
        (0..states.len()).filter(|&other| foreign.iter().any(|target| produces(&states[other], target))).collect()
    };
    let needs: Vec<_> = states.par_iter().map(suppliers).collect();
    let (mut waiting, mut ordered): (Vec<_>, Vec<_>) = ((0..states.len()).collect(), Vec::new());
    while !waiting.is_empty() {
        let ready = waiting.iter().position(|&index| needs[index].iter().all(|other| !waiting.contains(other)));
        ordered.push(states[waiting.remove(ready.unwrap_or(0))].clone());
    }
    ordered
}
