//! The rows of the findings page.

use std::collections::BTreeSet;

use crate::diagnosis::Kind;
use crate::tui::scene::Scene;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum ListRow {
    Verdict,
    Cause(usize),
    Finding(usize),
}

#[derive(Default)]
pub struct FindingList {
    pub rows: Vec<ListRow>,
    pub at: usize,
    /// The findings that pass the filters, folded or not.
    pub shown: Vec<usize>,
    pub kind: Option<Kind>,
    pub text: String,
    /// Names of causes.
    pub folded: BTreeSet<String>,
}

impl FindingList {
    pub fn row(&self) -> ListRow {
        self.rows.get(self.at).copied().unwrap_or(ListRow::Verdict)
    }

    /// The selected finding, or the first of the selected cause.
    pub fn finding(&self, scene: &Scene) -> Option<usize> {
        self.selection(scene).first().copied()
    }

    /// The selected finding, or those shown of the selected cause.
    pub fn selection(&self, scene: &Scene) -> Vec<usize> {
        let range = match self.row() {
            ListRow::Verdict => 0..0,
            ListRow::Cause(cause) => scene.causes()[cause].findings.clone(),
            ListRow::Finding(finding) => finding..finding + 1,
        };
        self.shown.iter().copied().filter(|finding| range.contains(finding)).collect()
    }

    pub fn is_filtered(&self) -> bool {
        self.kind.is_some() || !self.text.is_empty()
    }

    /// Selects `wanted` if it is shown, and otherwise the first finding.
    pub fn arrange(&mut self, scene: &Scene, wanted: Option<ListRow>) {
        let text = self.text.to_lowercase();
        let passes = |&finding: &usize| {
            self.kind.is_none_or(|kind| kind == scene.findings()[finding].kind)
                && text.split_whitespace().all(|word| scene.searched[finding].contains(word))
        };
        self.shown = (0..scene.findings().len()).filter(passes).collect();
        self.rows = vec![ListRow::Verdict];
        for group in self.shown.chunk_by(|&a, &b| scene.cause_of(a) == scene.cause_of(b)) {
            let cause = scene.cause_of(group[0]);
            self.rows.push(ListRow::Cause(cause));
            if !self.folded.contains(&scene.causes()[cause].name) {
                self.rows.extend(group.iter().copied().map(ListRow::Finding));
            }
        }
        let first = || self.rows.iter().position(|row| matches!(row, ListRow::Finding(_)));
        self.at = self.rows.iter().position(|row| Some(*row) == wanted).or_else(first).unwrap_or(0);
    }
}
