//! Putting lines, rules and scrolling panes on the screen.

use ratatui::buffer::Buffer;
use ratatui::layout::{Margin, Rect};
use ratatui::style::Modifier;
use ratatui::text::{self as styled, Span};
use ratatui::widgets::{Block, BorderType, Borders, Clear, Widget};
use tui_input::Input;

use crate::render::{Line, Tone};
use crate::tui::keys::Action;
use crate::tui::model::{Drawn, DrawnPane, Model, Pane, Scroll};
use crate::tui::text;
use crate::tui::theme::Part;

pub struct Canvas<'a> {
    pub model: &'a Model,
    pub buffer: &'a mut Buffer,
    pub drawn: Drawn,
    /// Panes have borders all around, and not only a rule above.
    pub is_roomy: bool,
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

/// A line's rows: the ids of a diff are shortened, and all else is wrapped.
pub fn fitted(model: &Model, line: &Line, columns: usize) -> Vec<Line> {
    let line = &unscratched(model, line);
    match line.spans().first() {
        Some((Tone::Added | Tone::Removed, first)) if first.contains(" = ") && !model.whole_ids => {
            vec![text::shortened(line, columns)]
        }
        _ => text::wrapped(line, columns),
    }
}

pub fn unscratched(model: &Model, line: &Line) -> Line {
    let rename = |text: &str, folder: &str| match text.contains(folder) {
        true => text.replace(folder, "/scratch").replace("../", ""),
        false => text.to_owned(),
    };
    model.options.scratch.as_ref().map_or_else(|| line.clone(), |it| text::mapped(line, |_, text| rename(text, it)))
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

    pub fn clear(&mut self, area: Rect) {
        Clear.render(area, self.buffer);
        self.paint(area, Part::Text);
    }

    /// How many rows a pane's border takes.
    pub fn frame_rows(&self) -> u16 {
        1 + u16::from(self.is_roomy)
    }

    pub fn key_hint(&self, action: Action, label: &str) -> Line {
        Line::new(Tone::Command, self.model.key(action)).with(Tone::Muted, format!(" {label}"))
    }

    /// Draws a pane's border, with a title and a note for its far end. Returns the area inside.
    pub fn frame(&mut self, area: Rect, title: &Line, note: &Line, is_focused: bool) -> Rect {
        if area.is_empty() {
            return area;
        }
        let block = Block::new().borders(if self.is_roomy { Borders::ALL } else { Borders::TOP });
        let style = self.model.options.theme.part(if is_focused && self.is_roomy { Part::Title } else { Part::Border });
        let (inside, mut room) = (block.inner(area), usize::from(area.width).saturating_sub(6));
        block
            .border_type(BorderType::Rounded)
            .border_style(style.remove_modifier(Modifier::BOLD))
            .render(area, self.buffer);
        let note = text::cut_off(note, room / 2);
        if let width @ 1.. = text::width(&note) {
            self.inscribe(area.right() - 3 - width as u16, area.y, &note);
            room = room.saturating_sub(width + 3);
        }
        self.inscribe(area.x + 3, area.y, &text::shortened(title, room));
        inside
    }

    /// Puts a text into a border, with a space on either side.
    fn inscribe(&mut self, x: u16, y: u16, text: &Line) {
        if let width @ 1.. = text::width(text) as u16 {
            let place = Rect::new(x.saturating_sub(1), y, width + 2, 1).intersection(self.buffer.area);
            self.clear(place);
            self.put(inset(place), text);
        }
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
                // Only the pane that has the keys shows a bar.
                if pane != Pane::Stacks || self.model.is_in_stacks {
                    self.paint(place, Part::Selected);
                }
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

    /// Names the key that scrolls the detail, on the line above it. The arrows move in the list instead.
    fn scrolling_hint(&mut self, area: Rect) {
        let hint = self.key_hint(Action::DetailDown, "more");
        let x = area.right().saturating_sub(text::width(&hint) as u16 + 2);
        let is_free = |x| self.buffer.cell((x, area.y - 1)).is_some_and(|cell| cell.symbol() == "─");
        if (x.saturating_sub(1)..area.right()).all(is_free) {
            self.inscribe(x, area.y - 1, &hint);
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
