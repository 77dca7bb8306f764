//! A change to a configuration file, and making it in the file's text. All other bytes stay as they are.

use std::collections::BTreeMap;
use std::ops::Range;

use super::{Location, alignment};

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Edit {
    pub at: Location,
    /// New lines after that line. Otherwise `text` takes the place of the first `replace` from that column on.
    pub insert: bool,
    pub replace: Option<String>,
    /// `None` where only the operator knows what should stand there.
    pub text: Option<String>,
}

impl Edit {
    pub fn replacing(at: Location, old: &str, new: Option<&str>) -> Self {
        let text = new.filter(|_| !at.is_one_of_several).map(str::to_owned);
        Self { at, insert: false, replace: Some(old.to_owned()), text }
    }

    /// `lines` are indented, and have no final line break. At line 0 they are a new file.
    pub fn inserting(at: Location, lines: String) -> Self {
        Self { at: Location { column: 0, ..at }, insert: true, replace: None, text: Some(lines) }
    }

    /// Whether tfmend knows the text, and the place is in a file that lasts.
    pub fn can_be_made(&self) -> bool {
        self.text.is_some() && !self.at.installed && (self.at.line > 0 || self.insert)
    }

    /// Two different insertions at one line could each add the same block.
    pub fn clashes_with(&self, other: &Self) -> bool {
        self != other && self.at == other.at && self.replace == other.replace
    }
}

/// A file's text, and the edits that were accepted for it. Their lines all count in the text as it is.
pub struct TextEdits {
    /// `None` where there is no such file.
    text: Option<String>,
    line_starts: Vec<usize>,
    /// By where each starts and ends.
    accepted: BTreeMap<(usize, usize), String>,
}

impl TextEdits {
    pub fn new(text: Option<String>) -> Self {
        let body = text.as_deref().unwrap_or_default();
        let first = body.len() - body.trim_start_matches('\u{feff}').len();
        let line_starts = [first].into_iter().chain(body.match_indices('\n').map(|(at, _)| at + 1)).collect();
        Self { text, line_starts, accepted: BTreeMap::new() }
    }

    pub fn before(&self) -> Option<&str> {
        self.text.as_deref()
    }

    pub fn is_empty(&self) -> bool {
        self.accepted.is_empty()
    }

    /// Whether the text has what the edit replaces, and no other edit has taken that place.
    pub fn admits(&self, edit: &Edit) -> bool {
        let Some((Range { start, end }, new)) = self.range_of(edit).zip(edit.text.as_ref()) else { return false };
        if let Some(other) = self.accepted.get(&(start, end)) {
            return other == new;
        }
        self.accepted.range(..(end, 0)).next_back().is_none_or(|((_, other_end), _)| *other_end <= start)
    }

    pub fn accept(&mut self, edit: &Edit) {
        if let Some((range, new)) = self.range_of(edit).zip(edit.text.clone()).filter(|_| self.admits(edit)) {
            self.accepted.insert((range.start, range.end), new);
        }
    }

    pub fn after(&self) -> String {
        let text = self.before().unwrap_or_default();
        let line_end = if text.contains("\r\n") { "\r\n" } else { "\n" };
        let (mut result, mut copied) = (String::new(), 0);
        for (&(start, end), new) in &self.accepted {
            result.push_str(&text[copied..start]);
            let is_insertion = start == end;
            if is_insertion && start > 0 && !result.ends_with('\n') {
                result.push_str(line_end);
            }
            result.push_str(&new.replace('\n', line_end));
            if is_insertion {
                result.push_str(line_end);
            }
            copied = end;
        }
        alignment::with_comments_in_line(text, result + &text[copied..])
    }

    /// An insertion has an empty one.
    fn range_of(&self, edit: &Edit) -> Option<Range<usize>> {
        let Some((text, index)) = self.before().zip(edit.at.line.checked_sub(1)) else {
            return (edit.at.line == 0 && self.text.is_none()).then_some(0..0);
        };
        let start = *self.line_starts.get(index).filter(|&&start| start < text.len())?;
        let end = self.line_starts.get(index + 1).copied().unwrap_or(text.len());
        let Some(old) = &edit.replace else { return Some(end..end) };
        let found = start + find(&text[start..end], edit.at.column, old)?;
        Some(found..found + old.len())
    }
}

/// Where `old` first stands as a whole word from this column on, in any ASCII case.
fn find(line: &str, column: usize, old: &str) -> Option<usize> {
    let in_word = |letter: char| letter.is_alphanumeric() || matches!(letter, '-' | '_');
    let stands_at = |&at: &usize| {
        if !line.get(at..at + old.len()).is_some_and(|found| found.eq_ignore_ascii_case(old)) {
            return false;
        }
        let joins_before = old.starts_with(char::is_alphanumeric) && line[..at].ends_with(in_word);
        let joins_after = old.ends_with(char::is_alphanumeric) && line[at + old.len()..].starts_with(in_word);
        !joins_before && !joins_after
    };
    (column..line.len()).find(stands_at).filter(|_| !old.is_empty())
}
