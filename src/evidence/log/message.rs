//! Gathers unwrapped lines into messages: one error, or one entry of a debug log.

use super::wrapper::{EDGE, Unit};
use super::{pattern, place, progress};

const SIZE_LIMIT: usize = 64 << 10;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Kind {
    Error,
    /// A warning, or a debug entry below the level of an error. Providers log failures that they go on to handle.
    Remark,
    Progress,
    /// Text under no heading, such as a paste of an error's middle.
    Loose,
}

#[derive(Hash)]
pub struct Message {
    pub unit: Unit,
    pub kind: Kind,
    pub text: String,
    /// What stood before the heading. If the next lines have it too, it is some tool's prefix.
    margin: String,
}

impl Message {
    pub fn loose(unit: Unit) -> Self {
        Self { unit, kind: Kind::Loose, text: String::new(), margin: String::new() }
    }

    /// The message that `line` begins, if it begins one.
    pub fn begun_by(unit: Unit, line: &str) -> Option<Self> {
        let begin = |kind, margin: &str, text: &str| {
            Some(Self { unit, kind, text: text[..text.floor_char_boundary(SIZE_LIMIT)].into(), margin: margin.into() })
        };
        let head = &line[..line.floor_char_boundary(160)];
        if line == EDGE {
            return Some(Self::loose(unit));
        }
        if let Some(level) = ["[ERROR]", "[TRACE]", "[DEBUG]", "[INFO]", "[WARN]"].iter().find(|l| head.contains(**l)) {
            let failed = *level == "[ERROR]" && !line.contains("diagnostic_severity=WARN");
            let kind = if failed || heading(head, "Error:") == Some(0) { Kind::Error } else { Kind::Remark };
            return begin(kind, "", &line.replace("\\n", "\n").replace("\\\"", "\""));
        }
        if let Some(at) = heading(head, "Error:") {
            return begin(Kind::Error, &line[..at], line);
        }
        if heading(head, "Warning:").is_some() {
            return begin(Kind::Remark, "", line);
        }
        if place::of_bullet(line).is_some() {
            return begin(Kind::Error, "", line);
        }
        progress::is_step(line).then(|| begin(Kind::Progress, "", line))?
    }

    /// Whether the next line may still belong to it.
    pub fn is_open(&self) -> bool {
        match self.kind {
            Kind::Progress => self.text.contains("[id=") && !self.text.ends_with(']') && self.text.len() < 1024,
            _ => !self.text.is_empty(),
        }
    }

    pub fn add(&mut self, line: &str) {
        let line = self.without_margin(line);
        // Quoted source and planned values can hold anything, secrets too.
        const QUOTED: &str = r#"^(?: [0-9]+: [\ ] | ├ | [-+~\ ]* "?[a-z0-9_]+"? [\ ]+ = [\ ] )"#;
        let is_quoted = || pattern::compiled(QUOTED).is_some_and(|quoted| quoted.is_match(line));
        if !line.is_empty() && self.text.len() + line.len() < SIZE_LIMIT && !is_quoted() {
            self.text.push('\n');
            self.text.push_str(line);
        }
    }

    fn without_margin<'a>(&self, line: &'a str) -> &'a str {
        let margin = self.margin.trim_end();
        let alike = |(a, b): (u8, u8)| a == b || (a.is_ascii_digit() && b.is_ascii_digit());
        line.get(margin.len()..).filter(|_| margin.bytes().zip(line.bytes()).all(alike)).map_or(line, str::trim_start)
    }
}

/// Where `word` stands as a heading. Azure's SDK has "Original Error: autorest" in the middle of its errors.
fn heading(line: &str, word: &str) -> Option<usize> {
    let at_start = line.get(..word.len()).is_some_and(|start| start.eq_ignore_ascii_case(word));
    let at = if at_start { 0 } else { line.find(word)? };
    let (before, after) = (&line[..at], line[at + word.len()..].trim_start());
    let is_inner = before.ends_with(char::is_alphanumeric) || before.ends_with("Original ") || before.contains("= \"");
    (!is_inner && !after.starts_with("autorest")).then_some(at)
}
