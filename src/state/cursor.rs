//! Steps through JSON text, checks it, and reports where things stand, which serde_json does not tell.

use std::borrow::Cow;

use serde::de::IgnoredAny;

use super::bytes::{after_spaces, next_string_stop};
use super::{DEPTH_LIMIT, Span, without_escapes};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum SyntaxError {
    EndsEarly,
    /// At this byte.
    Invalid(usize),
    TooDeep,
    /// An entry lacks its contents, and the value at this byte stands under an unknown key.
    UnknownKey(usize),
}

pub type SyntaxResult<T> = Result<T, SyntaxError>;

/// Its steps are inlined, and it is copied into the few that are not. That keeps its position in a register.
/// A debug build inlines nothing, as its frames would then overflow the stack within the limit of depth.
#[derive(Clone, Copy)]
pub struct Cursor<'a> {
    pub text: &'a str,
    pub at: usize,
}

impl<'a> Cursor<'a> {
    pub fn new(text: &'a str, at: usize) -> Self {
        Self { text, at }
    }

    /// The next byte that is not white space.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn peek(&mut self) -> SyntaxResult<u8> {
        let bytes = self.text.as_bytes();
        loop {
            let byte = *bytes.get(self.at).ok_or(SyntaxError::EndsEarly)?;
            if byte > b' ' || !matches!(byte, b'\n' | b' ' | b'\r' | b'\t') {
                return Ok(byte);
            }
            self.at = after_spaces(bytes, self.at + 1);
        }
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn eat(&mut self, byte: u8) -> SyntaxResult<bool> {
        let found = self.peek()? == byte;
        self.at += usize::from(found);
        Ok(found)
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn require(&mut self, byte: u8) -> SyntaxResult<()> {
        if self.eat(byte)? { Ok(()) } else { Err(SyntaxError::Invalid(self.at)) }
    }

    /// Visits an object's members. `visit` must consume the value.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn members(
        &mut self,
        mut visit: impl FnMut(Cow<'a, str>, &mut Self) -> SyntaxResult<()>,
    ) -> SyntaxResult<Span> {
        let start = self.open(b'{')?;
        let mut has_more = !self.eat(b'}')?;
        while has_more {
            let key = self.string()?;
            self.colon()?;
            visit(key, self)?;
            has_more = self.comma_or(b'}')?;
        }
        Ok(start..self.at)
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn elements(&mut self, mut visit: impl FnMut(&mut Self) -> SyntaxResult<()>) -> SyntaxResult<Span> {
        let start = self.open(b'[')?;
        let mut has_more = !self.eat(b']')?;
        while has_more {
            visit(self)?;
            has_more = self.comma_or(b']')?;
        }
        Ok(start..self.at)
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn open(&mut self, bracket: u8) -> SyntaxResult<usize> {
        self.require(bracket)?;
        Ok(self.at - 1)
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn colon(&mut self) -> SyntaxResult<()> {
        if self.text.as_bytes().get(self.at..self.at + 2) == Some(b": ") {
            self.at += 2;
            return Ok(());
        }
        self.require(b':')
    }

    /// Says whether it was a comma.
    #[cfg_attr(not(debug_assertions), inline(always))]
    fn comma_or(&mut self, close: u8) -> SyntaxResult<bool> {
        let bytes = self.text.as_bytes();
        if bytes.get(self.at..self.at + 2) == Some(b",\n") {
            self.at = after_spaces(bytes, self.at + 2);
            return Ok(true);
        }
        if self.eat(b',')? {
            return Ok(true);
        }
        self.require(close).map(|()| false)
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn string(&mut self) -> SyntaxResult<Cow<'a, str>> {
        let start = self.open(b'"')?;
        let has_escapes = self.finish_string()?;
        let spelled = &self.text[start + 1..self.at - 1];
        if has_escapes && let Some(text) = without_escapes(spelled) {
            return Ok(Cow::Owned(text));
        }
        Ok(Cow::Borrowed(spelled))
    }

    /// Passes over a string whose first quote is behind the cursor, and says whether it has an escape.
    #[cfg_attr(not(debug_assertions), inline(always))]
    fn finish_string(&mut self) -> SyntaxResult<bool> {
        let bytes = self.text.as_bytes();
        let stop = next_string_stop(bytes, self.at).ok_or(SyntaxError::EndsEarly)?;
        if bytes[stop] == b'"' {
            self.at = stop + 1;
            return Ok(false);
        }
        self.at = end_of_escaped_string(bytes, stop)?;
        Ok(true)
    }

    /// Passes over one value.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn skip(&mut self) -> SyntaxResult<Span> {
        self.skip_within(DEPTH_LIMIT)
    }

    /// The same, for a value that may have so many levels of arrays and objects.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn skip_within(&mut self, levels: usize) -> SyntaxResult<Span> {
        let first = self.peek()?;
        let start = self.at;
        match first {
            b'"' => {
                self.at += 1;
                self.finish_string()?;
            }
            b'[' | b'{' if levels == 0 => return Err(SyntaxError::TooDeep),
            b'[' => self.at = self.end_of_array(levels - 1)?,
            b'{' => self.at = self.end_of_object(levels - 1)?,
            _ => self.at = end_of_scalar(self.text.as_bytes(), start)?,
        }
        Ok(start..self.at)
    }

    fn end_of_array(mut self, levels: usize) -> SyntaxResult<usize> {
        Ok(self.elements(|cursor| cursor.skip_within(levels).map(drop))?.end)
    }

    /// As `members`, without making a text of each key.
    fn end_of_object(mut self, levels: usize) -> SyntaxResult<usize> {
        self.at += 1;
        let mut has_more = !self.eat(b'}')?;
        while has_more {
            self.require(b'"')?;
            self.finish_string()?;
            self.colon()?;
            self.skip_within(levels)?;
            has_more = self.comma_or(b'}')?;
        }
        Ok(self.at)
    }
}

fn end_of_escaped_string(bytes: &[u8], mut at: usize) -> SyntaxResult<usize> {
    loop {
        at += match &bytes[at..] {
            [b'"', ..] => return Ok(at + 1),
            [b'\\', b'"' | b'\\' | b'/' | b'b' | b'f' | b'n' | b'r' | b't', ..] => 2,
            [b'\\', b'u', digits @ ..] if digits.iter().take(4).all(u8::is_ascii_hexdigit) => 6,
            [b'\\'] => return Err(SyntaxError::EndsEarly),
            _ => return Err(SyntaxError::Invalid(at)),
        };
        at = next_string_stop(bytes, at).ok_or(SyntaxError::EndsEarly)?;
    }
}

/// Of a number or a literal. serde_json checks all but the usual ones.
fn end_of_scalar(bytes: &[u8], at: usize) -> SyntaxResult<usize> {
    let rest = &bytes[at..];
    match rest {
        [b'n', b'u', b'l', b'l', ..] | [b't', b'r', b'u', b'e', ..] => return Ok(at + 4),
        [b'f', b'a', b'l', b's', b'e', ..] => return Ok(at + 5),
        [b'0'..=b'9', b',' | b'\n', ..] => return Ok(at + 1),
        _ => {}
    }
    let is_cut_number = || rest.iter().all(|byte| b"0123456789+-.eE".contains(byte));
    let mut values = serde_json::Deserializer::from_slice(rest).into_iter::<IgnoredAny>();
    match values.next() {
        Some(Ok(IgnoredAny)) => Ok(at + values.byte_offset()),
        Some(Err(error)) if !error.is_eof() && !is_cut_number() => {
            Err(SyntaxError::Invalid(at + error.column().saturating_sub(1)))
        }
        _ => Err(SyntaxError::EndsEarly),
    }
}

/// The line and column of a byte, both counted from 1.
pub fn position(text: &str, at: usize) -> (usize, usize) {
    let before = &text.as_bytes()[..at.min(text.len())];
    let line_start = memchr::memrchr(b'\n', before).map_or(0, |newline| newline + 1);
    (memchr::memchr_iter(b'\n', before).count() + 1, before.len() - line_start + 1)
}
