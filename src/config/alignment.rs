//! Keeps what `terraform fmt` lines up in line after an edit: the `=` of arguments, and comments at the ends of lines.

use super::tokens::{self, TokenKind};

/// `setting`, which is `name = value`, as the line after `previous` in a block with this indentation.
/// A blank line comes first where the other lines would have to move.
pub fn after_line(previous: &str, indent: &str, setting: &str) -> String {
    let line = format!("{indent}{setting}");
    let (Some((name, value)), Some(column)) = (line.split_once(" = "), column_of_equals(previous)) else { return line };
    match column.checked_sub(name.chars().count() + 1) {
        Some(padding) => format!("{name}{} = {value}", " ".repeat(padding)),
        None => format!("\n{line}"),
    }
}

/// `None` unless the line is one whole argument.
fn column_of_equals(line: &str) -> Option<usize> {
    let (tokens, None) = tokens::split(line) else { return None };
    let equals = tokens.get(1).filter(|token| token.is("="))?;
    Some(line[..equals.start].chars().count())
}

/// `after`, with each run of comments lined up. Only for a file in which all of them were.
pub fn with_comments_in_line(before: &str, after: String) -> String {
    if lined_up(before) == before { lined_up(&after) } else { after }
}

fn lined_up(text: &str) -> String {
    let (tokens, _) = tokens::split(text);
    // For each comment after code: the code's width, where the code ends, and where the comment starts.
    let mut runs: Vec<Vec<(usize, usize, usize)>> = Vec::new();
    let mut next_line = None;
    for comment in tokens.iter().filter(|it| it.kind == TokenKind::Ignored) {
        if !comment.text.starts_with('#') && !comment.text.starts_with("//") {
            continue;
        }
        let start = text[..comment.start].rfind('\n').map_or(0, |at| at + 1);
        let code = text[start..comment.start].trim_end();
        if code.is_empty() {
            continue;
        }
        let place = (code.chars().count(), start + code.len(), comment.start);
        match runs.last_mut() {
            Some(run) if next_line == Some(start) => run.push(place),
            _ => runs.push(vec![place]),
        }
        next_line = text[comment.start..].find('\n').map(|at| comment.start + at + 1);
    }
    let (mut result, mut copied) = (String::new(), 0);
    for run in runs {
        let widest = run.iter().map(|(width, ..)| *width).max().unwrap_or_default();
        for (width, code_end, comment_start) in run {
            result.push_str(&text[copied..code_end]);
            result.push_str(&" ".repeat(widest - width + 1));
            copied = comment_start;
        }
    }
    result + &text[copied..]
}
