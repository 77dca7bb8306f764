//! The estate's pane: narrowing the pages to one stack, and which stack a key acts on.

use super::{Acted, require};
use crate::tui::index::Query;
use crate::tui::model::{Browser, Model, Page, Pane};
use crate::tui::tree::{Branch, TreeView};

impl Model {
    fn require_several(&self) -> Acted {
        let only_one = "There is only this stack. For several, start tfmend in the folder above them.";
        require(self.loaded()?.has_several(), only_one)
    }

    pub(super) fn toggle_stacks(&mut self) -> Acted {
        self.require_several()?;
        self.is_in_stacks ^= true;
        self.scrolls.reset(Pane::Detail);
        Ok(())
    }

    /// The first row of the pane stands for all stacks.
    pub fn stack_row(&self) -> usize {
        self.only_stack.map_or(0, |stack| stack + 1)
    }

    pub(super) fn step_stack(&mut self, forwards: bool) -> Acted {
        self.require_several()?;
        let rows = self.loaded()?.stack_rows();
        // The resources are always those of one stack.
        let row =
            if self.page == Page::Resources && self.only_stack.is_none() { self.stack + 1 } else { self.stack_row() };
        self.narrow_to((row + if forwards { 1 } else { rows - 1 }) % rows);
        Ok(())
    }

    pub(super) fn narrow_to(&mut self, row: usize) {
        let Some(estate) = self.estate.clone() else { return };
        self.only_stack = row.checked_sub(1);
        self.arrange_findings(None);
        self.plan = TreeView::of(estate.plans.clone(), self.only_stack);
        self.only_stack.into_iter().for_each(|stack| self.open_stack(stack));
        self.scrolls.reset(Pane::List);
    }

    /// A key that acts on one stack takes that of the selected row.
    pub(super) fn open_selected_stack(&mut self) {
        let Some(estate) = self.estate.clone().filter(|_| self.review.is_none() && self.sheet.is_none()) else {
            return;
        };
        let selected = match self.page {
            Page::Findings => self.findings.finding(&estate).map(|listed| estate.findings[listed].stack),
            Page::History => self.history.get(self.history_at).map(|write| write.stack),
            Page::Plan | Page::Secret => self.tree().and_then(TreeView::selected).and_then(Branch::stack),
            Page::Resources => None,
        };
        self.only_stack.or(selected).into_iter().for_each(|stack| self.open_stack(stack));
    }

    pub(super) fn open_stack(&mut self, stack: usize) {
        if stack == self.stack || self.estate.as_ref().is_none_or(|estate| stack >= estate.scenes.len()) {
            return;
        }
        self.stack = stack;
        let query = Query { folded: Default::default(), ..std::mem::take(&mut self.browser.query) };
        self.browser = Browser { is_listing: self.browser.is_listing, query, ..Browser::default() };
        self.list(None);
    }
}
