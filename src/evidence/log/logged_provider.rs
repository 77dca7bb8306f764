//! The provider configuration that one of Terraform's own errors names.

use super::loose_regex::captures;

/// Every part is within the alphabet of an address, so it is safe to show.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct LoggedProvider {
    /// Such as `module.db`. `None` for the root module.
    pub module: Option<String>,
    /// The host and the namespace. A state from before Terraform 0.13 has `-` for the namespace.
    pub origin: Option<String>,
    pub name: String,
    pub alias: Option<String>,
}

const SPELLINGS: &[&str] = &[
    r#"configuration at (?: (?<module> module \. [a-z0-9_.-]+ ) \. )? provider
       (?: \[" (?<origin> [a-z0-9.:-]+ / [a-z0-9_-]+ ) / | \. ) (?<name> [a-z0-9_-]+ ) (?: "\] )?
       (?: \. (?<alias> [a-z0-9_-]+ ) )? is required"#,
    r#"unqualified provider " (?<name> [a-z0-9_-]+ ) ""#,
];

/// This one has no words after it, so it is searched for in the text that still has its spaces.
const SOURCE: &str = r"(?<origin> [a-z0-9-]+ (?: \. [a-z0-9-]+ )+ / [a-z0-9_-]+ ) / (?<name> [a-z0-9_-]+ )";
const LEGACY_SOURCE: &str = r"(?<origin> [a-z0-9-]+ (?: \. [a-z0-9-]+ )+ / - ) / (?<name> [a-z0-9_-]+ )";

impl LoggedProvider {
    /// `squeezed` is `text` without its white space.
    pub(super) fn read(squeezed: &str, text: &str) -> Option<Self> {
        let in_sentence = SPELLINGS.iter().find_map(|spelling| captures(spelling, squeezed));
        let found = in_sentence.or_else(|| captures(LEGACY_SOURCE, text)).or_else(|| captures(SOURCE, text))?;
        let part = |group| found.name(group).map(|part| part.as_str().to_owned());
        Some(Self { module: part("module"), origin: part("origin"), name: part("name")?, alias: part("alias") })
    }
}
