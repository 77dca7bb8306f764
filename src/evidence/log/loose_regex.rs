//! Matching that does not care where a line was broken.

use std::collections::HashMap;
use std::sync::{Arc, LazyLock, Mutex};

use regex::{Captures, Regex};

/// `text` without white space, nor the backslashes that some releases put before quotes.
pub fn squeeze(text: &str) -> String {
    text.chars().filter(|&c| !c.is_whitespace() && c != '\\').collect()
}

/// Letter case, and spaces in the pattern, are ignored. Words between `«` and `»` match with white space anywhere.
pub fn captures<'t>(pattern: &'static str, text: &'t str) -> Option<Captures<'t>> {
    compiled(pattern)?.captures(text)
}

/// An expression is compiled on first use, because one log needs few of them.
pub fn compiled(pattern: &'static str) -> Option<Arc<Regex>> {
    type Cache = HashMap<&'static str, Option<Arc<Regex>>>;
    static COMPILED: LazyLock<Mutex<Cache>> = LazyLock::new(Mutex::default);
    COMPILED.lock().ok()?.entry(pattern).or_insert_with(|| compile(pattern).map(Arc::new)).clone()
}

fn compile(pattern: &str) -> Option<Regex> {
    let loosen = |words: &str| -> String {
        squeeze(words).chars().map(|c| regex::escape(c.encode_utf8(&mut [0; 4])) + "[[:space:]]*").collect()
    };
    let parts = pattern.split(['«', '»']).enumerate();
    let source: String = parts.map(|(n, part)| if n % 2 == 1 { loosen(part) } else { part.to_owned() }).collect();
    let regex = Regex::new(&format!("(?isx){source}"));
    debug_assert!(regex.is_ok(), "{regex:?}");
    regex.ok()
}
