//! `tfmend completions` and `tfmend man`, both made from the definition of the arguments.

use clap::CommandFactory;

use super::arguments::CommandLine;
use super::console;
use crate::problem::Result;

pub fn completions(shell: clap_complete::Shell) -> Result<()> {
    let mut text = Vec::new();
    clap_complete::generate(shell, &mut CommandLine::command(), "tfmend", &mut text);
    console::print_text(&String::from_utf8_lossy(&text))
}

/// One page, with each subcommand's options as a section of it.
pub fn page() -> Result<()> {
    let command = CommandLine::command();
    let mut text = Vec::new();
    let _ = clap_mangen::Man::new(command.clone()).render(&mut text);
    let mut page = String::from_utf8_lossy(&text).into_owned();
    for subcommand in command.get_subcommands().filter(|subcommand| subcommand.get_arguments().next().is_some()) {
        let mut text = Vec::new();
        let _ = clap_mangen::Man::new(subcommand.clone()).render_options_section(&mut text);
        page += &String::from_utf8_lossy(&text)
            .replace(".SH OPTIONS", &format!(".SH \"TFMEND {}\"", subcommand.get_name().to_uppercase()));
    }
    console::print_text(&page)
}
