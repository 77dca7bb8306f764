//! What the first bytes of a stored state tell, also if it is encrypted or half written.

use std::borrow::Cow;

/// Both programs write the serial and the lineage among the first fields. An encrypted state has its keys' data next.
const LENGTH: usize = 16 << 10;

pub struct StateHead<'a>(Cow<'a, str>);

impl<'a> StateHead<'a> {
    pub fn of(stored: &'a [u8]) -> Self {
        Self(String::from_utf8_lossy(&stored[..stored.len().min(LENGTH)]))
    }

    pub fn serial(&self) -> Option<u64> {
        self.field("serial")?.parse().ok()
    }

    pub fn lineage(&self) -> Option<&str> {
        self.field("lineage").map(|quoted| quoted.trim_matches('"'))
    }

    pub fn is_encrypted(&self) -> bool {
        self.0.starts_with('{') && self.0.contains("\"encrypted_data\"") && !self.0.contains("\"terraform_version\"")
    }

    fn field(&self, name: &str) -> Option<&str> {
        Some(self.0.split_once(&format!("\"{name}\":"))?.1.split_once(',')?.0.trim())
    }
}
