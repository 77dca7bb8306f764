//! `tfmend fix`

mod groups;
mod one_stack;
mod quick_write;
mod stacks;
mod summary;
mod wanted;
mod writing;

use std::path::PathBuf;
use std::process::ExitCode;
use std::sync::Arc;

pub use one_stack::preview;
use wanted::WantedRepairs;
pub use writing::write;

use super::arguments::Shared;
use super::console;
use crate::diagnosis::Repair;
use crate::evidence::Unpinning;
use crate::problem::Result;
use crate::render::export::ExportFormat;
use crate::render::{Invocation, NextStep};
use crate::repair::{Operation, Selection};
use crate::state::{Address, Selector};

const EXAMPLES: &str = "\
Examples:
  tfmend fix --live                                 preview the recommended repairs
  tfmend fix --live --edit --write                  plan them with their edits, and then write both
  tfmend fix --move kv-old=kv-new --edit --write    move every stack below this folder to a successor
  tfmend fix --rename module.a=module.b --write     give a module a new address in the state
  tfmend fix --gone kv-old --emit sh > repair.sh    export the repairs as a guarded script
  tfmend fix --from approved.json --write           apply exactly what a colleague approved";

#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Fix {
    /// State files, `-` for standard input, Terraform directories, or a folder with stacks below it
    #[arg(default_value = ".", value_name = "SOURCE")]
    sources: Vec<PathBuf>,
    /// Only under this address, matched as Terraform's -target is
    #[arg(long, value_name = "ADDRESS")]
    only: Vec<String>,
    /// Only remove this from the state, with or without a finding
    #[arg(long, value_name = "ADDRESS")]
    forget: Vec<String>,
    /// Only point this at the current version or id, even if that is not recommended
    #[arg(long, value_name = "ADDRESS")]
    repoint: Vec<String>,
    /// Only put this back into the state, even if that is not recommended
    #[arg(long, value_name = "ADDRESS")]
    put_back: Vec<String>,
    /// Only give this generator, such as a random_password, the live value of the secret that it feeds
    #[arg(long, value_name = "ADDRESS")]
    adopt: Vec<String>,
    /// Only remove the taint of this, so that the next apply does not replace it
    #[arg(long, value_name = "ADDRESS")]
    untaint: Vec<String>,
    /// Only store this later version of the state, such as errored.tfstate. If the state has moved on, merge it
    #[arg(long, value_name = "FILE", conflicts_with_all = ["only", "edit"])]
    push: Option<PathBuf>,
    /// Only give an instance or a module a new address: in the state or, with --edit, by a moved block
    #[arg(long, value_name = "OLD=NEW", conflicts_with_all = ["only", "from"])]
    rename: Vec<String>,
    /// Only import this object
    #[arg(long, value_name = "ADDRESS=ID", conflicts_with_all = ["only", "from"])]
    import: Vec<String>,
    /// Only set this attribute, which keeps its type. A secret can only be emptied
    #[arg(long, value_name = "ADDRESS:PATH=VALUE", conflicts_with_all = ["only", "from"])]
    set: Vec<String>,
    /// Only give the instances of one provider to another
    #[arg(long, value_name = "OLD=NEW", allow_hyphen_values = true, conflicts_with_all = ["only", "from"])]
    replace_provider: Vec<String>,
    /// Also make the suggested edits to the configuration
    #[arg(long, conflicts_with_all = ["out", "from"])]
    edit: bool,
    /// Only the repairs in this patch file, or from standard input with `-`
    #[arg(long, value_name = "FILE", conflicts_with_all = ["only", "forget", "repoint", "put_back", "adopt", "untaint"])]
    from: Option<PathBuf>,
    /// Print the repairs in this form, and change nothing
    #[arg(long, value_name = "FORM", value_enum, conflicts_with_all = ["out", "write"])]
    emit: Option<ExportFormat>,
    /// Write the patched state to a new file
    #[arg(long, value_name = "FILE", conflicts_with = "write")]
    out: Option<PathBuf>,
    /// Write the patched state back to the source, after a backup
    #[arg(long)]
    write: bool,
    /// With --write: do not ask
    #[arg(long, short)]
    yes: bool,
    /// Plan for a dry run too, and go on only if the plan can run. With --write, wait for the whole plan
    #[arg(long)]
    rehearse: bool,
    /// Do not plan. Otherwise --write, --out and --emit first plan the repaired state, in an initialised directory
    #[arg(long, conflicts_with = "rehearse")]
    no_rehearse: bool,
    /// For the plans, such as -target or -var-file
    #[arg(last = true, value_name = "PLAN_ARGUMENT")]
    plan_arguments: Vec<String>,
}

pub fn run(fix: &Fix, shared: &Shared) -> Result<ExitCode> {
    let mut inputs = shared.inputs_for_plan(fix.sources.iter().chain(&fix.from), &fix.plan_arguments)?.of_new_repair();
    inputs.push.clone_from(&fix.push);
    if inputs.unpinning == Unpinning::Nowhere && (fix.makes_edits() || fix.from.is_some()) {
        inputs.unpinning = Unpinning::WhereLagging;
    }
    if fix.rehearses() {
        inputs.second_looks = Some(Arc::default());
    }
    let wanted = match &fix.from {
        Some(path) => WantedRepairs::PatchFile(inputs.read_patch_file(path)?),
        None => WantedRepairs::Selection(fix.selection()?),
    };
    let survey = console::survey(&fix.sources, Arc::new(inputs))?;
    // A stack beside unreadable ones takes its turn as one of several, and those are not planned beside the second look.
    if let (Some(_), [session]) = (&survey.whole, &mut survey.sessions[..])
        && let Some(corrected) =
            console::with_progress("Checking the cloud", |say| session.corrected_by_second_look(say))
    {
        *session = corrected;
    }
    if wanted.may_adopt() {
        let is_named = |generator: &Address| wanted.names_for_adoption(generator);
        console::with_progress("Reading the values to adopt", |say| survey.read_values_to_adopt(&is_named, say));
    }
    let survey = &*survey;
    let why_unread = survey.unreadable.first().map(|(_, problem)| problem);
    wanted.require_all_in(&survey.sessions).map_err(|absent| why_unread.cloned().unwrap_or(absent))?;
    wanted.require_one_state(&survey.sessions)?;
    match (&survey.whole, &survey.sessions[..]) {
        (None, [session]) => one_stack::run(fix, &wanted, session).map(|()| ExitCode::SUCCESS),
        (_, [first, ..]) if !fix.write => first.inputs.with_history_read_once(|| stacks::run(fix, &wanted, survey)),
        _ => stacks::run(fix, &wanted, survey),
    }
}

impl Fix {
    fn named(&self) -> impl Iterator<Item = (Repair, &String)> {
        let lists = [
            (Repair::Forget, &self.forget),
            (Repair::Repoint, &self.repoint),
            (Repair::PutBack, &self.put_back),
            (Repair::Adopt, &self.adopt),
        ];
        lists.into_iter().flat_map(|(repair, addresses)| addresses.iter().map(move |address| (repair, address)))
    }

    /// Each with the name of its flag.
    fn operations(&self) -> impl Iterator<Item = (&'static str, &String)> {
        let lists = [
            ("rename", &self.rename),
            ("import", &self.import),
            ("set", &self.set),
            ("replace-provider", &self.replace_provider),
        ];
        lists.into_iter().flat_map(|(name, texts)| texts.iter().map(move |text| (name, text)))
    }

    fn selection(&self) -> Result<Selection> {
        let parsed = |addresses: &[String]| addresses.iter().map(|address| address.parse()).collect::<Result<_>>();
        let named = self.named().map(|(repair, address)| Ok((repair, address.parse::<Selector>()?)));
        let operations = self.operations().map(|(name, text)| Operation::parse(name, text));
        Ok(Selection {
            operations: operations.chain(self.push.iter().map(|_| Ok(Operation::Push))).collect::<Result<_>>()?,
            is_by_hand: false,
            only: parsed(&self.only)?,
            named: named.collect::<Result<_>>()?,
            untaint: parsed(&self.untaint)?,
        })
    }

    fn changes_something(&self) -> bool {
        self.write || self.out.is_some() || self.emit.is_some()
    }

    fn rehearses(&self) -> bool {
        self.rehearse || (self.changes_something() && !self.no_rehearse)
    }

    /// A script cannot make an edit, so it holds only the repairs that need none.
    fn makes_edits(&self) -> bool {
        self.emit.map_or(self.edit, |format| format == ExportFormat::Diff || (self.edit && format.has_edits()))
    }

    /// This command with other flags.
    fn again(&self, invocation: &Invocation, more: &[&str]) -> NextStep {
        let mut flags: Vec<_> = self.only.iter().flat_map(|address| ["--only".to_owned(), address.clone()]).collect();
        flags.extend(self.named().flat_map(|(repair, address)| [format!("--{}", repair.as_str()), address.clone()]));
        flags.extend(self.untaint.iter().flat_map(|address| ["--untaint".to_owned(), address.clone()]));
        flags.extend(self.operations().flat_map(|(name, text)| [format!("--{name}"), text.clone()]));
        flags.extend(self.push.iter().flat_map(|path| ["--push".to_owned(), path.display().to_string()]));
        flags.extend(self.from.iter().flat_map(|path| ["--from".to_owned(), path.display().to_string()]));
        let flags: Vec<_> = flags.iter().map(String::as_str).chain(self.edit.then_some("--edit")).collect();
        NextStep::fix(invocation, &[&flags, more].concat())
    }
}
