//! Looking for many values in one pass.
//!
//! An automaton of thousands of random texts takes longer to build than a scan takes, and does not fit in the cache.
//! So each position is first held against one bit for a value's first eight bytes.

use foldhash::HashMap;

use super::fields::SHORTEST_SECRET;
use super::spellings::{each_spelling, without_escapes};
use super::telling::is_random;

/// With this many bits for each value, one position in 256 passes the filter by chance.
const BITS_PER_VALUE: usize = 256;

/// It has no `Debug`, as it holds secrets.
#[derive(Default)]
pub struct ValueFinder {
    filter: Vec<u64>,
    /// For each beginning, the lengths of the values that have it. Longest first.
    lengths: HashMap<u64, Vec<usize>>,
    needles: HashMap<Box<[u8]>, Needle>,
    /// For each value, whether it is made of words.
    wordings: Vec<bool>,
}

struct Needle {
    /// `None` for a text that only hides a value which stands inside it.
    index: Option<usize>,
    /// Words can stand inside other words by chance.
    needs_boundary: bool,
}

impl ValueFinder {
    /// A value is known by its position. Of equal ones, the first counts, and one that is too short is never found.
    pub fn of<'v>(values: impl IntoIterator<Item = &'v str>) -> Self {
        Self::except_inside(values, [])
    }

    /// A value does not count where it is only a part of one of `covers`, as an old password can be of the new one.
    pub fn except_inside<'v>(
        values: impl IntoIterator<Item = &'v str>,
        covers: impl IntoIterator<Item = &'v str>,
    ) -> Self {
        let mut finder = Self::default();
        for (index, value) in values.into_iter().enumerate() {
            let text = telling_line(value);
            finder.wordings.push(!is_random(text));
            finder.add(text, Some(index));
            // A URL's query has a plus for each space.
            if text.contains(' ') {
                finder.add(&text.replace(' ', "+"), Some(index));
            }
        }
        covers.into_iter().for_each(|text| finder.add(text, None));
        finder.filter = vec![0; (finder.lengths.len() * BITS_PER_VALUE / 64).next_power_of_two().max(512)];
        for (beginning, lengths) in &mut finder.lengths {
            lengths.sort_unstable_by(|one, other| other.cmp(one));
            let (word, bit) = place_in_filter(*beginning, finder.filter.len());
            finder.filter[word] |= bit;
        }
        finder
    }

    /// Also finds words inside other words. That is for a value which is known to be a secret.
    pub fn also_inside_words(mut self) -> Self {
        self.needles.values_mut().for_each(|needle| needle.needs_boundary = false);
        self
    }

    pub fn is_empty(&self) -> bool {
        self.needles.is_empty()
    }

    pub(super) fn is_wording(&self, value: usize) -> bool {
        self.wordings[value]
    }

    /// The values that stand in the text in any spelling, each once.
    pub fn found_in(&self, text: &str) -> Vec<usize> {
        let mut found = Vec::new();
        if text.len() >= SHORTEST_SECRET && !self.is_empty() {
            each_spelling(text, &mut |spelling| self.search(spelling.as_bytes(), &mut found));
        }
        found.sort_unstable();
        found.dedup();
        found
    }

    /// Whether any string in this JSON text holds a value. It is far quicker than parsing the text.
    pub fn is_any_in_json(&self, json: &str) -> bool {
        let (bytes, mut start) = (json.as_bytes(), None);
        let (mut has_escapes, mut escaped) = (false, usize::MAX);
        for at in memchr::memchr2_iter(b'"', b'\\', bytes) {
            if at == escaped {
                continue;
            }
            if bytes[at] == b'\\' {
                (has_escapes, escaped) = (true, at + 1);
                continue;
            }
            let Some(first) = start.take() else {
                (start, has_escapes) = (Some(at + 1), false);
                continue;
            };
            let is_key = bytes.get(at + 1) == Some(&b':');
            if is_key || at - first < SHORTEST_SECRET {
                continue;
            }
            let unescaped = if has_escapes { without_escapes(&json[first..at]) } else { None };
            if !self.found_in(unescaped.as_deref().unwrap_or(&json[first..at])).is_empty() {
                return true;
            }
        }
        false
    }

    fn add(&mut self, text: &str, index: Option<usize>) {
        let Some(beginning) = text.as_bytes().first_chunk::<SHORTEST_SECRET>() else { return };
        let lengths = self.lengths.entry(u64::from_le_bytes(*beginning)).or_default();
        if !lengths.contains(&text.len()) {
            lengths.push(text.len());
        }
        self.needles.entry(text.as_bytes().into()).or_insert(Needle { index, needs_boundary: !is_random(text) });
    }

    fn search(&self, text: &[u8], found: &mut Vec<usize>) {
        let mut covered_until = 0;
        for (start, window) in text.array_windows::<SHORTEST_SECRET>().enumerate() {
            let beginning = u64::from_le_bytes(*window);
            let (word, bit) = place_in_filter(beginning, self.filter.len());
            if self.filter[word] & bit == 0 {
                continue;
            }
            for end in self.lengths.get(&beginning).into_iter().flatten().map(|length| start + length) {
                let Some(needle) = text.get(start..end).and_then(|part| self.needles.get(part)) else { continue };
                if end <= covered_until || (needle.needs_boundary && !stands_alone(text, start, end)) {
                    continue;
                }
                match needle.index {
                    Some(index) => found.push(index),
                    None => covered_until = end,
                }
            }
        }
    }
}

/// `words` is a power of two.
fn place_in_filter(beginning: u64, words: usize) -> (usize, u64) {
    let mixed = (beginning.wrapping_mul(0x9e37_79b9_7f4a_7c15) >> 32) as usize;
    ((mixed >> 6) & (words - 1), 1 << (mixed & 63))
}

fn stands_alone(text: &[u8], start: usize, end: usize) -> bool {
    let continues = |byte: &u8| byte.is_ascii_alphanumeric() || matches!(byte, b'-' | b'_');
    !text[..start].last().is_some_and(continues) && !text.get(end).is_some_and(continues)
}

/// YAML indents a key's lines, so one line stands for the key. Its first lines are the same in many keys.
fn telling_line(value: &str) -> &str {
    if !value.contains("PRIVATE KEY-----") {
        return value.trim();
    }
    let body = value.lines().skip_while(|line| !line.contains("PRIVATE KEY-----")).skip(1).map(str::trim);
    let lines = Vec::from_iter(body.take_while(|line| !line.starts_with("-----")).filter(|line| line.len() >= 40));
    lines.get(lines.len() * 2 / 3).copied().unwrap_or(value.trim())
}
