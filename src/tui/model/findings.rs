//! The rows of the findings page.

use std::collections::{BTreeSet, HashSet};

use crate::diagnosis::Kind;
use crate::tui::estate::{EstateScene, ListedFinding};

/// With an index into the estate's events or findings.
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
    /// The findings that pass the filters, folded or not, in their order.
    pub shown: Vec<usize>,
    pub kind: Option<Kind>,
    pub text: String,
    /// The subjects of the events that are folded.
    pub folded: BTreeSet<String>,
}

impl FindingList {
    pub fn row(&self) -> ListRow {
        self.rows.get(self.at).copied().unwrap_or(ListRow::Verdict)
    }

    /// The selected finding, or the first of the selected event.
    pub fn finding(&self, estate: &EstateScene) -> Option<usize> {
        self.selected(estate).first().copied()
    }

    /// The selected finding, or those shown of the selected event.
    pub fn selected(&self, estate: &EstateScene) -> &[usize] {
        let wanted = match self.row() {
            ListRow::Finding(finding) => finding..finding + 1,
            ListRow::Event(event) => estate.events[event].findings.clone(),
            ListRow::Verdict => 0..0,
        };
        let [start, end] = [wanted.start, wanted.end].map(|limit| self.shown.partition_point(|&it| it < limit));
        &self.shown[start..end]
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

    /// Selects `wanted` if it is shown. Otherwise it selects the first finding, or its event if that spans stacks.
    pub fn arrange(&mut self, estate: &EstateScene, only_stack: Option<usize>, wanted: Option<ListRow>) {
        let text = self.text.to_lowercase();
        let passes = |&listed: &usize| {
            let ListedFinding { stack, index, .. } = estate.findings[listed];
            only_stack.is_none_or(|only| only == stack)
                && self.kind.is_none_or(|kind| kind == estate.finding(listed).kind)
                && text.split_whitespace().all(|word| estate.scenes[stack].searched[index].contains(word))
        };
        self.shown = (0..estate.findings.len()).filter(passes).collect();
        self.rows = vec![ListRow::Verdict];
        for group in self.shown.chunk_by(|&one, &next| estate.findings[one].event == estate.findings[next].event) {
            let (event, mut seen) = (estate.findings[group[0]].event, HashSet::new());
            // A place that only waits for the apply gets one row, even if it holds many of the event's secrets.
            let needs_row = |&&listed: &&usize| {
                let finding = estate.finding(listed);
                finding.recommended().remedy.is_work() || seen.insert((estate.findings[listed].stack, &finding.address))
            };
            self.rows.push(ListRow::Event(event));
            if !self.folded.contains(&estate.events[event].subject) {
                self.rows.extend(group.iter().filter(needs_row).copied().map(ListRow::Finding));
            }
        }
        let opens_on_event = estate.has_several() && only_stack.is_none() && !self.is_filtered();
        let first = || {
            let is_first = |row: &ListRow| {
                if opens_on_event { *row != ListRow::Verdict } else { matches!(row, ListRow::Finding(_)) }
            };
            self.rows.iter().position(is_first)
        };
        self.at = self.rows.iter().position(|row| Some(*row) == wanted).or_else(first).unwrap_or(0);
    }
}
