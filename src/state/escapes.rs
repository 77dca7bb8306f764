//! Taking backslash escapes out of a text.

use super::bytes::next_backslash;

/// One layer less of the escapes of JSON, of YAML and of a shell's double quotes. `None` where it has none.
pub fn without_escapes(text: &str) -> Option<String> {
    let mut backslash = Some(next_backslash(text.as_bytes())?);
    let (mut plain, mut rest) = (String::with_capacity(text.len()), text);
    while let Some(at) = backslash {
        plain.push_str(&rest[..at]);
        let Some((character, length)) = escaped_character(&rest[at + 1..]) else { return Some(plain) };
        plain.push(character);
        rest = &rest[at + 1 + length..];
        backslash = next_backslash(rest.as_bytes());
    }
    Some(plain + rest)
}

/// What the text after a backslash stands for, and how long that escape is.
fn escaped_character(text: &str) -> Option<(char, usize)> {
    let unit = |at: usize| u16::from_str_radix(text.get(at..at + 4)?, 16).ok();
    Some(match text.chars().next()? {
        'n' => ('\n', 1),
        'r' => ('\r', 1),
        't' => ('\t', 1),
        'u' => match char::decode_utf16(unit(1).into_iter().chain(unit(7))).next() {
            Some(Ok(character)) => (character, 6 * character.len_utf16() - 1),
            _ => ('u', 1),
        },
        other => (other, other.len_utf8()),
    })
}
