//! Going from one stack to another.

use std::sync::Arc;

use super::{Acted, require};
use crate::render::{Line, Tone};
use crate::tui::keys::Action;
use crate::tui::message::Task;
use crate::tui::model::{Dialog, Item, Model};
use crate::tui::overview::Overview;
use crate::words::count;
use crate::workflow::Inputs;

impl Model {
    pub(super) fn list_stacks(&mut self) -> Acted {
        require(
            self.overview.is_some(),
            "There is only this stack. For several, start tfmend in the folder above them.",
        )?;
        self.start(Task::Stacks(self.options.sources.clone(), self.loaded()?), Some(Action::Stacks));
        Ok(())
    }

    /// The next stack is selected, as they are repaired in this order.
    pub(super) fn offer_stacks(&mut self, overview: Arc<Overview>) {
        let open = self.scene.as_ref().and_then(|scene| overview.position_of(&scene.session.loaded.source.name()));
        let item = |(number, (label, line)): (usize, &(Option<String>, Line))| {
            let mark = if Some(number) == open { "  (open)" } else { "" };
            (Line::plain(format!("{number}. ")).joined(line).with(Tone::Muted, mark), Item::Stack(label.clone()))
        };
        let items: Vec<_> = (1..).zip(&overview.stacks).map(item).collect();
        let mut lines =
            vec![Line::plain(&overview.verdict), Line::new(Tone::Muted, "Repair and apply them in this order.")];
        let dropped = format!("Switching drops {}.", count(self.staging.len(), "staged repair"));
        lines.extend((!self.staging.is_empty()).then(|| Line::new(Tone::Warning, dropped)));
        let next = open.unwrap_or(0) % items.len().max(1);
        self.open("Open which stack?", lines, Dialog::Menu(items, next));
        self.overview = Some(overview);
    }

    /// What the operator has told tfmend, and the check of the cloud, hold for every stack.
    pub(super) fn open_stack(&mut self, label: Option<String>) -> Acted {
        let (label, scene) = (label.ok_or("That stack could not be read.")?, self.loaded()?);
        let inputs = Inputs { live: scene.session.evidence.live.is_some(), ..(*scene.session.inputs).clone() };
        self.start(Task::Open(self.options.sources.clone(), Some(label), Arc::new(inputs)), Some(Action::Stacks));
        Ok(())
    }
}
