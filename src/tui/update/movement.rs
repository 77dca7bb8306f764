//! Moving a selection, or scrolling where there is none.

use crate::tui::model::{Dialog, Model, Page, Pane, Sheet};

impl Model {
    /// The pane that the arrow keys move in.
    pub(super) fn focus(&self) -> Pane {
        match self.page {
            // During the question before a write, the arrows still scroll the diff.
            _ if self.sheet.is_some() && !self.asks_to_write() => Pane::Sheet,
            _ if self.review.is_some() => Pane::Review,
            _ if self.is_in_stacks => Pane::Stacks,
            Page::Resources if self.browser.leaf.is_some() => Pane::Detail,
            Page::Findings if self.findings.rows.len() == 1 => Pane::Detail,
            _ => Pane::List,
        }
    }

    pub(super) fn step(&mut self, rows: isize) {
        self.move_in(self.focus(), rows);
    }

    pub(super) fn move_in(&mut self, pane: Pane, rows: isize) {
        match self.selection_in(pane) {
            Some((at, count)) => self.select_in(pane, at.saturating_add_signed(rows).min(count.saturating_sub(1))),
            None => self.scrolls.shift(pane, rows),
        }
    }

    /// The selected item, and how many there are.
    fn selection_in(&self, pane: Pane) -> Option<(usize, usize)> {
        match (pane, self.page, &self.sheet) {
            (Pane::Sheet, _, Some(Sheet { dialog: Dialog::Menu(items, at), .. })) => Some((*at, items.len())),
            _ if self.review.is_some() => None,
            (Pane::Stacks, ..) => Some((self.stack_row(), self.estate.as_ref()?.stack_rows())),
            (Pane::List, Page::Plan | Page::Secret, _) => self.tree().map(|view| (view.at, view.rows.len())),
            (Pane::List, Page::Findings, _) => Some((self.findings.at, self.findings.rows.len())),
            (Pane::List, Page::Resources, _) => Some((self.browser.at, self.browser.rows.len())),
            (Pane::List, Page::History, _) => Some((self.history_at, self.history.len())),
            (Pane::Detail, Page::Resources, _) => self.browser.leaf.map(|at| (at, self.browser.leaves.len())),
            _ => None,
        }
    }

    pub(super) fn select_in(&mut self, pane: Pane, item: usize) {
        let exists = self.selection_in(pane).is_some_and(|(_, count)| item < count);
        let scene = self.scene().cloned();
        match (pane, self.page, &mut self.sheet, &scene) {
            (Pane::Detail, Page::Resources, ..) if self.review.is_none() && item < self.browser.leaves.len() => {
                self.browser.select_leaf(Some(item));
            }
            _ if !exists => {}
            (Pane::Sheet, _, Some(Sheet { dialog: Dialog::Menu(_, at), .. }), _) => *at = item,
            (Pane::Stacks, ..) => self.narrow_to(item),
            (Pane::List, Page::Plan | Page::Secret, ..) => self.change_tree(|view| view.at = item),
            (Pane::List, Page::Findings, ..) => self.findings.at = item,
            (Pane::List, Page::Resources, _, Some(scene)) => self.browser.select(scene, item),
            (Pane::List, Page::History, ..) => self.history_at = item,
            _ => {}
        }
        if pane == Pane::List {
            self.scrolls.reset(Pane::Detail);
            self.scrolls.reset(Pane::Instance);
        }
    }
}
