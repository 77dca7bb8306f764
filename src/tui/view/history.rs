//! The writes to this state, newest first.

use ratatui::layout::Rect;

use super::canvas::{Canvas, Items, list_and_detail};
use crate::render::{Line, Tone};
use crate::tui::model::Pane;
use crate::tui::text;
use crate::words::count;
use crate::workflow::describe_entry;

pub fn draw(canvas: &mut Canvas, area: Rect) {
    let (model, entries) = (canvas.model, &canvas.model.history);
    let (mut list, mut detail) = list_and_detail(area, entries.len());
    canvas.rule(&mut list, &Line::new(Tone::Heading, count(entries.len(), "write")));
    let Some(selected) = entries.get(model.history_at) else {
        let nothing = if model.job.is_some() { "" } else { "tfmend has not written this state." };
        return canvas.flow(&mut list, &Line::new(Tone::Muted, nothing), 1);
    };
    let rows = |item: usize, columns| {
        describe_entry(&entries[item]).iter().take(1).map(|head| text::shortened(head, columns)).collect()
    };
    canvas.pane(list, Pane::List, Items { count: entries.len(), selected: Some(model.history_at), rows: &rows });
    canvas.rule(&mut detail, &Line::new(Tone::Heading, count(selected.summary.len(), "change")));
    canvas.text(detail, Pane::Detail, describe_entry(selected).get(1..).unwrap_or_default());
}
