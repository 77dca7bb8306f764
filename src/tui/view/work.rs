//! What is running, and what tfmend has asked and run so far.

use ratatui::layout::Rect;

use super::canvas::{Canvas, inset, unscratched};
use super::footer::{progress, spinner};
use crate::render::{Line, Tone};
use crate::tui::estate::EstateScene;
use crate::tui::keys::Action;
use crate::tui::model::Pane;
use crate::tui::text;
use crate::words::date;

pub fn draw(canvas: &mut Canvas, estate: &EstateScene, area: Rect) {
    let model = canvas.model;
    let inside =
        canvas.frame(area, &Line::new(Tone::Heading, "Activity"), &canvas.key_hint(Action::Commands, "all"), false);
    let (room, columns) = (usize::from(inside.height), usize::from(inset(inside).width));
    let mut lines = Vec::from_iter(model.job.iter().map(|job| progress(model, job)));
    let running = model.job.iter().flat_map(|job| job.running()).filter(|_| estate.has_several());
    let step = |(stack, step): (usize, &str)| {
        Line::new(Tone::Command, spinner(model))
            .with(Tone::Heading, format!(" {}  ", estate.names[stack]))
            .with(Tone::Plain, step)
    };
    lines.extend(running.take(room).map(step));
    lines.extend(model.journal.iter().rev().filter(|line| is_outcome(line)).take(room).cloned());
    let session = &estate.scenes[model.stack].session;
    if let Some((at, identity)) = session.evidence.checked() {
        lines.push(Line::new(Tone::Muted, format!("Asked the cloud at {}  ", date(at))).with(Tone::Muted, identity));
    }
    lines.extend(model.options.inputs.access.commands.newest(room).into_iter().map(|it| Line::new(Tone::Muted, it)));
    lines.extend(lines.is_empty().then(|| Line::new(Tone::Muted, "Nothing has been asked, run or written yet.")));
    let lines =
        Vec::from_iter(lines.iter().take(room).map(|line| text::cut_off(&unscratched(canvas.model, line), columns)));
    canvas.text(inside, Pane::Work, &lines);
}

fn is_outcome(line: &Line) -> bool {
    line.spans().iter().any(|(tone, _)| matches!(tone, Tone::Good | Tone::Danger))
}
