//! Finds the places in a log that are worth unwrapping. A debug log has very few.

use std::sync::LazyLock;

use aho_corasick::Anchored;
use aho_corasick::automaton::Automaton;
use aho_corasick::dfa::DFA;

use super::pattern::squeeze;
use super::{message, progress, shape};

/// The heading of an error, as text and as JSON. It finds those whose own words a wrapper has cut in two.
const HEADINGS: &[&str] = &["error:", "severity"];

/// How far above an error's telling words its beginning may lie.
const LINES_BEFORE: usize = 8;

static ANCHORS: LazyLock<Option<DFA>> = LazyLock::new(|| {
    let signs = shape::all().flat_map(|shape| shape.signs);
    let words = HEADINGS.iter().chain(progress::ANCHORS).chain(signs).map(|words| squeeze(words));
    DFA::builder().ascii_case_insensitive(true).prefilter(false).build(words).ok()
});

pub struct Excerpt {
    /// The start of a line.
    pub start: usize,
    /// The anchor's last byte.
    pub anchor: usize,
}

/// The next excerpt at or after `from`, which is the start of a line.
pub fn next(text: &str, from: usize) -> Option<Excerpt> {
    let anchors = ANCHORS.as_ref()?;
    let bytes = text.as_bytes().get(from..)?;
    let mut state = anchors.start_state(Anchored::No).ok()?;
    // Stepping by hand passes over white space and frames, wherever they fall.
    let at = bytes.iter().position(|&byte| {
        byte.is_ascii_graphic() && {
            state = anchors.next_state(Anchored::No, state, byte);
            anchors.is_match(state)
        }
    })?;
    let is_sign = anchors.match_pattern(state, 0).as_usize() >= HEADINGS.len() + progress::ANCHORS.len();
    let mut start = at;
    let line_breaks =
        memchr::memrchr2_iter(b'\n', b'\r', &bytes[..at]).filter(|&end| !bytes[end..].starts_with(b"\r\n"));
    for line_start in line_breaks.map(|end| end + 1).chain([0]).take(1 + if is_sign { LINES_BEFORE } else { 1 }) {
        let line = text.get(from + line_start..from + start)?;
        start = line_start;
        if message::level(line).is_some() {
            break;
        }
    }
    Some(Excerpt { start: from + start, anchor: from + at })
}

/// The line that starts at `start`, and where the next one does.
pub fn line_at(text: &str, start: usize) -> Option<(&str, usize)> {
    let rest = text.get(start..).filter(|rest| !rest.is_empty())?;
    let length = memchr::memchr2(b'\n', b'\r', rest.as_bytes()).unwrap_or(rest.len());
    let line_break = if rest[length..].starts_with("\r\n") { 2 } else { 1 };
    Some((&rest[..length], start + length + line_break))
}
