//! A value from a log that may be an id, or may be a secret.

use std::fmt;

use crate::stores::MASK;

/// A value that could be an id. Only a state can tell, so until then it is treated as a secret.
#[derive(Clone, PartialEq, Eq, Hash)]
pub struct MaybeId(String);

impl MaybeId {
    pub(super) fn new(value: &str) -> Option<Self> {
        // A line break is the wrapping's, as an id has no spaces to break at.
        let id = value.replace('\n', "");
        ((1..=1024).contains(&id.len()) && !id.contains([' ', '\\', '"'])).then_some(Self(id))
    }

    pub fn reveal(&self) -> &str {
        &self.0
    }
}

impl fmt::Debug for MaybeId {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(MASK)
    }
}
