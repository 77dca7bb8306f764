//! Splits HCL into tokens, so that a file which the library refuses can be read one argument at a time.

use std::ops::Range;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum TokenKind {
    /// A bracket, a quote, `${`, `%{`, or a heredoc's first line.
    Open,
    Close,
    /// A line break that ends an argument or an object's item.
    LineEnd,
    /// A comment, or a line break where Terraform ignores one.
    Ignored,
    Word,
    Number,
    /// A literal part of a string or a heredoc.
    Text,
    Symbol,
}

pub struct Token<'a> {
    pub kind: TokenKind,
    pub text: &'a str,
    pub start: usize,
    /// How many brackets are around it. A bracket is not around itself.
    pub depth: usize,
}

impl Token<'_> {
    pub fn end(&self) -> usize {
        self.start + self.text.len()
    }

    /// Whether it is this word, bracket or symbol, outside any string.
    pub fn is(&self, text: &str) -> bool {
        self.kind != TokenKind::Text && self.text == text
    }
}

pub fn span(tokens: &[Token]) -> Range<usize> {
    tokens.first().zip(tokens.last()).map(|(first, last)| first.start..last.end()).unwrap_or_default()
}

#[derive(Clone, Copy)]
enum Inside<'a> {
    Brackets { closer: char, has_lines: bool },
    Quotes,
    Heredoc { marker: &'a str },
}

/// The tokens up to the end, or up to the offset at which brackets or quotes go wrong.
pub fn split(text: &str) -> (Vec<Token<'_>>, Option<usize>) {
    let (mut tokens, mut open, mut start) = (Vec::<Token>::new(), Vec::new(), 0);
    // Whether the last token that counts is `{`.
    let mut follows_brace = false;
    while start < text.len() {
        let (rest, depth) = (&text[start..], open.len());
        let next = match open.last().copied() {
            Some(Inside::Quotes) => in_quotes(rest, &mut open),
            Some(Inside::Heredoc { marker }) => in_heredoc(rest, marker, text[..start].ends_with('\n'), &mut open),
            _ if rest.starts_with([' ', '\t', '\r']) => {
                start += 1;
                continue;
            }
            _ => in_code(rest, &mut open),
        };
        let Some((kind, length)) = next else { return (tokens, Some(start)) };
        let token = Token { kind, text: &rest[..length], start, depth: depth.min(open.len()) };
        if let Some(Inside::Brackets { has_lines, .. }) = open.last_mut()
            && follows_brace
            && token.is("for")
            && !rest[length..].trim_start().starts_with(['=', '{'])
        {
            *has_lines = false;
        }
        if !matches!(kind, TokenKind::Ignored | TokenKind::LineEnd) {
            follows_brace = token.is("{");
        }
        tokens.push(token);
        start += length;
    }
    let unclosed = tokens.iter().rfind(|token| token.depth == 0).filter(|_| !open.is_empty()).map(|token| token.start);
    (tokens, unclosed)
}

fn in_code<'a>(rest: &'a str, open: &mut Vec<Inside<'a>>) -> Option<(TokenKind, usize)> {
    let first = rest.chars().next()?;
    let mut enter = |inside, length| {
        open.push(inside);
        (TokenKind::Open, length)
    };
    Some(match first {
        '{' => enter(Inside::Brackets { closer: '}', has_lines: true }, 1),
        '[' => enter(Inside::Brackets { closer: ']', has_lines: false }, 1),
        '(' => enter(Inside::Brackets { closer: ')', has_lines: false }, 1),
        '"' => enter(Inside::Quotes, 1),
        '<' if rest.starts_with("<<") => {
            let line = rest.split_once('\n')?.0;
            enter(Inside::Heredoc { marker: line.trim_start_matches(['<', '-']) }, line.len() + 1)
        }
        '}' | ']' | ')' => matches!(open.pop()?, Inside::Brackets { closer, .. } if closer == first)
            .then_some((TokenKind::Close, 1))?,
        '\n' if matches!(open.last(), Some(Inside::Brackets { has_lines: false, .. })) => (TokenKind::Ignored, 1),
        '\n' => (TokenKind::LineEnd, 1),
        _ if first == '#' || rest.starts_with("//") => (TokenKind::Ignored, rest.find('\n').unwrap_or(rest.len())),
        _ if rest.starts_with("/*") => (TokenKind::Ignored, rest[2..].find("*/")? + 4),
        '0'..='9' => (TokenKind::Number, number_length(rest)),
        _ if first.is_alphabetic() || first == '_' => {
            let ends = |c: char| c.is_ascii() && !c.is_ascii_alphanumeric() && c != '_' && c != '-';
            (TokenKind::Word, rest.find(ends).unwrap_or(rest.len()))
        }
        _ => {
            let long = ["||", "&&", "==", "!=", "<=", ">=", "=>", "::", "..."].iter().find(|it| rest.starts_with(**it));
            (TokenKind::Symbol, long.map_or(first.len_utf8(), |symbol| symbol.len()))
        }
    })
}

fn number_length(text: &str) -> usize {
    let digits = |at: usize| text.bytes().skip(at).take_while(u8::is_ascii_digit).count();
    let mut length = digits(0);
    for leads in [&["."][..], &["e", "E", "e+", "E+", "e-", "E-"]] {
        let lead = leads.iter().find(|lead| text[length..].starts_with(**lead) && digits(length + lead.len()) > 0);
        length += lead.map_or(0, |lead| lead.len() + digits(length + lead.len()));
    }
    length
}

fn in_quotes(rest: &str, open: &mut Vec<Inside>) -> Option<(TokenKind, usize)> {
    if rest.starts_with('"') {
        open.pop();
        return Some((TokenKind::Close, 1));
    }
    in_template(rest, true, open)
}

fn in_heredoc(rest: &str, marker: &str, starts_line: bool, open: &mut Vec<Inside>) -> Option<(TokenKind, usize)> {
    if let Some(line) = starts_line.then(|| rest.split('\n').next()).flatten().filter(|line| line.trim() == marker) {
        open.pop();
        return Some((TokenKind::Close, line.len()));
    }
    in_template(rest, false, open)
}

/// The start of an interpolation, or literal text up to one or to the end of the line.
fn in_template(rest: &str, is_quoted: bool, open: &mut Vec<Inside>) -> Option<(TokenKind, usize)> {
    let (bytes, mut length) = (rest.as_bytes(), 0);
    loop {
        length += match bytes[length..] {
            [b'$' | b'%', b'{', ..] if length == 0 => {
                open.push(Inside::Brackets { closer: '}', has_lines: false });
                return Some((TokenKind::Open, 2));
            }
            [b'$', b'$', b'{', ..] | [b'%', b'%', b'{', ..] => 3,
            [] | [b'$' | b'%', b'{', ..] => return Some((TokenKind::Text, length)),
            [b'"', ..] if is_quoted => return Some((TokenKind::Text, length)),
            [b'\\', b'"' | b'\\', ..] if is_quoted => 2,
            [b'\n', ..] => return (!is_quoted).then_some((TokenKind::Text, length + 1)),
            _ => 1,
        };
    }
}
