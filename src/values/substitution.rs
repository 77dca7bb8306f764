//! Finding what has taken a password's place in a value, and putting one password in the place of another.

use base64::Engine;
use base64::engine::general_purpose::STANDARD;

use super::fields::FieldMap;
use crate::state::{Node, go_json};
use crate::stores::text_of_base64;

/// What stands in `other` where `part` stands in `value`. `None` where the two have different forms.
pub fn part_in_place_of(value: &str, part: &str, other: &str) -> Option<String> {
    let (fields, other_fields) = (FieldMap::of_text(value), FieldMap::of_text(other));
    let mut found = Vec::new();
    for (path, field) in fields.iter() {
        let Some(text) = field.text.as_deref().filter(|text| text.contains(part)) else { continue };
        found.push(between_same_ends(text, part, other_fields.text(path)?)?);
    }
    match &found[..] {
        // A password with signs of its own can be cut in two when the value is taken apart.
        [] if !is_json(value) && !is_json(other) => between_same_ends(value, part, other).map(str::to_owned),
        [first, rest @ ..] if rest.iter().all(|it| it == first) => Some((*first).to_owned()),
        _ => None,
    }
}

fn between_same_ends<'t>(text: &str, part: &str, other: &'t str) -> Option<&'t str> {
    let (before, after) = text.split_once(part)?;
    other.strip_prefix(before)?.strip_suffix(after)
}

/// `text` with `new` where it has `old`, spelled as Terraform's functions spell it. `None` where it does not have
/// `old`, or where that could be spelled in more than one way.
pub fn substituted(text: &str, old: &str, new: &str) -> Option<String> {
    if text == old {
        return Some(new.to_owned());
    }
    let is_plain = |it: &str| it.chars().all(|it| it.is_ascii_alphanumeric() || "-_.~".contains(it));
    if text.contains("://") && !(is_plain(old) && is_plain(new)) && !is_json(text) {
        return None;
    }
    let spelled = |it: &str| match is_json(text) {
        true => go_json(&it.into()).strip_prefix('"').and_then(|it| it.strip_suffix('"')).map(str::to_owned),
        false => Some(it.to_owned()),
    };
    let spelled_old = spelled(old)?;
    if text.contains(&spelled_old) {
        return Some(text.replace(&spelled_old, &spelled(new)?));
    }
    let decoded = Some(text_of_base64(text)).filter(|decoded| decoded.len() < text.len())?;
    Some(STANDARD.encode(substituted(&decoded, old, new)?))
}

fn is_json(text: &str) -> bool {
    text.trim_start().starts_with(['{', '[']) && !Node::of(text.trim()).is_null()
}
