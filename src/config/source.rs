//! One file's text: its lines and its string literals.

use std::ops::Range;
use std::path::PathBuf;
use std::sync::OnceLock;

use super::Location;
use super::literals::Literals;

pub struct SourceFile {
    pub path: PathBuf,
    pub installed: bool,
    pub is_changed_since_init: bool,
    pub text: String,
    /// Known only once the text is parsed.
    pub literals: OnceLock<Literals>,
    line_starts: Vec<usize>,
}

impl SourceFile {
    pub fn new(path: PathBuf, installed: bool, bytes: &[u8]) -> Self {
        let text = encoding_rs::UTF_8.decode(bytes).0.replace("\r\n", "\n");
        let line_starts = [0].into_iter().chain(text.match_indices('\n').map(|(at, _)| at + 1)).collect();
        Self { path, installed, is_changed_since_init: false, text, literals: OnceLock::new(), line_starts }
    }

    /// Something that is no file, such as `TF_VAR_name`.
    pub fn without_lines(name: String) -> Self {
        Self { line_starts: Vec::new(), ..Self::new(name.into(), false, b"") }
    }

    pub fn is_json(&self) -> bool {
        self.path.extension().is_some_and(|extension| extension == "json")
    }

    pub fn location(&self, offset: usize) -> Location {
        let line = self.line_starts.partition_point(|&start| start <= offset);
        let column = line.checked_sub(1).map_or(0, |index| offset - self.line_starts[index]);
        Location { file: self.path.clone(), line, column, is_one_of_several: false, installed: self.installed }
    }

    /// The line that holds `offset`, split there.
    pub fn around(&self, offset: usize) -> (&str, &str) {
        let (before, after) = self.text.split_at_checked(offset).unwrap_or_default();
        (before.rsplit('\n').next().unwrap_or_default(), after.split('\n').next().unwrap_or_default())
    }

    /// The offsets of the literals within `span` that hold `needle`, in order.
    pub fn find<'a>(&'a self, needle: &str, span: Range<usize>) -> impl Iterator<Item = usize> + use<'a> {
        self.literals.get().map(|literals| literals.find(needle, span)).into_iter().flatten()
    }
}
