//! One row of the screen as SVG.

use ratatui::buffer::Cell;
use ratatui::style::Modifier;

use super::colours;
use super::shapes::{self, CELL_HEIGHT, CELL_WIDTH};

pub const BASELINE: usize = 14;

const LOOKS: [(Modifier, &str); 4] = [
    (Modifier::BOLD, r#" font-weight="bold""#),
    (Modifier::DIM, r#" opacity=".6""#),
    (Modifier::ITALIC, r#" font-style="italic""#),
    (Modifier::UNDERLINED, r#" text-decoration="underline""#),
];

/// Its top left corner is at the origin. `background` is painted already.
pub fn row(cells: &[Cell], background: &str) -> String {
    let (mut svg, mut left) = (String::new(), 0);
    for run in cells.chunk_by(|one, next| colours::of(one).1 == colours::of(next).1) {
        let (paper, width) = (colours::of(&run[0]).1, run.len() * CELL_WIDTH);
        if paper != background {
            let area = format!("M{left} 0h{width}v{CELL_HEIGHT}H{left}");
            svg += &format!(r#"<path d="{area}" fill="{paper}" shape-rendering="crispEdges"/>"#);
        }
        left += width;
    }
    left = 0;
    for run in cells.chunk_by(|one, next| one.style() == next.style()) {
        let drawn = symbols(run, left);
        if !drawn.is_empty() {
            let looks = LOOKS.iter().filter(|(modifier, _)| run[0].modifier.contains(*modifier));
            let looks = String::from_iter(looks.map(|(_, look)| *look));
            svg += &format!(r#"<g fill="{}"{looks}>{drawn}</g>"#, colours::of(&run[0]).0);
        }
        left += run.len() * CELL_WIDTH;
    }
    svg
}

/// ASCII text gets its place and its length, so that columns line up in any font.
/// Any other character may come from a font of another width, so it stands alone.
fn symbols(mut cells: &[Cell], mut left: usize) -> String {
    let (mut svg, mut path) = (String::new(), String::new());
    while let Some(first) = cells.first().map(Cell::symbol) {
        let (piece, rest) = cells.split_at(length_of_piece(cells));
        let (text, width) = (escaped(&String::from_iter(piece.iter().map(Cell::symbol))), piece.len() * CELL_WIDTH);
        if let Some(shape) = first.chars().next().and_then(|symbol| shapes::path(symbol, left, width)) {
            path += &shape;
        } else if !first.is_ascii() {
            svg += &format!(r#"<text x="{left}" y="{BASELINE}">{text}</text>"#);
        } else if first != " " {
            svg += &format!(r#"<text x="{left}" y="{BASELINE}" textLength="{width}">{text}</text>"#);
        }
        (cells, left) = (rest, left + width);
    }
    if !path.is_empty() {
        svg += &format!(r#"<path d="{path}"/>"#);
    }
    svg
}

/// How many cells are drawn together with the first. SVG would collapse two spaces, so they end a piece of text.
fn length_of_piece(cells: &[Cell]) -> usize {
    let symbol = |index: usize| cells.get(index).map_or(" ", Cell::symbol);
    let is_letter = |index: usize| symbol(index).is_ascii() && symbol(index) != " ";
    let continues = |&index: &usize| {
        if shapes::stretches(symbol(0)) {
            return symbol(index) == symbol(0);
        }
        is_letter(0) && (is_letter(index) || (symbol(index) == " " && is_letter(index + 1)))
    };
    1 + (1..cells.len()).take_while(continues).count()
}

pub fn escaped(text: &str) -> String {
    text.replace('&', "&amp;").replace('<', "&lt;").replace('>', "&gt;")
}
