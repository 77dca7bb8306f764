//! One file's text: its lines, and an index of its string literals.

use std::path::PathBuf;
use std::sync::OnceLock;

use super::Location;

pub struct SourceFile {
    pub path: PathBuf,
    pub installed: bool,
    pub is_changed_since_init: bool,
    pub text: String,
    pub modified: Option<jiff::Timestamp>,

    /// Known only once the text is parsed.
    pub literals: OnceLock<Literals>,
    line_starts: Vec<usize>,
}

/// All the literals in one lower-case string, so that a search is a single pass.
#[derive(Default)]
pub struct Literals {
    joined: String,
    /// Where each starts in `joined`, and in the file.
    starts: Vec<(usize, usize)>,
}

impl Literals {
    pub fn add(&mut self, offset: usize, text: &str) {
        self.starts.push((self.joined.len(), offset));
        self.joined.push_str(&text.to_ascii_lowercase());
        self.joined.push('\0');
    }
}

impl SourceFile {
    pub fn new(path: PathBuf, installed: bool, bytes: &[u8]) -> Self {
        let text = encoding_rs::UTF_8.decode(bytes).0.replace("\r\n", "\n");
        let line_starts = [0].into_iter().chain(text.match_indices('\n').map(|(at, _)| at + 1)).collect();
        Self {
            path,
            installed,
            is_changed_since_init: false,
            text,
            modified: None,
            literals: OnceLock::new(),
            line_starts,
        }
    }

    /// Something that is no file, such as `TF_VAR_name`.
    pub fn without_lines(name: String) -> Self {
        Self { line_starts: Vec::new(), ..Self::new(name.into(), false, b"") }
    }

    pub fn is_file(&self) -> bool {
        !self.line_starts.is_empty()
    }

    pub fn is_json(&self) -> bool {
        self.path.extension().is_some_and(|extension| extension == "json")
    }

    pub fn location(&self, offset: usize) -> Location {
        let line = self.line_starts.partition_point(|&start| start <= offset);
        Location { file: self.path.clone(), line, installed: self.installed }
    }

    /// The line that holds `offset`, split there.
    pub fn around(&self, offset: usize) -> (&str, &str) {
        let (before, after) = self.text.split_at_checked(offset).unwrap_or_default();
        (before.rsplit('\n').next().unwrap_or_default(), after.split('\n').next().unwrap_or_default())
    }

    /// The offsets of the literals that hold `needle`, in order. `versions/1` is not found in `versions/12`.
    pub fn find(&self, needle: &str) -> Vec<usize> {
        let Some(Literals { joined, starts }) = self.literals.get().filter(|_| !needle.is_empty()) else {
            return Vec::new();
        };
        let needle = needle.to_ascii_lowercase();
        let ends_in_word = needle.ends_with(|last: char| last.is_ascii_alphanumeric());
        let goes_on = |next: &u8| next.is_ascii_alphanumeric() || b"-_".contains(next);
        memchr::memmem::find_iter(joined.as_bytes(), &needle)
            .filter(|hit| !(ends_in_word && joined.as_bytes().get(hit + needle.len()).is_some_and(goes_on)))
            .filter_map(|hit| Some(starts[..starts.partition_point(|&(start, _)| start <= hit)].last()?.1))
            .collect()
    }
}
