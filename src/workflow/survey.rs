//! One run over one or many states, which share their evidence and one live check.

use std::path::PathBuf;
use std::sync::Arc;

use rayon::prelude::*;

use super::{Inputs, Loaded, Progress, Session};
use crate::backend::Source;
use crate::problem::{Problem, Result};
use crate::render::report::Report;
use crate::stores::{Estate, Role};

pub struct Survey {
    /// States that others depend on come first.
    pub sessions: Vec<Session>,
    pub unreadable: Vec<(String, Problem)>,
}

impl Survey {
    /// Goes on past an unreadable source, unless it is the only one.
    pub fn take(specs: &[PathBuf], inputs: Arc<Inputs>, progress: Progress) -> Result<Self> {
        let load = |spec: &PathBuf| Source::open(spec, &inputs.access).and_then(|source| Loaded::read(source, &inputs));
        let (mut states, mut unreadable) = (Vec::new(), Vec::new());
        for (spec, outcome) in specs.iter().zip(specs.par_iter().with_max_len(1).map(load).collect::<Vec<_>>()) {
            match outcome {
                Ok(loaded) => states.push(loaded),
                Err(problem) if specs.len() == 1 => return Err(problem),
                Err(problem) => unreadable.push((spec.display().to_string(), problem)),
            }
        }
        if states.len() > 1 {
            let estate = Estate::of(&states.iter().map(|loaded| &loaded.inventory).collect::<Vec<_>>());
            let unshared = states.par_iter_mut().filter_map(Arc::get_mut);
            unshared.for_each(|loaded| loaded.inventory.learn(&loaded.state, &estate));
        }
        let mut evidence = if states.is_empty() { Default::default() } else { inputs.evidence(&states)? };
        if inputs.live && !states.is_empty() {
            let (check, saving) = inputs.check(&states, &evidence, progress);
            saving?;
            evidence.live = Some(Arc::new(check));
        }
        let states = producers_first(states);
        let sessions = states
            .par_iter()
            .map(|loaded| Session::diagnosed(inputs.clone(), loaded.clone(), evidence.clone(), &states))
            .collect();
        Ok(Self { sessions, unreadable })
    }

    pub fn report(&self) -> Report<'_> {
        let why =
            |(label, problem): &(String, Problem)| (label.clone(), format!("{}. Next: {}", problem.what, problem.next));
        Report {
            states: self.sessions.iter().map(Session::scanned).collect(),
            unreadable: self.unreadable.iter().map(why).collect(),
        }
    }
}

/// Each state after those that manage what it names; otherwise, and in a cycle, as they were given.
fn producers_first(states: Vec<Arc<Loaded>>) -> Vec<Arc<Loaded>> {
    if states.len() < 2 {
        return states;
    }
    let produces =
        |loaded: &Loaded, target: &_| loaded.inventory.naming(target).any(|mention| mention.role == Role::Producer);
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
