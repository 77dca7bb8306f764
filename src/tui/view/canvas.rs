//! Putting lines, rules and scrolling panes on the screen.

use ratatui::buffer::Buffer;
use ratatui::layout::{Margin, Rect};
use ratatui::text::{self as styled, Span};
use ratatui::widgets::Widget;
use tui_input::Input;

use crate::render::{Line, Tone};
use crate::tui::keys::Action;
use crate::tui::model::{Drawn, DrawnPane, Model, Pane, Scroll};
use crate::tui::text;
use crate::tui::theme::Part;

/// From this width on, panes stand side by side.
pub const WIDE: u16 = 130;

pub struct Canvas<'a> {
    pub model: &'a Model,
    pub buffer: &'a mut Buffer,
    pub drawn: Drawn,
}

/// Items of any height, of which only those in view are asked for.
pub struct Items<'a> {
    pub count: usize,
    pub selected: Option<usize>,
    /// An item's rows at a width.
    pub rows: &'a dyn Fn(usize, usize) -> Vec<Line>,
}

pub fn take_top(area: &mut Rect, rows: u16) -> Rect {
    let taken = Rect { height: rows.min(area.height), ..*area };
    (area.y, area.height) = (taken.bottom(), area.height - taken.height);
    taken
}

pub fn take_bottom(area: &mut Rect, rows: u16) -> Rect {
    let height = rows.min(area.height);
    area.height -= height;
    Rect { y: area.bottom(), height, ..*area }
}

pub fn inset(area: Rect) -> Rect {
    area.inner(Margin::new(1, 0))
}

/// The areas of a list of so many rows and of its detail. Each starts with a row for its rule.
pub fn list_and_detail(mut area: Rect, rows: usize) -> (Rect, Rect) {
    if area.width >= WIDE {
        let list = Rect { width: area.width * 9 / 20, ..area };
        return (list, Rect { x: list.right() + 1, width: area.width - list.width - 1, ..area });
    }
    let height = rows.clamp(1, usize::from(area.height * 9 / 20).max(1)) as u16 + 1;
    (take_top(&mut area, height), area)
}

/// A line's rows: the ids of a diff are shortened, and all else is wrapped.
pub fn fitted(model: &Model, line: &Line, columns: usize) -> Vec<Line> {
    let rename = |text: &str, folder: &str| match text.contains(folder) {
        true => text.replace(folder, "/scratch").replace("../", ""),
        false => text.to_owned(),
    };
    let renamed = model.options.scratch.as_ref().map(|folder| text::mapped(line, |_, text| rename(text, folder)));
    let line = renamed.as_ref().unwrap_or(line);
    match line.spans().first() {
        Some((Tone::Added | Tone::Removed, first)) if first.contains(" = ") && !model.whole_ids => {
            vec![text::shortened(line, columns)]
        }
        _ => text::wrapped(line, columns),
    }
}

/// How many rows these lines take, counting no further than `most`.
pub fn height_of<'l>(model: &Model, lines: impl IntoIterator<Item = &'l Line>, columns: u16, most: u16) -> u16 {
    lines.into_iter().flat_map(|line| fitted(model, line, columns.into())).take(most.into()).count() as u16
}

impl Canvas<'_> {
    pub fn paint(&mut self, area: Rect, part: Part) {
        self.buffer.set_style(area, self.model.options.theme.part(part));
    }

    pub fn put(&mut self, area: Rect, line: &Line) {
        let theme = &self.model.options.theme;
        let spans = line.spans().iter().map(|(tone, text)| Span::styled(text.as_str(), theme.tone(*tone)));
        styled::Line::from_iter(spans).render(area, self.buffer);
    }

    /// Puts a line at the top of the area, on at most so many rows, and takes them from it.
    pub fn flow(&mut self, area: &mut Rect, line: &Line, most: u16) {
        for row in fitted(self.model, line, inset(*area).width.into()).iter().take(most.into()) {
            self.put(inset(take_top(area, 1)), row);
        }
    }

    /// Takes the area's top row for a rule with a title.
    pub fn rule(&mut self, area: &mut Rect, title: &Line) {
        let row = take_top(area, 1);
        let title = text::shortened(title, usize::from(row.width).saturating_sub(6));
        let width = text::width(&title) as u16;
        let end = if width == 0 { 0 } else { width + 4 };
        for part in [Rect { width: 2, ..row }, Rect { x: row.x + end, width: row.width.saturating_sub(end), ..row }] {
            self.put(part, &Line::plain("─".repeat(part.width.into())));
            self.paint(part, Part::Border);
        }
        self.put(Rect { x: row.x + 3, width, ..row }, &title);
    }

    pub fn input(&mut self, area: Rect, prefix: &str, input: &Input) {
        let field = Rect { x: area.x + 2, width: area.width.saturating_sub(2), ..area };
        let hidden = input.visual_scroll(usize::from(field.width).saturating_sub(1));
        self.put(area, &Line::new(Tone::Command, prefix));
        self.put(field, &Line::plain(text::without_start(input.value(), hidden)));
        self.drawn.cursor = Some((field.x + input.visual_cursor().saturating_sub(hidden) as u16, field.y).into());
    }

    pub fn text(&mut self, area: Rect, pane: Pane, lines: &[Line]) {
        let model = self.model;
        let rows = |item: usize, columns| fitted(model, &lines[item], columns);
        self.pane(area, pane, Items { count: lines.len(), selected: None, rows: &rows });
    }

    /// The left margin marks the selection, and the right one says where there is more.
    pub fn pane(&mut self, area: Rect, pane: Pane, items: Items) {
        if inset(area).is_empty() || items.count == 0 {
            return;
        }
        let (columns, height) = (usize::from(inset(area).width), usize::from(area.height));
        let rows_of = |item| (items.rows)(item, columns);
        let scroll = settled(self.model.scrolls.get(pane), &items, height, &|item| rows_of(item).len() as isize);
        let all = (scroll.item..items.count).flat_map(|item| rows_of(item).into_iter().map(move |row| (item, row)));
        let mut rows: Vec<_> = all.skip(scroll.rows as usize).take(height + 1).collect();
        let has_more = rows.len() > height;
        rows.truncate(height);
        let mut previous = None;
        for ((item, row), place) in rows.iter().zip(area.rows()) {
            self.put(inset(place), row);
            if items.selected == Some(*item) {
                if previous.replace(*item).is_none() {
                    self.put(place, &Line::plain("›"));
                }
                self.paint(place, Part::Selected);
            }
        }
        let margin = |y| Rect::new(area.right() - 1, y, 1, 1);
        if scroll.item > 0 || scroll.rows > 0 {
            self.put(margin(area.y), &Line::new(Tone::Command, "↑"));
        }
        if has_more {
            self.put(margin(area.bottom() - 1), &Line::new(Tone::Command, "↓"));
        }
        if has_more && pane == Pane::Detail && items.selected.is_none() && area.y > 0 {
            self.scrolling_hint(area);
        }
        self.drawn.panes.push(DrawnPane {
            pane,
            area,
            scroll,
            items: rows.into_iter().map(|(item, _)| item).collect(),
        });
    }

    /// On the rule above the detail, whose keys are not the arrows.
    fn scrolling_hint(&mut self, area: Rect) {
        let hint = Line::plain(" ").with(Tone::Command, self.model.key(Action::DetailDown)).with(Tone::Muted, " more ");
        let width = text::width(&hint) as u16;
        let place = Rect::new(area.right().saturating_sub(width + 1), area.y - 1, width, 1);
        if self.buffer.cell((place.x, place.y)).is_some_and(|cell| cell.symbol() == "─") {
            self.paint(place, Part::Text);
            self.put(place, &hint);
        }
    }
}

/// A scroll that starts within its item, shows the selection, and leaves no needless gap at the end.
fn settled(scroll: Scroll, items: &Items, height: usize, height_of: &dyn Fn(usize) -> isize) -> Scroll {
    let last = items.count - 1;
    let normal = |Scroll { mut item, mut rows }| {
        while rows < 0 && item > 0 {
            item -= 1;
            rows += height_of(item);
        }
        while item < last && rows >= height_of(item) {
            rows -= height_of(item);
            item += 1;
        }
        (item, rows.max(0))
    };
    let ending_with = |item| normal(Scroll { item, rows: height_of(item) - height as isize });
    let mut top = if scroll.item > last { ending_with(last) } else { normal(scroll).min(ending_with(last)) };
    if let Some(selected) = items.selected.filter(|&selected| selected <= last) {
        top = top.max(ending_with(selected)).min((selected, 0));
    }
    Scroll { item: top.0, rows: top.1 }
}
