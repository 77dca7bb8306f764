//! Finds the places in a log that are worth unwrapping. A debug log has very few.

use std::sync::LazyLock;

use aho_corasick::Anchored;
use aho_corasick::automaton::Automaton;
use aho_corasick::dfa::DFA;

use super::loose_regex::squeeze;
use super::{catalog, message, plan_text, progress};

/// The heading of an error, as text and as JSON. It finds those whose own words a wrapper has cut in two.
const HEADINGS: &[&str] = &["error:", "severity", "occurred:"];

/// How far above an error's telling words its beginning may lie.
const LINES_BEFORE: usize = 8;

struct Anchor {
    lines_before: usize,
    /// The anchor counts even in a debug entry that reports no failure.
    logged: bool,
}

static ANCHORS: LazyLock<Option<(DFA, Vec<Anchor>)>> = LazyLock::new(|| {
    let anchor = |words: &&str, lines_before, logged| (squeeze(words), Anchor { lines_before, logged });
    let starts =
        HEADINGS.iter().chain(progress::ANCHORS).chain(plan_text::ANCHORS).map(|words| anchor(words, 1, false));
    let signs = catalog::patterns()
        .flat_map(|pattern| pattern.signs.iter().map(move |sign| anchor(sign, LINES_BEFORE, pattern.logged)));
    let (words, anchors): (Vec<_>, Vec<_>) = starts.chain(signs).unzip();
    Some((DFA::builder().ascii_case_insensitive(true).prefilter(false).build(words).ok()?, anchors))
});

pub struct Excerpt {
    /// The start of a line.
    pub start: usize,
    /// The anchor's last byte.
    pub anchor: usize,
}

/// The next excerpt at or after `from`, which is the start of a line.
pub fn next(text: &str, from: usize) -> Option<Excerpt> {
    let (search, anchors) = ANCHORS.as_ref()?;
    let mut state = search.start_state(Anchored::No).ok()?;
    let (mut at, mut line_end, mut is_chatter) = (from, from, false);
    loop {
        // Stepping by hand passes over white space and frames, wherever they fall.
        at += text.as_bytes().get(at..)?.iter().position(|&byte| {
            byte.is_ascii_graphic() && {
                state = search.next_state(Anchored::No, state, byte);
                search.is_match(state)
            }
        })?;
        if at >= line_end {
            let (line, next) = line_at(text, line_starts(text, line_end, at).next()?)?;
            (line_end, is_chatter) = (next, self::is_chatter(line));
        }
        let mut found = (0..search.match_len(state)).map(|n| &anchors[search.match_pattern(state, n).as_usize()]);
        if let Some(anchor) = found.find(|anchor| anchor.logged || !is_chatter) {
            let starts = || line_starts(text, from, at).take(1 + anchor.lines_before);
            let entry =
                starts().find(|&start| line_at(text, start).and_then(|(line, _)| message::level(line)).is_some());
            return Some(Excerpt { start: entry.or_else(|| starts().last())?, anchor: at });
        }
        at += 1;
    }
}

/// A debug entry below the level of an error, with no line of Terraform's own output wrapped in it.
fn is_chatter(line: &str) -> bool {
    let head = &line[..line.floor_char_boundary(message::HEAD)];
    message::level(line).is_some_and(|level| level != "ERROR")
        && !["Error:", "│", "\"msg\"", "\"@message\""].iter().any(|mark| head.contains(mark))
}

/// The starts of the lines from the one that holds `at` back to the one at `from`.
fn line_starts(text: &str, from: usize, at: usize) -> impl Iterator<Item = usize> {
    let bytes = &text.as_bytes()[from..at];
    let ends = memchr::memrchr2_iter(b'\n', b'\r', bytes).filter(|&end| !bytes[end..].starts_with(b"\r\n"));
    ends.map(move |end| from + end + 1).chain([from])
}

/// The line that starts at `start`, and where the next one does.
pub fn line_at(text: &str, start: usize) -> Option<(&str, usize)> {
    let rest = text.get(start..).filter(|rest| !rest.is_empty())?;
    let length = memchr::memchr2(b'\n', b'\r', rest.as_bytes()).unwrap_or(rest.len());
    let line_break = if rest[length..].starts_with("\r\n") { 2 } else { 1 };
    Some((&rest[..length], start + length + line_break))
}
