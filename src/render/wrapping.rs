//! Breaking a line into rows, in terminal columns.

use std::ops::Range;

use textwrap::{WordSeparator, WordSplitter, WrapAlgorithm};
use unicode_width::UnicodeWidthStr;

use super::line::{Line, Tone};

pub fn width(line: &Line) -> usize {
    line.spans().iter().map(|(_, text)| text.width()).sum()
}

pub fn mapped(line: &Line, mut change: impl FnMut(Tone, &str) -> String) -> Line {
    line.spans().iter().fold(Line::default(), |line, (tone, text)| line.with(*tone, change(*tone, text)))
}

/// Later rows hang under the end of a bullet, or of a first span that ends in two spaces.
pub fn wrapped(line: &Line, columns: usize) -> Vec<Line> {
    if width(line) <= columns {
        return vec![line.clone()];
    }
    let text = line.to_string();
    let hang = hang_of(line, &text).min(columns / 3);
    let indent = " ".repeat(hang);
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

fn hang_of(line: &Line, text: &str) -> usize {
    const LABEL: usize = 28;
    let indent = text.len() - text.trim_start().len();
    let first =
        line.spans().iter().map(|(_, span)| span.trim_start()).find(|span| !span.is_empty()).unwrap_or_default();
    match first {
        _ if first.ends_with("  ") || (first.ends_with(". ") && first.len() <= 4) => indent + first.width().min(LABEL),
        _ if indent > 0 || ["! ", "- ", "+ "].iter().any(|bullet| first.starts_with(bullet)) => indent + 2,
        _ => 0,
    }
}
