//! Browsing the state: listing, folding, revealing and forgetting.

use super::{Acted, require};
use crate::render::{Line, Tone};
use crate::state::Address;
use crate::stores::{Holder, MASK};
use crate::tui::message::{SideEffect, Task};
use crate::tui::model::{Dialog, Model, OnYes, Page, Pane, Revealed};
use crate::tui::scene::Scene;
use crate::words::count;

const SELECT_ONE: &str = "Select an instance first.";

impl Model {
    /// Asks for the rows of the query. One listing runs at a time, and only the last counts.
    pub(super) fn list(&mut self, selected: Option<String>) {
        let Some(scene) = self.scene().cloned() else { return };
        if std::mem::replace(&mut self.browser.is_listing, true) {
            self.browser.relist = Some(selected);
        } else {
            self.effects.push(SideEffect::List(scene, self.browser.query.clone(), selected));
        }
    }

    pub(super) fn listed(&mut self, rows: Vec<usize>, selected: usize) {
        self.browser.is_listing = false;
        if let Some(selected) = self.browser.relist.take() {
            self.list(selected);
        } else if let Some(scene) = self.scene().cloned() {
            self.browser.rows = rows;
            self.browser.select(&scene, selected);
            if self.page == Page::Resources {
                self.scrolls.reset(Pane::Detail);
            }
        }
    }

    fn list_in_place(&mut self) {
        self.list(self.scene().and_then(|scene| self.browser.address(scene)));
    }

    pub(super) fn toggle_stale(&mut self) {
        self.browser.query.only_stale ^= true;
        self.list_in_place();
    }

    pub(super) fn enter_resource(&mut self, toggles: bool) -> Acted {
        let scene = self.open_scene()?;
        let node = self.browser.node(&scene).ok_or(SELECT_ONE)?;
        if node.holder.is_some() {
            require(!self.browser.leaves.is_empty(), "It has no attribute that is set.")?;
            self.browser.select_leaf(self.browser.leaf.or(Some(0)));
            return Ok(());
        }
        if !self.browser.query.folded.remove(&node.address) && toggles {
            self.browser.query.folded.insert(node.address.clone());
        }
        self.list_in_place();
        Ok(())
    }

    pub(super) fn leave_resource(&mut self) -> Acted {
        if self.browser.leaf.is_some() {
            self.browser.select_leaf(None);
            return Ok(());
        }
        let scene = self.open_scene()?;
        let node = self.browser.node(&scene).ok_or(SELECT_ONE)?;
        let query = &mut self.browser.query;
        let is_open = node.holder.is_none() && !query.folded.contains(&node.address);
        let module = if is_open { Some(node) } else { node.parent.map(|parent| &scene.index().nodes[parent]) };
        let module = module.filter(|_| query.shows_tree()).ok_or("There is no module here to fold.")?;
        query.folded.insert(module.address.clone());
        self.list(Some(module.address.clone()));
        Ok(())
    }

    pub(super) fn reveal(&mut self, wanted: Revealed) -> Acted {
        let browser = &mut self.browser;
        require(!browser.leaves.is_empty(), SELECT_ONE)?;
        if wanted == Revealed::Selected && browser.leaf.is_none() {
            let masked = || browser.leaves.iter().position(|leaf| leaf.shown.contains(MASK));
            let first = browser.leaves.iter().position(|leaf| leaf.is_sensitive).or_else(masked);
            browser.leaf = Some(first.ok_or("Nothing here is masked.")?);
        }
        // The hidden values come last, and may be out of view.
        if browser.leaf.is_none() && browser.revealed != wanted && browser.first_hidden < browser.leaves.len() {
            browser.leaf = Some(browser.first_hidden);
        }
        browser.revealed = if browser.revealed == wanted { Revealed::Nothing } else { wanted };
        Ok(())
    }

    pub(super) fn back_in_resources(&mut self) {
        let browser = &mut self.browser;
        if browser.leaf.is_some() || browser.revealed != Revealed::Nothing {
            browser.select_leaf(None);
        } else if !browser.query.text.is_empty() {
            self.search_for(String::new());
        } else if std::mem::take(&mut browser.is_visit) && self.secret.is_some() {
            self.show_page(Page::Secret);
        } else if self.browser.query.only_stale {
            self.toggle_stale();
        } else {
            self.show_page(Page::Findings);
        }
    }

    pub(super) fn forget(&mut self) -> Acted {
        let scene = self.open_scene()?;
        let instance = self.browser.holder(&scene).and_then(Holder::instance).ok_or(SELECT_ONE)?;
        let address = scene.session.state().address(instance);
        let stack = self.stack;
        if !self.restage(|staged| _ = staged.0[stack].forgotten.remove(&address)) {
            self.start(Task::Dependents(scene, instance), None);
        }
        Ok(())
    }

    pub(super) fn ask_to_forget(&mut self, address: Address, dependents: &[String]) {
        let mut lines = vec![
            Line::plain("This is your own choice. The object stays, but is no longer managed."),
            Line::plain("If it is still declared, the next apply tries to create it again."),
            match dependents.len() {
                0 => Line::plain("Nothing depends on it."),
                number => Line::new(Tone::Warning, format!("It has {}:", count(number, "dependent"))),
            },
        ];
        lines.extend(dependents.iter().map(|dependent| Line::plain(dependent).indented(2)));
        self.open(format!("Stage forgetting {address}?"), lines, Dialog::Question(OnYes::Forget(address)));
    }

    /// The selected attribute as it is shown, or else the address.
    pub(super) fn resource_text(&self, scene: &Scene) -> Option<String> {
        let Some(leaf) = self.browser.leaf else { return self.browser.address(scene) };
        let shown = || self.browser.leaves.get(leaf).map(|leaf| leaf.shown.clone()).filter(|shown| shown != MASK);
        self.browser.revealed_value(scene, leaf).or_else(shown)
    }
}
