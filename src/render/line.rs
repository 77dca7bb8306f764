//! A line of output, in roles that the command line and the screen each colour in their own way.

use std::fmt;

use crate::diagnosis::Kind;
use crate::quote::plain;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Tone {
    Plain,
    Heading,
    Muted,
    Added,
    /// The part of an added line that differs.
    AddedPart,
    Removed,
    RemovedPart,
    Danger,
    Warning,
    Good,
    Command,
    Kind(Kind),
}

/// Holds only printable text, whatever it is given.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Line(Vec<(Tone, String)>);

impl Line {
    pub fn new(tone: Tone, text: impl AsRef<str>) -> Self {
        Self::default().with(tone, text)
    }

    pub fn plain(text: impl AsRef<str>) -> Self {
        Self::new(Tone::Plain, text)
    }

    /// The labels of neighbouring lines form a column.
    pub fn labelled(label: &str, tone: Tone, text: impl AsRef<str>) -> Self {
        Self::new(Tone::Muted, format!("{label:<10}  ")).with(tone, text)
    }

    pub fn with(mut self, tone: Tone, text: impl AsRef<str>) -> Self {
        self.0.push((tone, plain(text.as_ref()).into_owned()));
        self
    }

    pub fn joined(mut self, rest: &Self) -> Self {
        self.0.extend_from_slice(&rest.0);
        self
    }

    pub fn indented(mut self, columns: usize) -> Self {
        self.0.insert(0, (Tone::Plain, " ".repeat(columns)));
        self
    }

    pub fn spans(&self) -> &[(Tone, String)] {
        &self.0
    }
}

impl fmt::Display for Line {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.iter().try_for_each(|(_, text)| f.write_str(text))
    }
}
