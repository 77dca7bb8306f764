//! The forms in which a value can stand inside another text: escaped, URL-encoded, in base64, or in several of those.

use std::cell::Cell;
use std::io::Read;

use base64::Engine;
use base64::alphabet::STANDARD;
use base64::engine::{DecodePaddingMode, GeneralPurpose, GeneralPurposeConfig};
use percent_encoding::percent_decode_str;

use crate::state::Node;

/// A Kubernetes manifest can have a URL in JSON in base64 in YAML.
const MOST_LAYERS: usize = 4;
/// The shortest value that is followed, in base64.
const SHORTEST_BASE64: usize = 11;
/// For one text with all of its layers. User data is far smaller.
const MOST_UNPACKED_BYTES: u64 = 4 << 20;
const GZIP_IN_BASE64: &str = "H4sI";

/// For each byte, in the standard alphabet or in the one for URLs. Every string of a state goes through this.
const IS_BASE64: [bool; 256] = {
    let (mut table, mut byte) = ([false; 256], 0_u8);
    while byte.is_ascii() {
        table[byte as usize] = byte.is_ascii_alphanumeric() || matches!(byte, b'+' | b'/' | b'-' | b'_');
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

/// Visits the text, and what each layer of encoding in it stands for.
pub(super) fn each_spelling(text: &str, visit: &mut dyn FnMut(&str)) {
    descend(text, MOST_LAYERS, &Cell::new(MOST_UNPACKED_BYTES), visit);
}

/// Whether `part` stands in `text`, in any spelling.
pub fn holds(text: &str, part: &str) -> bool {
    let mut is_inside = false;
    each_spelling(text, &mut |spelling| is_inside |= spelling.contains(part));
    is_inside
}

/// The same, for any text in an attribute or an instance.
pub fn stands_in(values: &Node, part: &str) -> bool {
    let mut is_inside = false;
    values.leaves(&mut |_, leaf, _| is_inside |= leaf.as_str().is_some_and(|text| holds(text, part)));
    is_inside
}

fn descend(text: &str, layers_left: usize, room: &Cell<u64>, visit: &mut dyn FnMut(&str)) {
    visit(text);
    let Some(layers_left) = layers_left.checked_sub(1) else { return };
    // Most texts have no escape of any kind, and one search shows that.
    if memchr::memchr3(b'%', b'\'', b'\\', text.as_bytes()).is_none() {
        return each_in_base64(text, room, &mut |decoded| descend(decoded, layers_left, room, visit));
    }
    if text.contains('%') {
        let decoded = percent_decode_str(text).decode_utf8_lossy();
        if decoded.len() != text.len() {
            descend(&decoded, layers_left, room, visit);
        }
    }
    // Between YAML's single quotes, only the quote itself is escaped.
    if text.contains("''") {
        visit(&text.replace("''", "'"));
    }
    // Base64 survives the removal of escapes, so it is looked for only in the last of those layers.
    match without_escapes(text) {
        Some(unescaped) => descend(&unescaped, layers_left, room, visit),
        None => each_in_base64(text, room, &mut |decoded| descend(decoded, layers_left, room, visit)),
    }
}

/// One layer less of the escapes of JSON, of YAML and of a shell's double quotes. `None` where it has none.
pub(super) fn without_escapes(text: &str) -> Option<String> {
    if !text.contains('\\') {
        return None;
    }
    let (mut plain, mut rest) = (String::with_capacity(text.len()), text);
    while let Some((before, after)) = rest.split_once('\\') {
        plain.push_str(before);
        let Some((character, length)) = escaped_character(after) else { return Some(plain) };
        plain.push(character);
        rest = &after[length..];
    }
    Some(plain + rest)
}

/// What the text after a backslash stands for, and how long that escape is.
fn escaped_character(text: &str) -> Option<(char, usize)> {
    let unit = |at: usize| u16::from_str_radix(text.get(at..at + 4)?, 16).ok();
    Some(match text.chars().next()? {
        'n' => ('\n', 1),
        'r' => ('\r', 1),
        't' => ('\t', 1),
        'u' => match char::decode_utf16(unit(1).into_iter().chain(unit(7))).next() {
            Some(Ok(character)) => (character, 6 * character.len_utf16() - 1),
            _ => ('u', 1),
        },
        other => (other, other.len_utf8()),
    })
}

fn each_in_base64(text: &str, room: &Cell<u64>, visit: &mut dyn FnMut(&str)) {
    let is_base64 = |byte: &u8| IS_BASE64[usize::from(*byte)];
    let runs = text.as_bytes().split(|byte| !is_base64(byte)).filter(|run| run.len() >= SHORTEST_BASE64);
    let mut has_several_lines = false;
    for run in runs {
        if let Some(decoded) = text_in_base64(run, room) {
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
        if let Some(decoded) = text_in_base64(&block.concat(), room) {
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
    let (start, mut decoded_start) = (run.first_chunk::<8>()?.each_ref().map(standard), [0; 6]);
    BASE64.decode_slice(start, &mut decoded_start).ok()?;
    let is_text = std::str::from_utf8(&decoded_start).err().is_none_or(|error| error.error_len().is_none());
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
