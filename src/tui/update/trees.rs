//! The page of a plan and that of a secret.

use std::sync::Arc;

use super::{Acted, require};
use crate::diagnosis::Site;
use crate::evidence::ALLOWANCES_FILE;
use crate::render::apply::{PlannedChange, RulingGroup};
use crate::render::{Line, Tone};
use crate::stores::{Holder, Target};
use crate::tui::cure::Cure;
use crate::tui::estate::EstateScene;
use crate::tui::index::Query;
use crate::tui::keys::Action;
use crate::tui::message::Task;
use crate::tui::model::{Dialog, Model, OnYes, Page, Pane, SecretPage};
use crate::tui::tree::{Topic, Tree, TreeView};

const SELECT_ONE: &str = "Select a change first.";

impl Model {
    pub(super) fn change_tree(&mut self, change: impl FnOnce(&mut TreeView)) {
        match (self.page, &mut self.secret) {
            (Page::Secret, Some(page)) => change(&mut page.view),
            _ => change(&mut self.plan),
        }
        self.scrolls.reset(Pane::Detail);
    }

    /// The selected change, with its stack's index.
    pub fn selected_change<'e>(&self, estate: &'e EstateScene) -> Option<(usize, &'e PlannedChange)> {
        let Topic::Change { stack, index } = self.plan.selected()?.topic else { return None };
        Some((stack, estate.scenes.get(stack)?.changes.get(index)?))
    }

    pub(super) fn stage_cure(&mut self) -> Acted {
        let estate = self.loaded()?;
        let (stack, change) = self.selected_change(&estate).ok_or(SELECT_ONE)?;
        let scene = &estate.scenes[stack];
        match scene.cure_of(change) {
            Some(Cure::Findings(findings)) => self.toggle_findings(&[(stack, findings)]),
            Some(Cure::Edit) => self.restage(|staged| {
                let cured = &mut staged.0[stack].cured;
                _ = cured.remove(&change.address) || cured.insert(change.address.clone());
            }),
            Some(Cure::Untaint) => return self.untaint(),
            None if change.ruling >= RulingGroup::NotJudged => return Err("This change needs no cure.".to_owned()),
            None => return Err("tfmend cannot make this cure. The detail says what to do.".to_owned()),
        };
        Ok(())
    }

    /// Stages the cure of each shown change that a rule objects to.
    pub(super) fn stage_all_cures(&mut self) -> Acted {
        let estate = self.loaded()?;
        let shown = Vec::from_iter(self.plan.matching().filter_map(|branch| match branch.topic {
            Topic::Change { stack, index } => Some((stack, &estate.scenes[stack].changes[index])),
            _ => None,
        }));
        let has_changed = self.restage(|staged| {
            for (stack, change) in shown.into_iter().filter(|(_, change)| change.ruling < RulingGroup::NotJudged) {
                let (scene, staging) = (&estate.scenes[stack], &mut staged.0[stack]);
                match scene.cure_of(change) {
                    Some(Cure::Findings(findings)) => staging.stage_with_edits(&scene.session.diagnosis, &findings),
                    Some(Cure::Edit) => _ = staging.cured.insert(change.address.clone()),
                    Some(Cure::Untaint) => staging.untainted.extend(change.address.parse()),
                    None => {}
                }
            }
        });
        require(has_changed, "No change here has a further cure that tfmend can stage.")
    }

    pub(super) fn ask_to_allow(&mut self) -> Acted {
        require(!self.options.readonly, "tfmend was started with --readonly, so it writes no allowance.")?;
        let estate = self.loaded()?;
        let (stack, change) = self.selected_change(&estate).ok_or(SELECT_ONE)?;
        require(change.ruling != RulingGroup::Allowed, "This is allowed already.")?;
        require(!change.allow.is_empty(), "There is nothing here that an allowance would pass.")?;
        let mut lines = vec![Line::new(Tone::Danger, &change.says)];
        let remarks = change.remarks.iter().filter(|remark| matches!(remark.tone, Tone::Danger | Tone::Warning));
        lines.extend(remarks.map(|remark| Line::new(remark.tone, &remark.says)));
        let within = estate.of_stack(stack);
        lines.push(Line::plain(format!("With this in the {ALLOWANCES_FILE}{within}, tfmend lets that pass:")));
        lines.extend(change.allow.iter().map(|entry| Line::new(Tone::Command, entry).indented(2)));
        self.open(
            format!("Allow {}?", change.address),
            lines,
            Dialog::Question(OnYes::Allow(stack, change.allow.clone())),
        );
        Ok(())
    }

    /// The instance or output of the selected finding, change or use, with its stack's index.
    pub fn selected_holder(&self, estate: &EstateScene) -> Option<(usize, Holder)> {
        match (self.page, self.tree().and_then(TreeView::selected).map(|branch| &branch.topic)) {
            (_, Some(Topic::Use { stack, holder, .. })) => Some((*stack, *holder)),
            (Page::Plan, _) => {
                let (stack, change) = self.selected_change(estate)?;
                Some((
                    stack,
                    Holder::Instance(estate.scenes[stack].session.state().find(&change.address.parse().ok()?)?),
                ))
            }
            (Page::Findings, _) => {
                let listed = self.findings.finding(estate)?;
                let Site::Held(holder) = estate.finding(listed).site else { return None };
                Some((estate.findings[listed].stack, holder))
            }
            _ => None,
        }
    }

    /// The vault or secret that the selection is about.
    pub(super) fn target(&self, estate: &EstateScene) -> Option<Target> {
        let cause = match self.page {
            Page::Findings => estate.finding(self.findings.finding(estate)?).cause.clone(),
            Page::Plan => {
                let (stack, change) = self.selected_change(estate)?;
                estate.scenes[stack]
                    .findings()
                    .iter()
                    .filter(|it| it.address == change.address)
                    .find_map(|it| it.cause.clone())
            }
            _ => return self.browser.target(self.scene()?),
        };
        cause
            .or_else(|| self.selected_holder(estate).and_then(|(stack, holder)| estate.scenes[stack].target_of(holder)))
    }

    pub(super) fn follow(&mut self) -> Acted {
        let estate = self.loaded()?;
        let target = self.target(&estate).ok_or("This refers to no vault or secret.")?;
        self.start(Task::Secret(estate, target), Some(Action::Follow));
        Ok(())
    }

    pub(super) fn show_secret(&mut self, target: Target, tree: Tree) {
        // Keep the page from which the first secret was opened. Otherwise going back would loop between a secret and
        // the resources.
        let earlier = self.secret.take().filter(|_| self.page == Page::Secret || self.browser.is_visit);
        let from = earlier.map_or(self.page, |page| page.from);
        self.secret = Some(SecretPage { target, view: TreeView::of(Arc::new(tree), None), from });
        self.browser.is_visit = false;
        self.show_page(Page::Secret);
    }

    pub(super) fn visit(&mut self) -> Acted {
        let (estate, view) = (self.loaded()?, self.tree().ok_or("No secret is open.")?);
        let (stack, holder) = match view.selected().map(|branch| &branch.topic) {
            Some(Topic::Use { stack, holder, .. }) => (*stack, *holder),
            Some(Topic::Group(_)) => {
                let folds = !view.folded.contains(&view.rows[view.at]);
                self.change_tree(|view| view.fold(folds));
                return Ok(());
            }
            _ => return Err("Select a reference or a copy first.".to_owned()),
        };
        if !self.shows_stack(stack) {
            self.narrow_to(0);
        }
        self.open_stack(stack);
        (self.browser.query, self.browser.is_visit) = (Query::default(), true);
        self.show_page(Page::Resources);
        self.list(Some(holder.label(estate.scenes[stack].session.state())));
        Ok(())
    }

    pub(super) fn back_in_tree(&mut self) {
        if self.tree().is_some_and(|view| !view.text.is_empty()) {
            return self.search_for(String::new());
        }
        let from = self.secret.as_ref().filter(|_| self.page == Page::Secret).map(|page| page.from);
        self.show_page(from.unwrap_or(Page::Findings));
    }

    /// A version's commands, or else an address.
    pub(super) fn tree_text(&self, estate: &EstateScene) -> Option<String> {
        match &self.tree()?.selected()?.topic {
            Topic::Version { commands, .. } => Some(commands.join("\n")),
            Topic::Use { stack, holder, .. } => Some(holder.label(estate.scenes[*stack].session.state())),
            Topic::Change { stack, index } => {
                let (scene, change) = (&estate.scenes[*stack], &estate.scenes[*stack].changes[*index]);
                Some(scene.commands_for(change).join("\n")).filter(|it| !it.is_empty()).or(Some(change.address.clone()))
            }
            Topic::Group(_) => None,
        }
    }
}
