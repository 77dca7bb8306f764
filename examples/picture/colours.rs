//! A cell's colours, as SVG spells them.

use ratatui::buffer::Cell;
use ratatui::style::{Color, Modifier};

/// The ink and the paper.
pub fn of(cell: &Cell) -> (String, String) {
    let (ink, paper) = (spelled(cell.fg, "#cccccc"), spelled(cell.bg, "#1e1e1e"));
    if cell.modifier.contains(Modifier::REVERSED) { (paper, ink) } else { (ink, paper) }
}

/// A terminal's own palette is played by a common one.
fn spelled(colour: Color, default: &str) -> String {
    let named = match colour {
        Color::Rgb(..) => return colour.to_string(),
        Color::Black => "#000000",
        Color::Red | Color::LightRed => "#f14c4c",
        Color::Green | Color::LightGreen => "#23d18b",
        Color::Yellow | Color::LightYellow => "#e5e510",
        Color::Blue | Color::LightBlue => "#3b8eea",
        Color::Magenta | Color::LightMagenta => "#d670d6",
        Color::Cyan | Color::LightCyan => "#29b8db",
        Color::DarkGray => "#666666",
        Color::White => "#ffffff",
        Color::Gray | Color::Indexed(_) | Color::Reset => default,
    };
    named.to_owned()
}
