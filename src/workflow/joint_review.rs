//! The repairs of one or more stacks that are previewed together, and written all or none.

use std::path::Path;
use std::sync::Arc;

use jiff::Timestamp;

use super::undo::stands;
use super::{
    Destination, Grounds, JointExport, JointRehearsal, MultiStateScan, PendingRepairs, Permission, Permit, Review,
    Session, Undo, WriteOutcome, write_together, writes_of_repair,
};
use crate::backend::{self, Entry};
use crate::evidence::{Evidence, PlanLapse};
use crate::problem::{Problem, Result, Touched};
use crate::render::export::ExportFormat;
use crate::render::{Line, Tone};
use crate::repair::Staging;
use crate::words::in_a_row;

#[derive(Clone)]
pub struct JointReview {
    pub survey: Arc<MultiStateScan>,
    /// In the order of the writes. There is at least one.
    pub members: Vec<JointMember>,
}

#[derive(Clone)]
pub struct JointMember {
    /// Its index in the run.
    pub stack: usize,
    pub review: Review,
    pub(super) staging: Staging,
}

impl JointReview {
    /// `stagings` has one for each stack. Each is reviewed as if the earlier ones were written.
    pub fn of(survey: &Arc<MultiStateScan>, stagings: &[Staging]) -> Result<Self> {
        let (mut members, mut pending, stacks) = (Vec::new(), PendingRepairs::NONE, survey.estate_stacks(|_| false));
        let repair = survey.sessions.first().and_then(|it| (*it.inputs).clone().of_new_repair().repair);
        for (stack, (session, staging)) in survey.sessions.iter().zip(stagings).enumerate() {
            if staging.is_empty() {
                continue;
            }
            let inputs = Arc::new(super::Inputs { repair: repair.clone(), ..(*session.inputs).clone() });
            let assumed = pending.assumed_by(&Session { inputs, ..session.clone() });
            let review = session.review_editing(&assumed, staging).map_err(|it| survey.about(stack, it))?;
            let review = review.with_readers_among(&stacks);
            if review.has_own_work() {
                pending.add(&review);
            }
            members.push(JointMember { stack, review, staging: staging.clone() });
        }
        if members.is_empty() {
            return Err(Problem::new("nothing is staged", "stage a repair"));
        }
        Ok(Self { survey: survey.clone(), members })
    }

    /// `inverse` undoes a write of the stack at that index.
    pub fn of_undo(survey: &Arc<MultiStateScan>, stack: usize, inverse: Review) -> Self {
        Self {
            survey: survey.clone(),
            members: vec![JointMember { stack, review: inverse, staging: Staging::default() }],
        }
    }

    /// Undoes all writes of the repair that this entry belongs to, and says when that was. `None` unless it has several.
    pub fn of_joint_undo(survey: &Arc<MultiStateScan>, id: &str) -> Result<Option<(Timestamp, Self)>> {
        let Some(Session { inputs, .. }) = survey.sessions.first().filter(|_| survey.whole.is_some()) else {
            return Ok(None);
        };
        let sources = Vec::from_iter(survey.sessions.iter().map(|session| session.loaded.source.clone()));
        let is_of_repair = |entry: &Entry| entry.id == id && entry.repair.is_some();
        let entries = inputs.history()?.all_entries()?;
        if !entries.iter().any(|entry| is_of_repair(entry) && stands(&entries, entry)) {
            return Ok(None);
        }
        let writes = writes_of_repair(&sources, inputs, Some(id))?;
        if writes.len() < 2 {
            return Ok(None);
        }
        let (ids, mut members) = (Vec::from_iter(writes.iter().map(|(_, entry)| entry.id.clone())), Vec::new());
        for (source, entry) in &writes {
            let stack = sources.iter().position(|other| other.name() == source.name()).unwrap_or_default();
            let undo = Undo::prepare(source, inputs.clone(), Some(&entry.id), &ids);
            if let Undo::Inverse(_, review) = undo.map_err(|problem| survey.about(stack, problem))? {
                members.push(JointMember { stack, review: *review, staging: Staging::default() });
            }
        }
        let mut edited = foldhash::HashSet::default();
        if !members.iter().flat_map(|member| &member.review.files).all(|change| edited.insert(&change.path)) {
            let next = "quit, and run `tfmend undo` here, which undoes them one after the other";
            return Err(Problem::new("several writes of this repair have edited the same file", next));
        }
        Ok((!members.is_empty()).then(|| (writes[0].1.at, Self { survey: survey.clone(), members })))
    }

    pub fn reviews(&self) -> impl Iterator<Item = &Review> + Clone {
        self.members.iter().map(|member| &member.review)
    }

    pub fn total(&self, number: impl Fn(&Review) -> usize) -> usize {
        self.reviews().map(number).sum()
    }

    pub fn has_work(&self) -> bool {
        self.reviews().any(Review::has_own_work)
    }

    pub fn is_same_repair(&self, other: &Self) -> bool {
        let is_same = |(own, other): (&JointMember, &JointMember)| {
            own.stack == other.stack && own.review.is_same_repair(&other.review)
        };
        self.members.len() == other.members.len() && self.members.iter().zip(&other.members).all(is_same)
    }

    /// The repairs of the first `members` stacks.
    pub(super) fn pending(&self, members: usize) -> PendingRepairs {
        let mut pending = PendingRepairs::NONE;
        self.reviews().take(members).filter(|review| review.has_own_work()).for_each(|review| pending.add(review));
        pending
    }

    /// Why the plans do not let these repairs go there. The refusals come first.
    pub fn objections(&self, destination: Destination, rehearsal: Option<&JointRehearsal>) -> Vec<Problem> {
        let mut objections = Vec::new();
        for (place, member) in self.members.iter().enumerate().filter(|(_, member)| member.review.has_own_work()) {
            let rehearsed = rehearsal.map(|it| &it.members[place]);
            let is_refusal = rehearsed.is_some_and(|it| matches!(it.decision, Permission::Refused(_)));
            let problem = member.review.objection(destination, rehearsed);
            objections.extend(problem.map(|problem| (!is_refusal, self.survey.about(member.stack, problem))));
        }
        objections.sort_by_key(|(is_milder, _)| *is_milder);
        objections.into_iter().map(|(_, problem)| problem).collect()
    }

    /// With `is_overruled`, the operator has typed the answer to the plans' objection.
    pub fn permits(
        &self,
        destination: Destination,
        rehearsal: Option<&JointRehearsal>,
        is_overruled: bool,
    ) -> Result<Vec<Permit>> {
        let mut permits = Vec::new();
        for (place, JointMember { stack, review, .. }) in self.members.iter().enumerate() {
            let rehearsed = rehearsal.map(|it| &it.members[place]);
            let permit = match rehearsed {
                _ if destination == Destination::Source && !review.has_own_work() => continue,
                _ if !is_overruled || review.objection(destination, rehearsed).is_none() => {
                    review.permit(destination, Grounds::Plans(rehearsed))
                }
                Some(rehearsed) if destination == Destination::Source => {
                    rehearsed.to_write(review).0.permit(destination, Grounds::Overruled)
                }
                _ => review.permit(destination, Grounds::Overruled),
            };
            permits.push(permit.map_err(|problem| self.survey.about(*stack, problem))?);
        }
        Ok(permits)
    }

    /// To be read on the screen. An error means that these repairs have no such export.
    pub fn export_preview(&self, format: ExportFormat) -> Result<String> {
        if let [only] = &self.members[..] {
            return Ok(only.review.export(format));
        }
        if !JointExport::can_be(format) {
            return Err(Problem::new("this export is for one stack", "stage the repairs of one stack"));
        }
        let mut export = JointExport::default();
        self.reviews().try_for_each(|review| export.add_unpermitted(review, format))?;
        Ok(export.text(format, &self.pending(self.members.len())).0)
    }

    pub fn export(&self, permits: &[Permit], format: ExportFormat) -> Result<String> {
        permits.iter().try_for_each(|permit| permit.require_for_export(format))?;
        self.export_preview(format)
    }

    /// Into a new file.
    pub fn save(&self, permits: &[Permit], destination: Destination, path: &Path) -> Result<Vec<Line>> {
        match (permits, destination) {
            ([only], _) => Ok(only.save(path)?.lines),
            (_, Destination::Export(format)) => {
                backend::write_new(path, &self.export(permits, format)?)?;
                Ok(vec![Line::new(Tone::Good, format!("Saved {}. The states are unchanged.", path.display()))])
            }
            _ => Err(Problem::new("a file holds one state", "stage the repairs of one stack")),
        }
    }

    /// Call this only after the operator has seen every diff and said yes. Returns what to tell them.
    pub fn write(&self, permits: &[Permit]) -> Result<Vec<Line>> {
        let (mut lines, mut written, mut failure, mut undo) = (Vec::new(), Vec::new(), None, None);
        for (permit, outcome) in permits.iter().zip(write_together(permits)) {
            let name = permit.review().session.loaded.source.name();
            match outcome {
                WriteOutcome::Written(done) if self.survey.whole.is_none() => return Ok(done.with_way_back()),
                WriteOutcome::Written(done) => {
                    lines.push(Line::new(Tone::Heading, &name));
                    lines.extend(done.lines.into_iter().map(|line| line.indented(2)));
                    undo = done.undo;
                    written.push(name);
                }
                WriteOutcome::Failed(problem) if self.survey.whole.is_none() => return Err(problem),
                WriteOutcome::Failed(problem) => failure = failure.or(Some(problem.about(name))),
                WriteOutcome::TakenBack | WriteOutcome::NotTried => {}
            }
        }
        match failure {
            Some(problem) if written.is_empty() => return Err(problem),
            Some(problem) => {
                let what = format!("{}\nWritten all the same: {}. Do not apply yet", problem.what, in_a_row(&written));
                return Err(Problem { what, ..problem }.touched(Touched::Yes));
            }
            None => {}
        }
        let done = if self.reviews().any(|review| review.undoes.is_some()) { "Undone" } else { "Written" };
        lines.insert(0, Line::new(Tone::Good, format!("{done}: {}.", in_a_row(&written))));
        let of_all = self.survey.whole.as_ref().filter(|_| written.len() > 1 && self.survey.specs.len() == 1);
        let of_each = permits.iter().rev().map(|permit| permit.review().session.invocation.undo());
        let command = of_all.map_or_else(|| Vec::from_iter(of_each).join(" && "), |whole| whole.undo());
        lines.extend(undo.map(|_| Line::plain("To undo it: ").with(Tone::Command, command)));
        Ok(lines)
    }

    /// The run once this is written, without reading it again. A stack has its rehearsal's plan where that still holds.
    /// With `is_late`, the rehearsal has ended after the write, so the operator has not overruled its objections.
    pub fn outcome(&self, rehearsal: Option<&JointRehearsal>, is_late: bool) -> MultiStateScan {
        let mut sessions = self.survey.sessions.clone();
        for (place, JointMember { stack, review, .. }) in self.members.iter().enumerate() {
            if !review.has_own_work() {
                continue;
            }
            let (written, planned) = rehearsal.map_or((review, None), |it| it.members[place].to_write(review));
            let mut session = planned.cloned().unwrap_or_else(|| written.outcome());
            // An undo is prepared without evidence.
            if review.undoes.is_some() {
                let evidence = sessions[*stack].evidence.clone();
                session =
                    session.with_evidence(Evidence { late_objection: None, ..evidence.without_plan(PlanLapse::State) });
            }
            if let Some(Permission::Refused(problem)) =
                rehearsal.filter(|_| is_late).map(|it| &it.members[place].decision)
            {
                let late_objection = Some(problem.what.clone());
                session = session.with_evidence(Evidence { late_objection, ..session.evidence.clone() });
            }
            sessions[*stack] = session;
            let later_members =
                Vec::from_iter(self.members[place..].iter().filter(|it| it.review.has_own_work()).map(|it| it.stack));
            for (other, session) in sessions.iter_mut().enumerate() {
                // The later members were planned with this repair.
                if let Some(lapse) = review.lapse_of(session).filter(|_| !later_members.contains(&other)) {
                    *session = session.with_evidence(session.evidence.clone().without_plan(lapse));
                }
            }
        }
        self.survey.with(sessions)
    }

    /// Whether the write has changed this stack's state, or a file that it reads.
    pub fn touches(&self, session: &Session) -> bool {
        let is_touched = |review: &Review| {
            review.session.loaded.source.name() == session.loaded.source.name()
                || review.files.iter().any(|change| session.loaded.reads(change))
        };
        self.reviews().filter(|review| review.has_own_work()).any(is_touched)
    }
}

impl Review {
    /// Why another stack's plan ends with this write, if it does.
    fn lapse_of(&self, other: &Session) -> Option<PlanLapse> {
        other.evidence.planned.as_ref()?;
        if self.own_files().iter().any(|change| other.loaded.reads(change)) {
            return Some(PlanLapse::Configuration);
        }
        (self.repairs.patch.changes_outputs() && other.state().reads_other_state()).then_some(PlanLapse::OtherStack)
    }
}

impl MultiStateScan {
    /// Among several stacks, a problem names its own.
    pub fn about(&self, stack: usize, problem: Problem) -> Problem {
        if self.whole.is_some() { problem.about(self.sessions[stack].loaded.source.name()) } else { problem }
    }
}
