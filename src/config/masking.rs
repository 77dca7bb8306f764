//! A configuration file as it may be shown. Any string, number or comment in it can be a secret.

use foldhash::HashSet;

use super::tokens::{self, Token, TokenKind};
use crate::stores::{MASK, find_references};

const LONGEST_JOINT: usize = 3;

/// The same lines, with only their structure, their references and the texts in `known` left readable.
pub fn masked(text: &str, known: &[String]) -> String {
    let (tokens, _) = tokens::split(text.trim_start_matches('\u{feff}'));
    let (mut shown, body) = text.strip_prefix('\u{feff}').map_or((String::new(), text), |it| ('\u{feff}'.into(), it));
    let (mut end, labels) = (0, labels(&tokens));
    for token in &tokens {
        shown.push_str(&body[end..token.start]);
        match token.kind {
            TokenKind::Text if labels.contains(&token.start) => shown.push_str(token.text),
            TokenKind::Text | TokenKind::Number => {
                shown.extend(token.text.split_inclusive('\n').map(|line| masked_literal(line, known)));
            }
            TokenKind::Ignored => shown.push_str(&masked_comment(token.text, known)),
            _ => shown.push_str(token.text),
        }
        end = token.end();
    }
    // This is more than white space only where the file stops being HCL.
    shown.extend(body[end..].split_inclusive('\n').map(|line| masked_literal(line, &[])));
    shown
}

/// The offsets of the strings that are labels of a block, as in `resource "type" "name" {`.
fn labels(tokens: &[Token]) -> HashSet<usize> {
    let mut labels = HashSet::default();
    // For each open bracket: whether it holds a block's body. Only there, and at the top, can a block begin.
    let (mut bodies, mut statement) = (Vec::new(), 0);
    for (index, token) in tokens.iter().enumerate() {
        let is_in_body = bodies.last().is_none_or(|is_body| *is_body);
        match token.kind {
            TokenKind::LineEnd if is_in_body => statement = index + 1,
            TokenKind::Open if is_in_body && token.is("{") && is_block_header(&tokens[statement..index]) => {
                labels.extend(tokens[statement..index].iter().map(|label| label.start));
                bodies.push(true);
                statement = index + 1;
            }
            TokenKind::Open => bodies.push(false),
            TokenKind::Close => _ = bodies.pop(),
            _ => {}
        }
    }
    labels
}

/// A word, and then only words and plain strings.
fn is_block_header(tokens: &[Token]) -> bool {
    let mut tokens = tokens.iter().filter(|token| token.kind != TokenKind::Ignored);
    tokens.next().is_some_and(|first| first.kind == TokenKind::Word)
        && tokens.all(|token| matches!(token.kind, TokenKind::Word | TokenKind::Text) || token.is("\""))
}

/// The signs that begin and end a comment stay.
fn masked_comment(comment: &str, known: &[String]) -> String {
    let opening = ["#", "//", "/*"].into_iter().find(|sign| comment.starts_with(sign)).unwrap_or_default();
    let closing = if opening == "/*" { "*/" } else { "" };
    let lines = comment[opening.len()..comment.len() - closing.len()].split_inclusive('\n');
    [opening, &lines.map(|line| masked_literal(line, known)).collect::<String>(), closing].concat()
}

fn masked_literal(line: &str, known: &[String]) -> String {
    let is_in_known = |text: &String| text.contains(&format!("\"{line}\"")) || text.contains(&format!("[{line}]"));
    if known.iter().any(is_in_known) {
        return line.to_owned();
    }
    let references: Vec<_> = find_references(line).into_iter().map(|found| found.text).collect();
    let (mut shown, mut rest) = (String::new(), line);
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
        shown.extend([hidden(&rest[..at]), rest[at..at + length].to_owned()]);
        rest = &rest[at + length..];
    }
    shown + &hidden(rest)
}

fn hidden(part: &str) -> String {
    // A few signs join the parts of a name, as in `${a}/${b}`. More of them can be a password.
    let is_joint = part.trim().chars().count() <= LONGEST_JOINT && !part.contains(char::is_alphanumeric);
    if is_joint { part.to_owned() } else { [MASK, &part[part.trim_end().len()..]].concat() }
}
