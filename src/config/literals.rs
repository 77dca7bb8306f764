//! A file's string literals, indexed by their words, so that a search does not read the whole file.

use std::ops::Range;
use std::sync::OnceLock;

use foldhash::HashMap;

/// A word is indexed by its end, as what is searched for can begin in the middle of a word.
const WORD_END: usize = 8;

#[derive(Default)]
pub struct Literals {
    /// Each one's offset in the file, and its text in lower case.
    all: Vec<(usize, String)>,
    index: OnceLock<WordIndex>,
}

/// Both hold positions in `all`, in the order of the file.
struct WordIndex {
    every: Vec<usize>,
    by_word_end: HashMap<Box<str>, Vec<usize>>,
}

impl Literals {
    pub fn add(&mut self, offset: usize, text: &str) {
        self.all.push((offset, text.to_ascii_lowercase()));
    }

    /// The offsets of those within `span` that hold `needle`, in order. `versions/1` is not found in `versions/12`.
    pub fn find<'a>(&'a self, needle: &str, span: Range<usize>) -> impl Iterator<Item = usize> + use<'a> {
        let (needle, index) = (needle.to_ascii_lowercase(), self.index.get_or_init(|| self.indexed()));
        let whole_words = words(&needle).enumerate().filter(|(place, word)| *place > 0 || word.len() >= WORD_END);
        let lists = whole_words.map(|(_, word)| index.by_word_end.get(end_of(word)).map_or(&[][..], Vec::as_slice));
        let candidates = lists.min_by_key(|list| list.len()).unwrap_or(&index.every);
        let first = candidates.partition_point(|&it| self.all[it].0 < span.start);
        let within = candidates[first..].iter().map(|&it| &self.all[it]).take_while(move |(at, _)| *at < span.end);
        within.filter(move |(_, text)| holds(text, &needle)).map(|(offset, _)| *offset)
    }

    fn indexed(&self) -> WordIndex {
        let mut index = WordIndex { every: (0..self.all.len()).collect(), by_word_end: HashMap::default() };
        index.every.sort_by_key(|&it| self.all[it].0);
        for &literal in &index.every {
            for word in words(&self.all[literal].1) {
                let list = index.by_word_end.entry(end_of(word).into()).or_default();
                list.extend((list.last() != Some(&literal)).then_some(literal));
            }
        }
        index
    }
}

fn words(text: &str) -> impl Iterator<Item = &str> {
    text.split(|c: char| !c.is_ascii_alphanumeric()).filter(|word| !word.is_empty())
}

fn end_of(word: &str) -> &str {
    &word[word.len().saturating_sub(WORD_END)..]
}

fn holds(text: &str, needle: &str) -> bool {
    let ends_in_word = needle.ends_with(|last: char| last.is_ascii_alphanumeric());
    let goes_on = |rest: &str| rest.starts_with(|next: char| next.is_ascii_alphanumeric() || "-_".contains(next));
    !needle.is_empty()
        && text.match_indices(needle).any(|(at, _)| !(ends_in_word && goes_on(&text[at + needle.len()..])))
}
