//! `tfmend [SOURCE]` and `tfmend demo`: the terminal UI.

use std::sync::Arc;

use super::arguments::{OneSource, Shared};
use super::console;
use crate::problem::Result;
use crate::workflow::demo::Demo;

#[derive(clap::Args)]
pub struct Screen {
    #[command(flatten)]
    one: OneSource,
    #[command(flatten)]
    looks: Looks,
}

#[derive(clap::Args)]
pub struct Looks {
    /// Remove every way to write
    #[arg(long)]
    readonly: bool,
}

pub fn run(screen: &Screen, shared: &Shared) -> Result<()> {
    let source = &screen.one.source;
    console::print(&console::survey(std::slice::from_ref(source), shared.inputs([source])?)?.report().lines())
}

pub fn demo(_: &Looks) -> Result<()> {
    let demo = Demo::stage()?;
    console::print(
        &console::survey(std::slice::from_ref(&demo.directory), Arc::new(demo.inputs.clone()))?.report().lines(),
    )
}
