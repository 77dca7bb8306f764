//! One export for the repairs of several stacks.

use super::one_stack::Prepared;
use crate::cli::console;
use crate::problem::{Problem, Result};
use crate::render::export::{self, ExportFormat};
use crate::render::file_diff::FileDiff;
use crate::repair::Handover;
use crate::workflow::{PendingRepairs, here};

#[derive(Default)]
pub struct Exports {
    /// Each with its directory.
    scripts: Vec<(String, String)>,
    handover: Option<Handover>,
    texts: String,
}

impl Exports {
    pub fn add(&mut self, prepared: &Prepared, format: ExportFormat) -> Result<()> {
        let text = prepared.export(format)?;
        match (format, prepared.review.session.loaded.source.directory()) {
            (ExportFormat::Diff, _) => {}
            (ExportFormat::Patch, _) => {
                let mut own = prepared.permit.clone()?.handover()?;
                let parts = std::mem::take(&mut own.stacks).into_iter().filter(|part| !part.is_empty());
                self.handover.get_or_insert(own).stacks.extend(parts);
            }
            (ExportFormat::Sh, Some(directory)) => self.scripts.push((directory.to_string_lossy().into_owned(), text)),
            (ExportFormat::Sh, None) => {
                return Err(Problem::new("a script for several stacks needs their directories", "give one stack"));
            }
            _ => self.texts += &format!("{text}\n"),
        }
        Ok(())
    }

    pub fn text(&self, format: ExportFormat, repairs: &PendingRepairs) -> String {
        match format {
            ExportFormat::Diff => {
                let diff = FileDiff::to_apply(&repairs.edits(), &here());
                console::tell(&Vec::from_iter(diff.advice()));
                diff.text
            }
            ExportFormat::Patch => self.handover.as_ref().map(Handover::text).unwrap_or_default(),
            ExportFormat::Sh if !self.scripts.is_empty() => export::joined(&self.scripts),
            _ => self.texts.clone(),
        }
    }
}
