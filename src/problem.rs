//! The one error type: what failed, whether the state was touched, and what to do next.

use std::fmt;

pub type Result<T> = std::result::Result<T, Problem>;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Touched {
    No,
    Yes,
    Maybe,
}

/// Never quotes a state, a log or a configuration: any of them can hold a secret.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Problem {
    pub what: String,
    pub touched: Touched,
    pub next: String,
    /// It is no fault of the input, so the same request may succeed later.
    pub is_transient: bool,
    /// `terraform init` is what it takes.
    pub needs_init: bool,
}

impl Problem {
    pub fn new(what: impl Into<String>, next: impl Into<String>) -> Self {
        Self { what: what.into(), touched: Touched::No, next: next.into(), is_transient: false, needs_init: false }
    }

    pub fn touched(self, touched: Touched) -> Self {
        Self { touched, ..self }
    }

    pub fn until_init(self) -> Self {
        Self { needs_init: true, ..self }
    }

    /// Names the file or directory that the problem is about.
    pub fn about(self, subject: impl fmt::Display) -> Self {
        Self { what: format!("{subject}: {}", self.what), ..self }
    }
}

impl fmt::Display for Touched {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::No => "The state was not touched.",
            Self::Yes => "The state was changed.",
            Self::Maybe => "The state may have been changed.",
        })
    }
}

impl fmt::Display for Problem {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}\n{}\nNext: {}", self.what, self.touched, self.next)
    }
}

impl std::error::Error for Problem {}
