//! A review, with its diff, checks and exports worked out beforehand.

use std::collections::HashSet;
use std::sync::Arc;

use jiff::Timestamp;

use crate::problem::Problem;
use crate::render::diff::DiffRow;
use crate::render::export::ExportFormat;
use crate::render::{Line, Tone};
use crate::workflow::{JointReview, Review};

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Tab {
    Diff,
    Commands,
    Plan,
    Edits,
}

/// The review that is open on the screen.
pub struct OpenReview {
    pub reviewed: Arc<Reviewed>,
    pub tab: Tab,
    pub format: ExportFormat,
    /// The operator has typed the answer to the plans' objection.
    pub is_overruled: bool,
}

/// A review with its diff, its edits and its checks worked out for drawing.
pub struct Reviewed {
    pub joint: JointReview,
    pub diff: Vec<DiffRow>,
    pub edits: Vec<Line>,
    pub checks: Vec<Line>,
    pub unwritable: Option<Problem>,
    /// Why no stack of the review can be planned, if so.
    pub unplannable: Option<Problem>,
    /// For an undo, when the write was made.
    pub undoes: Option<Timestamp>,
    /// The text of each export. An undo has none.
    exports: Vec<(ExportFormat, Vec<Line>)>,
}

impl Reviewed {
    pub fn of(joint: JointReview, undoes: Option<Timestamp>) -> Arc<Self> {
        let has_edits = joint.reviews().any(|review| !review.files.is_empty());
        let is_offered = |format: &ExportFormat| {
            undoes.is_none() && if has_edits { format.has_edits() } else { *format != ExportFormat::Diff }
        };
        let export = |format| Some((format, export_lines(&joint.export_preview(format).ok()?, format)));
        let unplannable = joint.reviews().map(|it| it.session.loaded.source.plannable(it.session.state()).err());
        let mut writers = joint.members.iter().filter(|it| it.review.has_own_work() || !joint.has_work());
        Arc::new(Self {
            diff: diff(&joint),
            edits: joint.reviews().flat_map(|review| review.file_diff().lines()).collect(),
            checks: checks(&joint),
            unplannable: unplannable.collect::<Option<Vec<_>>>().and_then(|mut all| all.pop()),
            unwritable: writers.find_map(|it| Some(joint.survey.about(it.stack, why_unwritable(&it.review)?))),
            exports: ExportFormat::ALL.into_iter().filter(is_offered).filter_map(export).collect(),
            undoes,
            joint,
        })
    }

    pub fn export(&self, format: ExportFormat) -> Option<&[Line]> {
        self.exports.iter().find(|(own, _)| *own == format).map(|(_, lines)| &lines[..])
    }

    pub fn formats(&self) -> impl Iterator<Item = ExportFormat> + Clone {
        self.exports.iter().map(|(format, _)| *format)
    }

    /// Whether a plan has anything to judge. An undo goes back to a state that was there before.
    pub fn is_rehearsed(&self) -> bool {
        self.undoes.is_none() && self.joint.has_work()
    }

    pub fn changes(&self) -> usize {
        self.joint.total(|review| {
            let imports = if review.session.invocation.can_plan { review.repairs.imports.len() } else { 0 };
            review.preview.as_ref().map_or(0, |preview| preview.summary.len()) + imports
        })
    }

    pub fn edited_files(&self) -> usize {
        HashSet::<_>::from_iter(self.joint.reviews().flat_map(|review| &review.files).map(|change| &change.path)).len()
    }
}

fn why_unwritable(review: &Review) -> Option<Problem> {
    if review.repairs.imports.is_empty() || !review.session.invocation.can_plan {
        return review.writable().err();
    }
    // The rehearsal carries the imports out.
    review.session.loaded.source.writable(review.session.state()).err()
}

fn export_lines(text: &str, format: ExportFormat) -> Vec<Line> {
    let is_comment = |line: &str| line.trim_start().starts_with('#') && format != ExportFormat::Markdown;
    text.lines().map(|line| Line::new(if is_comment(line) { Tone::Muted } else { Tone::Plain }, line)).collect()
}

fn diff(joint: &JointReview) -> Vec<DiffRow> {
    let mut rows = Vec::new();
    for review in joint.reviews() {
        let own = review.diff();
        if joint.survey.whole.is_some() && !own.is_empty() {
            rows.extend((!rows.is_empty()).then(|| DiffRow::Across(Line::default())));
            rows.push(DiffRow::Across(Line::new(Tone::Command, format!("In {}", review.session.loaded.source.name()))));
        }
        rows.extend(own);
    }
    rows
}

/// The warnings of all stacks come first, and each line stands once.
fn checks(joint: &JointReview) -> Vec<Line> {
    let mut seen = HashSet::new();
    let all = joint.reviews().flat_map(|review| review.checks_among(joint.members.len() > 1));
    let mut lines = Vec::from_iter(all.filter(|line| seen.insert(line.to_string())));
    lines.sort_by_key(|line| line.spans().iter().all(|(tone, _)| *tone == Tone::Plain));
    lines
}
