//! The command line: a file for each subcommand.

mod arguments;
mod console;
mod diff;
mod fix;
mod guard;
mod history;
mod list;
mod manual;
mod refs;
mod report;
mod scan;
mod screen;
mod undo;

use std::process::ExitCode;

use clap::Parser;

use crate::problem::Result;
use arguments::{CommandLine, Subcommand};

pub fn main() -> ExitCode {
    let arguments = match CommandLine::try_parse() {
        Ok(arguments) => arguments,
        Err(error) => return console::usage(&error),
    };
    run(arguments).unwrap_or_else(|problem| {
        console::fail(&problem);
        ExitCode::FAILURE
    })
}

fn run(CommandLine { subcommand, screen, shared }: CommandLine) -> Result<ExitCode> {
    if subcommand.is_some() {
        screen.require_unset()?;
    }
    match subcommand {
        Some(Subcommand::Scan(arguments)) => return scan::run(&arguments, &shared),
        Some(Subcommand::Guard(arguments)) => return guard::run(&arguments, &shared),
        Some(Subcommand::Refs(arguments)) => return refs::run(&arguments, &shared),
        Some(Subcommand::Diff(arguments)) => diff::run(&arguments, &shared),
        Some(Subcommand::List(arguments)) => list::run(&arguments, &shared),
        Some(Subcommand::Fix(arguments)) => return fix::run(&arguments, &shared),
        Some(Subcommand::History(arguments)) => history::run(&arguments, &shared),
        Some(Subcommand::Report(arguments)) => return report::run(&arguments, &shared),
        Some(Subcommand::Undo(arguments)) => undo::run(&arguments, &shared),
        Some(Subcommand::Demo(looks)) => screen::demo(&looks),
        Some(Subcommand::Completions { shell }) => manual::completions(shell),
        Some(Subcommand::Man) => manual::page(),
        None => screen::run(&screen, &shared),
    }?;
    Ok(ExitCode::SUCCESS)
}
