//! Finding what has taken a password's place in a value, and putting one password in the place of another.

use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, utf8_percent_encode};

use super::fields::{FieldMap, FieldPath};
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

/// Whether `part` has left a field of `value`, and `now` still has it, but only inside longer fields such as a URL.
pub fn is_half_replaced(value: &str, part: &str, now: &str) -> bool {
    let (fields, fields_now) = (FieldMap::of_text(value), FieldMap::of_text(now));
    let has_left = |path: &&FieldPath| {
        fields.text(path) == Some(part) && fields_now.text(path).is_some_and(|it| !it.contains(part))
    };
    let Some(left) = fields.iter().map(|(path, _)| path).find(has_left) else { return false };
    let remaining =
        Vec::from_iter(fields_now.iter().filter(|(path, _)| fields_now.text(path).is_some_and(|it| it.contains(part))));
    !remaining.is_empty()
        && remaining.iter().all(|(path, field)| path.len() > left.len() || field.text.as_deref() != Some(part))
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
    if is_json(text) {
        return substituted_in_json(text, old, new);
    }
    let (encoded_old, encoded_new) = (url_encoded(old), url_encoded(new));
    if encoded_old != old && text.contains(&encoded_old) {
        return Some(text.replace(&encoded_old, &encoded_new));
    }
    if text.contains(old) {
        let may_need_encoding = text.contains("://") && encoded_old == old && encoded_new != new;
        return (!may_need_encoding).then(|| text.replace(old, new));
    }
    let decoded = Some(text_of_base64(text)).filter(|decoded| decoded.len() < text.len())?;
    Some(STANDARD.encode(substituted(&decoded, old, new)?))
}

fn substituted_in_json(json: &str, old: &str, new: &str) -> Option<String> {
    let mut result = json.to_owned();
    Node::of(json.trim()).leaves(&mut |_, leaf, _| {
        if let Some(text) = leaf.as_str().and_then(|text| substituted(text, old, new)) {
            result = result.replace(leaf.reveal(), &go_json(&text.into()));
        }
    });
    (result != json).then_some(result)
}

/// As `urlencode` spells it.
fn url_encoded(text: &str) -> String {
    const RESERVED: &AsciiSet = &NON_ALPHANUMERIC.remove(b'-').remove(b'_').remove(b'.').remove(b'~');
    utf8_percent_encode(text, RESERVED).to_string().replace("%20", "+")
}

fn is_json(text: &str) -> bool {
    text.trim_start().starts_with(['{', '[']) && !Node::of(text.trim()).is_null()
}
