//! A change to a configuration file, and making it in the file's text. All other bytes stay as they are.

use std::ops::Range;

use super::Location;

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Edit {
    pub at: Location,
    /// New lines after that line. Otherwise `text` takes the place of `replace`.
    pub insert: bool,
    pub replace: Option<String>,
    /// `None` where only the operator knows what should stand there.
    pub text: Option<String>,
}

impl Edit {
    pub fn replacing(at: Location, old: &str, new: Option<&str>) -> Self {
        Self { at, insert: false, replace: Some(old.to_owned()), text: new.map(str::to_owned) }
    }

    /// `lines` are indented, and have no final line break. At line 0 they are a new file.
    pub fn inserting(at: Location, lines: String) -> Self {
        Self { at, insert: true, replace: None, text: Some(lines) }
    }

    /// Whether tfmend knows the text, and the place is in a file that lasts.
    pub fn can_be_made(&self) -> bool {
        self.text.is_some() && !self.at.installed && (self.at.line > 0 || self.insert)
    }

    /// Two different insertions at one line could each add the same block.
    pub fn clashes_with(&self, other: &Self) -> bool {
        self != other && self.at == other.at && (self.insert == other.insert) && self.replace == other.replace
    }

    /// Whether the text has this edit's line, and on it what is to be replaced.
    pub fn fits(&self, text: Option<&str>) -> bool {
        let line = text.zip(self.at.line.checked_sub(1)).and_then(|(text, index)| text.lines().nth(index));
        match (line, &self.replace) {
            (None, _) => self.at.line == 0 && text.is_none(),
            (Some(line), Some(old)) => find(line, old).is_some(),
            (Some(_), None) => true,
        }
    }
}

/// `text` with edits that fit it. Their line numbers all count in `text` as it is.
pub fn with_edits(text: &str, edits: &[&Edit]) -> String {
    let line_end = if text.contains("\r\n") { "\r\n" } else { "\n" };
    let mut lines: Vec<_> = std::iter::once("").chain(text.split_inclusive('\n')).map(str::to_owned).collect();
    let (insertions, replacements): (Vec<&Edit>, Vec<&Edit>) = edits.iter().partition(|edit| edit.insert);
    for edit in replacements.into_iter().chain(insertions) {
        let (Some(line), Some(new)) = (lines.get_mut(edit.at.line), &edit.text) else { continue };
        match &edit.replace {
            Some(old) => find(line, old).into_iter().for_each(|range| line.replace_range(range, new)),
            None => {
                line.extend((edit.at.line > 0 && !line.ends_with('\n')).then_some(line_end));
                line.extend(new.lines().flat_map(|new| [new, line_end]));
            }
        }
    }
    lines.concat()
}

/// Where `old` stands as a whole word, in any ASCII case. A whole string comes first, then any other place in the value.
fn find(line: &str, old: &str) -> Option<Range<usize>> {
    let (line, old) = (line.to_ascii_lowercase(), old.to_ascii_lowercase());
    let in_word = |letter: char| letter.is_alphanumeric() || matches!(letter, '-' | '_');
    let is_whole = |range: &Range<usize>| {
        let joins_before = old.starts_with(char::is_alphanumeric) && line[..range.start].ends_with(in_word);
        let joins_after = old.ends_with(char::is_alphanumeric) && line[range.end..].starts_with(in_word);
        !joins_before && !joins_after
    };
    let value = line.find('=').unwrap_or(0);
    let rank = |range: &Range<usize>| {
        let is_string = line[..range.start].ends_with('"') && line[range.end..].starts_with('"');
        (range.start < value, !is_string)
    };
    line.match_indices(&old).map(|(at, _)| at..at + old.len()).filter(is_whole).min_by_key(rank)
}
