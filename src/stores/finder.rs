//! Finds references in any text: one search for every store's anchors, then that store's parser.

use std::borrow::Cow;
use std::sync::LazyLock;

use aho_corasick::{AhoCorasick, MatchKind};
use memchr::memmem;

use super::{Reference, Store};
use crate::state::{Node, Span};

pub struct FoundReference {
    /// The reference as it is written, and nothing around it.
    pub text: String,
    pub reference: Reference,
}

/// Reads the reference around the anchor at a byte. The attributes supply what a bare name leaves out.
pub type Parser = fn(text: &str, at: usize, attributes: Option<&Node>) -> Option<(Span, Reference)>;

struct Anchors {
    parsers: Vec<Parser>,
    exact: AhoCorasick,
    with_hints: AhoCorasick,
    escaped_slash: memmem::Finder<'static>,
}

static ANCHORS: LazyLock<Anchors> = LazyLock::new(|| {
    let (words, parsers): (Vec<_>, Vec<_>) = Store::ALL.iter().flat_map(|store| store.anchors()).copied().unzip();
    let hints: Vec<_> = Store::ALL.iter().flat_map(|store| store.hint_words()).copied().collect();
    let unhinted = words.iter().filter(|word| !hints.iter().any(|hint| word.contains(hint)));
    // In raw JSON a slash may be escaped, so these words stop short of one.
    let with_hints: Vec<_> = unhinted.map(|word| word.trim_end_matches(['/', '"'])).chain(hints.clone()).collect();
    Anchors {
        parsers,
        exact: searcher(&words),
        with_hints: searcher(&with_hints),
        escaped_slash: memmem::Finder::new("\\/"),
    }
});

#[allow(clippy::expect_used, reason = "without a searcher, every state would seem to have no consumers")]
fn searcher(words: &[&str]) -> AhoCorasick {
    AhoCorasick::builder().match_kind(MatchKind::LeftmostFirst).build(words).expect("a few constant words fit")
}

/// Searches a lower-cased copy, which is several times faster than a search that ignores case.
#[derive(Default)]
pub(super) struct Finder {
    lowered: Vec<u8>,
}

impl Finder {
    fn lower(&mut self, text: &str) -> &[u8] {
        self.lowered.clear();
        self.lowered.extend(text.as_bytes().iter().map(u8::to_ascii_lowercase));
        &self.lowered
    }

    pub fn is_worth_parsing(&mut self, json: &str) -> bool {
        ANCHORS.with_hints.is_match(self.lower(json))
    }

    pub fn find(&mut self, text: &str, attributes: Option<&Node>) -> Vec<FoundReference> {
        const SHORTEST: usize = 12;
        if text.len() < SHORTEST {
            return Vec::new();
        }
        let anchors = &*ANCHORS;
        let has_escaped_slash = anchors.escaped_slash.find(text.as_bytes()).is_some();
        let text = if has_escaped_slash { Cow::Owned(text.replace("\\/", "/")) } else { Cow::Borrowed(text) };
        let (mut found, mut end) = (Vec::new(), 0);
        for anchor in anchors.exact.find_iter(self.lower(&text)) {
            if anchor.start() >= end
                && let Some((span, reference)) = anchors.parsers[anchor.pattern()](&text, anchor.start(), attributes)
            {
                end = span.end;
                found.push(FoundReference { text: text[span].to_owned(), reference });
            }
        }
        found
    }
}

pub fn find_references(text: &str) -> Vec<FoundReference> {
    Finder::default().find(text, None)
}
