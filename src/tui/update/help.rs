//! The help, from the key table.

use crate::render::{Line, Tone};
use crate::tui::keys::{Action, Binding, TABLE};
use crate::tui::model::{Dialog, Model};

impl Model {
    pub(super) fn show_help(&mut self) {
        let steps = [
            (Action::Check, " check, "),
            (Action::StageAll, " stage all, "),
            (Action::Review, " review, "),
            (Action::Write, " write, "),
            (Action::Yes, " yes."),
        ];
        let path = steps.iter().filter(|(action, _)| self.offers(*action));
        let path = path.fold(Line::plain("To repair: "), |line, (action, text)| {
            line.with(Tone::Command, self.key(*action)).with(Tone::Plain, text)
        });
        let mut bindings: Vec<_> = TABLE.iter().filter(|binding| self.offers(binding.action)).collect();
        let place = |binding: &Binding| match binding.place() {
            "Anywhere" => "Anywhere",
            _ if self.scope().is_some_and(|scope| binding.scopes.contains(&scope)) => "On this page",
            other => other,
        };
        let order = |binding: &Binding| TABLE.iter().position(|other| place(other) == place(binding));
        bindings.sort_by_key(|it| (place(it) != "On this page", place(it) != "Anywhere", order(it)));
        let mut lines = vec![path];
        for group in bindings.chunk_by(|one, next| place(one) == place(next)) {
            lines.extend([Line::default(), Line::new(Tone::Heading, place(group[0]))]);
            lines.extend(group.iter().map(|binding| {
                let keys = self.options.keys.keys(binding.action).join(" ");
                Line::new(Tone::Command, format!("{keys:<15}  ")).with(Tone::Plain, binding.description)
            }));
        }
        self.open("Keys", lines, Dialog::Text);
    }

    /// Whether the help and the footer name it.
    pub fn offers(&self, action: Action) -> bool {
        !(self.options.readonly
            && matches!(action, Action::Write | Action::Revert | Action::Rehearse | Action::Guard | Action::Allow))
    }
}
