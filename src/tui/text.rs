//! Fitting lines to a width, in terminal columns.

use std::ops::Range;

use textwrap::{WordSeparator, WordSplitter, WrapAlgorithm};
use unicode_width::{UnicodeWidthChar, UnicodeWidthStr};

use crate::render::{Line, Tone};

/// Of the text around a difference, this much stays before the difference itself is cut.
const LEAST_CONTEXT: usize = 8;

pub fn width(line: &Line) -> usize {
    line.spans().iter().map(|(_, text)| text.width()).sum()
}

pub fn mapped(line: &Line, mut change: impl FnMut(Tone, &str) -> String) -> Line {
    line.spans().iter().fold(Line::default(), |line, (tone, text)| line.with(*tone, change(*tone, text)))
}

pub fn padded(line: Line, columns: usize) -> Line {
    let gap = columns.saturating_sub(width(&line));
    line.with(Tone::Plain, " ".repeat(gap))
}

/// `left`, shortened as needed, with `right` at the far end.
pub fn spread(left: &Line, right: &Line, columns: usize) -> Line {
    let room = columns.saturating_sub(width(right));
    Line::joined(padded(shortened(left, room.saturating_sub(1)), room), right)
}

/// A label column, under whose end the text wraps.
pub fn labelled(label: &str, tone: Tone, text: impl AsRef<str>) -> Line {
    Line::new(Tone::Muted, format!("{label:<10}  ")).with(tone, text)
}

/// Cuts the middle out of the longest spans, and out of the parts that differ last of all.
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
    let room = columns.saturating_sub(1);
    let tail: String = within(text.chars().rev(), room - room / 3).chars().rev().collect();
    format!("{}…{tail}", within(text.chars(), room / 3))
}

/// For prose, whose start says the most.
pub fn without_end(text: &str, columns: usize) -> String {
    if text.width() <= columns { text.to_owned() } else { within(text.chars(), columns.saturating_sub(1)) + "…" }
}

fn within(letters: impl Iterator<Item = char>, columns: usize) -> String {
    let mut used = 0;
    let fits = |letter: &char| {
        used += letter.width().unwrap_or(0);
        used <= columns
    };
    letters.take_while(fits).collect()
}

/// Later rows hang under the end of a bullet, or of a first span that ends in two spaces.
pub fn wrapped(line: &Line, columns: usize) -> Vec<Line> {
    if width(line) <= columns {
        return vec![line.clone()];
    }
    let hang = match line.spans().first() {
        Some((_, first)) if first.ends_with("  ") && first.width() < columns / 2 => first.width(),
        Some((_, first)) if ["! ", "- ", "+ ", "  "].iter().any(|bullet| first.starts_with(bullet)) => 2,
        _ => 0,
    };
    let (text, indent) = (line.to_string(), " ".repeat(hang));
    let options = textwrap::Options::new(columns.max(1))
        .subsequent_indent(&indent)
        .word_separator(WordSeparator::Custom(words))
        .word_splitter(WordSplitter::NoHyphenation)
        .wrap_algorithm(WrapAlgorithm::FirstFit);
    let mut end = 0;
    let row = |(number, row): (usize, &std::borrow::Cow<str>)| {
        let hang = if number == 0 { 0 } else { hang };
        let row = row.get(hang..).unwrap_or_default();
        let start = end + text.get(end..).and_then(|rest| rest.find(row)).unwrap_or(0);
        end = start + row.len();
        part(line, start..end).indented(hang)
    };
    textwrap::wrap(&text, options).iter().enumerate().map(row).collect()
}

/// Words, of which a long one may break after a slash.
fn words(text: &str) -> Box<dyn Iterator<Item = textwrap::core::Word<'_>> + '_> {
    const LONG: usize = 60;
    let pieces = text.split_inclusive(' ').flat_map(|word| {
        // Not within or just after `https://`.
        let (mut slashes, kept) = (0, if word.contains("://") { 2 } else { 1 });
        word.split_inclusive(move |letter| {
            slashes += usize::from(letter == '/');
            letter == '/' && slashes > kept && word.len() > LONG
        })
    });
    Box::new(pieces.map(textwrap::core::Word::from))
}

fn part(line: &Line, bytes: Range<usize>) -> Line {
    let mut offset = 0;
    mapped(line, |_, text| {
        let [start, end] = [bytes.start, bytes.end].map(|at| at.saturating_sub(offset).min(text.len()));
        offset += text.len();
        text.get(start..end).unwrap_or_default().to_owned()
    })
}

/// What is left of a text that is scrolled sideways.
pub fn without_start(text: &str, columns: usize) -> &str {
    text.get(within(text.chars(), columns).len()..).unwrap_or_default()
}
