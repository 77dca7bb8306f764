//! Steps through JSON text and reports where things stand, which serde_json does not tell.

use std::borrow::Cow;

use serde::de::IgnoredAny;

use super::{DEPTH_LIMIT, Span};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum SyntaxError {
    EndsEarly,
    /// At this byte.
    Invalid(usize),
    TooDeep,
}

pub type SyntaxResult<T> = Result<T, SyntaxError>;

pub struct Cursor<'a> {
    text: &'a str,
    pub at: usize,
}

impl<'a> Cursor<'a> {
    pub fn new(text: &'a str, at: usize) -> Self {
        Self { text, at }
    }

    /// The next byte that is not white space.
    pub fn peek(&mut self) -> SyntaxResult<u8> {
        for &byte in self.text.as_bytes().get(self.at..).unwrap_or_default() {
            if !matches!(byte, b' ' | b'\n' | b'\r' | b'\t') {
                return Ok(byte);
            }
            self.at += 1;
        }
        Err(SyntaxError::EndsEarly)
    }

    pub fn eat(&mut self, byte: u8) -> SyntaxResult<bool> {
        let found = self.peek()? == byte;
        self.at += usize::from(found);
        Ok(found)
    }

    pub fn require(&mut self, byte: u8) -> SyntaxResult<()> {
        if self.eat(byte)? { Ok(()) } else { Err(SyntaxError::Invalid(self.at)) }
    }

    /// Visits an object's members. `visit` must consume the value.
    pub fn members(
        &mut self,
        mut visit: impl FnMut(Cow<'a, str>, &mut Self) -> SyntaxResult<()>,
    ) -> SyntaxResult<Span> {
        self.sequence(b'{', b'}', |cursor| {
            let key = cursor.string()?;
            cursor.require(b':')?;
            visit(key, cursor)
        })
    }

    /// As `members`, in text that nothing has checked yet. A name that `string` left as it is spelled must be plain.
    pub fn checked_members(
        &mut self,
        mut visit: impl FnMut(Cow<'a, str>, &mut Self) -> SyntaxResult<()>,
    ) -> SyntaxResult<Span> {
        self.members(|name, cursor| match name {
            Cow::Borrowed(raw) if raw.bytes().any(|byte| byte < b' ' || byte == b'\\') => {
                Err(SyntaxError::Invalid(cursor.at))
            }
            name => visit(name, cursor),
        })
    }

    pub fn elements(&mut self, visit: impl FnMut(&mut Self) -> SyntaxResult<()>) -> SyntaxResult<Span> {
        self.sequence(b'[', b']', visit)
    }

    fn sequence(
        &mut self,
        open: u8,
        close: u8,
        mut visit: impl FnMut(&mut Self) -> SyntaxResult<()>,
    ) -> SyntaxResult<Span> {
        self.require(open)?;
        let start = self.at - 1;
        if !self.eat(close)? {
            visit(self)?;
            while self.eat(b',')? {
                visit(self)?;
            }
            self.require(close)?;
        }
        Ok(start..self.at)
    }

    pub fn string(&mut self) -> SyntaxResult<Cow<'a, str>> {
        self.require(b'"')?;
        let (start, bytes) = (self.at, self.text.as_bytes());
        let mut end = start;
        let mut escaped = false;
        loop {
            end += memchr::memchr2(b'"', b'\\', bytes.get(end..).unwrap_or_default()).ok_or(SyntaxError::EndsEarly)?;
            if bytes[end] == b'"' {
                break;
            }
            (escaped, end) = (true, end + 2);
        }
        self.at = end + 1;
        let raw = Cow::Borrowed(&self.text[start..end]);
        // Go reads a lone surrogate, which serde_json refuses; such a string is kept as it is spelled.
        Ok(if escaped { serde_json::from_str(&self.text[start - 1..=end]).map_or(raw, Cow::Owned) } else { raw })
    }

    /// Passes over one value, which serde_json checks.
    pub fn skip(&mut self) -> SyntaxResult<Span> {
        self.peek()?;
        let start = self.at;
        let rest = self.text.get(start..).ok_or(SyntaxError::Invalid(start))?;
        let mut values = serde_json::Deserializer::from_str(rest).into_iter::<IgnoredAny>();
        let outcome = values.next();
        let read = match &outcome {
            Some(Err(error)) => offset_of(rest, error),
            _ => values.byte_offset(),
        };
        if nests_too_deep(&rest.as_bytes()[..read]) {
            return Err(SyntaxError::TooDeep);
        }
        match outcome {
            Some(Ok(IgnoredAny)) => self.at += read,
            Some(Err(error)) if !error.is_eof() => return Err(SyntaxError::Invalid(start + read.saturating_sub(1))),
            _ => return Err(SyntaxError::EndsEarly),
        }
        Ok(start..self.at)
    }

    /// Passes over a number or a literal, in text that `skip` has checked.
    pub fn scalar(&mut self) {
        let rest = self.text.as_bytes().get(self.at..).unwrap_or_default();
        self.at += rest.iter().take_while(|byte| byte.is_ascii_alphanumeric() || b"+-.".contains(byte)).count();
    }
}

fn offset_of(text: &str, error: &serde_json::Error) -> usize {
    let lines_before: usize = text.split_inclusive('\n').take(error.line().saturating_sub(1)).map(str::len).sum();
    (lines_before + error.column()).min(text.len())
}

fn nests_too_deep(json: &[u8]) -> bool {
    let openers = |byte| memchr::memchr_iter(byte, json).count();
    if json.len() <= DEPTH_LIMIT || openers(b'[') + openers(b'{') <= DEPTH_LIMIT {
        return false;
    }
    let (mut depth, mut quoted, mut escaped) = (0usize, false, false);
    json.iter().any(|&byte| {
        match byte {
            _ if escaped => escaped = false,
            b'\\' => escaped = true,
            b'"' => quoted = !quoted,
            b'[' | b'{' if !quoted => depth += 1,
            b']' | b'}' if !quoted => depth = depth.saturating_sub(1),
            _ => {}
        }
        depth > DEPTH_LIMIT
    })
}

/// The line and column of a byte, both counted from 1.
pub fn position(text: &str, at: usize) -> (usize, usize) {
    let before = &text.as_bytes()[..at.min(text.len())];
    let line_start = memchr::memrchr(b'\n', before).map_or(0, |newline| newline + 1);
    (memchr::memchr_iter(b'\n', before).count() + 1, before.len() - line_start + 1)
}
