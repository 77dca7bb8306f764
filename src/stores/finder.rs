//! Finds references in any text: one search for every store's anchors, then that store's parser.

use std::borrow::Cow;
use std::sync::LazyLock;

use aho_corasick::{AhoCorasick, MatchKind};

use super::{Reference, aws, azure, google};
use crate::state::{Node, Span};

pub struct Found {
    /// The reference as it is written, and nothing around it.
    pub text: String,
    pub reference: Reference,
}

/// Reads the reference around the anchor at a byte. The attributes supply what a bare name leaves out.
pub(super) type Parser = fn(text: &str, at: usize, attributes: Option<&Node>) -> Option<(Span, Reference)>;

/// Words that show an instance to be worth parsing, though no reference begins at them.
const HINTS: &[&str] = &["vault", "kms", "secrets_manager", "parameter_store"];

struct Anchors {
    parsers: Vec<Parser>,
    exact: AhoCorasick,
    with_hints: AhoCorasick,
}

static ANCHORS: LazyLock<Option<Anchors>> = LazyLock::new(|| {
    let (words, parsers): (Vec<_>, Vec<_>) =
        [azure::ANCHORS, aws::ANCHORS, google::ANCHORS].concat().into_iter().unzip();
    let build = |words: &[&str]| AhoCorasick::builder().match_kind(MatchKind::LeftmostFirst).build(words).ok();
    // In raw JSON a slash may be escaped, so hints stop short of one.
    let unhinted = words.iter().filter(|word| !HINTS.iter().any(|hint| word.contains(hint)));
    let hints: Vec<_> = unhinted.map(|word| word.trim_end_matches(['/', '"'])).chain(HINTS.iter().copied()).collect();
    Some(Anchors { parsers, exact: build(&words)?, with_hints: build(&hints)? })
});

/// Searches a lower-cased copy, which is several times faster than a search that ignores case.
#[derive(Default)]
pub(super) struct Finder {
    lowered: Vec<u8>,
}

impl Finder {
    fn lower(&mut self, text: &str) -> &[u8] {
        self.lowered.clear();
        self.lowered.extend_from_slice(text.as_bytes());
        self.lowered.make_ascii_lowercase();
        &self.lowered
    }

    pub fn is_worth_parsing(&mut self, json: &str) -> bool {
        ANCHORS.as_ref().is_some_and(|anchors| anchors.with_hints.is_match(self.lower(json)))
    }

    pub fn find(&mut self, text: &str, attributes: Option<&Node>) -> Vec<Found> {
        const SHORTEST: usize = 16;
        let Some(anchors) = ANCHORS.as_ref().filter(|_| text.len() >= SHORTEST) else { return Vec::new() };
        let text = if text.contains('\\') { Cow::Owned(text.replace("\\/", "/")) } else { Cow::Borrowed(text) };
        let (mut found, mut end) = (Vec::new(), 0);
        for anchor in anchors.exact.find_iter(self.lower(&text)) {
            if anchor.start() >= end
                && let Some((span, reference)) = anchors.parsers[anchor.pattern()](&text, anchor.start(), attributes)
            {
                end = span.end;
                found.push(Found { text: text[span].to_owned(), reference });
            }
        }
        found
    }
}

pub fn find_references(text: &str) -> Vec<Found> {
    Finder::default().find(text, None)
}
