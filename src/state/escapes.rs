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
    let second_unit = || unit(7).filter(|_| text.get(5..7) == Some("\\u"));
    Some(match text.chars().next()? {
        'b' => ('\x08', 1),
        'f' => ('\x0c', 1),
        'n' => ('\n', 1),
        'r' => ('\r', 1),
        't' => ('\t', 1),
        'u' => match unit(1).and_then(|first| char::decode_utf16([first].into_iter().chain(second_unit())).next()) {
            Some(Ok(character)) => (character, 6 * character.len_utf16() - 1),
            // Terraform reads half of a surrogate pair in this way.
            Some(Err(_)) => (char::REPLACEMENT_CHARACTER, 5),
            None => ('u', 1),
        },
        other => (other, other.len_utf8()),
    })
}
