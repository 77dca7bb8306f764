//! The passwords that a secret had and has no longer. They can come back under another name, or inside a text of any form.

use foldhash::{HashMap, HashSet};

use super::ValueSource;
use super::comparison::EarlierValue;
use crate::values::field_kinds::is_setting;
use crate::values::fields::{FieldMap, FieldPath, SHORTEST_SECRET};

pub struct Retired<'v> {
    earlier: &'v [EarlierValue],
    live: &'v FieldMap,
    /// Whole fields, and the pieces between their separators.
    pieces: HashMap<&'v str, &'v ValueSource>,
}

impl<'v> Retired<'v> {
    pub fn of(live: &'v FieldMap, earlier: &'v [EarlierValue]) -> Self {
        let in_use: HashSet<_> = live.texts().flat_map(pieces_of).collect();
        let mut pieces = HashMap::default();
        for value in earlier.iter().rev() {
            for (path, field) in value.fields.iter() {
                let Some(text) = field.text.as_deref().filter(|text| !is_setting(path, text)) else { continue };
                pieces.extend(
                    pieces_of(text).filter(|piece| !in_use.contains(piece)).map(|piece| (piece, &value.source)),
                );
            }
        }
        Self { earlier, live, pieces }
    }

    pub fn has(&self, text: &str) -> bool {
        self.pieces.contains_key(text)
    }

    /// Where the planned text has a retired password from.
    pub fn returning_in(&self, path: &FieldPath, planned: &str) -> Option<&'v ValueSource> {
        if let Some(source) = pieces_of(planned).find_map(|piece| self.pieces.get(piece)) {
            return Some(source);
        }
        // A password can contain separators, so splitting may miss it. Look for the part of the text that a rotation
        // replaced.
        let live = self.live.text(path)?;
        for value in self.earlier {
            let taken_out = value.fields.text(path).map_or("", |then| without_common_ends(then, live));
            if may_be_password(taken_out) && planned.contains(taken_out) && !live.contains(taken_out) {
                return Some(&value.source);
            }
        }
        None
    }
}

fn pieces_of(text: &str) -> impl Iterator<Item = &str> {
    let is_separator = |character: char| character.is_whitespace() || ",;:=@&?\"'()<>".contains(character);
    // The lines of a certificate chain repeat from one renewal to a later one.
    let parts = text.split(is_separator).filter(move |_| !text.contains("BEGIN CERTIFICATE"));
    [text].into_iter().chain(parts).filter(|piece| may_be_password(piece))
}

fn may_be_password(text: &str) -> bool {
    let is_host = text.contains('.')
        && text.chars().all(|it| it.is_ascii_lowercase() || it.is_ascii_digit() || "-./".contains(it));
    text.len() >= SHORTEST_SECRET && !is_host
}

fn without_common_ends<'t>(text: &'t str, other: &str) -> &'t str {
    let same = |(one, other): &(char, char)| one == other;
    let start: usize = text.chars().zip(other.chars()).take_while(same).map(|(it, _)| it.len_utf8()).sum();
    let (text, other) = (&text[start..], &other[start..]);
    let end: usize = text.chars().rev().zip(other.chars().rev()).take_while(same).map(|(it, _)| it.len_utf8()).sum();
    &text[..text.len() - end]
}
