//! Fitting lines to a width, in terminal columns.

use unicode_width::{UnicodeWidthChar, UnicodeWidthStr};

use crate::render::{Line, Tone};
use crate::state::{Address, Key};

pub use crate::render::wrapping::{mapped, width, wrapped};

/// Of the text around a difference, this much stays before the difference itself is cut.
const LEAST_CONTEXT: usize = 8;

pub fn padded(line: Line, columns: usize) -> Line {
    let gap = columns.saturating_sub(width(&line));
    line.with(Tone::Plain, " ".repeat(gap))
}

/// `left`, shortened as needed, with `right` at the far end.
pub fn spread(left: &Line, right: &Line, columns: usize) -> Line {
    let room = columns.saturating_sub(width(right));
    Line::joined(padded(shortened(left, room.saturating_sub(1)), room), right)
}

/// Fits the line by cutting the middle out of its longest spans. The parts that mark a difference are cut last.
pub fn shortened(line: &Line, columns: usize) -> Line {
    if width(line) <= columns {
        return line.clone();
    }
    let limit = |tone, text: &str, (cap, spares_parts): (usize, bool)| match tone {
        Tone::AddedPart | Tone::RemovedPart if spares_parts => usize::MAX,
        // An attribute's name says more than any stretch of its value.
        Tone::Added | Tone::Removed if text.ends_with(" = ") => cap.max(columns / 2),
        _ => cap,
    };
    let spans: Vec<_> = line.spans().iter().map(|(tone, text)| (*tone, text, text.width())).collect();
    let fits = |&cut: &(usize, bool)| {
        spans.iter().map(|&(tone, text, width)| width.min(limit(tone, text, cut))).sum::<usize>() <= columns
    };
    let sparing = (LEAST_CONTEXT..=columns).rev().map(|cap| (cap, true));
    let cut = sparing.chain((1..=columns).rev().map(|cap| (cap, false))).find(fits).unwrap_or((1, false));
    mapped(line, |tone, text| without_middle(text, limit(tone, text, cut)))
}

fn without_middle(text: &str, columns: usize) -> String {
    if text.width() <= columns {
        return text.to_owned();
    }
    if let Some(address) = as_address(text, columns) {
        return address;
    }
    let room = columns.saturating_sub(1);
    let tail: String = within(text.chars().rev(), room - room / 3).chars().rev().collect();
    format!("{}…{tail}", within(text.chars(), room / 3))
}

/// The keys tell instances apart, so the type goes first, and then the modules' names.
fn as_address(text: &str, columns: usize) -> Option<String> {
    let address: Address = text.parse().ok()?;
    let at = text.rfind(&format!("{}.{}", address.type_name, address.name))?;
    let (modules, name) = (&text[..at], &text[at + address.type_name.len()..]);
    let keys: String =
        address.module.iter().filter(|step| step.key != Key::None).map(|step| step.key.to_string()).collect();
    let with = |modules: &str| {
        let room = columns.checked_sub(modules.width() + 1 + name.width())?;
        let end =
            &address.type_name[address.type_name.ceil_char_boundary(address.type_name.len().saturating_sub(room))..];
        Some(format!("{modules}…{}{name}", end.split_once('_').map_or("", |(_, words)| words)))
    };
    with(modules).or_else(|| with(&modules.replace("module.", ""))).or_else(|| with(&keys))
}

/// For prose, whose start says the most.
pub fn without_end(text: &str, columns: usize) -> String {
    if text.width() <= columns { text.to_owned() } else { within(text.chars(), columns.saturating_sub(1)) + "…" }
}

/// The same for a line.
pub fn cut_off(line: &Line, columns: usize) -> Line {
    if width(line) <= columns {
        return line.clone();
    }
    let mut room = columns.saturating_sub(1);
    let start = mapped(line, |_, text| {
        let kept = within(text.chars(), room);
        room = if kept.len() == text.len() { room - kept.width() } else { 0 };
        kept
    });
    start.with(Tone::Muted, if columns > 0 { "…" } else { "" })
}

fn within(letters: impl Iterator<Item = char>, columns: usize) -> String {
    let mut used = 0;
    let fits = |letter: &char| {
        used += letter.width().unwrap_or(0);
        used <= columns
    };
    letters.take_while(fits).collect()
}

/// What is left of a text that is scrolled sideways.
pub fn without_start(text: &str, columns: usize) -> &str {
    text.get(within(text.chars(), columns).len()..).unwrap_or_default()
}
