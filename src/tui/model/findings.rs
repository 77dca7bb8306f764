//! The rows of the findings page.

use std::collections::{BTreeSet, HashSet};

use crate::diagnosis::Kind;
use crate::tui::scene::Scene;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum ListRow {
    Verdict,
    Event(usize),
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
    /// Subjects of events.
    pub folded: BTreeSet<String>,
}

impl FindingList {
    pub fn row(&self) -> ListRow {
        self.rows.get(self.at).copied().unwrap_or(ListRow::Verdict)
    }

    /// The selected finding, or the first of the selected event.
    pub fn finding(&self, scene: &Scene) -> Option<usize> {
        self.selected(scene).next()
    }

    /// The selected finding, or those shown of the selected event.
    pub fn selected<'a>(&'a self, scene: &'a Scene) -> impl Iterator<Item = usize> + 'a {
        let is_selected = move |&finding: &usize| self.row() == ListRow::Event(scene.event_of[finding]);
        let (own, of_event) = match self.row() {
            ListRow::Finding(finding) => (Some(finding), &[][..]),
            ListRow::Event(_) => (None, &self.shown[..]),
            ListRow::Verdict => (None, &[][..]),
        };
        own.into_iter().chain(of_event.iter().copied().filter(is_selected))
    }

    /// The indexes of the rows to draw, where all would not fit: every event, and some findings of the selected one.
    pub fn condensed(&self, room: usize) -> Vec<usize> {
        const FEWEST: usize = 3;
        let is_heading = |index: &usize| !matches!(self.rows[*index], ListRow::Finding(_));
        let mut rows: Vec<_> = (0..self.rows.len()).filter(is_heading).collect();
        let place = rows.partition_point(|&index| index <= self.at);
        let own = rows[place - 1] + 1..rows.get(place).copied().unwrap_or(self.rows.len());
        let length = room.saturating_sub(rows.len()).max(FEWEST).min(own.len());
        let first = self.at.saturating_sub(length / 2).clamp(own.start, own.end - length);
        rows.splice(place..place, first..first + length);
        rows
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
        self.shown = scene.events.iter().flat_map(|event| &event.findings).copied().filter(passes).collect();
        self.rows = vec![ListRow::Verdict];
        for group in self.shown.chunk_by(|&a, &b| scene.event_of[a] == scene.event_of[b]) {
            let (event, mut listed) = (scene.event_of[group[0]], HashSet::new());
            // An output that has forty of the secrets, and only waits for the apply, gets one row.
            let needs_row = |&&index: &&usize| {
                let finding = &scene.findings()[index];
                listed.insert(&finding.address) || finding.recommended().remedy.is_work()
            };
            self.rows.push(ListRow::Event(event));
            if !self.folded.contains(&scene.events[event].subject) {
                self.rows.extend(group.iter().filter(needs_row).copied().map(ListRow::Finding));
            }
        }
        let first = || self.rows.iter().position(|row| matches!(row, ListRow::Finding(_)));
        self.at = self.rows.iter().position(|row| Some(*row) == wanted).or_else(first).unwrap_or(0);
    }
}
