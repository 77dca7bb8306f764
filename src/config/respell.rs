//! Spells an expression that Terraform accepts, and the HCL library refuses, in a way that the library reads.

use std::collections::HashMap;

use super::tokens::{Token, TokenKind};

/// The library's own limit, which also bounds the recursion here.
const DEPTH_LIMIT: usize = 64;
/// The library ends a heredoc at any line that starts with its marker, so the marker must start none.
const HEREDOC_MARKER: &str = "TFMEND_END_OF_HEREDOC";
/// No such function exists, so its value is unknown.
const TOO_LARGE: &str = "number_too_large()";

/// A token, or a pair of brackets with all that is between them.
struct Piece<'a> {
    first: &'a Token<'a>,
    text: String,
}

/// `None` where it is nested too deeply.
pub fn respelled(tokens: &[Token]) -> Option<String> {
    Some(without_chains(&pieces(tokens, 0)?))
}

fn pieces<'a>(mut tokens: &'a [Token<'a>], depth: usize) -> Option<Vec<Piece<'a>>> {
    let mut pieces: Vec<Piece> = Vec::new();
    while let Some((first, rest)) = tokens.split_first() {
        tokens = rest;
        let text = match first.kind {
            // The library allows a line break in fewer places than Terraform does.
            TokenKind::Ignored => continue,
            TokenKind::Number if first.text.parse().is_ok_and(f64::is_infinite) => TOO_LARGE.to_owned(),
            TokenKind::Open if depth > DEPTH_LIMIT => return None,
            TokenKind::Open => {
                let (inside, rest) = rest.split_at(rest.iter().position(|token| token.depth == first.depth)?);
                tokens = &rest[1..];
                bracketed(first, self::pieces(inside, depth + 1)?, &rest[0])
            }
            _ => first.text.to_owned(),
        };
        pieces.push(Piece { first, text });
    }
    Some(pieces)
}

fn bracketed(open: &Token, mut inside: Vec<Piece>, close: &Token) -> String {
    let literally = |pieces: &[Piece]| pieces.iter().map(|piece| &*piece.text).collect::<String>();
    match open.text {
        "\"" => format!("\"{}\"", literally(&inside)),
        heredoc if heredoc.starts_with("<<") => {
            let dash = if heredoc.starts_with("<<-") { "-" } else { "" };
            format!("<<{dash}{HEREDOC_MARKER}\n{}{HEREDOC_MARKER}", literally(&inside))
        }
        "{" if inside.iter().find(|piece| !piece.first.is("\n")).is_some_and(|piece| piece.first.is("for")) => {
            inside.retain(|piece| !piece.first.is("\n"));
            format!("{{{}}}", without_chains(&inside))
        }
        "{" => format!("{{{}}}", without_repeated_keys(&inside)),
        _ => format!("{}{}{}", open.text, without_chains(&inside), close.text),
    }
}

/// Of two items with the same key, Terraform takes the later.
fn without_repeated_keys(object: &[Piece]) -> String {
    let items = object.split(|piece| piece.first.is(",") || piece.first.is("\n")).filter(|item| !item.is_empty());
    let key = |item: &[Piece]| {
        spaced(item.split(|piece| piece.first.is("=") || piece.first.is(":")).next().unwrap_or_default())
    };
    let items: Vec<_> = items.map(|item| (key(item), item)).collect();
    let last: HashMap<_, _> = items.iter().enumerate().map(|(index, (key, _))| (key, index)).collect();
    let kept = items.iter().enumerate().filter(|(index, (key, _))| last[key] == *index);
    kept.map(|(_, (_, item))| without_chains(item) + "\n").collect()
}

/// `a || b || c` becomes `anytrue([a, b, c])`, which is no deeper for being long. The same for `&&`.
fn without_chains(pieces: &[Piece]) -> String {
    let separates = |piece: &Piece| {
        [",", "?", ":", "=", "=>", "...", "~", "if", "in"].iter().any(|separator| piece.first.is(separator))
    };
    let (mut parts, mut start) = (Vec::new(), 0);
    for (index, piece) in pieces.iter().enumerate() {
        let is_attribute = index > 0 && pieces[index - 1].first.is(".");
        if separates(piece) && !is_attribute {
            parts.extend([disjunction(&pieces[start..index]), piece.text.clone()]);
            start = index + 1;
        }
    }
    parts.push(disjunction(&pieces[start..]));
    // In `${~ x ~}`, no space may stand between a tilde and its brace.
    parts.join(" ").trim_matches(' ').to_owned()
}

fn disjunction(pieces: &[Piece]) -> String {
    chain(pieces, "||", "anytrue", |operand| chain(operand, "&&", "alltrue", spaced))
}

fn chain(pieces: &[Piece], operator: &str, function: &str, spell: fn(&[Piece]) -> String) -> String {
    let operands: Vec<_> = pieces.split(|piece| piece.first.is(operator)).collect();
    let spelled: Vec<_> = operands.iter().copied().map(spell).collect();
    // An operator that lacks an operand stays an error.
    match operands.len() > 2 && operands.iter().all(|operand| !operand.is_empty()) {
        true => format!("{function}([{}])", spelled.join(", ")),
        false => spelled.join(&format!(" {operator} ")),
    }
}

fn spaced(pieces: &[Piece]) -> String {
    pieces.iter().map(|piece| &*piece.text).collect::<Vec<_>>().join(" ")
}
