//! `tfmend list`

use super::arguments::{OneSource, Shared};
use super::console;
use crate::backend::Source;
use crate::problem::Result;
use crate::render::{Line, Tone};

#[derive(clap::Args)]
pub struct List {
    #[command(flatten)]
    one: OneSource,
}

pub fn run(List { one }: &List, shared: &Shared) -> Result<()> {
    let source = Source::open(&one.source, &shared.inputs([&one.source])?.access)?;
    let state = console::with_progress("Reading the state", |_| source.read())?;
    console::tell(&source.warnings(&state).iter().map(|warning| Line::new(Tone::Warning, warning)).collect::<Vec<_>>());
    console::print_text(&state.addresses().iter().map(|address| format!("{address}\n")).collect::<String>())
}
