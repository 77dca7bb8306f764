//! What the schemes of frameworks and injectors share: a URL's query, and a version after `#KEY#`.

use super::scanner::{Scanner, within};

/// Options whose values are no secret. Only these may stand in a reference's text, which is shown.
const PLAIN_OPTIONS: &[&str] = &[
    "auth_method",
    "decoder",
    "destination",
    "mode",
    "namespace",
    "proto",
    "region",
    "token_env",
    "token_file",
    "trim_nl",
    "version",
    "version_id",
    "version_stage",
];

pub struct UrlQuery<'a> {
    /// Each with its value, and the byte at which that ends.
    options: Vec<(&'a str, &'a str, usize)>,
}

impl<'a> UrlQuery<'a> {
    /// Passes over the query, if one follows.
    pub fn read(scanner: &mut Scanner<'a>) -> Self {
        let mut options = Vec::new();
        let mut goes_on = scanner.eat("?").is_some();
        while goes_on {
            let name = scanner.run("_");
            let value = scanner.after("=", "-_./:%~@", 0, usize::MAX).unwrap_or_default();
            options.push((name, value, scanner.at));
            // `jsonencode` writes an ampersand as an escape.
            goes_on = scanner.eat("&").or_else(|| scanner.eat("\\u0026")).is_some();
        }
        Self { options }
    }

    pub fn get(&self, name: &str) -> Option<&'a str> {
        self.options.iter().find(|(own, ..)| *own == name).map(|(_, value, _)| *value)
    }

    /// An option's value and its end, unless an option that may be a secret stands before it.
    pub fn shown(&self, name: &str) -> Option<(&'a str, usize)> {
        let mut plain = self.options.iter().take_while(|(own, ..)| PLAIN_OPTIONS.contains(own));
        plain.find(|(own, value, _)| *own == name && !value.is_empty()).map(|(_, value, end)| (*value, *end))
    }

    pub fn is_all_shown(&self) -> bool {
        self.options.iter().all(|(name, ..)| PLAIN_OPTIONS.contains(name))
    }
}

/// Passes over `#KEY#VERSION`, or over nothing. The key may be a template.
pub fn version_after_key<'a>(scanner: &mut Scanner<'a>) -> Option<&'a str> {
    scanner.attempt(|scanner| {
        scanner.after("#", "-_.${}", 1, 256)?;
        scanner.after("#", "-_", 1, 64)
    })
}

/// Whether a scheme's name begins here, and is not the end of a longer word.
pub fn begins_word(text: &str, at: usize) -> bool {
    let before = &text[..at];
    // A line break in nested JSON ends in a letter too.
    before.ends_with("\\n") || !before.bytes().next_back().is_some_and(|byte| within(byte, "_"))
}

/// Whether a name was cut short by a part that something else fills in.
pub fn is_template(scanner: &Scanner) -> bool {
    scanner.rest().trim_start_matches('/').starts_with(['*', '$', '{', '%', '<'])
}
