//! `tfmend list`

use super::arguments::{OneSource, Shared};
use super::console;
use crate::backend::Source;
use crate::problem::Result;

#[derive(clap::Args)]
pub struct List {
    #[command(flatten)]
    one: OneSource,
}

pub fn run(List { one }: &List, shared: &Shared) -> Result<()> {
    let source = Source::open(&one.source, &shared.inputs([&one.source])?.access)?;
    let state = console::with_progress("Reading the state", |_| source.read_state())?;
    console::warn(&source.warnings(&state));
    console::print_text(&state.addresses().iter().map(|address| format!("{address}\n")).collect::<String>())
}
