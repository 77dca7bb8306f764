//! What the pages share: a list with a selection, and the detail of its selected row.

use ratatui::layout::Rect;

use super::canvas::{Canvas, Items};
use super::layout;
use super::summary;
use crate::render::{Line, Tone};
use crate::tui::estate::EstateScene;
use crate::tui::model::Pane;

pub struct ListPage<'a> {
    pub title: Line,
    /// For the far end of the list's border.
    pub note: Line,
    pub count: usize,
    pub selected: usize,
    /// A row at a width.
    pub row: &'a dyn Fn(usize, usize) -> Line,
    pub detail_title: Line,
    pub detail: Vec<Line>,
}

pub fn draw(canvas: &mut Canvas, estate: &EstateScene, page: ListPage, area: Rect) {
    let (list, detail) = layout::around(canvas, estate, area, page.count, false);
    if page.count > 0 || canvas.model.is_in_stacks {
        self::list(canvas, (&page.title, &page.note), page.count, page.selected, page.row, list);
        return self::detail(canvas, estate, &page.detail_title, &page.detail, detail);
    }
    // With no row, the detail says why.
    let area = if list.x == detail.x { list.union(detail) } else { list };
    let inside = canvas.frame(area, &page.title, &page.note, true);
    canvas.text(inside, Pane::Detail, &page.detail);
    if list.x != detail.x {
        canvas.frame(detail, &Line::default(), &Line::default(), false);
    }
}

pub fn list(
    canvas: &mut Canvas,
    (title, note): (&Line, &Line),
    count: usize,
    selected: usize,
    row: &dyn Fn(usize, usize) -> Line,
    area: Rect,
) {
    let is_focused = !canvas.model.is_in_stacks;
    let inside = canvas.frame(area, title, note, is_focused);
    let (rows, selected) = (&|item, columns| vec![row(item, columns)], Some(selected).filter(|_| is_focused));
    canvas.pane(inside, Pane::List, Items { count, selected, rows });
}

/// While the keys are in the estate's pane, the detail is that of the chosen stack.
pub fn detail(canvas: &mut Canvas, estate: &EstateScene, title: &Line, lines: &[Line], area: Rect) {
    let model = canvas.model;
    let of_stack = model.is_in_stacks.then(|| (summary::title(model, estate), summary::lines(model, estate)));
    let (title, lines) = of_stack.as_ref().map_or((title, lines), |(title, lines)| (title, lines));
    let inside = canvas.frame(area, title, &Line::default(), false);
    canvas.text(inside, Pane::Detail, lines);
}

pub fn fold_mark(is_open: bool) -> Line {
    Line::new(Tone::Muted, if is_open { "▾ " } else { "▸ " })
}

/// What narrows a list, for its border.
pub fn filters<'t>(texts: impl IntoIterator<Item = &'t str>) -> Line {
    let texts = Vec::from_iter(texts.into_iter().filter(|text| !text.is_empty()));
    if texts.is_empty() { Line::default() } else { Line::new(Tone::Warning, format!("only {}", texts.join(", "))) }
}
