//! Text that stays text: in a terminal, a shell, PowerShell, Markdown and JSON.

use std::borrow::Cow;
use std::fmt::Write;
use std::path::{Path, PathBuf};

use crate::state::address::printable;

/// A relative path with `/` between its parts. Windows takes that too, while git, a shell and a teammate's system need it.
pub fn with_slashes(path: &Path) -> PathBuf {
    match path.to_str() {
        Some(text) if cfg!(windows) && path.is_relative() => text.replace('\\', "/").into(),
        _ => path.to_owned(),
    }
}

/// With escapes, controls and direction overrides spelled out.
pub fn plain(text: &str) -> Cow<'_, str> {
    spell_out(text, printable)
}

fn spell_out(text: &str, is_kept: fn(char) -> bool) -> Cow<'_, str> {
    if text.chars().all(is_kept) {
        return Cow::Borrowed(text);
    }
    let mut spelled = String::new();
    for c in text.chars() {
        match c {
            c if is_kept(c) => spelled.push(c),
            '\n' => spelled.push_str("\\n"),
            '\t' => spelled.push_str("\\t"),
            c => c.encode_utf16(&mut [0; 2]).iter().for_each(|unit| _ = write!(spelled, "\\u{unit:04x}")),
        }
    }
    Cow::Owned(spelled)
}

/// Indented JSON in ASCII alone, so that it is safe to print and no shell's code page can change it.
#[allow(clippy::expect_used, reason = "an empty patch file or report must not pass for a real one")]
pub fn json(value: &impl serde::Serialize) -> String {
    let text = serde_json::to_string_pretty(value).expect("tfmend's own documents have only text as keys") + "\n";
    // serde_json has escaped the control characters below the space.
    let next_to_spell = |text: &str| text.bytes().position(|byte| byte > b'~');
    if next_to_spell(&text).is_none() {
        return text;
    }
    let (mut spelled, mut rest) = (String::with_capacity(text.len()), &*text);
    while let Some(at) = next_to_spell(rest) {
        let end = rest.ceil_char_boundary(at + 1);
        spelled.push_str(&rest[..at]);
        spelled.push_str(&spell_out(&rest[at..end], |_| false));
        rest = &rest[end..];
    }
    spelled + rest
}

/// One word for a POSIX shell, in the single quotes that operators know from Terraform's manual.
pub fn sh(word: &str) -> String {
    let is_bare =
        !word.is_empty() && word.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"-=_./:@+,".contains(&byte));
    if is_bare { word.to_owned() } else { format!("'{}'", plain(word).replace('\'', r"'\''")) }
}

pub fn sh_command(words: &[impl AsRef<str>]) -> String {
    words.iter().map(|word| sh(word.as_ref())).collect::<Vec<_>>().join(" ")
}

/// PowerShell also ends a string at a curly quote.
pub fn pwsh(word: &str) -> String {
    let doubled = plain(word)
        .chars()
        .flat_map(|c| std::iter::repeat_n(c, if "'‘’‚‛".contains(c) { 2 } else { 1 }))
        .collect::<String>();
    format!("'{doubled}'")
}

/// Prose, with every word that could be markup, a link or a mention in a code span.
pub fn markdown(text: &str) -> String {
    let mut escaped = String::new();
    let text = plain(text);
    let mut rest = &*text;
    while !rest.is_empty() {
        if let Some((code, after)) = leading_code(rest) {
            escaped.push_str(&markdown_code(code));
            let closing = after.len() - after.trim_start_matches(AFTER_CODE).len();
            escaped.push_str(&after[..closing]);
            rest = &after[closing..];
            continue;
        }
        // A bracket that a later word closes belongs to the sentence.
        if rest.starts_with('(') && !rest.split(' ').next().is_some_and(|word| word.contains(')')) {
            escaped.push('(');
            rest = &rest[1..];
            continue;
        }
        let word = rest.split_inclusive(' ').next().unwrap_or(rest);
        rest = &rest[word.len()..];
        let bare = word.trim_end_matches([' ', '.', ',', ':', ';']);
        // A bracket that an earlier word opened belongs to the sentence.
        let bare = if bare.contains('(') { bare } else { bare.trim_end_matches(')') };
        let is_time = bare.contains(':') && bare.bytes().all(|byte| byte.is_ascii_digit() || byte == b':');
        let is_prose = bare.chars().all(|c| c.is_alphanumeric() || "-'\"?,%()".contains(c)) && !bare.starts_with('-');
        escaped.push_str(&if is_prose || is_time {
            word.to_owned()
        } else {
            markdown_code(bare) + &word[bare.len()..]
        });
    }
    escaped
}

const AFTER_CODE: [char; 6] = [' ', '.', ',', ':', ';', ')'];

/// What a message has put in backticks, and the rest. It must end a word, or its backticks could join the next ones.
fn leading_code(text: &str) -> Option<(&str, &str)> {
    let (code, after) = text.strip_prefix('`')?.split_once('`')?;
    let rest_of_word = after.split(' ').next().unwrap_or_default();
    (!code.trim().is_empty() && rest_of_word.chars().all(|it| AFTER_CODE.contains(&it))).then_some((code, after))
}

pub fn markdown_code(text: &str) -> String {
    let text = plain(text);
    let (fence, gap) = (backticks(&text, 1), if text.contains('`') { " " } else { "" });
    format!("{fence}{gap}{text}{gap}{fence}")
}

pub fn markdown_block(language: &str, text: &str) -> String {
    let fence = backticks(text, 3);
    format!("{fence}{language}\n{}\n{fence}\n", text.trim_end())
}

fn backticks(around: &str, fewest: usize) -> String {
    let longest = around.split(|c| c != '`').map(str::len).max().unwrap_or(0);
    "`".repeat(fewest.max(longest + 1))
}
