//! The operator's own editor, a successor, and taints.

use super::{Acted, require};
use crate::problem::Result;
use crate::render::Tone;
use crate::repair::Operation;
use crate::stores::{Class, Holder};
use crate::tui::message::SideEffect;
use crate::tui::model::{DialogPurpose, Model, Page};
use crate::words::sentence;

impl Model {
    pub(super) fn open_editor(&mut self) -> Acted {
        self.may_write()?;
        let (estate, mut stack) = (self.loaded()?, self.stack);
        if let Some(review) = &self.review {
            let mut editors = review.reviewed.joint.members.iter().filter(|it| !it.review.files.is_empty());
            stack = editors.next().map_or(stack, |member| member.stack);
        }
        let (session, findings) = (&estate.scenes[stack].session, estate.scenes[stack].findings());
        let is_on = |page| self.page == page && self.review.is_none();
        let selected =
            self.findings.finding(&estate).filter(|_| is_on(Page::Findings)).map(|it| estate.findings[it].index);
        let staged = self.staging.0[stack].chosen().map(|(index, _)| index);
        let chosen = selected.into_iter().chain(staged).chain(0..findings.len());
        let of_change =
            self.selected_change(&estate).filter(|_| is_on(Page::Plan)).into_iter().flat_map(|it| &it.1.edits);
        let cures = session.diagnosis.outlook.harms.iter().flat_map(|harm| &harm.edits);
        let mut edits = of_change.chain(chosen.flat_map(|index| &findings[index].edits)).chain(cures);
        let at = &edits.next().ok_or("No edit is suggested here.")?.at;
        let file = session.loaded.source.file_to_edit(session.inputs.config.as_deref(), &at.file);
        self.effects.push(SideEffect::Edit(file.ok_or("That file is only a copy.")?, at.line.max(1)));
        Ok(())
    }

    pub(super) fn note_editor(&mut self, outcome: Result<()>) {
        match outcome {
            Ok(()) => self.reload(),
            Err(problem) => self.say(Tone::Warning, format!("{}. Next: {}.", problem.what, problem.next)),
        }
    }

    pub(super) fn ask_for_successor(&mut self) -> Acted {
        let (estate, scene) = (self.loaded()?, self.open_scene()?);
        let mut suggested =
            [&scene].into_iter().chain(&estate.scenes).flat_map(|it| &it.session.diagnosis.suggested_moves);
        let suggested = suggested.next().map(ToString::to_string);
        let selected = self
            .target(&estate)
            .or_else(|| scene.index().vaults.first().cloned())
            .filter(|it| it.class() != Class::Key);
        self.prompt(DialogPurpose::Move(
            suggested.or(selected.map(|it| format!("{}=", it.short_name()))).unwrap_or_default(),
        ));
        Ok(())
    }

    /// `typed` is a flag of `tfmend fix` with its value. The dashes may be left out.
    pub(super) fn stage_operation(&mut self, typed: &str) -> Acted {
        let (name, text) = typed.trim_start_matches('-').split_once(' ').unwrap_or((typed, ""));
        let text = text.trim().strip_prefix('\'').and_then(|text| text.strip_suffix('\'')).unwrap_or(text);
        let (scene, stack) = (self.open_scene()?, self.stack);
        let mut staging = self.staging_of_stack().clone();
        let tried = Operation::parse(name, text).and_then(|operation| {
            staging.operations.push(operation);
            scene.session.review(&staging)
        });
        match tried {
            Ok(_) => {
                self.restage(|staged| staged.0[stack] = staging);
                self.say(Tone::Good, "The change is staged. Review it, and then write it.");
            }
            Err(problem) => self.say(Tone::Warning, format!("{} {}", sentence(&problem.what), sentence(&problem.next))),
        }
        Ok(())
    }

    pub(super) fn untaint(&mut self) -> Acted {
        self.open_selected_stack();
        let estate = self.loaded()?;
        let mut harmed = self.shown_scenes(&estate).filter(|(_, scene)| scene.harms_tainted()).map(|(stack, _)| stack);
        if let Some(stack) =
            harmed.next().filter(|_| self.page == Page::Findings && !estate.scenes[self.stack].harms_tainted())
        {
            self.open_stack(stack);
        }
        let (scene, stack) = (self.open_scene()?, self.stack);
        let (state, harms) = (scene.session.state(), &scene.session.diagnosis.outlook.harms);
        let instances: Vec<_> = match self.page {
            Page::Resources => self.browser.holder(&scene).and_then(Holder::instance).into_iter().collect(),
            Page::Plan => {
                let address = self.selected_change(&estate).and_then(|(_, change)| change.address.parse().ok());
                address.and_then(|address| state.find(&address)).into_iter().collect()
            }
            _ => harms.iter().filter_map(|harm| state.find(&harm.address)).collect(),
        };
        let tainted: Vec<_> =
            instances.into_iter().filter(|&it| state.instances[it].tainted).map(|it| state.address(it)).collect();
        require(!tainted.is_empty(), "Nothing here is tainted.")?;
        self.restage(|staged| {
            let untainted = &mut staged.0[stack].untainted;
            match tainted.iter().all(|address| untainted.contains(address)) {
                true => untainted.retain(|address| !tainted.contains(address)),
                false => untainted.extend(tainted),
            }
        });
        Ok(())
    }
}
