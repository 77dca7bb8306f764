//! `cargo run --example picture [THEME] [FILE]` draws the demo's screen as SVG, by default to `docs/screen.svg`.

use std::error::Error;
use std::path::Path;
use std::{env, fs};

use ratatui::buffer::Cell;
use ratatui::style::{Color, Modifier};
use tfmend::tui::{Driver, ScreenOptions, Theme};
use tfmend::workflow::demo::Demo;

const COLUMNS: u16 = 132;
const ROWS: u16 = 22;
/// In pixels.
const CELL: (usize, usize) = (9, 19);
const MARGIN: usize = 12;

fn main() -> Result<(), Box<dyn Error>> {
    let mut arguments = env::args().skip(1);
    let theme = Theme::find(&arguments.next().unwrap_or("dark".into()), Path::new(""))?;
    let file = arguments.next().unwrap_or(concat!(env!("CARGO_MANIFEST_DIR"), "/docs/screen.svg").into());
    let demo = Demo::stage()?;
    let mut screen = Driver::start(ScreenOptions::of_demo(&demo, theme), COLUMNS, ROWS);
    screen.settle().press("a G up up up");
    let cells = &screen.buffer().content;
    let (width, height) = (usize::from(COLUMNS) * CELL.0 + 2 * MARGIN, usize::from(ROWS) * CELL.1 + 2 * MARGIN);
    let mut svg = format!(
        "<svg xmlns=\"http://www.w3.org/2000/svg\" viewBox=\"0 0 {width} {height}\" width=\"{width}\" font-size=\"15\" \
         font-family=\"DejaVu Sans Mono, Menlo, Consolas, monospace\">\n\
         <rect width=\"{width}\" height=\"{height}\" rx=\"8\" fill=\"{}\"/>\n",
        colours(&cells[0]).1
    );
    for (row, cells) in cells.chunks(COLUMNS.into()).enumerate() {
        let mut x = MARGIN;
        for run in cells.chunk_by(|a, b| a.style() == b.style()) {
            svg += &run_of_cells(run, x, MARGIN + row * CELL.1);
            x += run.len() * CELL.0;
        }
    }
    Ok(fs::write(file, svg + "</svg>\n")?)
}

/// Cells of one style. Each word has its place and length, so that columns line up in any font.
fn run_of_cells(run: &[Cell], mut x: usize, y: usize) -> String {
    let ((ink, paper), width, height) = (colours(&run[0]), run.len() * CELL.0, CELL.1);
    let looks = [(Modifier::BOLD, " font-weight=\"bold\""), (Modifier::DIM, " opacity=\"0.6\"")];
    let looks: String = looks.iter().filter(|(it, _)| run[0].modifier.contains(*it)).map(|(_, look)| *look).collect();
    let mut svg = format!(r#"<path d="M{x} {y}h{width}v{height}H{x}" fill="{paper}" shape-rendering="crispEdges"/>"#);
    svg += &format!(r#"<g fill="{ink}"{looks}>"#);
    for word in run.split(|cell| cell.symbol() == " ") {
        let text = word.iter().map(Cell::symbol).collect::<String>().replace('&', "&amp;").replace('<', "&lt;");
        let length = word.len() * CELL.0;
        if length > 0 {
            svg += &format!(r#"<text x="{x}" y="{}" textLength="{length}">{text}</text>"#, y + 14);
        }
        x += length + CELL.0;
    }
    svg + "</g>\n"
}

/// The ink and the paper. A terminal's own palette is played by a common one.
fn colours(cell: &Cell) -> (String, String) {
    let name = |colour, default: &str| match colour {
        Color::Rgb(..) => colour.to_string(),
        Color::Red => "#f14c4c".to_owned(),
        Color::Green => "#23d18b".to_owned(),
        Color::Yellow => "#e5e510".to_owned(),
        Color::Magenta => "#d670d6".to_owned(),
        Color::Cyan => "#29b8db".to_owned(),
        _ => default.to_owned(),
    };
    let (ink, paper) = (name(cell.fg, "#cccccc"), name(cell.bg, "#1e1e1e"));
    if cell.modifier.contains(Modifier::REVERSED) { (paper, ink) } else { (ink, paper) }
}
