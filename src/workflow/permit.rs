//! The only gate to a write, a copy or an export.

use std::path::Path;

use super::{Permission, Rehearsed, Review, Written};
use crate::backend;
use crate::problem::{Problem, Result};
use crate::render::export::ExportFormat;
use crate::render::record::WriteAccount;
use crate::render::{Line, Tone};
use crate::words::first_and_others;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Destination {
    /// The state's own place, and the edited files.
    Source,
    /// A new file with the patched state.
    Copy,
    Export(ExportFormat),
}

/// The reason why a repair may be permitted.
#[derive(Clone, Copy)]
pub enum Grounds<'a> {
    /// `None` where no plan has run.
    Plans(Option<&'a Rehearsed>),
    /// The operator gave `--no-rehearse`, or typed the answer to the plans' objection.
    Overruled,
}

/// A repair that may leave tfmend. Only `Review::permit` makes one.
#[derive(Clone)]
pub struct Permit {
    review: Review,
    destination: Destination,
    /// For the history.
    account: Option<WriteAccount>,
}

impl Review {
    pub fn permit(&self, destination: Destination, grounds: Grounds) -> Result<Permit> {
        self.session.inputs.require_agreeing_second_look()?;
        if !self.files.is_empty() && matches!(destination, Destination::Export(format) if !format.has_edits()) {
            let what = "this repair needs its edits, and a script cannot make them";
            return Err(Problem::new(what, "write it with --write, or make the edits first"));
        }
        let permit = |review: &Self| Permit {
            account: (destination == Destination::Source).then(|| review.account(grounds)).flatten(),
            review: review.clone(),
            destination,
        };
        let rehearsed = match grounds {
            Grounds::Plans(rehearsed) => rehearsed,
            Grounds::Overruled => return Ok(permit(self)),
        };
        if let Some(problem) = self.objection(destination, rehearsed) {
            return Err(problem);
        }
        // An export has the imports as commands.
        let is_export = matches!(destination, Destination::Export(_));
        let review = rehearsed.filter(|_| !is_export).map_or(self, |rehearsed| rehearsed.to_write(self).0);
        Ok(permit(review))
    }

    /// Why the plans do not let this repair go there, if so.
    pub fn objection(&self, destination: Destination, rehearsed: Option<&Rehearsed>) -> Option<Problem> {
        let no_plan = Problem::new("none has run to its end", "plan the repair");
        let why = match rehearsed.map(|rehearsed| &rehearsed.decision) {
            _ if self.undoes.is_some() || !self.has_work() => return None,
            Some(Permission::Allowed) => return None,
            Some(Permission::Refused(problem)) => return Some(problem.clone()),
            Some(Permission::Unproven(why)) => why,
            None => &no_plan,
        };
        // A patch file is planned when it is written. A diff has only edits, and `guard` judges those in their own stack.
        match destination {
            Destination::Export(ExportFormat::Patch) => return None,
            Destination::Export(ExportFormat::Diff) if self.other_readers.is_empty() => return None,
            _ => {}
        }
        let readers = Vec::from_iter(self.other_readers.iter().map(|reader| &reader.name));
        let claim = match (first_and_others(&self.needing_plan(), "instance"), first_and_others(&readers, "stack")) {
            (Some(instances), _) => format!("the repair of {instances} loses nothing"),
            (None, Some(stacks)) => format!("the edit does no harm in {stacks}"),
            (None, None) => return None,
        };
        Some(Problem::new(
            format!("only a plan can show that {claim}. There is no plan: {}", why.what),
            format!("{}. To go on without a plan, add --no-rehearse", why.next),
        ))
    }
}

impl Permit {
    pub fn review(&self) -> &Review {
        &self.review
    }

    /// Call this only after the operator has seen the diff and said yes.
    pub fn write(&self) -> Result<Written> {
        if self.destination == Destination::Source {
            self.review.write(self.account.clone())
        } else {
            Err(wrong_destination())
        }
    }

    /// Into a new file.
    pub fn save(&self, path: &Path) -> Result<Written> {
        if self.destination == Destination::Copy {
            return self.review.write_copy(path);
        }
        backend::write_new(path, &self.export()?)?;
        let saved = Line::new(Tone::Good, format!("Saved {}. The state is unchanged.", path.display()));
        Ok(Written { lines: vec![saved], undo: None, entry: None })
    }

    pub(super) fn require_for_export(&self, format: ExportFormat) -> Result<()> {
        if self.destination == Destination::Export(format) { Ok(()) } else { Err(wrong_destination()) }
    }

    pub fn export(&self) -> Result<String> {
        match self.destination {
            Destination::Export(format) => Ok(self.review.export(format)),
            _ => Err(wrong_destination()),
        }
    }
}

fn wrong_destination() -> Problem {
    Problem::new("the repair was checked for another use", "review it again")
}
