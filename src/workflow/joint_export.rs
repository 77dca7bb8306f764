//! One export for the repairs of several stacks.

use super::{PendingRepairs, Permit, Review, here};
use crate::problem::{Problem, Result};
use crate::render::Line;
use crate::render::export::{self, ExportFormat};
use crate::render::file_diff::FileDiff;
use crate::repair::Handover;

#[derive(Default)]
pub struct JointExport {
    /// Each stack's script, with its directory.
    scripts: Vec<(String, String)>,
    handover: Option<Handover>,
    texts: String,
}

impl JointExport {
    pub fn can_be(format: ExportFormat) -> bool {
        format.has_edits() || format == ExportFormat::Sh
    }

    pub fn add(&mut self, permit: &Permit, format: ExportFormat) -> Result<()> {
        permit.require_for_export(format)?;
        self.add_unpermitted(permit.review(), format)
    }

    /// Adds a review without a `Permit`. Use this only for text that is shown and never leaves the screen.
    pub(super) fn add_unpermitted(&mut self, review: &Review, format: ExportFormat) -> Result<()> {
        match (format, review.session.loaded.source.directory()) {
            (ExportFormat::Diff, _) => {}
            (ExportFormat::Patch, _) => {
                let mut own = review.handover();
                let parts = std::mem::take(&mut own.stacks).into_iter().filter(|part| !part.is_empty());
                self.handover.get_or_insert(own).stacks.extend(parts);
            }
            (ExportFormat::Sh, Some(directory)) => {
                self.scripts.push((directory.to_string_lossy().into_owned(), review.export(format)));
            }
            (ExportFormat::Sh, None) => {
                return Err(Problem::new("a script for several stacks needs their directories", "give one stack"));
            }
            _ => self.texts += &format!("{}\n", review.export(format)),
        }
        Ok(())
    }

    /// The export, and any advice on how to use it.
    pub fn text(&self, format: ExportFormat, repairs: &PendingRepairs) -> (String, Option<Line>) {
        match format {
            ExportFormat::Diff => {
                let diff = FileDiff::to_apply(&repairs.edits(), &here());
                let advice = diff.advice();
                (diff.text, advice)
            }
            ExportFormat::Patch => (self.handover.as_ref().map(Handover::text).unwrap_or_default(), None),
            ExportFormat::Sh if !self.scripts.is_empty() => (export::joined(&self.scripts), None),
            _ => (self.texts.clone(), None),
        }
    }
}
