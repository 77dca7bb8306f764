//! Drawing the model. Only the rows that are visible are built.

mod canvas;
mod findings;
mod footer;
mod guidance;
mod header;
mod history;
mod layout;
mod page;
mod resources;
mod review;
mod sheet;
mod stacks;
mod summary;
mod tree;
mod work;

use ratatui::Frame;
use ratatui::layout::Rect;

use super::keys::Action;
use super::model::{Drawn, Model, Page};
use super::theme::{Part, in_ascii};
use crate::render::{Line, Tone};
use canvas::Canvas;

const LEAST_WIDTH: u16 = 50;
const LEAST_HEIGHT: u16 = 16;

pub fn draw(model: &Model, frame: &mut Frame) -> Drawn {
    let (mut area, theme) = (frame.area(), &model.options.theme);
    let mut canvas =
        Canvas { model, buffer: frame.buffer_mut(), drawn: Drawn::default(), is_roomy: layout::is_roomy(area) };
    canvas.paint(area, Part::Text);
    if area.width < LEAST_WIDTH || area.height < LEAST_HEIGHT {
        let text = format!(
            "Too small: tfmend needs {LEAST_WIDTH}x{LEAST_HEIGHT}. Enlarge the terminal, or quit with {}.",
            model.key(Action::Quit)
        );
        canvas.flow(&mut area, &Line::new(Tone::Warning, text), u16::MAX);
    } else {
        screen(&mut canvas, area);
    }
    let Canvas { buffer, drawn, .. } = canvas;
    for cell in buffer.content.iter_mut().filter(|_| theme.ascii) {
        in_ascii(cell.symbol()).map(|symbol| cell.set_symbol(symbol));
    }
    drawn.cursor.into_iter().for_each(|position| frame.set_cursor_position(position));
    drawn
}

fn screen(canvas: &mut Canvas, mut area: Rect) {
    let model = canvas.model;
    header::draw(canvas, &mut area);
    footer::draw(canvas, &mut area);
    // The question before a write goes below the page and does not cover it, so the diff and the checks stay in view.
    if let Some(sheet) = model.sheet.as_ref().filter(|_| model.asks_to_write()) {
        let height = sheet::draw(canvas, sheet, area);
        canvas::take_bottom(&mut area, height);
    }
    match (&model.estate, &model.review, model.tree()) {
        (None, ..) => _ = canvas.frame(area, &Line::default(), &Line::default(), false),
        (Some(estate), Some(review), _) => review::draw(canvas, estate, review, area),
        (Some(estate), _, Some(view)) => tree::draw(canvas, estate, view, area),
        (Some(estate), ..) if model.page == Page::Resources => resources::draw(canvas, estate, area),
        (Some(estate), ..) if model.page == Page::History => history::draw(canvas, estate, area),
        (Some(estate), ..) => findings::draw(canvas, estate, area),
    }
    if let Some(sheet) = model.sheet.as_ref().filter(|_| !model.asks_to_write()) {
        sheet::draw(canvas, sheet, area);
    }
}
