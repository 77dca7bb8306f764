//! What Terraform marks as sensitive.

use aho_corasick::{AhoCorasick, AhoCorasickKind};
use foldhash::HashSet;

use super::{Node, Path, State};

/// A shorter secret, such as `true`, would be found inside other words by chance.
const SHORTEST_PART: usize = 6;
/// No text that tfmend shows is longer.
const LONGEST_TEXT: usize = 2048;

/// The marked paths of one instance or output. A step that cannot be read matches anything.
pub struct SensitivePaths(Vec<Vec<Option<String>>>);

/// Secret texts, to be recognised wherever else they stand. It has no `Debug`.
pub struct SecretTexts {
    whole: HashSet<Box<str>>,
    parts: Option<AhoCorasick>,
}

impl SensitivePaths {
    pub fn of_instance(state: &State, instance: usize) -> Self {
        let step =
            |step: &Node| step.get("value").as_plain().or(step.get("value").get("value").as_plain()).map(str::to_owned);
        let marks = state.node(&state.instances[instance].sensitive_paths.get());
        Self(marks.items().iter().map(|path| path.items().iter().map(step).collect()).collect())
    }

    pub fn of_output(output: &Node) -> Self {
        let is_marked = output.get("sensitive").as_plain() == Some("true");
        Self(is_marked.then(|| vec![Some("value".to_owned())]).into_iter().collect())
    }

    /// How many steps lead to the outermost marked value that holds this one.
    pub fn depth_of(&self, path: &Path) -> Option<usize> {
        let steps = if self.0.is_empty() { return None } else { path.steps() };
        let covers =
            |mark: &&Vec<Option<String>>| mark.iter().zip(&steps).all(|(a, b)| a.as_ref().is_none_or(|a| a == b));
        self.0.iter().filter(covers).map(Vec::len).min()
    }
}

impl SecretTexts {
    pub fn of(texts: impl Iterator<Item = Box<str>>) -> Self {
        Self::with_parts(texts, |_| true)
    }

    /// A text that `may_be_part` refuses is recognised only where it stands alone.
    pub fn with_parts(texts: impl Iterator<Item = Box<str>>, may_be_part: fn(&str) -> bool) -> Self {
        let whole: HashSet<_> = texts.filter(|text| (1..=LONGEST_TEXT).contains(&text.len())).collect();
        let parts =
            whole.iter().filter(|text| text.len() >= SHORTEST_PART && may_be_part(text)).map(|text| text.as_bytes());
        Self { parts: AhoCorasick::builder().kind(Some(AhoCorasickKind::ContiguousNFA)).build(parts).ok(), whole }
    }

    pub fn texts(&self) -> impl Iterator<Item = &str> {
        self.whole.iter().map(|text| &**text)
    }

    pub fn are_in(&self, text: &str) -> bool {
        self.whole.contains(text) || self.parts.as_ref().is_none_or(|parts| parts.is_match(text))
    }
}
