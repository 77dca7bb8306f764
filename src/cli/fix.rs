//! `tfmend fix`

use std::path::PathBuf;

use super::arguments::{OneSource, Shared};
use super::console;
use crate::backend::Cancel;
use crate::backend::platform::Hold;
use crate::diagnosis::Repair;
use crate::problem::{Problem, Result};
use crate::render::export::Format;
use crate::render::verdict::Verdict;
use crate::render::{Line, Tone, diff, report};
use crate::repair::Selection;
use crate::state::Selector;
use crate::workflow::{Review, Session};

const EXAMPLES: &str = "\
Examples:
  tfmend fix --live                                 preview the recommended repairs
  tfmend fix --live --rehearse --write              plan with and without them, then write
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
    emit: Option<Format>,
    /// Write the patched state to a new file
    #[arg(long, value_name = "FILE", conflicts_with = "write")]
    out: Option<PathBuf>,
    /// Write the patched state back to the source, after a backup
    #[arg(long)]
    write: bool,
    /// With --write: do not ask
    #[arg(long, short)]
    yes: bool,
    /// First run a real plan with and without the repairs, leaving the backend alone
    #[arg(long)]
    rehearse: bool,
    /// For the rehearsal's plans, such as -var and -var-file
    #[arg(last = true, value_name = "PLAN_ARGUMENT", requires = "rehearse")]
    plan_arguments: Vec<String>,
}

pub fn run(fix: &Fix, shared: &Shared) -> Result<()> {
    let selection = fix.selection()?;
    let inputs = shared.inputs([&fix.one.source].into_iter().chain(&fix.from))?;
    let session = &console::survey(std::slice::from_ref(&fix.one.source), inputs)?.sessions[0];
    let review = match &fix.from {
        Some(path) => session.review_file(path)?,
        None => session.review(&selection.stage(session.state(), &session.diagnosis)?)?,
    };
    if let Some(format) = fix.emit {
        console::tell(&notes(session));
        console::tell(review.left_out_of(format).as_slice());
        let objection = fix.rehearsal(&review, |lines| {
            console::tell(lines);
            Ok(())
        })?;
        console::tell(objection.map(|verdict| Line::new(Tone::Danger, verdict.text)).as_slice());
        return console::print_text(&review.export(format));
    }
    if review.is_already_applied() {
        let text = "The patch is already applied. Nothing was written.".to_owned();
        let next = vec![session.invocation.tfmend("scan", &[])];
        return console::print(&report::ending(&[], &Verdict { text, next }));
    }
    if review.repairs.is_empty() {
        console::print(&[Line::new(Tone::Heading, "There is nothing here to write or to recover."), Line::default()])?;
        let objection = fix.rehearsal(&review, console::print)?;
        return console::print(&objection.map_or_else(|| session.report().lines(), ending));
    }
    console::print(&[diff::unified(&review.diff()), vec![Line::default()], review.checks()].concat())?;
    console::tell(&notes(session));
    if fix.write && !review.only_recovers() {
        review.writable()?;
    }
    let objection = fix.rehearsal(&review, console::print)?;
    match &fix.out {
        _ if review.only_recovers() => {
            let verdict = session.scanned().verdict();
            console::print(objection.map(|verdict| Line::new(Tone::Danger, verdict.text)).as_slice())?;
            let text = format!("No state was written, as none needs to change. {}", verdict.text);
            console::print(&ending(Verdict { text, ..verdict }))
        }
        Some(path) => review.write_copy(path).map(|written| console::tell(&written.lines)),
        None if fix.write => {
            write(&review, fix.yes)?;
            // The state is written: a closed output must not turn that into a failure.
            let _ = console::print(&ending(review.outcome().scanned().verdict_after_write()));
            Ok(())
        }
        None => console::print(&ending(objection.unwrap_or_else(|| fix.dry_run_verdict(&review)))),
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

    /// Gives the verdict if the rehearsal objects. Where a state would be written, that is an error.
    fn rehearsal(&self, review: &Review, show: impl Fn(&[Line]) -> Result<()>) -> Result<Option<Verdict>> {
        if !self.rehearse {
            return Ok(None);
        }
        console::tell(&[
            Line::default(),
            Line::new(
                Tone::Muted,
                "Rehearsing. The providers read secret values during a plan; none is shown or kept.",
            ),
        ]);
        let rehearsed =
            console::with_progress("Rehearsing", |say| review.rehearse(&self.plan_arguments, say, &Cancel::default()))?;
        show(&rehearsed.lines())?;
        match rehearsed.objection() {
            Some(problem) if review.preview.is_some() && (self.write || self.out.is_some()) => Err(problem),
            objection => Ok(objection.map(|problem| Verdict {
                text: format!("Do not go on: {}. First {}.", problem.what, problem.next),
                next: vec![self.again(&review.session, &["--rehearse"])],
            })),
        }
    }

    /// This command with other flags. The plan's arguments are left out, as they may hold secrets.
    fn again(&self, session: &Session, more: &[&str]) -> String {
        let mut flags: Vec<_> = self.only.iter().flat_map(|address| ["--only".to_owned(), address.clone()]).collect();
        flags.extend(self.named().flat_map(|(repair, address)| [format!("--{}", repair.as_str()), address.clone()]));
        flags.extend(self.from.iter().flat_map(|path| ["--from".to_owned(), path.display().to_string()]));
        let flags: Vec<_> = flags.iter().map(String::as_str).collect();
        session.invocation.tfmend("fix", &[&flags, more].concat())
    }

    fn dry_run_verdict(&self, review: &Review) -> Verdict {
        let session = &review.session;
        let again = |more| self.again(session, more);
        let (mut text, mut next) = ("This was a dry run: nothing was written.".to_owned(), Vec::new());
        if review.preview.is_some() {
            text += &format!(" What a write would leave: {}", review.outcome().scanned().verdict_after_write().text);
            next.push(again(session.invocation.writing));
        }
        next.push(again(&["--emit", "sh"]));
        next.dedup();
        Verdict { text, next }
    }
}
