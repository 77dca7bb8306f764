//! A review, with its diff, checks and exports worked out beforehand.

use std::sync::Arc;

use jiff::Timestamp;

use crate::problem::Problem;
use crate::render::export::Format;
use crate::render::{Line, Tone, diff};
use crate::workflow::Review;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Tab {
    Diff,
    Commands,
    Plan,
}

pub struct Reviewing {
    pub reviewed: Arc<Reviewed>,
    pub tab: Tab,
    pub format: Format,
}

pub struct Reviewed {
    pub review: Review,
    pub diff: Vec<diff::Row>,
    pub checks: Vec<Line>,
    pub unwritable: Option<Problem>,
    /// For an undo, when the write was made.
    pub undoes: Option<Timestamp>,
    /// An undo has none.
    exports: Vec<Export>,
}

pub struct Export {
    format: Format,
    pub text: String,
    pub lines: Vec<Line>,
}

impl Reviewed {
    pub fn of(review: Review, undoes: Option<Timestamp>) -> Arc<Self> {
        let export = |format| {
            let text = review.export(format);
            let is_comment = |line: &str| line.trim_start().starts_with('#') && format != Format::Markdown;
            let line = |line| Line::new(if is_comment(line) { Tone::Muted } else { Tone::Plain }, line);
            Export { format, lines: text.lines().map(line).collect(), text }
        };
        Arc::new(Self {
            diff: review.diff(),
            checks: review.checks(),
            unwritable: review.writable().err(),
            exports: Format::ALL.into_iter().filter(|_| undoes.is_none()).map(export).collect(),
            undoes,
            review,
        })
    }

    pub fn export(&self, format: Format) -> Option<&Export> {
        self.exports.iter().find(|export| export.format == format)
    }

    pub fn patch(&self) -> &serde_json::Value {
        self.review.preview.as_ref().map_or(&serde_json::Value::Null, |preview| &preview.patch)
    }

    pub fn changes(&self) -> usize {
        self.review.preview.as_ref().map_or(0, |preview| preview.summary.len())
    }
}
