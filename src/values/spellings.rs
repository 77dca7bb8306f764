//! The forms in which a value can stand inside another text: escaped, URL-encoded, in base64, or in several of those.

use std::cell::Cell;
use std::io::Read;

use base64::Engine;
use base64::alphabet::STANDARD;
use base64::engine::{DecodePaddingMode, GeneralPurpose, GeneralPurposeConfig};
use percent_encoding::percent_decode_str;

use super::fields::SHORTEST_SECRET;
use crate::state::{Node, without_escapes};
use crate::stores::long_runs;

/// A Kubernetes manifest can have a URL in JSON in base64 in YAML.
const MOST_LAYERS: usize = 4;
/// No gzip file is shorter, in base64, though what it holds can be longer.
const SHORTEST_PACKED: usize = 24;
/// For one text with all of its layers. User data is far smaller.
const MOST_UNPACKED_BYTES: u64 = 4 << 20;
const GZIP_IN_BASE64: &str = "H4sI";

const NO_DIGIT: u8 = u8::MAX;
/// Each byte's value as a digit of base64, in the standard alphabet or in the one for URLs.
/// Every string of a state goes through this.
const DIGITS: [u8; 256] = {
    let (mut table, mut byte) = ([NO_DIGIT; 256], 0_u8);
    while byte.is_ascii() {
        table[byte as usize] = match byte {
            b'A'..=b'Z' => byte - b'A',
            b'a'..=b'z' => byte - b'a' + 26,
            b'0'..=b'9' => byte - b'0' + 52,
            b'+' | b'-' => 62,
            b'/' | b'_' => 63,
            _ => NO_DIGIT,
        };
        byte += 1;
    }
    table
};

const BASE64: GeneralPurpose = GeneralPurpose::new(
    &STANDARD,
    GeneralPurposeConfig::new()
        .with_decode_padding_mode(DecodePaddingMode::Indifferent)
        .with_decode_allow_trailing_bits(true),
);

/// What is carried through all layers of one text.
struct Limits {
    /// A shorter run of base64 cannot hold what is looked for.
    shortest_run: usize,
    room_to_unpack: Cell<u64>,
}

/// Visits the text, and what each layer of encoding in it stands for. It leaves out what is too short to hold
/// `shortest` bytes.
pub(super) fn each_spelling(text: &str, shortest: usize, visit: &mut dyn FnMut(&str)) {
    let shortest_run = (4 * shortest.max(SHORTEST_SECRET)).div_ceil(3).min(SHORTEST_PACKED);
    descend(text, MOST_LAYERS, &Limits { shortest_run, room_to_unpack: Cell::new(MOST_UNPACKED_BYTES) }, visit);
}

/// The fewest bytes in which a value of this length can be spelled.
pub(super) fn shortest_spelling(length: usize) -> usize {
    length.min(SHORTEST_PACKED)
}

/// Whether `part` stands in `text`, in any spelling.
pub fn holds(text: &str, part: &str) -> bool {
    let mut is_inside = false;
    each_spelling(text, part.len(), &mut |spelling| is_inside |= spelling.contains(part));
    is_inside
}

/// The same, for any text in an attribute or an instance.
pub fn stands_in(values: &Node, part: &str) -> bool {
    let mut is_inside = false;
    values.leaves(&mut |_, leaf, _| is_inside |= leaf.as_str().is_some_and(|text| holds(text, part)));
    is_inside
}

fn descend(text: &str, layers_left: usize, limits: &Limits, visit: &mut dyn FnMut(&str)) {
    visit(text);
    let Some(layers_left) = layers_left.checked_sub(1) else { return };
    // Most texts have no escape of any kind, and one search shows that.
    if memchr::memchr3(b'%', b'\'', b'\\', text.as_bytes()).is_none() {
        return each_in_base64(text, limits, &mut |decoded| descend(decoded, layers_left, limits, visit));
    }
    if text.contains('%') {
        let decoded = percent_decode_str(text).decode_utf8_lossy();
        if decoded.len() != text.len() {
            descend(&decoded, layers_left, limits, visit);
        }
    }
    // Between YAML's single quotes, only the quote itself is escaped.
    if text.contains("''") {
        visit(&text.replace("''", "'"));
    }
    // Base64 survives the removal of escapes, so it is looked for only in the last of those layers.
    match without_escapes(text) {
        Some(unescaped) => descend(&unescaped, layers_left, limits, visit),
        None => each_in_base64(text, limits, &mut |decoded| descend(decoded, layers_left, limits, visit)),
    }
}

fn each_in_base64(text: &str, limits: &Limits, visit: &mut dyn FnMut(&str)) {
    let is_base64 = |byte: &u8| DIGITS[usize::from(*byte)] != NO_DIGIT;
    let runs = long_runs(text, limits.shortest_run, |byte| is_base64(&byte)).map(str::as_bytes);
    let mut has_several_lines = false;
    for run in runs {
        if let Some(decoded) = text_in_base64(run, &limits.room_to_unpack) {
            has_several_lines |= run.len() >= 60 && run.len() < text.trim().len();
            visit(&decoded);
        }
    }
    // The `base64` program breaks its output into lines.
    if memchr::memchr(b'\n', text.as_bytes()).is_none() || (!has_several_lines && !text.contains(GZIP_IN_BASE64)) {
        return;
    }
    let lines = Vec::from_iter(text.lines().map(|line| line.trim().trim_end_matches('=').as_bytes()));
    for block in lines.split(|line| line.is_empty() || !line.iter().all(is_base64)).filter(|block| block.len() > 1) {
        if let Some(decoded) = text_in_base64(&block.concat(), &limits.room_to_unpack) {
            visit(&decoded);
        }
    }
}

/// `None` unless it stands for text. Most runs are words and ids, which the first few characters show.
fn text_in_base64(run: &[u8], room: &Cell<u64>) -> Option<String> {
    let standard = |byte: &u8| match byte {
        b'-' => b'+',
        b'_' => b'/',
        other => *other,
    };
    let is_packed = run.starts_with(GZIP_IN_BASE64.as_bytes());
    let start = run.first_chunk::<8>()?.iter().fold(0, |bits, &byte| bits << 6 | u64::from(DIGITS[usize::from(byte)]));
    let is_text = std::str::from_utf8(&start.to_be_bytes()[2..]).err().is_none_or(|error| error.error_len().is_none());
    if !is_packed && !is_text {
        return None;
    }
    let bytes = BASE64.decode(Vec::from_iter(run.iter().map(standard))).ok()?;
    if !is_packed {
        return String::from_utf8(bytes).ok();
    }
    let mut unpacked = Vec::new();
    let outcome = flate2::read::GzDecoder::new(&bytes[..]).take(room.get()).read_to_end(&mut unpacked);
    room.set(room.get() - unpacked.len() as u64);
    outcome.ok()?;
    Some(String::from_utf8_lossy(&unpacked).into_owned())
}
