//! `cargo run --example picture` records the demo as an animated SVG. With `--keys`, it draws one still frame.

mod cells;
mod colours;
mod document;
mod shapes;

use std::error::Error;
use std::fs;
use std::path::{Path, PathBuf};

use clap::Parser;
use tfmend::tui::{Driver, ScreenOptions, Theme};
use tfmend::workflow::demo::Demo;

use document::Shot;

/// The recording: the keys to press, how many seconds their result stays, and its caption.
const SCRIPT: &[(&str, f64, &str)] = &[
    ("", 4.5, "Four stacks: a vault was deleted, and a password has leaked"),
    ("left down", 4.0, "The leak is one event, in three stacks"),
    ("o", 4.0, "Its versions, and every reference and copy"),
    ("esc v 4", 4.5, "A plan of each stack: every change has a ruling"),
    ("1 a enter", 4.5, "Stage the repairs. A plan rehearses them"),
    ("w", 3.0, "Nothing is written without a yes"),
    ("y", 4.0, "Written, after a backup. The vault is yours to recover"),
    ("y esc v", 5.0, "After the recovery: safe to apply, in this order"),
];

#[derive(Parser)]
struct Arguments {
    /// Draw only the frame after these keys, which are named as in the settings and apart by spaces
    #[arg(long)]
    keys: Option<String>,
    #[arg(long, value_name = "COLUMNSxROWS", default_value = "120x32", value_parser = size)]
    size: (u16, u16),
    /// terminal, dark, light, high-contrast, or a theme's file
    #[arg(long, value_name = "NAME|FILE", default_value = "dark")]
    theme: String,
    #[arg(default_value = concat!(env!("CARGO_MANIFEST_DIR"), "/docs/screen.svg"))]
    file: PathBuf,
}

fn main() -> Result<(), Box<dyn Error>> {
    let Arguments { keys, size: (columns, rows), theme, file } = Arguments::parse();
    let (theme, demo) = (Theme::find(&theme, Path::new(""))?, Demo::stage()?);
    let mut screen = Driver::start(ScreenOptions::of_demo(&demo, theme), columns, rows);
    screen.settle();
    if let Some(keys) = keys {
        return Ok(fs::write(file, document::still(screen.press(&keys).buffer()))?);
    }
    let mut shots = Vec::new();
    for &(keys, seconds, caption) in SCRIPT {
        shots.push(Shot { frame: screen.press(keys).buffer().clone(), keys, seconds, caption });
    }
    Ok(fs::write(file, document::animated(&shots).ok_or("the script is empty")?)?)
}

fn size(typed: &str) -> Result<(u16, u16), &'static str> {
    match typed.split_once('x').map(|(columns, rows)| (columns.parse(), rows.parse())) {
        Some((Ok(columns @ 1..=1000), Ok(rows @ 1..=1000))) => Ok((columns, rows)),
        _ => Err("give columns and rows from 1 to 1000, as in 120x35"),
    }
}
