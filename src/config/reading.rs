//! Where a block reads one attribute of a resource, and what stands around a literal.

use super::{Block, Location, feeds};
use crate::state::{Address, Key};

impl Block<'_> {
    /// Each `TYPE.NAME[KEY].ATTRIBUTE` in what feeds the block that can mean this instance, as it is spelled.
    pub fn readings_of(&self, resource: &Address, attribute: &str) -> Vec<(Location, String)> {
        let name = format!("{}.{}", resource.type_name, resource.name);
        let mut found = Vec::new();
        for feed in feeds::of(&self.scope, self.section.all_arguments()) {
            let source = &feed.argument.source;
            let text = source.text.get(feed.span.clone()).unwrap_or_default();
            for (at, _) in text.match_indices(&name) {
                let is_part = text[..at].ends_with(|letter| is_in_name(letter) || letter == '.');
                let Some(length) = length_of_reading(&text[at + name.len()..], &resource.key, attribute) else {
                    continue;
                };
                let reading = (source.location(feed.span.start + at), text[at..at + name.len() + length].to_owned());
                if !is_part && !found.contains(&reading) {
                    found.push(reading);
                }
            }
        }
        found
    }

    /// What follows each literal `needle` on its line.
    pub fn texts_after(&self, needle: &str) -> Vec<(Location, String)> {
        let feeding = self.feeding();
        let after = |(source, offset): (&super::source::SourceFile, usize)| {
            let line = source.around(offset).1;
            let at = line.to_ascii_lowercase().find(&needle.to_ascii_lowercase())?;
            Some((source.location(offset), line[at + needle.len()..].to_owned()))
        };
        feeding.find(needle).filter_map(after).collect()
    }

    /// Whether the place lies in the block's own text, which no other block reads.
    pub fn has(&self, place: &Location) -> bool {
        let [first, last] = [self.section.span.start, self.section.span.end].map(|it| self.section.source.location(it));
        place.file == first.file && (first.line..=last.line).contains(&place.line)
    }
}

fn is_in_name(letter: char) -> bool {
    letter.is_alphanumeric() || matches!(letter, '-' | '_')
}

/// Of `[KEY].ATTRIBUTE` at the start of `text`. A key that is computed may be any instance's.
fn length_of_reading(text: &str, key: &Key, attribute: &str) -> Option<usize> {
    let mut rest = text;
    if let Some(inside) = text.strip_prefix('[') {
        let (written, after) = inside.split_once(']').filter(|(written, _)| !written.contains(['\n', '[']))?;
        let is_other = match key {
            Key::Text(own) => {
                written.starts_with('"') && !written.contains("${") && written.trim_matches('"') != &**own
            }
            Key::Number(own) => written.parse::<u64>().is_ok() && written != own.to_string(),
            Key::None => true,
        };
        if is_other {
            return None;
        }
        rest = after;
    }
    let rest = rest.strip_prefix('.')?.strip_prefix(attribute).filter(|rest| !rest.starts_with(is_in_name))?;
    Some(text.len() - rest.len())
}
