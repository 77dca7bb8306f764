//! What a report has said so far, so that no sentence stands in it twice.
//!
//! The steps and the verdict are entered first, because a reader acts on them. What stands above them gives way.

use std::collections::HashMap;

use super::line::{Line, Tone};
use super::verdict::Verdict;

#[derive(Default)]
pub struct Said {
    /// Each step that is no command, with the words that lead a reader to it.
    steps: Vec<(String, String)>,
    sentences: HashMap<String, ReportPlace>,
    place: ReportPlace,
}

#[derive(Clone, Default, PartialEq, Eq)]
struct ReportPlace {
    /// Empty in a report on one stack.
    stack: String,
    /// An event's object, or the first address of a ruling.
    subject: String,
}

impl Said {
    pub fn ending_with(verdict: &Verdict) -> Self {
        let mut said = Self::of_steps(verdict);
        said.unsaid(&verdict.text);
        said
    }

    pub fn of_steps(verdict: &Verdict) -> Self {
        let mut said = Self::default();
        for (number, step) in (1..).zip(verdict.steps()) {
            if step.spans().iter().all(|(tone, _)| *tone != Tone::Command) {
                said.add_step(&step.to_string(), format!("see step {number} below"));
            }
        }
        said
    }

    pub fn add_step(&mut self, step: &str, pointer: String) {
        self.steps.push((key(step), pointer));
        self.unsaid(step);
    }

    pub fn enter_stack(&mut self, label: &str) {
        self.place = ReportPlace { stack: label.to_owned(), subject: String::new() };
    }

    pub fn enter_subject(&mut self, subject: &str) {
        self.place.subject = subject.to_owned();
    }

    /// The sentences of `text` that are new. From here on they count as said.
    pub fn unsaid(&mut self, text: &str) -> Option<String> {
        let mut new = Vec::new();
        for sentence in sentences(text) {
            if !self.has(sentence) {
                self.sentences.insert(key(sentence), self.place.clone());
                new.push(sentence);
            }
        }
        (!new.is_empty()).then(|| new.join(" "))
    }

    /// For what must not be missed: where nothing of it is new, the reader is led to it.
    pub fn unsaid_or_pointer(&mut self, text: &str) -> String {
        if let Some(pointer) = self.pointer_to(text) {
            return pointer;
        }
        self.unsaid(text).unwrap_or_else(|| text.to_owned())
    }

    /// A cure is said whole, or not at all.
    pub fn cure_or_pointer(&mut self, cure: &str) -> String {
        let pointer = self.pointer_to(cure);
        self.unsaid(cure);
        pointer.unwrap_or_else(|| cure.to_owned())
    }

    /// A plan's headline, without the parts that the verdict has too.
    pub fn shortened(&self, headline: &Line) -> Line {
        let is_new = |text: &str| !sentences(text).all(|sentence| self.has(sentence));
        let mut new: Vec<_> = headline.spans().iter().filter(|(_, text)| is_new(text)).cloned().collect();
        if let Some((_, last)) = new.last_mut() {
            last.truncate(last.trim_end().len());
        }
        new.into_iter().fold(Line::default(), |line, (tone, text)| line.with(tone, text))
    }

    fn has(&self, sentence: &str) -> bool {
        self.sentences.contains_key(&key(sentence))
    }

    /// The words that lead to the one place that has all of `text`.
    fn pointer_to(&self, text: &str) -> Option<String> {
        let (wanted, stack) = (key(text), self.place.stack.to_lowercase());
        // A step may begin with the stacks and the instances that it is for, and end with the place of its edit.
        let is_its_step = |step: &str| {
            let Some((before, after)) = step.split_once(&wanted) else { return false };
            (before.is_empty() || before.ends_with(": "))
                && (after.is_empty() || after.starts_with(", at "))
                && before.contains(&stack)
        };
        if let Some((_, pointer)) = self.steps.iter().find(|(step, _)| is_its_step(step)) {
            return Some(pointer.clone());
        }
        let mut places = sentences(text).map(|sentence| self.sentences.get(&key(sentence)));
        let first = places.next()??;
        if first.subject.is_empty() || places.any(|place| place != Some(first)) {
            return None;
        }
        let ReportPlace { stack, subject } = first;
        Some(match (*stack == self.place.stack, *subject == self.place.subject) {
            (true, true) => "as above".to_owned(),
            (true, false) => format!("as for {subject} above"),
            (false, true) => format!("as in {stack} above"),
            (false, false) => format!("as for {subject} in {stack} above"),
        })
    }
}

fn sentences(text: &str) -> impl Iterator<Item = &str> {
    text.split_inclusive(". ").map(str::trim).filter(|sentence| !sentence.is_empty())
}

/// A clause and the sentence that is made of it are the same.
fn key(text: &str) -> String {
    text.trim_end_matches('.').to_lowercase()
}
