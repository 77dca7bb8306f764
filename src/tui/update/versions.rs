//! The backend's earlier versions, and what has changed since one of them.

use std::sync::Arc;

use super::{Acted, require};
use crate::backend::StoredVersion;
use crate::diagnosis::{Repair, Site};
use crate::render::comparison::{ComparedHolder, Difference};
use crate::render::{Line, Tone};
use crate::repair::Selection;
use crate::state::{Mode, Selector};
use crate::tui::keys::Action;
use crate::tui::message::{GivenEvidence, Task};
use crate::tui::model::{Dialog, Item, Model};
use crate::workflow::describe_version;

impl Model {
    pub(super) fn offer_versions(&mut self, versions: Vec<StoredVersion>) {
        let item = |(index, version): (usize, StoredVersion)| {
            let line = describe_version(&version).with(Tone::Muted, if index == 0 { "  (current)" } else { "" });
            (line, Item::Evidence(GivenEvidence::Version(version)))
        };
        let items = versions.into_iter().enumerate().map(item).collect();
        let lines =
            vec![Line::new(Tone::Muted, "tfmend reads it, and shows what has changed since. Nothing is written.")];
        self.open("Compare with which version?", lines, Dialog::Menu(items, 1));
    }

    pub(super) fn compare(&mut self) -> Acted {
        let scene = self.open_scene()?;
        let first = format!("First read an earlier version: press {}.", self.key(Action::Snapshot));
        require(scene.session.evidence.previous.is_some(), first)?;
        self.start(Task::Compare(scene), Some(Action::Compare));
        Ok(())
    }

    pub(super) fn show_comparison(&mut self, summary: String, holders: Vec<ComparedHolder>) {
        let items: Vec<_> =
            holders.into_iter().map(|holder| (holder.headline(), Item::Compared(Arc::new(holder)))).collect();
        let how = "Choose a removed instance to put it back, or a changed one to see its attributes.";
        match items.is_empty() {
            true => self.open("What has changed", vec![Line::plain(summary)], Dialog::Text),
            false => self.open(
                "What has changed",
                vec![Line::plain(summary), Line::new(Tone::Muted, how)],
                Dialog::Menu(items, 0),
            ),
        }
    }

    pub(super) fn pick_compared(&mut self, holder: &ComparedHolder) -> Acted {
        let address =
            holder.address.clone().filter(|it| holder.difference == Difference::Removed && it.mode == Mode::Managed);
        let Some(address) = address else {
            self.open(&holder.label, holder.lines(), Dialog::Text);
            return Ok(());
        };
        let scene = self.open_scene()?;
        let selection =
            Selection { named: vec![(Repair::PutBack, Selector::Resource(address.clone()))], ..Selection::default() };
        let chosen = selection.stage(scene.session.case(), &scene.session.diagnosis);
        let chosen = chosen.map_err(|problem| format!("{}. Next: {}.", problem.what, problem.next))?;
        let stack = self.stack;
        self.restage(|staged| {
            let staging = &mut staged.0[stack];
            chosen.chosen().for_each(|(index, choice)| staging.stage(&scene.session.diagnosis, index, choice));
            let has_finding =
                scene.findings().iter().any(|it| matches!(&it.site, Site::Missing(other, _) if *other == address));
            staging.restored.extend(chosen.restored.into_iter().filter(|_| !has_finding));
        });
        self.say(Tone::Good, format!("Staged: put back {address}. {} opens the review.", self.key(Action::Write)));
        Ok(())
    }
}
