//! Staging, choosing, folding and filtering findings.

use std::collections::{BTreeMap, HashSet};

use super::{Acted, require};
use crate::diagnosis::{Kind, Remedy};
use crate::render::{Line, Tone};
use crate::tui::estate::{EstateScene, ListedFinding};
use crate::tui::keys::Action;
use crate::tui::model::{Dialog, Item, ListRow, Model, Pane, Staged};
use crate::tui::scene::recover_commands;
use crate::tui::story::choice_line;
use crate::words::count;

const SELECT_ONE: &str = "Select a finding first.";

/// For each stack's index, indexes into its own findings.
fn by_stack(estate: &EstateScene, listed: &[usize]) -> Vec<(usize, Vec<usize>)> {
    let mut stacks = BTreeMap::<_, Vec<_>>::new();
    for ListedFinding { stack, index, .. } in listed.iter().map(|&listed| estate.findings[listed]) {
        stacks.entry(stack).or_default().push(index);
    }
    stacks.into_iter().collect()
}

impl Model {
    pub(super) fn arrange_findings(&mut self, wanted: Option<ListRow>) {
        if let Some(estate) = &self.estate {
            self.findings.arrange(estate, self.only_stack, wanted);
        }
        self.scrolls.reset(Pane::Detail);
    }

    /// Makes a change that can be undone, and says whether it was one.
    pub(super) fn restage(&mut self, change: impl FnOnce(&mut Staged)) -> bool {
        let before = self.staging.clone();
        change(&mut self.staging);
        let has_changed = before != self.staging;
        if has_changed {
            self.undo.push(before);
            self.redo.clear();
        }
        has_changed
    }

    /// Stages them, or unstages them where all that can be is staged. Says whether that changed anything.
    pub(super) fn toggle_findings(&mut self, findings: &[(usize, Vec<usize>)]) -> bool {
        let Some(estate) = self.estate.clone() else { return false };
        let diagnosis = |stack: usize| &*estate.scenes[stack].session.diagnosis;
        let stage = |staged: &mut Staged| {
            findings.iter().for_each(|(stack, own)| staged.0[*stack].stage_with_edits(diagnosis(*stack), own));
        };
        let unstage = |staged: &mut Staged| {
            for (stack, own) in findings {
                let chosen = Vec::from_iter(own.iter().filter(|&&index| staged.0[*stack].choice(index).is_some()));
                chosen.into_iter().for_each(|&index| staged.0[*stack].unstage(diagnosis(*stack), index));
            }
        };
        self.restage(stage) || self.restage(unstage)
    }

    pub(super) fn stage(&mut self) -> Acted {
        let estate = self.loaded()?;
        let first = self.findings.finding(&estate).ok_or(SELECT_ONE)?;
        let has_changed = self.toggle_findings(&by_stack(&estate, self.findings.selected(&estate)));
        require(has_changed, self.why_not_staged(&estate, first))
    }

    pub fn held_back(&self, estate: &EstateScene, listed: usize) -> Option<String> {
        let ListedFinding { stack, index, .. } = estate.findings[listed];
        estate.scenes[stack].held_back(index, &self.staging.0[stack])
    }

    fn why_not_staged(&self, estate: &EstateScene, listed: usize) -> String {
        let choice = estate.finding(listed).recommended();
        match (self.held_back(estate, listed), &choice.remedy) {
            (Some(reason), _) => format!("Held back. {reason}"),
            (_, Remedy::Blocked(need)) => format!("This cannot be staged yet. It needs: {need}"),
            _ => format!("Nothing to stage here ({}: {}).", choice.repair.as_str(), choice.text),
        }
    }

    pub(super) fn stage_all(&mut self) -> Acted {
        let estate = self.loaded()?;
        let with_cures = self.shown_scenes(&estate);
        let is_filtered = self.findings.is_filtered();
        let shown = self.findings.shown.clone();
        let has_changed = self.restage(|staged| {
            for (stack, own) in by_stack(&estate, &shown) {
                staged.0[stack].stage_with_edits(&estate.scenes[stack].session.diagnosis, &own);
            }
            for (stack, scene) in with_cures.filter(|_| !is_filtered) {
                staged.0[stack].cured.extend(scene.curable.iter().cloned());
            }
        });
        let mut unstaged = shown.iter().filter(|&&listed| self.staging.choice(estate.findings[listed]).is_none());
        match (unstaged.find_map(|&listed| self.held_back(&estate, listed)), shown.first()) {
            (Some(reason), _) => Err(format!("A repair is held back. {reason}")),
            _ if has_changed => Ok(()),
            _ if !self.staging.is_empty() => {
                Err(format!("Everything possible is staged. {} unstages it.", self.key(Action::UnstageAll)))
            }
            (_, Some(&first)) => Err(self.why_not_staged(&estate, first)),
            (_, None) => Err("There is no finding to stage.".to_owned()),
        }
    }

    pub(super) fn unstage_all(&mut self) -> Acted {
        let nothing = Staged::nothing_in(&*self.loaded()?);
        require(self.restage(|staged| *staged = nothing), "Nothing is staged.")
    }

    pub(super) fn step_staging(&mut self, backwards: bool) -> Acted {
        let nothing = match backwards {
            true => format!("No staging to undo. A write is undone in the history: {}.", self.key(Action::Third)),
            false => "Nothing to redo.".to_owned(),
        };
        let (from, to) = if backwards { (&mut self.undo, &mut self.redo) } else { (&mut self.redo, &mut self.undo) };
        to.push(std::mem::replace(&mut self.staging, from.pop().ok_or(nothing)?));
        Ok(())
    }

    pub(super) fn offer_repairs(&mut self) -> Acted {
        let estate = self.loaded()?;
        let listed = self.findings.finding(&estate).ok_or(SELECT_ONE)?;
        let (finding, staged) = (estate.finding(listed), self.staging.choice(estate.findings[listed]));
        let item = |choice| (choice_line(finding, choice, staged), Item::Repair { finding: listed, choice });
        let items = (0..finding.choices.len()).map(item).collect();
        self.open(format!("Repair {}", finding.address), Vec::new(), Dialog::Menu(items, staged.unwrap_or(0)));
        Ok(())
    }

    pub(super) fn choose(&mut self, listed: usize, choice: usize) -> Acted {
        let estate = self.loaded()?;
        let ListedFinding { stack, index, .. } = *estate.findings.get(listed).ok_or(SELECT_ONE)?;
        let chosen = estate.finding(listed).choices.get(choice).ok_or(SELECT_ONE)?;
        self.restage(|staged| {
            let (staging, diagnosis) = (&mut staged.0[stack], &estate.scenes[stack].session.diagnosis);
            if staging.choice(index).is_some() {
                staging.unstage(diagnosis, index);
            }
            staging.stage(diagnosis, index, choice);
        });
        match &chosen.remedy {
            Remedy::Blocked(need) => return Err(format!("This cannot be staged yet. It needs: {need}")),
            Remedy::Nothing => return Err("That leaves the state as it is, so it is not staged.".to_owned()),
            _ if chosen.harmful => {
                self.say(
                    Tone::Danger,
                    format!("Staged, and HARMFUL: {}. {} undoes.", chosen.text, self.key(Action::Undo)),
                );
            }
            _ => {}
        }
        Ok(())
    }

    pub(super) fn offer_kinds(&mut self) -> Acted {
        let estate = self.loaded()?;
        let item = |kind: Option<Kind>| {
            let is_counted = |&listed: &usize| {
                self.shows_stack(estate.findings[listed].stack)
                    && kind.is_none_or(|kind| kind == estate.finding(listed).kind)
            };
            let number = (0..estate.findings.len()).filter(is_counted).count();
            let (tone, name) = kind.map_or((Tone::Plain, "all"), |kind| (Tone::Kind(kind), kind.as_str()));
            let line = Line::new(tone, format!("{name:<13}")).with(Tone::Muted, count(number, "finding"));
            (number > 0 || kind.is_none()).then_some((line, Item::Kind(kind)))
        };
        let items = [None].into_iter().chain(Kind::ALL.map(Some)).filter_map(item).collect();
        self.open("Show which kind?", Vec::new(), Dialog::Menu(items, 0));
        Ok(())
    }

    pub(super) fn fold_event(&mut self, folds: bool) -> Acted {
        let estate = self.loaded()?;
        let event = estate.findings[self.findings.finding(&estate).ok_or(SELECT_ONE)?].event;
        let (name, folded) = (&estate.events[event].subject, &mut self.findings.folded);
        if if folds { folded.insert(name.clone()) } else { folded.remove(name) } {
            self.arrange_findings(Some(ListRow::Event(event)));
        }
        Ok(())
    }

    /// What the operator runs for the selected finding or event.
    pub fn selected_commands(&self, estate: &EstateScene) -> Vec<String> {
        let own =
            |&listed: &usize| recover_commands(estate.finding(listed), self.staging.choice(estate.findings[listed]));
        let mut seen = HashSet::new();
        self.findings.selected(estate).iter().flat_map(own).filter(|command| seen.insert(command.clone())).collect()
    }

    /// What is most worth copying: commands to run, else the unlock, else the text of an edit, else the address.
    pub(super) fn finding_text(&self, estate: &EstateScene) -> String {
        let Some(listed) = self.findings.finding(estate).filter(|_| !self.is_in_stacks) else {
            let commands: Vec<_> = self.next_commands(estate).collect();
            return if commands.is_empty() { self.verdict(estate).text.clone() } else { commands.join("\n") };
        };
        let (finding, commands) = (estate.finding(listed), self.selected_commands(estate));
        if !commands.is_empty() {
            return commands.join("\n");
        }
        if let Some(command) = estate.scenes[estate.findings[listed].stack].session.loaded.source.command_to_unlock() {
            return command;
        }
        finding.edits.first().and_then(|edit| edit.text.clone()).unwrap_or_else(|| finding.address.clone())
    }
}
