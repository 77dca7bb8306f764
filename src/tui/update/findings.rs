//! Staging, choosing, folding and filtering findings.

use super::{Acted, require};
use crate::diagnosis::{self, Diagnosis, Kind};
use crate::render::{Line, Tone};
use crate::repair::Staging;
use crate::tui::keys::Action;
use crate::tui::model::{Dialog, Item, ListRow, Model, Pane};
use crate::tui::scene::{Scene, recover_commands};
use crate::tui::view::choice_line;
use crate::words::count;

const SELECT_ONE: &str = "Select a finding first.";

impl Model {
    pub(super) fn arrange_findings(&mut self, wanted: Option<ListRow>) {
        if let Some(scene) = &self.scene {
            self.findings.arrange(scene, wanted);
        }
        self.scrolls.reset(Pane::Detail);
    }

    /// Makes a change that can be undone, and says whether it was one.
    pub(super) fn restage(&mut self, change: impl FnOnce(&mut Staging, &Diagnosis)) -> bool {
        let before = self.staging.clone();
        if let Some(scene) = &self.scene {
            change(&mut self.staging, &scene.session.diagnosis);
        }
        let has_changed = before != self.staging;
        if has_changed {
            self.undo.push(before);
            self.redo.clear();
        }
        has_changed
    }

    pub(super) fn stage(&mut self) -> Acted {
        let scene = self.loaded()?;
        let selection: Vec<_> = self.findings.selected(&scene).collect();
        let first = *selection.first().ok_or(SELECT_ONE)?;
        let unstage = |staging: &mut Staging, diagnosis: &Diagnosis| {
            let staged: Vec<_> = selection.iter().filter(|&&finding| staging.choice(finding).is_some()).collect();
            staged.into_iter().for_each(|&finding| staging.unstage(diagnosis, finding));
        };
        let has_changed =
            self.restage(|staging, diagnosis| staging.stage_with_edits(diagnosis, &selection)) || self.restage(unstage);
        require(has_changed, self.why_not_staged(&scene, first))
    }

    fn why_not_staged(&self, scene: &Scene, finding: usize) -> String {
        let choice = scene.findings()[finding].recommended();
        match (scene.held_back(finding, &self.staging), &choice.remedy) {
            (Some(reason), _) => format!("Held back. {reason}"),
            (_, diagnosis::Remedy::Blocked(need)) => format!("This cannot be staged yet. It needs: {need}"),
            _ => format!("Nothing to stage here ({}: {}).", choice.repair.as_str(), choice.text),
        }
    }

    pub(super) fn stage_all(&mut self) -> Acted {
        let (scene, shown) = (self.loaded()?, self.findings.shown.clone());
        let has_cures = !self.findings.is_filtered() && scene.has_cures;
        let has_changed = self.restage(|staging, diagnosis| {
            staging.stage_with_edits(diagnosis, &shown);
            staging.has_cures |= has_cures;
        });
        let unstaged = shown.iter().filter(|&&finding| self.staging.choice(finding).is_none());
        let held = unstaged.copied().find_map(|finding| scene.held_back(finding, &self.staging));
        match (held, shown.first()) {
            (Some(reason), _) => Err(format!("A repair is held back. {reason}")),
            _ if has_changed => Ok(()),
            _ if !self.staging.is_empty() => {
                Err(format!("Everything possible is staged. {} unstages it.", self.key(Action::UnstageAll)))
            }
            (_, Some(&first)) => Err(self.why_not_staged(&scene, first)),
            (_, None) => Err("There is no finding to stage.".to_owned()),
        }
    }

    pub(super) fn unstage_all(&mut self) -> Acted {
        require(self.restage(|staging, _| *staging = Staging::default()), "Nothing is staged.")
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
        let scene = self.loaded()?;
        let index = self.findings.finding(&scene).ok_or(SELECT_ONE)?;
        let (finding, staged) = (&scene.findings()[index], self.staging.choice(index));
        let item = |choice| (choice_line(finding, choice, staged), Item::Repair { finding: index, choice });
        let items = (0..finding.choices.len()).map(item).collect();
        self.open(format!("Repair {}", finding.address), Vec::new(), Dialog::Menu(items, staged.unwrap_or(0)));
        Ok(())
    }

    pub(super) fn choose(&mut self, finding: usize, choice: usize) -> Acted {
        let scene = self.loaded()?;
        let chosen = scene.findings().get(finding).and_then(|finding| finding.choices.get(choice)).ok_or(SELECT_ONE)?;
        self.restage(|staging, diagnosis| {
            if staging.choice(finding).is_some() {
                staging.unstage(diagnosis, finding);
            }
            staging.stage(diagnosis, finding, choice);
        });
        match &chosen.remedy {
            diagnosis::Remedy::Blocked(need) => return Err(format!("This cannot be staged yet. It needs: {need}")),
            diagnosis::Remedy::Nothing => return Err("That leaves the state as it is, so it is not staged.".to_owned()),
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
        let scene = self.loaded()?;
        let item = |kind: Option<Kind>| {
            let number = scene.findings().iter().filter(|finding| kind.is_none_or(|kind| kind == finding.kind)).count();
            let (tone, name) = kind.map_or((Tone::Plain, "all"), |kind| (Tone::Kind(kind), kind.as_str()));
            let line = Line::new(tone, format!("{name:<13}")).with(Tone::Muted, count(number, "finding"));
            (number > 0 || kind.is_none()).then_some((line, Item::Kind(kind)))
        };
        let items = [None].into_iter().chain(Kind::ALL.map(Some)).filter_map(item).collect();
        self.open("Show which kind?", Vec::new(), Dialog::Menu(items, 0));
        Ok(())
    }

    pub(super) fn fold_cause(&mut self, folds: bool) -> Acted {
        let scene = self.loaded()?;
        let event = scene.event_of[self.findings.finding(&scene).ok_or(SELECT_ONE)?];
        let (name, folded) = (&scene.events[event].subject, &mut self.findings.folded);
        if if folds { folded.insert(name.clone()) } else { folded.remove(name) } {
            self.arrange_findings(Some(ListRow::Event(event)));
        }
        Ok(())
    }

    /// What is most worth copying: commands to run, else the text of an edit, else the address.
    pub(super) fn finding_text(&self, scene: &Scene) -> String {
        let Some(index) = self.findings.finding(scene) else {
            let commands: Vec<_> = self.next_commands(scene).collect();
            return if commands.is_empty() { scene.verdict.text.clone() } else { commands.join("\n") };
        };
        let finding = &scene.findings()[index];
        let commands = Some(recover_commands(finding, self.staging.choice(index)).join("\n"))
            .filter(|commands| !commands.is_empty());
        commands.or_else(|| finding.edits.first()?.text.clone()).unwrap_or_else(|| finding.address.clone())
    }
}
