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
        let scene = self.loaded()?;
        let (session, findings) = (&scene.session, scene.findings());
        let selected = self.findings.finding(&scene).filter(|_| self.review.is_none());
        let chosen = selected.into_iter().chain(self.staging.chosen().map(|(index, _)| index)).chain(0..findings.len());
        let cures = session.diagnosis.outlook.harms.iter().flat_map(|harm| &harm.edits);
        let mut edits = chosen.flat_map(|index| &findings[index].edits).chain(cures);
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
        let scene = self.loaded()?;
        let suggested = scene.session.diagnosis.suggested_moves.first().map(ToString::to_string);
        let selected =
            self.target(&scene).or_else(|| scene.index.vaults.first().cloned()).filter(|it| it.class() != Class::Key);
        self.prompt(DialogPurpose::Move(
            suggested.or(selected.map(|it| format!("{}=", it.short_name()))).unwrap_or_default(),
        ));
        Ok(())
    }

    /// `typed` is a flag of `tfmend fix` with its value. The dashes may be left out.
    pub(super) fn stage_operation(&mut self, typed: &str) -> Acted {
        let (name, text) = typed.trim_start_matches('-').split_once(' ').unwrap_or((typed, ""));
        let text = text.trim().strip_prefix('\'').and_then(|text| text.strip_suffix('\'')).unwrap_or(text);
        let (scene, mut staged) = (self.loaded()?, self.staging.clone());
        let tried = Operation::parse(name, text).and_then(|operation| {
            staged.operations.push(operation);
            scene.session.review(&staged)
        });
        match tried {
            Ok(_) => {
                self.restage(|staging, _| *staging = staged);
                self.say(Tone::Good, "The change is staged. Review it, and then write it.");
            }
            Err(problem) => self.say(Tone::Warning, format!("{} {}", sentence(&problem.what), sentence(&problem.next))),
        }
        Ok(())
    }

    pub(super) fn untaint(&mut self) -> Acted {
        let scene = self.loaded()?;
        let (state, harms) = (scene.session.state(), &scene.session.diagnosis.outlook.harms);
        let instances: Vec<_> = match self.page {
            Page::Resources => self.browser.holder(&scene).and_then(Holder::instance).into_iter().collect(),
            _ => harms.iter().filter_map(|harm| state.find(&harm.address)).collect(),
        };
        let tainted: Vec<_> =
            instances.into_iter().filter(|&it| state.instances[it].tainted).map(|it| state.address(it)).collect();
        require(!tainted.is_empty(), "Nothing here is tainted.")?;
        self.restage(|staging, _| match tainted.iter().all(|address| staging.untainted.contains(address)) {
            true => staging.untainted.retain(|address| !tainted.contains(address)),
            false => staging.untainted.extend(tainted),
        });
        Ok(())
    }
}
