//! The subcommands, and the flags that work with all of them.

use std::env;
use std::path::{self, Path, PathBuf};
use std::sync::Arc;
use std::time::Duration;

use clap::{Args, Parser, ValueEnum};

use super::{diff, fix, guard, history, list, refs, report, scan, screen, undo};
use crate::backend::{Access, Binary};
use crate::cloud::Environment;
use crate::config::Assignment;
use crate::evidence::{Allowance, Unpinning};
use crate::problem::{Problem, Result};
use crate::settings::Settings;
use crate::workflow::Inputs;

const USAGE: &str = "tfmend [OPTIONS] [SOURCE]... [-- <PLAN_ARGUMENT>...]\n       tfmend <COMMAND> [OPTIONS] [SOURCE]";
const EXAMPLES: &str = "\
Examples:
  tfmend demo                       try it on a built-in incident
  tfmend                            open this directory's state; then c, a, Enter, w, y
  tfmend guard                      is the next apply safe? Runs a plan, and judges it
  tfmend scan --live                report what is stale, asking the cloud for metadata
  tfmend scan --log error.log       explain a failed plan or apply
  tfmend fix --live --write         preview the recommended repairs, and write them after a yes
  tfmend fix --live --emit sh       print them as `state rm` and `import` commands
  tfmend undo                       undo the last write";

/// Repairs a Terraform or OpenTofu state that refers to deleted vaults or outdated secret versions.
///
/// Nothing changes without a preview and a yes, no secret value is shown unasked, and the cloud is never changed.
#[derive(Parser)]
#[command(name = "tfmend", version, override_usage = USAGE, subcommand_precedence_over_arg = true, after_help = EXAMPLES, max_term_width = 120)]
pub struct CommandLine {
    #[command(subcommand)]
    pub subcommand: Option<Subcommand>,
    #[command(flatten)]
    pub screen: screen::ScreenCommand,
    #[command(flatten)]
    pub shared: Shared,
}

#[derive(clap::Subcommand)]
pub enum Subcommand {
    /// Open a scratch copy of a built-in incident; needs no network and no Terraform
    Demo(screen::Looks),
    /// Report what is stale and why; exits 0 if nothing is, 2 with findings, 3 if all are unverified
    Scan(scan::Scan),
    /// Is the next apply safe? Runs or reads a plan; exits 0 if safe, 2 if it does harm, 3 if it cannot tell
    Guard(guard::Guard),
    /// Show who uses each vault or secret
    Refs(refs::Refs),
    /// Show what was removed, added and changed between two states, with secrets masked
    Diff(diff::Diff),
    /// Print the addresses, as `terraform state list` does
    List(list::List),
    /// Preview the repairs as a masked diff; export or write them
    Fix(Box<fix::Fix>),
    /// List the writes to this state, with their backups
    History(history::HistoryCommand),
    /// Print the incident's record in Markdown: causes, writes and their verdicts, and what is still open
    Report(report::ReportCommand),
    /// Undo the last write after a preview, or restore an interrupted one
    Undo(undo::UndoCommand),
    /// Print completions for a shell
    Completions { shell: clap_complete::Shell },
    /// Print the manual page
    Man,
}

#[derive(Clone, Copy, PartialEq, Eq, ValueEnum)]
pub enum OutputFormat {
    Text,
    Json,
}

#[derive(Args)]
pub struct OneSource {
    /// A state file, `-` for standard input, or a Terraform directory
    #[arg(default_value = ".")]
    pub source: PathBuf,
}

#[derive(Args)]
pub struct ManySources {
    /// State files, `-` for standard input, Terraform directories, or a folder with stacks below it
    #[arg(default_value = ".", value_name = "SOURCE")]
    pub sources: Vec<PathBuf>,
    /// How to print the result
    #[arg(long, value_enum, default_value = "text")]
    pub format: OutputFormat,
}

#[derive(Args)]
pub struct Shared {
    /// Ask the cloud. It reads metadata, and the values of only those secrets that a plan writes
    #[arg(long, global = true, help_heading = "Evidence")]
    live: bool,
    /// Tell tfmend that this is permanently deleted: a vault's name, a reference, or any instance's address
    #[arg(long, global = true, help_heading = "Evidence", value_name = "REF")]
    gone: Vec<String>,
    /// Tell tfmend which version is current, or a vault's present resource id
    #[arg(long, global = true, help_heading = "Evidence", value_name = "REF")]
    current: Vec<String>,
    /// The vault, mount or secret OLD now has the name NEW; repeatable, and implies --live
    #[arg(long = "move", global = true, help_heading = "Evidence", value_name = "OLD=NEW")]
    moves: Vec<String>,
    /// Read Terraform's errors from a log, or from standard input with `-`
    #[arg(long, global = true, help_heading = "Evidence", value_name = "FILE")]
    log: Vec<PathBuf>,
    /// An earlier version of the state: a file, or `backend[:SERIAL]` to fetch one from the backend
    #[arg(long, global = true, help_heading = "Evidence", value_name = "FILE|backend")]
    previous: Option<PathBuf>,
    /// The configuration's folder, if it is not the source's
    #[arg(long, global = true, help_heading = "Evidence", value_name = "DIR")]
    config: Option<PathBuf>,
    /// Use what someone saved with --save-evidence
    #[arg(long, global = true, help_heading = "Evidence", value_name = "FILE")]
    evidence: Option<PathBuf>,
    /// Ask the cloud, and save its answers, which hold no secret
    #[arg(long, global = true, help_heading = "Evidence", value_name = "FILE")]
    save_evidence: Option<PathBuf>,
    /// For a consumer that is behind, suggest a reference without a version; `fix --edit` then writes it
    #[arg(long, global = true, help_heading = "Evidence")]
    versionless: bool,
    /// A saved plan, or its `show -json`; `-` reads standard input
    #[arg(long, global = true, help_heading = "Plan", value_name = "FILE")]
    plan: Option<PathBuf>,
    /// The harm or doubt that `guard` printed this entry for is meant; repeatable. `.tfmend-allow` can list them
    #[arg(long, global = true, help_heading = "Plan", value_name = "ADDRESS@MARK")]
    allow: Vec<String>,
    /// Read no value from a store, even of a secret that the plan writes
    #[arg(long, global = true, help_heading = "Plan")]
    metadata_only: bool,
    /// Stop a plan that runs longer than this
    #[arg(long, global = true, help_heading = "Plan", value_name = "TIME", default_value = "15m", value_parser = duration)]
    plan_timeout: Duration,
    /// A value for a root variable, as in Terraform; repeatable. Put a secret in TF_VAR_NAME or a file instead
    #[arg(long, global = true, help_heading = "Variables", value_name = "NAME=VALUE")]
    var: Vec<String>,
    /// A file of variables, as in Terraform; repeatable. A later --var or --var-file overrules an earlier one
    #[arg(long, global = true, help_heading = "Variables", value_name = "FILE")]
    var_file: Vec<String>,
    /// The program that owns the directory [default: detected from its files]
    #[arg(long, global = true, help_heading = "Backend", value_enum)]
    binary: Option<Binary>,
    /// An existing workspace [default: the selected one]
    #[arg(long, global = true, help_heading = "Backend", value_name = "NAME")]
    workspace: Option<String>,
    /// Every workspace; the default for a folder with stacks below it. `{workspace}` in a --var-file is each name
    #[arg(long, global = true, help_heading = "Backend", conflicts_with = "workspace")]
    all_workspaces: bool,
    /// How long to wait for the state's lock, such as 30s or 5m
    #[arg(long, global = true, help_heading = "Backend", value_name = "TIME", default_value = "0s", value_parser = duration)]
    lock_timeout: Duration,
}

impl Shared {
    /// `files` are the subcommand's own, of which at most one, with the evidence, may be standard input.
    pub fn inputs<'a>(&'a self, files: impl IntoIterator<Item = &'a PathBuf>) -> Result<Arc<Inputs>> {
        self.inputs_for_plan(files, &[]).map(Arc::new)
    }

    /// For a subcommand that can run a plan, with what stands after its `--`.
    pub fn inputs_for_plan<'a>(
        &'a self,
        files: impl IntoIterator<Item = &'a PathBuf>,
        plan_arguments: &[String],
    ) -> Result<Inputs> {
        let all = files.into_iter().chain(&self.log).chain(&self.previous).chain(&self.evidence).chain(&self.plan);
        if all.filter(|path| *path == Path::new("-")).count() > 1 {
            return Err(Problem::new(
                "`-` is given twice, and standard input can be read only once",
                "save one of them to a file",
            ));
        }
        let access = Access {
            binary: self.binary,
            default_binary: Settings::read()?.binary,
            workspace: self.workspace.clone(),
            all_workspaces: self.all_workspaces,
            lock_timeout: self.lock_timeout,
            variables: self.assignments()?,
            plan_arguments: plan_arguments.to_vec(),
            plan_timeout: Some(self.plan_timeout),
            ..Access::default()
        };
        access.notices.listen(|text| super::console::warn(&[text.to_owned()]));
        crate::backend::remove_leftovers(&access, None);
        Ok(Inputs {
            access,
            config: self.config.clone(),
            live: self.live || self.save_evidence.is_some() || (!self.moves.is_empty() && self.evidence.is_none()),
            moves: self.moves.clone(),
            gone: self.gone.clone(),
            current: self.current.clone(),
            logs: self.log.clone(),
            previous: self.previous.clone(),
            saved: self.evidence.clone(),
            save_to: self.save_evidence.clone(),
            plan: self.plan.clone(),
            allowed: self
                .allow
                .iter()
                .map(|typed| Allowance::parse(typed).map_err(|it| it.about("--allow")))
                .collect::<Result<_>>()?,
            metadata_only: self.metadata_only,
            unpinning: if self.versionless { Unpinning::Everywhere } else { Unpinning::Nowhere },
            ..Inputs::new(Environment::of_process())
        })
    }

    /// clap has checked the words, but keeps no order between two flags, nor across a subcommand.
    fn assignments(&self) -> Result<Vec<Assignment>> {
        if self.var.is_empty() && self.var_file.is_empty() {
            return Ok(Vec::new());
        }
        let words = env::args_os().skip(1).map(|word| word.to_string_lossy().into_owned());
        // A file that is in neither place is looked for beside each source, when that is opened.
        let locate = |typed: &str| {
            let in_configuration = self.config.as_ref().map(|folder| folder.join(typed));
            let found = in_configuration.filter(|other| !Path::new(typed).exists() && other.exists());
            path::absolute(found.unwrap_or_else(|| typed.into())).unwrap_or_default()
        };
        Assignment::among(&words.take_while(|word| word != "--").collect::<Vec<_>>(), locate).into_iter().collect()
    }
}

/// Terraform's spelling, or a number of seconds. Days are of 24 hours.
pub fn duration(text: &str) -> std::result::Result<Duration, &'static str> {
    let text = text.trim();
    let spelled = || {
        text.parse::<jiff::Span>().ok()?.to_duration(jiff::SpanRelativeTo::days_are_24_hours()).ok()?.try_into().ok()
    };
    text.parse().ok().map(Duration::from_secs).or_else(spelled).ok_or("give a time such as 30s, 5m or 30d")
}
