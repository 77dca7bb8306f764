//! A configuration file as it may be shown. Any string, number or comment in it can be a secret.

use foldhash::{HashMap, HashSet};

use super::tokens::{self, Token, TokenKind};
use crate::stores::{MASK, find_references};

const LONGEST_JOINT: usize = 3;

/// The texts that may be shown, indexed, as a file can have thousands of edits.
struct ShownTexts<'a> {
    /// What stands in quotes or square brackets in one of them.
    enclosed: HashSet<&'a str>,
    /// Each under the rarest of its words, or under the empty one if it has none.
    by_word: HashMap<&'a str, Vec<&'a String>>,
}

impl<'a> ShownTexts<'a> {
    fn of(texts: &'a [String]) -> Self {
        let (mut enclosed, mut by_word) = (HashSet::default(), HashMap::<_, Vec<_>>::default());
        for text in texts {
            enclosed.extend(text.split('"').skip(1).step_by(2));
            enclosed.extend(text.split('[').skip(1).filter_map(|rest| Some(rest.split_once(']')?.0)));
            let rarest = words(text).min_by_key(|word| by_word.get(word).map_or(0, Vec::len));
            by_word.entry(rarest.unwrap_or_default()).or_default().push(text);
        }
        Self { enclosed, by_word }
    }

    fn candidates_in(&self, line: &str) -> Vec<&'a String> {
        words(line).chain([""]).filter_map(|word| self.by_word.get(word)).flatten().copied().collect()
    }
}

fn words(text: &str) -> impl Iterator<Item = &str> {
    text.split(|letter: char| !letter.is_alphanumeric()).filter(|word| !word.is_empty())
}

/// The same lines, with only their structure, their references and the texts in `known` left readable.
pub fn masked(text: &str, known: &[String]) -> String {
    let known = &ShownTexts::of(known);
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
    shown.extend(body[end..].split_inclusive('\n').map(|line| masked_literal(line, &ShownTexts::of(&[]))));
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
fn masked_comment(comment: &str, known: &ShownTexts) -> String {
    let opening = ["#", "//", "/*"].into_iter().find(|sign| comment.starts_with(sign)).unwrap_or_default();
    let closing = if opening == "/*" { "*/" } else { "" };
    let lines = comment[opening.len()..comment.len() - closing.len()].split_inclusive('\n');
    [opening, &lines.map(|line| masked_literal(line, known)).collect::<String>(), closing].concat()
}

fn masked_literal(line: &str, known: &ShownTexts) -> String {
    if known.enclosed.contains(line) {
        return line.to_owned();
    }
    let references: Vec<_> = find_references(line).into_iter().map(|found| found.text).collect();
    let (mut shown, mut rest, known) = (String::new(), line, known.candidates_in(line));
    let first_in = |rest: &str| {
        let places = known.iter().copied().chain(&references).filter(|text| !text.is_empty()).filter_map(|text| {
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
