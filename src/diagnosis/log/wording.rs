//! A remedy in English. Its texts have the placeholders of an `ErrorPattern`.

use crate::stores::Command;

pub struct Sentences {
    pub text: String,
    /// The beginning of `text`, which can stand alone as the run's verdict.
    pub verdict: Option<String>,
}

impl Sentences {
    pub fn new(verdict: impl Into<String>) -> Self {
        let text = verdict.into();
        Self { verdict: Some(text.clone()), text }
    }

    /// For a verdict with text from a state.
    pub fn literally(verdict: &str) -> Self {
        Self::new(verdict.replace('{', "{{"))
    }

    pub fn without_verdict(text: &str) -> Self {
        Self { text: text.to_owned(), verdict: None }
    }

    pub fn and(mut self, more: impl AsRef<str>) -> Self {
        if !more.as_ref().is_empty() {
            self.text.push(' ');
            self.text.push_str(more.as_ref());
        }
        self
    }

    /// For text from a state, whose braces must not be taken for placeholders.
    pub fn and_literally(self, more: &str) -> Self {
        self.and(more.replace('{', "{{"))
    }

    pub fn and_if(self, condition: bool, more: &str) -> Self {
        if condition { self.and(more) } else { self }
    }

    /// The words of a recover command are all within the store's alphabet, so they need no quotes.
    pub fn and_run(self, commands: &[Command]) -> Self {
        let commands: Vec<_> = commands.iter().map(|words| format!("`{}`", words.join(" "))).collect();
        self.and_if(!commands.is_empty(), &format!("The command: {}.", commands.join(", then ")))
    }
}
