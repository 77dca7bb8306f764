//! A configuration file as it may be shown. Any string, number or comment in it can be a secret.

use super::tokens::{self, Token, TokenKind};
use crate::stores::{MASK, find_references};

/// The same lines, with only their structure, their references and the texts in `known` left readable.
pub fn masked(text: &str, known: &[String]) -> String {
    let (tokens, _) = tokens::split(text.trim_start_matches('\u{feff}'));
    let (mut shown, body) = text.strip_prefix('\u{feff}').map_or((String::new(), text), |it| ('\u{feff}'.into(), it));
    let (mut end, mut line_start) = (0, 0);
    for (index, token) in tokens.iter().enumerate() {
        shown.push_str(&body[end..token.start]);
        match token.kind {
            TokenKind::Text if is_block_header(&tokens[line_start..]) => shown.push_str(token.text),
            TokenKind::Text | TokenKind::Number | TokenKind::Ignored => {
                shown.extend(token.text.split_inclusive('\n').map(|line| masked_literal(line, known)));
            }
            _ => shown.push_str(token.text),
        }
        end = token.end();
        if token.kind == TokenKind::LineEnd {
            line_start = index + 1;
        }
    }
    // This is more than white space only where the file stops being HCL.
    shown.extend(body[end..].split_inclusive('\n').map(|line| masked_literal(line, &[])));
    shown
}

/// As in `resource "type" "name" {`, whose strings are labels.
fn is_block_header(line: &[Token]) -> bool {
    matches!(line, [kind, quote, ..] if kind.kind == TokenKind::Word && quote.is("\"") && !kind.is("for") && !kind.is("if"))
}

fn masked_literal(line: &str, known: &[String]) -> String {
    let is_in_known = |text: &String| text.contains(&format!("\"{line}\"")) || text.contains(&format!("[{line}]"));
    if known.iter().any(is_in_known) {
        return line.to_owned();
    }
    let references: Vec<_> = find_references(line).into_iter().map(|found| found.text).collect();
    let (mut shown, mut rest) = (String::new(), line);
    let hide = |part: &str| match part.contains(char::is_alphanumeric) {
        true => [MASK, &part[part.trim_end().len()..]].concat(),
        false => part.to_owned(),
    };
    let first_in = |rest: &str| {
        let places = known.iter().chain(&references).filter(|text| !text.is_empty()).filter_map(|text| {
            let is_word = |&(at, _): &(usize, &str)| {
                !rest[..at].ends_with(char::is_alphanumeric)
                    && !rest[at + text.len()..].starts_with(char::is_alphanumeric)
                    || !text.starts_with(char::is_alphanumeric)
            };
            Some((rest.match_indices(&**text).find(is_word)?.0, text.len()))
        });
        places.min_by_key(|&(at, length)| (at, std::cmp::Reverse(length)))
    };
    while let Some((at, length)) = first_in(rest) {
        shown.extend([hide(&rest[..at]), rest[at..at + length].to_owned()]);
        rest = &rest[at + length..];
    }
    shown + &hide(rest)
}
