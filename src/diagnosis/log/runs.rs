//! Whether each unit's run is about this state. An error that tells little takes the relevance of its run.

use std::collections::{HashMap, HashSet};

use super::context::LogContext;
use super::placed::PlacedError;
use super::relevance::Relevance;
use crate::evidence::log::{Activity, ProgressLine, Unit};
use crate::state::Mode;

/// An object outweighs an address, because other states have the same addresses.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Clue {
    Address(Relevance),
    Object(Relevance),
}

pub struct Runs {
    strongest: HashMap<Unit, Clue>,
    /// The units with a progress line that shows one of this state's own objects.
    proven_here: HashSet<Unit>,
}

impl Runs {
    /// Judges the runs by their progress lines, and by each error with its relevance.
    pub fn new(context: &LogContext, errors: &[(&PlacedError, Relevance)]) -> Self {
        let mut runs = Self { strongest: HashMap::new(), proven_here: HashSet::new() };
        for line in &context.log.progress {
            let clue = clue_in_progress(context, line);
            runs.add(line.unit, clue);
            if clue == Clue::Object(Relevance::ThisState) {
                runs.proven_here.insert(line.unit);
            }
        }
        for &(error, relevance) in errors {
            runs.add(error.matched.unit, clue_in_error(error, relevance));
        }
        runs
    }

    fn add(&mut self, unit: Unit, clue: Clue) {
        self.strongest.entry(unit).and_modify(|strongest| *strongest = clue.max(*strongest)).or_insert(clue);
    }

    pub fn relevance(&self, unit: Unit) -> Option<Relevance> {
        self.strongest.get(&unit).map(|&(Clue::Address(relevance) | Clue::Object(relevance))| relevance)
    }

    fn correct(&self, error: &PlacedError, alone: Relevance) -> Relevance {
        use Relevance::{AnyState, OtherEnvironment, OtherState, ThisState};
        let unit = error.matched.unit;
        match (self.relevance(unit), alone) {
            (Some(OtherEnvironment), _) if !error.names_something_here() => OtherEnvironment,
            (Some(ThisState), AnyState | OtherState) => ThisState,
            (Some(ThisState), OtherEnvironment) if self.proven_here.contains(&unit) => ThisState,
            _ => alone,
        }
    }
}

/// Each error with its relevance, judged by the error itself and by the rest of its unit's run.
pub fn judge<'a>(context: &LogContext, errors: &'a [PlacedError<'a>]) -> Vec<(&'a PlacedError<'a>, Relevance)> {
    let alone: Vec<_> = errors.iter().map(|error| (error, Relevance::of(error))).collect();
    let runs = Runs::new(context, &alone);
    alone.into_iter().map(|(error, relevance)| (error, runs.correct(error, relevance))).collect()
}

fn clue_in_error(error: &PlacedError, relevance: Relevance) -> Clue {
    match relevance {
        Relevance::OtherEnvironment => Clue::Object(relevance),
        Relevance::ThisState if error.names_something_here() => Clue::Object(relevance),
        _ => Clue::Address(relevance),
    }
}

fn clue_in_progress(context: &LogContext, line: &ProgressLine) -> Clue {
    let instance = context.instance(&line.address).filter(|_| line.address.mode == Mode::Managed);
    let Some(instance) = instance else { return Clue::Address(Relevance::OtherState) };
    match context.inventory.produced_by(instance).zip(line.reference.as_ref()) {
        Some((own, named)) if own.reference.target == context.inventory.canonicalize(named.clone()).target => {
            Clue::Object(Relevance::ThisState)
        }
        // An instance that this run destroyed may have been re-created as another object.
        Some(_) if context.progress_at(line.unit, &line.address, Activity::Destroyed).next().is_none() => {
            Clue::Object(Relevance::OtherEnvironment)
        }
        _ => Clue::Address(Relevance::ThisState),
    }
}
