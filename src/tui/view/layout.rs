//! Where the panes of a page stand. A larger screen gets more of them.

use ratatui::layout::Rect;

use super::canvas::{Canvas, take_bottom, take_top};
use super::{resources, stacks, summary, work};
use crate::tui::estate::EstateScene;
use crate::tui::model::Page;

/// From this width on, a list and its detail stand side by side.
pub const WIDE: u16 = 140;
/// From this size on, panes have borders all around.
const ROOMY: (u16, u16) = (110, 30);
/// A pane that only uses spare room needs this many rows.
const LEAST_SPARE: u16 = 6;
const WORK_ROWS: u16 = 8;

pub fn is_roomy(screen: Rect) -> bool {
    screen.width >= ROOMY.0 && screen.height >= ROOMY.1
}

pub fn take_left(area: &mut Rect, columns: u16) -> Rect {
    let taken = Rect { width: columns.min(area.width), ..*area };
    (area.x, area.width) = (taken.right(), area.width - taken.width);
    taken
}

/// Draws the panes that every page has. Returns the areas of the page's own list and detail.
/// With `has_verdict`, the detail has the verdict, which then needs no pane of its own.
pub fn around(
    canvas: &mut Canvas,
    estate: &EstateScene,
    mut area: Rect,
    list_rows: usize,
    has_verdict: bool,
) -> (Rect, Rect) {
    let (frame, has_verdict) = (canvas.frame_rows(), has_verdict || canvas.model.is_in_stacks);
    let framed = |rows: usize, most: u16| (rows.max(1).min(usize::from(most)) as u16 + frame).min(most.max(frame + 1));
    let stack_rows = estate.stack_rows();
    if area.width >= WIDE {
        let half = area.width / 2;
        let mut left = take_left(&mut area, half);
        area = Rect { x: area.x + 2 - frame, width: area.width + frame - 2, ..area };
        if estate.has_several() {
            let height = framed(stack_rows, left.height * 2 / 5);
            stacks::table(canvas, estate, take_top(&mut left, height));
        }
        let spare = left.height - framed(list_rows, left.height).min(left.height);
        if spare >= LEAST_SPARE {
            work::draw(canvas, estate, take_bottom(&mut left, spare.min(WORK_ROWS)));
        }
        if spare >= LEAST_SPARE + WORK_ROWS
            && let Some((stack, holder)) = canvas.model.selected_holder(estate)
            && estate.scenes[stack].is_prepared()
        {
            resources::aside(canvas, &estate.scenes[stack], holder, take_bottom(&mut left, spare - WORK_ROWS));
        }
        if !has_verdict {
            let height = area.height * 2 / 5;
            summary::pane(canvas, estate, take_bottom(&mut area, height));
        }
        return (left, area);
    }
    if canvas.is_roomy && (estate.has_several() || !has_verdict) {
        let height = framed(if estate.has_several() { stack_rows.max(5) } else { 4 }, area.height / 3);
        let mut top = take_top(&mut area, height);
        if estate.has_several() {
            let width = if has_verdict { top.width } else { top.width / 2 };
            stacks::table(canvas, estate, take_left(&mut top, width));
        }
        if !has_verdict {
            summary::pane(canvas, estate, top);
        }
    } else if estate.has_several() && canvas.model.is_in_stacks {
        let height = framed(stack_rows, area.height * 3 / 5);
        stacks::table(canvas, estate, take_top(&mut area, height));
        return (Rect::default(), area);
    } else if estate.has_several() && canvas.model.page != Page::Secret {
        stacks::strip(canvas, estate, &mut area);
    }
    // A secret has many rows, and each has a short detail.
    let twentieths = if canvas.model.page == Page::Secret { 12 } else { 9 };
    let height = framed(list_rows, area.height * twentieths / 20 + 1);
    (take_top(&mut area, height), area)
}
