//! Reading the fields of a reply.

use jiff::Timestamp;
use serde_json::Value;

use crate::cloud::Secret;
use crate::cloud::doubt::{CheckResult, Unanswered};

pub trait Fields {
    /// Text that the store always sends.
    fn required(&self) -> CheckResult<&str>;
    /// RFC 3339, or Unix seconds.
    fn time(&self) -> Option<Timestamp>;
    /// A whole number, which Google sends as text.
    fn number(&self) -> CheckResult<u64>;
    fn take_rows(&mut self, name: &str) -> Option<Vec<Value>>;
    /// Moves the text out, so that no copy outlives it.
    fn take_secret(&mut self, name: &str) -> Option<Secret>;
}

impl Fields for Value {
    fn required(&self) -> CheckResult<&str> {
        self.as_str().ok_or_else(Unanswered::malformed)
    }

    fn time(&self) -> Option<Timestamp> {
        match self {
            Self::String(text) => text.parse().ok(),
            _ => Timestamp::from_second(self.as_f64()? as i64).ok(),
        }
    }

    fn number(&self) -> CheckResult<u64> {
        self.as_u64().or_else(|| self.as_str()?.parse().ok()).ok_or_else(Unanswered::malformed)
    }

    fn take_rows(&mut self, name: &str) -> Option<Vec<Value>> {
        self.get_mut(name)?.as_array_mut().map(std::mem::take)
    }

    fn take_secret(&mut self, name: &str) -> Option<Secret> {
        match self.get_mut(name)?.take() {
            Self::String(text) if !text.is_empty() => Some(Secret::new(text)),
            _ => None,
        }
    }
}
