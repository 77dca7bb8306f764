//! Where each pane is scrolled to, and what the last frame showed.

use ratatui::layout::{Position, Rect};

use crate::tui::keys::Action;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Pane {
    List,
    Detail,
    Review,
    Sheet,
    Stacks,
    Verdict,
    Work,
    Instance,
}

/// A scroll position: an item, and a number of rows from its start. The view corrects it, as only the view knows how
/// items wrap.
#[derive(Clone, Copy, Default)]
pub struct Scroll {
    pub item: usize,
    pub rows: isize,
}

#[derive(Default)]
pub struct Scrolls([Scroll; 8]);

#[derive(Default)]
pub struct Drawn {
    /// The panes in the order of drawing, so the topmost comes last.
    pub panes: Vec<DrawnPane>,
    pub buttons: Vec<(Rect, Action)>,
    pub cursor: Option<Position>,
    /// Whether the open question was on the screen.
    pub question: bool,
}

pub struct DrawnPane {
    pub pane: Pane,
    pub area: Rect,
    pub scroll: Scroll,
    /// The item in each row.
    pub items: Vec<usize>,
}

impl Scrolls {
    pub fn get(&self, pane: Pane) -> Scroll {
        self.0[pane as usize]
    }

    pub fn set(&mut self, pane: Pane, scroll: Scroll) {
        self.0[pane as usize] = scroll;
    }

    pub fn reset(&mut self, pane: Pane) {
        self.set(pane, Scroll::default());
    }

    /// Scrolls by so many rows. `isize::MIN` goes to the top, and `isize::MAX` to the bottom.
    pub fn shift(&mut self, pane: Pane, rows: isize) {
        let Scroll { item, rows: before } = self.get(pane);
        match rows {
            isize::MIN => self.reset(pane),
            isize::MAX => self.set(pane, Scroll { item: usize::MAX, rows: 0 }),
            _ => self.set(pane, Scroll { item, rows: before.saturating_add(rows) }),
        }
    }
}

impl Drawn {
    pub fn page_of(&self, pane: Pane) -> isize {
        let height = self.panes.iter().find(|drawn| drawn.pane == pane).map_or(0, |drawn| drawn.area.height);
        (height as isize - 1).max(1)
    }
}
