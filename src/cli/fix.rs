//! `tfmend fix`

use std::path::PathBuf;
use std::sync::Arc;

use super::arguments::{OneSource, Shared};
use super::console;

use crate::backend::platform::Hold;
use crate::diagnosis::Repair;
use crate::problem::{Problem, Result};
use crate::render::export::ExportFormat;
use crate::render::verdict::Verdict;
use crate::render::{Line, Tone, diff, report};
use crate::repair::Selection;
use crate::state::Selector;
use crate::workflow::{Permission, Rehearsed, Review, Session};

const EXAMPLES: &str = "\
Examples:
  tfmend fix --live                                 preview the recommended repairs
  tfmend fix --live --write                         plan the repaired state, and then write it
  tfmend fix --gone kv-old --emit sh > repair.sh    export them as a guarded script
  tfmend fix --from approved.json --write           apply exactly what a colleague approved";

#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Fix {
    #[command(flatten)]
    one: OneSource,
    /// Only under this address, matched as Terraform's -target is
    #[arg(long, value_name = "ADDRESS")]
    only: Vec<String>,
    /// Just remove this from the state, flagged or not
    #[arg(long, value_name = "ADDRESS")]
    forget: Vec<String>,
    /// Just repoint this, recommended or not
    #[arg(long, value_name = "ADDRESS")]
    repoint: Vec<String>,
    /// Just put this back, recommended or not
    #[arg(long, value_name = "ADDRESS")]
    put_back: Vec<String>,
    /// Just the repairs in this patch file, or from standard input with `-`
    #[arg(long, value_name = "FILE", conflicts_with_all = ["only", "forget", "repoint", "put_back"])]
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
    /// Plan for a dry run too, and go on only if the plan can run
    #[arg(long)]
    rehearse: bool,
    /// Do not plan. Otherwise --write, --out and --emit first plan the repaired state, in an initialised directory
    #[arg(long, conflicts_with = "rehearse")]
    no_rehearse: bool,
    /// For the plans, such as -target or -var-file
    #[arg(last = true, value_name = "PLAN_ARGUMENT")]
    plan_arguments: Vec<String>,
}

pub fn run(fix: &Fix, shared: &Shared) -> Result<()> {
    let selection = fix.selection()?;
    let inputs = shared.inputs_for_plan([&fix.one.source].into_iter().chain(&fix.from), &fix.plan_arguments)?;
    let session = &console::survey(std::slice::from_ref(&fix.one.source), Arc::new(inputs))?.sessions[0];
    let choose = |session: &Session| match &fix.from {
        Some(path) => session.review_file(path),
        None => session.review(&selection.stage(session.case(), &session.diagnosis)?),
    };
    let review = choose(session)?;
    if fix.write && review.preview.is_some() {
        review.writable()?;
    }
    let (review, rehearsed) = match fix.rehearses() && !review.is_already_applied() {
        true => {
            // A patch file is fixed, and may have come on standard input.
            let again = |session: &Session| fix.from.is_none().then(|| choose(session).ok()).flatten();
            console::with_progress("Planning", |say| review.rehearse_and_revise(&again, fix.rehearse, say))?
        }
        false => (review, None),
    };
    let objection = rehearsed.as_ref().and_then(|rehearsed| fix.objection(rehearsed, &review));
    let plans = rehearsed.as_ref().map_or_else(Vec::new, |it| [vec![Line::default()], it.lines()].concat());
    match fix.emit {
        Some(format) => {
            console::tell(&[notes(&review.session), review.left_out_of(format).into_iter().collect(), plans].concat());
            objection.map_or_else(|| console::print_text(&review.export(format)), Err)
        }
        None if review.is_already_applied() => {
            let text = "The patch is already applied. Nothing was written.".to_owned();
            console::print(&report::ending(&[], &Verdict { text, next: vec![session.invocation.tfmend("scan", &[])] }))
        }
        None if review.repairs.is_empty() => {
            console::print(&[
                Line::new(Tone::Heading, "There is nothing here to write or to recover."),
                Line::default(),
            ])?;
            console::print(&review.session.report().lines())
        }
        None => {
            let (review, repaired) = rehearsed.as_ref().map_or((&review, None), |it| it.to_write(&review));
            // Where no plan can run at all, the checks say this.
            let left_out = review.imports_left_out().filter(|_| fix.changes_something() && session.invocation.can_plan);
            let plans = [plans, Vec::from_iter(left_out)].concat();
            console::print(&[diff::unified(&review.diff()), vec![Line::default()], review.checks(), plans].concat())?;
            console::tell(&notes(&review.session));
            fix.carry_out(review, repaired, objection)
        }
    }
}

/// Asks, unless told yes, and writes.
pub fn write(review: &Review, yes: bool) -> Result<()> {
    match if yes { Some(true) } else { console::confirm("Write this to the state?") } {
        Some(true) => {}
        Some(false) => return Err(Problem::new("you did not say yes", "run it again when you are ready")),
        None => {
            return Err(Problem::new(
                "a write needs a yes, and there is no terminal to ask on",
                "read the diff, then add --yes",
            ));
        }
    }
    // Ctrl-C waits until the operator has been told what became of the state.
    let _hold = Hold::begin();
    console::with_progress("Writing the state", |_| review.write()).map(|written| console::tell(&written.lines))
}

fn notes(session: &Session) -> Vec<Line> {
    let notes = session.report().notes();
    notes.iter().map(|note| Line::new(Tone::Heading, "Note: ").with(Tone::Plain, note)).collect()
}

fn ending(verdict: Verdict) -> Vec<Line> {
    [vec![Line::default()], report::ending(&[], &verdict)].concat()
}

impl Fix {
    fn named(&self) -> impl Iterator<Item = (Repair, &String)> {
        let lists =
            [(Repair::Forget, &self.forget), (Repair::Repoint, &self.repoint), (Repair::PutBack, &self.put_back)];
        lists.into_iter().flat_map(|(repair, addresses)| addresses.iter().map(move |address| (repair, address)))
    }

    fn selection(&self) -> Result<Selection> {
        Ok(Selection {
            only: self.only.iter().map(|address| address.parse()).collect::<Result<_>>()?,
            named: self
                .named()
                .map(|(repair, address)| Ok((repair, address.parse::<Selector>()?)))
                .collect::<Result<_>>()?,
        })
    }

    fn changes_something(&self) -> bool {
        self.write || self.out.is_some() || self.emit.is_some()
    }

    fn rehearses(&self) -> bool {
        self.rehearse || (self.changes_something() && !self.no_rehearse)
    }

    fn objection(&self, rehearsed: &Rehearsed, review: &Review) -> Option<Problem> {
        match &rehearsed.decision {
            Permission::Unproven(why) if self.rehearse => Some(why.clone()),
            // A patch file does nothing until tfmend writes it, and that is rehearsed.
            Permission::Unproven(_) if self.emit == Some(ExportFormat::Patch) => None,
            _ => rehearsed.objection(review),
        }
    }

    /// `repaired` is the session after the write, where it has a plan.
    fn carry_out(&self, review: &Review, repaired: Option<&Session>, objection: Option<Problem>) -> Result<()> {
        let session = &review.session;
        let outcome = || repaired.cloned().unwrap_or_else(|| review.outcome()).scanned().verdict();
        match (&self.out, objection) {
            _ if review.only_recovers() => {
                let verdict = session.scanned().verdict();
                let text = format!("No state was written, as none needs to change. {}", verdict.text);
                console::print(&ending(Verdict { text, ..verdict }))
            }
            (_, Some(problem)) if self.changes_something() => Err(problem),
            (_, Some(problem)) => {
                let text = format!("Do not write this: {}. First {}.", problem.what, problem.next);
                console::print(&ending(Verdict { text, next: vec![self.again(session, &["--rehearse"])] }))
            }
            (Some(path), None) => review.write_copy(path).map(|written| console::tell(&written.lines)),
            (None, None) if self.write => {
                review.writable()?;
                write(review, self.yes)?;
                // The state is written: a closed output must not turn that into a failure.
                let _ = console::print(&ending(outcome()));
                Ok(())
            }
            (None, None) => console::print(&ending(self.dry_run_verdict(review, outcome))),
        }
    }

    /// This command with other flags.
    fn again(&self, session: &Session, more: &[&str]) -> String {
        let mut flags: Vec<_> = self.only.iter().flat_map(|address| ["--only".to_owned(), address.clone()]).collect();
        flags.extend(self.named().flat_map(|(repair, address)| [format!("--{}", repair.as_str()), address.clone()]));
        flags.extend(self.from.iter().flat_map(|path| ["--from".to_owned(), path.display().to_string()]));
        let flags: Vec<_> = flags.iter().map(String::as_str).collect();
        session.invocation.tfmend("fix", &[&flags, more].concat())
    }

    fn dry_run_verdict(&self, review: &Review, outcome: impl Fn() -> Verdict) -> Verdict {
        let session = &review.session;
        let again = |more| self.again(session, more);
        let (mut text, mut next) = ("This was a dry run: nothing was written.".to_owned(), Vec::new());
        if self.rehearse {
            text += &format!(" After a write: {}", outcome().text);
        }
        let can_write = review.preview.is_some() || session.invocation.can_plan;
        next.push(again(if can_write { session.invocation.writing } else { &["--emit", "sh"] }));
        Verdict { text, next }
    }
}
