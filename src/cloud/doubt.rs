//! The one error of a live check. It can only become `Status::Unknown`.

use crate::evidence::Status;

pub type Asked<T> = Result<T, Doubt>;

/// Neither part may hold a reply's free text, which can quote a request and its token.
#[derive(Clone, Debug)]
pub struct Doubt {
    pub why: String,
    pub settle: String,
}

impl Doubt {
    pub fn new(why: impl Into<String>, settle: impl Into<String>) -> Self {
        Self { why: why.into(), settle: settle.into() }
    }

    /// A reply that lacks what the store always sends.
    pub fn malformed() -> Self {
        Self::new("the reply is not the store's own", "check the endpoint, and any proxy in between")
    }

    /// A refusal for which the store's module has no better words.
    pub fn refused(status: u16, code: &str, settle: impl Into<String>) -> Self {
        Self::new(format!("{status}: {}", plain(code).unwrap_or("refused")), settle)
    }
}

/// An error code or a state, if it is a plain word.
pub fn plain(code: &str) -> Option<&str> {
    let is_word = code.bytes().all(|byte| byte.is_ascii_alphabetic() || byte == b'_');
    (is_word && (1..=40).contains(&code.len())).then_some(code)
}

impl From<Doubt> for Status {
    fn from(doubt: Doubt) -> Self {
        Self::unknown(doubt.why, doubt.settle)
    }
}
