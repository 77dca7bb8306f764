//! Gathers unwrapped lines into messages: one error, or one entry of a debug log.

use super::unit::Unit;
use super::wrapper::{EDGE, LogLine};
use super::{address, loose_regex, progress};

const SIZE_LIMIT: usize = 64 << 10;

/// How far into a line its heading or level may stand.
pub const HEAD: usize = 160;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum MessageKind {
    Error,
    /// A warning, or a debug entry below the level of an error. Providers log failures that they go on to handle.
    Remark,
    Progress,
    /// Text under no heading, such as a paste of an error's middle.
    Loose,
}

#[derive(Hash)]
pub struct LogMessage {
    pub unit: Unit,
    pub kind: MessageKind,
    pub text: String,
    /// What stood before the heading. If the next lines have it too, it is some tool's prefix.
    margin: String,
}

impl LogMessage {
    pub fn loose(unit: Unit) -> Self {
        Self { unit, kind: MessageKind::Loose, text: String::new(), margin: String::new() }
    }

    /// The message that `line` begins, if it does not go on with `open`.
    pub fn begun_by(line: &LogLine, open: Option<&Self>) -> Option<Self> {
        Self::headed(line.unit, &line.text).filter(|_| open.is_none_or(|open| !open.goes_on_with(line)))
    }

    fn headed(unit: Unit, line: &str) -> Option<Self> {
        let begin = |kind, margin: &str, text: &str| {
            Some(Self { unit, kind, text: text[..text.floor_char_boundary(SIZE_LIMIT)].into(), margin: margin.into() })
        };
        let head = &line[..line.floor_char_boundary(HEAD)];
        if line == EDGE {
            return Some(Self::loose(unit));
        }
        if let Some(level) = level(line) {
            let failed = level == "ERROR" && !line.contains("diagnostic_severity=WARN");
            let kind =
                if failed || heading(head, "Error:") == Some(0) { MessageKind::Error } else { MessageKind::Remark };
            return begin(kind, "", &line.replace("\\n", "\n").replace("\\\"", "\""));
        }
        if let Some(at) = heading(head, "Error:") {
            return begin(MessageKind::Error, &line[..at], line);
        }
        if heading(head, "Warning:").is_some() {
            return begin(MessageKind::Remark, "", line);
        }
        if address::of_bullet(line).is_some() {
            return begin(MessageKind::Error, "", line);
        }
        progress::is_progress(line).then(|| begin(MessageKind::Progress, "", line))?
    }

    /// Whether the next line may still belong to this message.
    pub fn is_open(&self) -> bool {
        match self.kind {
            MessageKind::Progress => self.text.rfind('[') > self.text.rfind(']') && self.text.len() < 1024,
            _ => !self.text.is_empty(),
        }
    }

    /// Whether it only announces the errors that follow it, as "2 error(s) occurred:" does.
    pub fn is_only_heading(&self) -> bool {
        ["error occurred:", "errors occurred:", "error(s) occurred:"].iter().any(|words| self.text.ends_with(words))
    }

    /// Whether `line` only looks like the beginning of another message.
    fn goes_on_with(&self, LogLine { text: line, is_timed, .. }: &LogLine) -> bool {
        // Some providers begin an error's detail with a level.
        let is_detail = || {
            let is_in_error = self.kind == MessageKind::Error && level(&self.text).is_none();
            is_in_error && !is_timed && line.starts_with('[') && level(line).is_some_and(|it| line[1..].starts_with(it))
        };
        // Azure's SDK has "Original Error:" in the middle of its errors.
        let is_cause = || {
            let Some((before, _)) = line.split_once("Error:").filter(|(before, _)| before.len() < 100) else {
                return false;
            };
            let end = &self.text[self.text.floor_char_boundary(self.text.len().saturating_sub(16))..];
            loose_regex::squeeze(&[end, self.without_margin(before)].concat()).ends_with("Original")
        };
        // Terraform 0.11 nests an error under its full address, and repeats that without the module.
        let is_nested = || {
            let pair = address::of_bullet(&self.text).zip(address::of_bullet(line));
            pair.is_some_and(|(outer, inner)| {
                inner.module.is_empty() && inner.name == outer.name && (inner == outer || !outer.module.is_empty())
            })
        };
        is_detail() || is_cause() || (self.is_only_heading() && is_nested())
    }

    pub fn add(&mut self, line: &str) {
        let line = self.without_margin(line);
        if !line.is_empty() && self.text.len() + line.len() < SIZE_LIMIT && !self.is_quotation(line) {
            self.text.push('\n');
            self.text.push_str(line);
        }
    }

    /// Quoted source and planned values can hold anything, secrets too.
    fn is_quotation(&self, line: &str) -> bool {
        let is_word = |text: &str| text.chars().all(|c| c.is_ascii_alphanumeric() || "_-+~\" ".contains(c));
        let is_numbered = line.split_once(": ").is_some_and(|(number, _)| number.parse::<u32>().is_ok());
        (is_numbered && self.text.contains(" line "))
            || line.split_once(" = ").is_some_and(|(name, _)| is_word(name) && name.split_whitespace().count() <= 2)
    }

    fn without_margin<'a>(&self, line: &'a str) -> &'a str {
        let margin = self.margin.trim_end();
        let alike = |(a, b): (u8, u8)| a == b || (a.is_ascii_digit() && b.is_ascii_digit());
        line.get(margin.len()..).filter(|_| margin.bytes().zip(line.bytes()).all(alike)).map_or(line, str::trim_start)
    }
}

/// The level of a debug log's entry. After an error's heading, a level is only a part of the error's text.
pub fn level(line: &str) -> Option<&str> {
    let head = &line[..line.floor_char_boundary(HEAD)];
    let level_at = |(at, _)| Some((at, head[at + 1..].split_once(']')?.0));
    let mut words = head.match_indices('[').filter_map(level_at);
    let (at, level) = words.find(|(_, word)| matches!(*word, "ERROR" | "WARN" | "INFO" | "DEBUG" | "TRACE"))?;
    let before = &head[..at];
    let is_in_error = heading(before, "Error:").is_some() || address::of_bullet(before).is_some();
    (!is_in_error).then_some(level)
}

/// Where `word` stands as a heading.
fn heading(line: &str, word: &str) -> Option<usize> {
    let at_start = line.get(..word.len()).is_some_and(|start| start.eq_ignore_ascii_case(word));
    let at = if at_start { 0 } else { line.find(word)? };
    let before = &line[..at];
    let is_inner = before.ends_with(char::is_alphanumeric) || before.ends_with("Original ") || before.contains("= \"");
    (!is_inner).then_some(at)
}
