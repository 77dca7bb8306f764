//! The writes to these states, newest first.

use ratatui::layout::Rect;

use super::canvas::Canvas;
use super::page::{self, ListPage};
use crate::render::{Line, Tone};
use crate::tui::estate::EstateScene;
use crate::tui::text;
use crate::words::count;
use crate::workflow::describe_entry;

pub fn draw(canvas: &mut Canvas, estate: &EstateScene, area: Rect) {
    let (model, writes) = (canvas.model, &canvas.model.history);
    let row = |item: usize, columns| {
        let name = if estate.has_several() { &*estate.names[writes[item].stack] } else { "" };
        text::spread(&describe_entry(&writes[item].entry)[0], &Line::plain(name), columns)
    };
    let nothing = match (&model.job, estate.has_several()) {
        (Some(_), _) => "",
        (None, true) => "tfmend has not written these states.",
        (None, false) => "tfmend has not written this state.",
    };
    let selected = writes.get(model.history_at).map(|write| &write.entry);
    let page = ListPage {
        title: Line::new(Tone::Heading, count(writes.len(), "write")),
        note: Line::default(),
        count: writes.len(),
        selected: model.history_at,
        row: &row,
        detail_title: Line::new(Tone::Heading, count(selected.map_or(0, |entry| entry.summary.len()), "change")),
        detail: selected
            .map_or_else(|| vec![Line::new(Tone::Muted, nothing)], |entry| describe_entry(entry).split_off(1)),
    };
    page::draw(canvas, estate, page, area);
}
