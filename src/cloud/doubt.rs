//! The one error of a live check. It can only become `Status::Unknown`.

use crate::evidence::Status;

pub type CheckResult<T> = Result<T, Unanswered>;

/// Neither part may hold a reply's free text, which can quote a request and its token.
#[derive(Clone, Debug)]
pub struct Unanswered {
    pub why: String,
    pub next_step: String,
    /// The store knows the caller, whose role lacks a permission.
    pub is_denial: bool,
}

impl Unanswered {
    pub fn new(why: impl Into<String>, next_step: impl Into<String>) -> Self {
        Self { why: why.into(), next_step: next_step.into(), is_denial: false }
    }

    pub fn denial(why: impl Into<String>, next_step: impl Into<String>) -> Self {
        Self { is_denial: true, ..Self::new(why, next_step) }
    }

    /// A reply that lacks what the store always sends.
    pub fn malformed() -> Self {
        Self::new("the reply is not the store's own", "check the endpoint, and any proxy in between")
    }

    pub fn no_search() -> Self {
        Self::new("this store cannot be searched in that way", "check it with the store's own CLI")
    }

    /// A refusal for which the store's module has no better words.
    pub fn refused(status: u16, code: &str, next_step: impl Into<String>) -> Self {
        Self::new(format!("{status}: {}", plain(code).unwrap_or("refused")), next_step)
    }
}

/// An error code or a state, if it is a plain word.
pub fn plain(code: &str) -> Option<&str> {
    let is_word = code.bytes().all(|byte| byte.is_ascii_alphabetic() || byte == b'_');
    (is_word && (1..=40).contains(&code.len())).then_some(code)
}

impl From<Unanswered> for Status {
    fn from(doubt: Unanswered) -> Self {
        Self::unknown(doubt.why, doubt.next_step)
    }
}
