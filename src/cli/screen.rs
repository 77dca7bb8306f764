//! `tfmend [SOURCE]` and `tfmend demo`: the terminal UI.

use std::env;
use std::io::{self, IsTerminal};
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::Duration;

use super::arguments::{Shared, duration};
use super::console;
use crate::problem::{Problem, Result};
use crate::render::Line;
use crate::settings::Settings;
use crate::tui::{self, Keymap, ScreenOptions, Theme};
use crate::workflow::Inputs;
use crate::workflow::demo::Demo;

#[derive(clap::Args)]
pub struct ScreenCommand {
    /// State files, `-` for standard input, Terraform directories, or a folder with stacks below it
    #[arg(default_value = ".", value_name = "SOURCE")]
    sources: Vec<PathBuf>,
    #[command(flatten)]
    looks: Looks,
    /// Also list what expires within this time, such as 30d. The stores' own dates come with a check
    #[arg(long, value_name = "TIME", value_parser = duration)]
    expiring: Option<Duration>,
    /// For the plans, such as -var and -var-file
    #[arg(last = true, value_name = "PLAN_ARGUMENT")]
    plan_arguments: Vec<String>,
}

#[derive(clap::Args)]
pub struct Looks {
    /// Remove every way to write the state, or a copy of it
    #[arg(long)]
    readonly: bool,
    /// terminal, dark, light, high-contrast, or a theme's file
    #[arg(long, value_name = "NAME|FILE")]
    theme: Option<String>,
    /// Draw with ASCII characters only
    #[arg(long)]
    ascii: bool,
}

pub fn run(screen: &ScreenCommand, shared: &Shared) -> Result<()> {
    let (sources, (theme, keys)) = (&screen.sources, screen.looks.read()?);
    let inputs =
        Arc::new(Inputs { expiring: screen.expiring, ..shared.inputs_for_plan(sources, &screen.plan_arguments)? });
    if !tui::is_available() {
        return Err(Problem::new(
            "there is no terminal to draw on",
            "run it in a terminal, or use `tfmend scan` and `tfmend fix`, which need none",
        ));
    }
    let mut files = sources.iter().chain(&inputs.logs).chain(&inputs.previous).chain(&inputs.saved).chain(&inputs.plan);
    if io::stdin().is_terminal() && files.any(|path| ["-", "/dev/stdin"].iter().any(|name| path == Path::new(name))) {
        return Err(Problem::new(
            "standard input is the terminal, which the screen needs for its keys",
            "pipe or redirect the file, as in `terraform state pull | tfmend -`",
        ));
    }
    let options = ScreenOptions::new(sources.clone(), inputs.clone(), theme);
    show(ScreenOptions { keys, readonly: screen.looks.readonly, ..options })
}

pub fn demo(looks: &Looks) -> Result<()> {
    let ((theme, keys), demo) = (looks.read()?, Demo::stage()?);
    if tui::is_available() {
        return show(ScreenOptions { keys, readonly: looks.readonly, ..ScreenOptions::of_demo(&demo, theme) });
    }
    console::tell(&[Line::plain(
        "The screen needs a terminal, so these are the demo's findings as `scan` prints them.",
    )]);
    let survey = console::survey(std::slice::from_ref(&demo.directory), Arc::new(demo.inputs.clone()))?;
    console::print(&survey.report().lines(false))
}

fn show(options: ScreenOptions) -> Result<()> {
    let (farewell, ending) = tui::run(options);
    // After a hang-up nobody reads this, which changes nothing about the state.
    let _ = console::print(&farewell);
    ending
}

impl ScreenCommand {
    /// clap takes these before a subcommand too, which would then write to `.`, whatever they say.
    pub fn require_unset(&self) -> Result<()> {
        let given = [
            (self.sources != [Path::new(".")], "the source"),
            (self.expiring.is_some(), "--expiring"),
            (self.looks.readonly, "--readonly"),
            (self.looks.theme.is_some(), "--theme"),
            (self.looks.ascii, "--ascii"),
        ];
        match given.into_iter().find(|(is_given, _)| *is_given) {
            Some((_, name)) => Err(Problem::new(
                format!("{name} stands before the subcommand, where it has no effect"),
                "put the subcommand first, as in `tfmend fix SOURCE`; its --help lists what it takes",
            )),
            None => Ok(()),
        }
    }
}

impl Looks {
    /// The flags, over the settings.
    fn read(&self) -> Result<(Theme, Keymap)> {
        let settings = Settings::read()?;
        let mut theme = match (&self.theme, &settings.theme) {
            (None, Some(setting)) => Theme::find(&setting.value(), setting.file.parent().unwrap_or(Path::new("")))
                .map_err(|problem| setting.fault(problem.what, problem.next))?,
            (wanted, _) => Theme::find(wanted.as_deref().unwrap_or("terminal"), Path::new(""))?,
        };
        if env::var_os("NO_COLOR").is_some_and(|value| !value.is_empty()) {
            theme = Theme::colourless()?;
        }
        theme.ascii = self.ascii || settings.ascii;
        Ok((theme, Keymap::with(&settings.keys)?))
    }
}
