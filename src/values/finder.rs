//! Looking for many values in one pass.
//!
//! An automaton of thousands of random texts takes longer to build than a scan takes, and does not fit in the cache.
//! So eight bytes of the text are first held against one bit, and only at every few positions.

use foldhash::{HashMap, HashSet};

use super::fields::SHORTEST_SECRET;
use super::spellings::{each_spelling, shortest_spelling};
use super::telling::is_random;
use crate::state::{any_string_value, without_escapes};

/// The most positions that a search moves on at a time.
const LONGEST_STRIDE: usize = 8;

/// It has no `Debug`, as it holds secrets.
#[derive(Default)]
pub struct ValueFinder {
    /// The length of the shortest value.
    shortest: usize,
    /// Each value is so long that a search with this stride meets eight whole bytes of it.
    stride: usize,
    /// Each eight bytes that such a search can meet first.
    samples: Filter,
    beginnings: Filter,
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
        let (values, mut finder) = (values.into_iter(), Self::default());
        finder.lengths.reserve(values.size_hint().0);
        finder.needles.reserve(values.size_hint().0);
        for (index, value) in values.enumerate() {
            let text = telling_line(value);
            let is_wording = !is_random(text);
            finder.wordings.push(is_wording);
            finder.add(text, Needle { index: Some(index), needs_boundary: is_wording });
            // A URL's query has a plus for each space.
            if text.contains(' ') {
                let query = text.replace(' ', "+");
                finder.add(&query, Needle { index: Some(index), needs_boundary: !is_random(&query) });
            }
        }
        for text in covers {
            finder.add(text, Needle { index: None, needs_boundary: !is_random(text) });
        }
        finder.lengths.values_mut().for_each(|lengths| lengths.sort_unstable_by(|one, other| other.cmp(one)));
        finder.shortest = finder.needles.keys().map(|text| text.len()).min().unwrap_or(SHORTEST_SECRET);
        finder.stride = LONGEST_STRIDE.min(finder.shortest + 1 - SHORTEST_SECRET);
        let samples = finder.needles.keys().flat_map(|text| text.array_windows().take(finder.stride));
        finder.samples = Filter::of(finder.needles.len() * finder.stride, samples.copied().map(u64::from_le_bytes));
        finder.beginnings = Filter::of(finder.lengths.len(), finder.lengths.keys().copied());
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
        if text.len() >= shortest_spelling(self.shortest) && !self.is_empty() {
            each_spelling(text, self.shortest, &mut |spelling| self.search(spelling.as_bytes(), &mut found));
        }
        found.sort_unstable();
        found.dedup();
        found
    }

    /// Whether any string in this JSON text holds a value. It is far quicker than parsing the text.
    pub fn is_any_in_json(&self, json: &str) -> bool {
        self.is_any_in_json_beyond(json, &mut HashSet::default())
    }

    /// The same, but the strings in `clean` are passed over, and it gains each that holds no value.
    /// Four in five strings of a state repeat a nearby one.
    pub(super) fn is_any_in_json_beyond<'j>(&self, json: &'j str, clean: &mut HashSet<&'j str>) -> bool {
        any_string_value(json, |spelled| {
            if spelled.len() < shortest_spelling(self.shortest) || !clean.insert(spelled) {
                return false;
            }
            let is_found = !self.found_in(without_escapes(spelled).as_deref().unwrap_or(spelled)).is_empty();
            if is_found {
                clean.remove(spelled);
            }
            is_found
        })
    }

    fn add(&mut self, text: &str, needle: Needle) {
        let Some(beginning) = text.as_bytes().first_chunk::<SHORTEST_SECRET>() else { return };
        let lengths = self.lengths.entry(u64::from_le_bytes(*beginning)).or_default();
        if !lengths.contains(&text.len()) {
            lengths.push(text.len());
        }
        self.needles.entry(text.as_bytes().into()).or_insert(needle);
    }

    fn search(&self, text: &[u8], found: &mut Vec<usize>) {
        let eight_at = |at: usize| Some(u64::from_le_bytes(*text.get(at..)?.first_chunk::<SHORTEST_SECRET>()?));
        let (mut at, mut covered_until) = (0, 0);
        while let Some(sample) = eight_at(at) {
            if self.samples.may_have(sample) {
                for start in (at + 1).saturating_sub(self.stride)..=at {
                    if let Some(beginning) = eight_at(start).filter(|&it| self.beginnings.may_have(it)) {
                        self.find_at(text, (start, beginning), &mut covered_until, found);
                    }
                }
            }
            at += self.stride;
        }
    }

    fn find_at(
        &self,
        text: &[u8],
        (start, beginning): (usize, u64),
        covered_until: &mut usize,
        found: &mut Vec<usize>,
    ) {
        for end in self.lengths.get(&beginning).into_iter().flatten().map(|length| start + length) {
            let Some(needle) = text.get(start..end).and_then(|part| self.needles.get(part)) else { continue };
            if end <= *covered_until || (needle.needs_boundary && !stands_alone(text, start, end)) {
                continue;
            }
            match needle.index {
                Some(index) => found.push(index),
                None => *covered_until = end,
            }
        }
    }
}

/// A set that has one bit for each member. About one in a hundred others seems to be a member too.
#[derive(Default)]
struct Filter(Vec<u64>);

impl Filter {
    fn of(count: usize, members: impl Iterator<Item = u64>) -> Self {
        let mut filter = Self(vec![0; count.next_power_of_two().max(512)]);
        for member in members {
            let (word, bit) = filter.place_of(member);
            filter.0[word] |= bit;
        }
        filter
    }

    fn may_have(&self, member: u64) -> bool {
        let (word, bit) = self.place_of(member);
        self.0[word] & bit != 0
    }

    fn place_of(&self, member: u64) -> (usize, u64) {
        let mixed = (member.wrapping_mul(0x9e37_79b9_7f4a_7c15) >> 32) as usize;
        ((mixed >> 6) & (self.0.len() - 1), 1 << (mixed & 63))
    }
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
