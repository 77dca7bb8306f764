//! How a repair of several stacks ends: exactly which were changed, and what follows.

use super::stacks::{StackResult, Turns};
use crate::problem::Touched;
use crate::render::verdict::Verdict;
use crate::render::{Invocation, Line, Tone, estate, report};
use crate::words::{count, first_and_others};
use crate::workflow::{EstateStack, MultiStateScan};

impl StackResult {
    fn in_words(self) -> (Tone, &'static str) {
        match self {
            Self::Waiting | Self::Unchanged => (Tone::Plain, "not changed"),
            Self::Previewed => (Tone::Plain, "not changed: this was a dry run"),
            Self::Written => (Tone::Good, "changed"),
            Self::Declined => (Tone::Plain, "not changed: there was no yes"),
            Self::HeldBack => (Tone::Warning, "not changed: it is repaired only together with a stack that failed"),
            Self::TakenBack => {
                (Tone::Warning, "written and undone: it is repaired only together with a stack that failed")
            }
            Self::Failed(Touched::No) => (Tone::Danger, "not changed: see its error"),
            Self::Failed(Touched::Yes) => (Tone::Danger, "changed: see its error"),
            Self::Failed(Touched::Maybe) => (Tone::Danger, "may be changed: see its error"),
        }
    }
}

impl Turns<'_> {
    pub fn summary(&self, survey: &MultiStateScan) -> Vec<Line> {
        let names = self.stacks.iter().map(|stack| stack.session.loaded.source.name());
        let mut rows = Vec::from_iter(names.zip(self.results.iter().map(|result| result.in_words())));
        let unread = (Tone::Danger, "not changed: it could not be read");
        rows.extend(survey.unreadable.iter().map(|(label, _)| (label.clone(), unread)));
        let width = rows.iter().map(|(label, _)| label.chars().count()).max().unwrap_or(0);
        let rows = rows.iter().map(|(label, (tone, text))| Line::plain(format!("{label:width$}  ")).with(*tone, text));
        let gap = || vec![Line::default()];
        let undo = survey.whole.as_ref().filter(|_| self.results.contains(&StackResult::Written));
        let undo = undo.map(|whole| Line::plain("To undo it: ").with(Tone::Command, self.undo_command(whole)));
        [gap(), rows.chain(undo).collect(), gap(), report::ending(&[], &self.verdict(survey))].concat()
    }

    fn verdict(&self, survey: &MultiStateScan) -> Verdict {
        let (whole, mut report) = (survey.whole.clone().unwrap_or_default(), survey.report());
        report.states = self.stacks.iter().map(|stack| stack.session.scanned()).collect();
        let number = |wanted| self.results.iter().filter(|result| **result == wanted).count();
        let all = count(self.stacks.len() + survey.unreadable.len(), "stack");
        let written = number(StackResult::Written) + number(StackResult::Failed(Touched::Yes));
        let changed = format!("tfmend changed {written} of {all}.");
        if self.has_failed() || !survey.unreadable.is_empty() {
            let mut text = format!("{changed} Do not apply yet.");
            if let Some(names) = first_and_others(&self.edited_and_unrepaired(), "stack") {
                let undo = self.undo_command(&whole);
                text += &format!(
                    " The edit is made for {names} too, where the repair failed. To take it back, run `{undo}`."
                );
            }
            let next = vec![self.fix.again(&whole, if self.fix.write { &["--write"] } else { &[] })];
            let correct = || "Correct the error that is shown above.".to_owned();
            let has_error =
                !survey.unreadable.is_empty() || self.results.iter().any(|it| matches!(it, StackResult::Failed(_)));
            let by_hand = Vec::from_iter(has_error.then(|| self.apply_first().unwrap_or_else(correct)));
            return Verdict { text, next, by_hand };
        }
        if number(StackResult::Previewed) > 0 {
            let text = "This was a dry run, so nothing was written.".to_owned();
            return Verdict::new(text, vec![self.fix.again(&whole, &["--write"])]);
        }
        let verdict = estate::after_repair(&report, &whole);
        Verdict { text: format!("{changed} {}", verdict.text), ..verdict }
    }

    /// `undo` takes one source.
    fn undo_command(&self, whole: &Invocation) -> String {
        if self.fix.sources.len() == 1 {
            return whole.undo();
        }
        let is_changed = |result: &StackResult| {
            matches!(result, StackResult::Written | StackResult::Failed(Touched::Yes | Touched::Maybe))
        };
        let changed = self.stacks.iter().zip(&self.results).filter(|(_, result)| is_changed(result));
        Vec::from_iter(changed.rev().map(|(stack, _)| stack.session.invocation.undo())).join(" && ")
    }

    /// A stack that reads another's outputs may be planned right only once that one is applied.
    fn apply_first(&self) -> Option<String> {
        let failed = self.results.iter().position(|it| matches!(it, StackResult::Failed(_)))?;
        let written = self.results[..failed].iter().rposition(|it| *it == StackResult::Written)?;
        let [reader, supplier] = [failed, written].map(|index| &self.stacks[index].session);
        reader.state().reads_other_state().then(|| {
            let (reader, guard) = (reader.loaded.source.name(), supplier.invocation.guard());
            format!("{reader} reads another stack's outputs. Run `{guard}`, and then the apply that it names. If the error stays, correct it.")
        })
    }

    fn edited_and_unrepaired(&self) -> Vec<String> {
        let mut names = Vec::new();
        for (EstateStack { session, .. }, result) in self.stacks.iter().zip(&self.results) {
            let is_unrepaired =
                matches!(result, StackResult::Failed(Touched::No) | StackResult::HeldBack | StackResult::TakenBack);
            if is_unrepaired && self.written_edits.iter().any(|change| session.loaded.reads(change)) {
                names.push(session.loaded.source.name());
            }
        }
        names
    }
}
