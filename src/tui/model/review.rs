//! A review, with its diff, checks and exports worked out beforehand.

use std::sync::Arc;

use jiff::Timestamp;

use crate::problem::Problem;
use crate::render::export::ExportFormat;
use crate::render::{Line, diff};
use crate::workflow::Review;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Tab {
    Diff,
    Commands,
    Plan,
    Edits,
}

pub struct Reviewing {
    pub reviewed: Arc<Reviewed>,
    pub tab: Tab,
    pub format: ExportFormat,
    /// The operator has typed the answer to the plans' objection.
    pub is_overruled: bool,
}

pub struct Reviewed {
    pub review: Review,
    pub diff: Vec<diff::DiffRow>,
    pub edits: Vec<Line>,
    pub checks: Vec<Line>,
    pub unwritable: Option<Problem>,
    pub unplannable: Option<Problem>,
    /// For an undo, when the write was made.
    pub undoes: Option<Timestamp>,
    /// An undo has none.
    exports: Vec<ExportPreview>,
}

pub struct ExportPreview {
    format: ExportFormat,
    pub lines: Vec<Line>,
}

impl Reviewed {
    pub fn of(review: Review, undoes: Option<Timestamp>) -> Arc<Self> {
        let export = |format| ExportPreview { format, lines: review.export_preview(format) };
        let is_offered = |it: &ExportFormat| {
            undoes.is_none() && if review.files.is_empty() { *it != ExportFormat::Diff } else { it.has_edits() }
        };
        Arc::new(Self {
            diff: review.diff(),
            edits: review.file_diff().lines(),
            checks: review.checks(),
            unplannable: review.session.loaded.source.plannable(review.session.state()).err(),
            unwritable: match review.repairs.imports.is_empty() || !review.session.invocation.can_plan {
                true => review.writable().err(),
                // The rehearsal carries the imports out.
                false => review.session.loaded.source.writable(review.session.state()).err(),
            },
            exports: ExportFormat::ALL.into_iter().filter(is_offered).map(export).collect(),
            undoes,
            review,
        })
    }

    pub fn export(&self, format: ExportFormat) -> Option<&ExportPreview> {
        self.exports.iter().find(|export| export.format == format)
    }

    pub fn formats(&self) -> impl Iterator<Item = ExportFormat> + Clone {
        self.exports.iter().map(|export| export.format)
    }

    pub fn is_same_repair(&self, other: &Self) -> bool {
        self.review.is_same_repair(&other.review)
    }

    /// Whether a plan has anything to judge. An undo goes back to a state that was there before.
    pub fn is_rehearsed(&self) -> bool {
        self.undoes.is_none() && self.review.has_work()
    }

    pub fn changes(&self) -> usize {
        let imports = if self.review.session.invocation.can_plan { self.review.repairs.imports.len() } else { 0 };
        self.review.preview.as_ref().map_or(0, |preview| preview.summary.len()) + imports
    }
}
