//! The open dialog, which rises from the bottom.

use ratatui::layout::{Margin, Rect};
use ratatui::widgets::{Block, BorderType, Borders, Widget};
use tui_input::Input;

use super::canvas::{Canvas, Items, fitted, height_of, inset, take_bottom};
use crate::render::Line;
use crate::stores::MASK;
use crate::tui::model::{Dialog, DialogPurpose, Pane, Sheet};
use crate::tui::text;
use crate::tui::theme::Part;

/// Returns how many rows it takes.
pub fn draw(canvas: &mut Canvas, Sheet { title, lines, dialog }: &Sheet, mut area: Rect) -> u16 {
    let model = canvas.model;
    // Copied text gets no side borders, because the mouse would select them along with it.
    let (borders, side) = match dialog {
        Dialog::Copied => (Borders::TOP | Borders::BOTTOM, 0),
        _ => (Borders::ALL, 1),
    };
    let items = if let Dialog::Menu(items, _) = dialog { &items[..] } else { &[] };
    let most = if model.asks_to_write() { area.height / 2 } else { area.height };
    let content =
        height_of(model, lines.iter().chain(items.iter().map(|(line, _)| line)), area.width - 2 - 2 * side, most);
    let frame = take_bottom(&mut area, (content + 2 + u16::from(matches!(dialog, Dialog::Prompt(..)))).min(most));
    canvas.clear(frame);
    let title = text::shortened(&Line::plain(title), usize::from(frame.width) - 5);
    let block = Block::new().borders(borders).border_type(BorderType::Rounded).title(format!("─ {title} "));
    block.border_style(model.options.theme.part(Part::Title)).render(frame, canvas.buffer);
    let mut inside = frame.inner(Margin::new(side, 1));
    match dialog {
        Dialog::Menu(items, at) => {
            lines.iter().for_each(|line| canvas.flow(&mut inside, line, 2));
            let rows = |item: usize, columns| fitted(model, &items[item].0, columns);
            canvas.pane(inside, Pane::Sheet, Items { count: items.len(), selected: Some(*at), rows: &rows });
        }
        Dialog::Prompt(purpose, input) => {
            // The dots do not tell the value's length.
            let dots = Input::new(if input.value().is_empty() { "" } else { MASK }.to_owned());
            let shown = if matches!(purpose, DialogPurpose::Value) { &dots } else { input };
            canvas.input(inset(take_bottom(&mut inside, 1)), "›", shown);
            canvas.text(inside, Pane::Sheet, lines);
        }
        _ => canvas.text(inside, Pane::Sheet, lines),
    }
    canvas.drawn.question = matches!(dialog, Dialog::Question(_)) && !inside.is_empty();
    frame.height
}
