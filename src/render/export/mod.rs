//! The repairs as something to run, approve or attach to a ticket. Making one changes nothing.

mod hcl;
mod import_order;
mod markdown;
mod pwsh;
mod refill;
mod sh;
mod steps;

pub use sh::joined;

use super::file_diff::FileDiff;
use super::report::Scanned;
use crate::diagnosis::Diagnosis;
use crate::repair::{Handover, Repairs};
use crate::state::State;
use steps::Steps;

#[derive(Clone, Copy, Debug, PartialEq, Eq, clap::ValueEnum)]
pub enum ExportFormat {
    /// A guarded POSIX shell script of `state rm` and `import` commands
    Sh,
    /// The same for PowerShell
    Pwsh,
    /// Import blocks, with the `state rm` that they need
    Hcl,
    /// A runbook for the incident's ticket
    Markdown,
    /// A patch file, for `fix --from`
    Patch,
    /// The edits to the configuration, as a unified diff
    Diff,
}

pub struct Export<'a> {
    pub scanned: &'a Scanned<'a>,
    /// Where `scanned` takes edits as made: the diagnosis without them.
    pub unedited: Option<&'a Diagnosis>,
    pub repairs: &'a Repairs,
    /// The state with the patch applied, if it has any change.
    pub after: Option<&'a State>,
    pub edits: &'a FileDiff,
    pub handover: &'a dyn Fn() -> Handover,
    /// The full path of the earlier snapshot.
    pub snapshot: Option<&'a str>,
}

impl ExportFormat {
    pub const ALL: [Self; 6] = [Self::Sh, Self::Pwsh, Self::Hcl, Self::Markdown, Self::Patch, Self::Diff];

    /// Whether it shows the edits. A repair that was planned with edits does harm without them.
    pub fn has_edits(self) -> bool {
        matches!(self, Self::Markdown | Self::Patch | Self::Diff)
    }

    /// Its name after `--emit`, and a name for its file.
    pub fn names(self) -> (&'static str, &'static str) {
        match self {
            Self::Sh => ("sh", "tfmend-repair.sh"),
            Self::Pwsh => ("pwsh", "tfmend-repair.ps1"),
            Self::Hcl => ("hcl", "tfmend-imports.tf"),
            Self::Markdown => ("markdown", "tfmend-runbook.md"),
            Self::Patch => ("patch", "tfmend-patch.json"),
            Self::Diff => ("diff", "tfmend-edits.diff"),
        }
    }
}

impl Export<'_> {
    pub fn text(&self, format: ExportFormat) -> String {
        match format {
            ExportFormat::Sh => sh::script(&Steps::of(self)),
            ExportFormat::Pwsh => pwsh::script(&Steps::of(self)),
            ExportFormat::Hcl => hcl::blocks(&Steps::of(self)),
            ExportFormat::Markdown => markdown::runbook(self, &Steps::of(self)),
            ExportFormat::Patch => (self.handover)().text(),
            ExportFormat::Diff => self.edits.text.clone(),
        }
    }
}
