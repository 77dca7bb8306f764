//! What a repair's edits do to everything else that reads the edited files.

use std::collections::BTreeSet;
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

use foldhash::HashSet;

use super::{Inputs, Loaded, PendingRepairs, Permission, Rehearsed, Review, Say, Session, side_by_side};
use crate::backend::{Cancel, OtherReader, Source};
use crate::config::{Config, FILE_OF_MOVES};
use crate::evidence::Evidence;
use crate::harm::{RuledChange, Ruling};
use crate::plan::Action;
use crate::problem::{Problem, Result};
use crate::render::{Line, Tone, apply};
use crate::repair::Staging;
use crate::state::{Address, State};
use crate::stores::Role;
use crate::words::{count, first_and_others, sentence};

const MOST_NAMED: usize = 8;

/// The other stacks of this run, which already have their evidence and their variables.
#[derive(Clone, Copy)]
pub struct Estate<'a> {
    pub stacks: &'a [EstateStack],
    pub pending: &'a PendingRepairs,
    /// What the run repairs in a stack whose turn is still to come.
    pub choose: &'a dyn Fn(&Session) -> Option<Review>,
}

#[derive(Clone)]
pub struct EstateStack {
    pub session: Session,
    pub awaits_repair: bool,
}

/// Another state's plans, with the edits and without.
#[derive(Clone)]
pub struct OtherRehearsal {
    pub name: String,
    pub rehearsed: Rehearsed,
    refusal: Option<Problem>,
}

impl Estate<'_> {
    pub const NONE: Estate<'static> = Estate { stacks: &[], pending: &PendingRepairs::NONE, choose: &|_| None };
}

impl Review {
    /// Plans the other readers with the edits, side by side. The first that would be worse off refuses the repair.
    pub(super) fn with_other_readers(
        &self,
        mut own: Rehearsed,
        estate: Estate,
        say: Say,
        cancel: &Cancel,
    ) -> Result<Rehearsed> {
        let mut unwritten = Vec::from_iter(estate.pending.states().iter().cloned().chain(self.unwritten_state()));
        let readers_of_files = self.readers_among(estate.stacks);
        let readers = [&readers_of_files[..], &self.readers_of_outputs(estate, &readers_of_files)].concat();
        let reviews = Vec::from_iter(readers.iter().map(|it| self.review_of_other(it, estate, &mut unwritten, say)));
        let done = AtomicUsize::new(0);
        let plan = |review: &Result<Option<Self>>| {
            let progress = |_: &str| {
                let all = count(readers.len(), "stack");
                say(&format!("Planning {all} that the repair reaches: {} done", done.load(Relaxed)));
            };
            let rehearsed =
                review.as_ref().map_err(Problem::clone)?.as_ref().map(|it| it.plans_as_other(&progress, cancel));
            done.fetch_add(1, Relaxed);
            rehearsed.transpose()
        };
        for (place, (reader, outcome)) in readers.iter().zip(side_by_side::map(&reviews, plan)).enumerate() {
            let name = &reader.name;
            let rehearsed = match outcome {
                Ok(None) => continue,
                Ok(Some(rehearsed)) => rehearsed,
                Err(problem) if cancel.is_cancelled() => return Err(problem),
                Err(problem) => Rehearsed::unproven(problem),
            };
            // A reader of outputs often plans only after this stack's apply, and `guard` judges it then.
            if place >= readers_of_files.len() && matches!(rehearsed.decision, Permission::Unproven(_)) {
                continue;
            }
            let refusal = refusal(name, &rehearsed.decision, self.adds_moved_blocks());
            own.others.push(OtherRehearsal { name: name.clone(), rehearsed, refusal: refusal.clone() });
            if let Some(problem) = refusal {
                own.decision = Permission::Refused(problem);
                break;
            }
        }
        Ok(own)
    }

    fn adds_moved_blocks(&self) -> bool {
        self.own_files().iter().any(|change| change.path.ends_with(FILE_OF_MOVES))
    }

    /// Only the run itself shows which stacks read a file of variables that the operator named.
    pub fn with_readers_among(self, stacks: &[EstateStack]) -> Self {
        Self { other_readers: self.readers_among(stacks).into(), ..self }
    }

    /// In the order of the run.
    fn readers_among(&self, stacks: &[EstateStack]) -> Vec<OtherReader> {
        let (mut readers, own) = (self.other_readers.to_vec(), &self.session.loaded.source);
        let files = self.edited_files();
        for loaded in stacks.iter().map(|stack| &stack.session.loaded).filter(|_| !files.is_empty()) {
            let is_known = |it: &OtherReader| it.source.as_ref().is_ok_and(|it| it.is_same_state(&loaded.source));
            let reads = || files.iter().any(|change| loaded.reads(change));
            if reads() && !loaded.source.is_same_state(own) && !readers.iter().any(is_known) {
                readers.push(OtherReader { name: loaded.source.name(), source: Ok(loaded.source.clone()) });
            }
        }
        let turn = |reader: &OtherReader| {
            let source = reader.source.as_ref().ok()?;
            stacks.iter().position(|stack| stack.session.loaded.source.is_same_state(source))
        };
        readers.sort_by_cached_key(turn);
        readers
    }

    /// The further stacks of the run that read an output which this repair changes at once.
    fn readers_of_outputs(&self, estate: Estate, known: &[OtherReader]) -> Vec<OtherReader> {
        let written = Vec::from_iter(self.unwritten_state().filter(|_| self.repairs.patch.changes_outputs()));
        let mut readers = Vec::new();
        for Loaded { source, state, .. } in
            estate.stacks.iter().filter(|_| !written.is_empty()).map(|it| &*it.session.loaded)
        {
            let reads = source.clone().reading_unwritten(state, &written).reads_unwritten(&written[0].1.lineage);
            let is_known = |it: &OtherReader| it.source.as_ref().is_ok_and(|it| it.is_same_state(source));
            if reads && !known.iter().any(is_known) {
                readers.push(OtherReader { name: source.name(), source: Ok(source.clone()) });
            }
        }
        readers
    }

    pub(super) fn unwritten_state(&self) -> Option<(Source, Arc<State>)> {
        Some((self.session.loaded.source.clone(), self.preview.as_ref()?.after.clone()))
    }

    /// `None` where it has no state, and so nothing to lose. It reads the outputs of the repairs that come before it.
    fn review_of_other(
        &self,
        reader: &OtherReader,
        estate: Estate,
        unwritten: &mut Vec<(Source, Arc<State>)>,
        say: Say,
    ) -> Result<Option<Self>> {
        let source = reader.source.clone()?;
        let known = estate.stacks.iter().find(|stack| stack.session.loaded.source.is_same_state(&source));
        let session = known.map_or_else(|| self.open_other(source, say), |stack| Ok(stack.session.clone()))?;
        if session.state().instances.is_empty() {
            return Ok(None);
        }
        let mut edits = estate.pending.edits_read_by(&session.loaded);
        edits.retain(|earlier| self.files.iter().all(|change| change.path != earlier.path));
        edits.extend(self.files.iter().cloned());
        let with_edits = session.loaded.source.with_inherited_edits(edits);
        let edited = session.assuming(with_edits.reading_unwritten(session.state(), unwritten));
        let repair = match estate.pending.repair_of(&session.loaded.source) {
            Some(pending) => Some(pending.clone().with_edits_of(edited.clone())),
            None => known.filter(|stack| stack.awaits_repair).and_then(|_| (estate.choose)(&edited)),
        };
        let review = repair.map_or_else(|| edited.review(&Staging::default()), Ok)?;
        if review.preview.is_some() {
            review.writable()?;
        }
        unwritten.extend(review.unwritten_state());
        Ok(Some(review))
    }

    fn plans_as_other(&self, say: Say, cancel: &Cancel) -> Result<Rehearsed> {
        cancel.require_not_cancelled()?;
        let mut rehearsed = self.plans(true, say, cancel)?;
        if matches!(rehearsed.decision, Permission::Allowed) && self.preview.is_none() {
            rehearsed.decision = why_not_its_own_plan(&rehearsed).map_or(Permission::Allowed, Permission::Unproven);
        }
        Ok(rehearsed)
    }

    /// Opens another stack without the operator's evidence and allowances, which were meant for the repaired stack.
    fn open_other(&self, source: Source, say: Say) -> Result<Session> {
        let own = &self.session.inputs;
        let inputs = Arc::new(Inputs {
            access: own.access.for_other_stack(),
            live: self.session.evidence.live.is_some(),
            metadata_only: own.metadata_only,
            transport: own.transport.clone(),
            home: own.home.clone(),
            readers: own.readers.clone(),
            ..Inputs::new(own.environment.clone())
        });
        let loaded = Loaded::read(source, &inputs)?;
        let evidence: Evidence = inputs.evidence(std::slice::from_ref(&loaded))?;
        let session = Session::diagnosed(inputs, loaded, evidence);
        Ok(if session.inputs.live { session.checked(say) } else { session })
    }

    /// Who else the edits reach, for the preview.
    pub fn reach(&self) -> Vec<Line> {
        let mut lines = Vec::new();
        let others = self.others_in_edited_blocks();
        if let Some(first) = others.first() {
            let number = count(others.len(), "other secret");
            lines.push(format!("! The edited blocks also make {number}, such as {first}. The edit holds for all."));
        }
        if !self.other_readers.is_empty() {
            let names = Vec::from_iter(self.other_readers.iter().map(|reader| &*reader.name));
            let rest = names.len().checked_sub(MOST_NAMED).filter(|rest| *rest > 0);
            let rest = rest.map(|rest| format!(", and {rest} more")).unwrap_or_default();
            lines.push(format!(
                "! Also reading an edited file: {}{rest}.",
                names[..names.len().min(MOST_NAMED)].join(", ")
            ));
        }
        lines.into_iter().map(|text| Line::new(Tone::Warning, text)).collect()
    }

    /// The producers that needed no edit, and whose block gets one.
    pub(super) fn others_in_edited_blocks(&self) -> BTreeSet<Address> {
        let Some(unedited) = self.session.unedited.as_deref().filter(|_| !self.own_files().is_empty()) else {
            return BTreeSet::new();
        };
        let (diagnosis, loaded) = (&unedited.diagnosis, &unedited.loaded);
        let harmed = diagnosis.outlook.harms.iter().map(|harm| harm.address.to_string());
        let meant: HashSet<_> = diagnosis.findings.iter().map(|it| it.address.clone()).chain(harmed).collect();
        let producers = loaded.inventory.mentions.iter().filter(|mention| mention.role == Role::Producer);
        let addresses = producers.filter_map(|mention| Some(loaded.state.address(mention.holder.instance()?)));
        let is_edited = |address: &Address| {
            let [before, after] = [&loaded.config, &self.session.loaded.config]
                .map(|config| config.as_deref().and_then(|config: &Config| config.block(address)));
            before.zip(after).is_some_and(|(before, after)| !before.is_spelled_like(&after))
        };
        addresses.filter(|address| !meant.contains(&address.to_string()) && is_edited(address)).collect()
    }
}

/// Why these plans were probably made with the wrong variables, if so. They then say nothing about the real stack.
fn why_not_its_own_plan(rehearsed: &Rehearsed) -> Option<Problem> {
    let Session { loaded, diagnosis, evidence, .. } = rehearsed.repaired.as_ref()?;
    let next = "give its variables with --var-file in the folder above all stacks. `{workspace}` stands for each name";
    let has_unused_files = loaded.config.as_ref().is_some_and(|config| config.has_optional_variable_files());
    if has_unused_files && !loaded.source.has_named_variable_file() {
        return Some(Problem::new("it has files of variables, and none was given", next));
    }
    let is_removed = |it: &&RuledChange| {
        let is_lost = it.action == Action::Replace && matches!(it.ruling, Ruling::Harm(_));
        (it.action == Action::Delete || is_lost) && !evidence.allows_all_at(&it.address)
    };
    let deleted = &diagnosis.outlook.changes.iter().find(is_removed)?.address;
    let what = format!("its plan deletes {deleted} with and without the edit, so a variable may be missing");
    Some(Problem::new(what, format!("apply what is pending, or {next}")))
}

fn refusal(name: &str, decision: &Permission, adds_moved_blocks: bool) -> Option<Problem> {
    match decision {
        Permission::Allowed => None,
        Permission::Refused(problem) => {
            let next = if adds_moved_blocks {
                "a moved block holds for both. Repeat this command without --edit, to rename only in the state".into()
            } else {
                format!(
                    "give each its own value, such as through a variable. If {name} needs the same repair, repeat \
                     this command with --all-workspaces, in the folder that holds both"
                )
            };
            Some(Problem::new(format!("the repair also reaches {name}. There, {}", problem.what), next))
        }
        Permission::Unproven(why) => Some(Problem::new(
            format!("the edit also reaches {name}, and no plan shows what it does there: {}", why.what),
            format!("for {name}, {}. To go on without any plan, add --no-rehearse", why.next),
        )),
    }
}

impl OtherRehearsal {
    /// Fails if the stack's final repair makes anything worse. That repair can differ from the one that was planned
    /// here.
    pub fn require_no_worse(&self, review: &Review, repaired: &Session) -> Result<()> {
        let is_same_stack = |it: &&Session| it.loaded.source.is_same_state(&repaired.loaded.source);
        let Some(as_it_is) = self.rehearsed.unrepaired.as_ref().filter(is_same_stack) else { return Ok(()) };
        if repaired.evidence.planned.is_none() {
            return match self.rehearsed.repaired.as_ref().is_some_and(|it| it.state().text() == repaired.state().text())
            {
                true => Ok(()),
                false => Err(Problem::new("no plan has checked this repair with the edit", "run the command again")),
            };
        }
        match review.decide(repaired, as_it_is) {
            Permission::Refused(problem) => Err(problem),
            Permission::Allowed | Permission::Unproven(_) => Ok(()),
        }
    }

    pub fn lines(&self) -> Vec<Line> {
        let Some((with, without)) = self.rehearsed.repaired.as_ref().zip(self.rehearsed.unrepaired.as_ref()) else {
            return Vec::new();
        };
        let (with, without) = (&with.diagnosis.outlook, &without.diagnosis.outlook);
        let heading = Line::new(Tone::Heading, format!("{}, after this repair: ", self.name));
        let mut lines = vec![heading.joined(&apply::headline(with))];
        let brought = with.changes_beyond(without).into_iter().filter(|change| change.action != Action::Read);
        let brought = Vec::from_iter(brought.map(|change| &change.address));
        if let Some(names) = first_and_others(&brought, "instance") {
            lines.push(Line::new(Tone::Warning, format!("! There, the next apply then also changes {names}.")));
        }
        let serials =
            [&self.rehearsed.repaired, &self.rehearsed.unrepaired].map(|it| it.as_ref().map(|it| it.state().serial));
        if serials[0] != serials[1] {
            let text =
                format!("! That plan has the repair of {} too. Do not apply there before it is written.", self.name);
            lines.push(Line::new(Tone::Warning, text));
        }
        if matches!(self.rehearsed.decision, Permission::Refused(_)) {
            lines.extend(apply::details(with));
            lines.extend(self.refusal.iter().map(|it| Line::plain(sentence(&it.next))));
        }
        lines
    }
}
