//! Where the configuration still gives an object the name that it had before a move.

use super::case::Case;
use super::fault::Stale;
use super::stores::rules_of;
use crate::config::{Block, Edit};
use crate::state::Node;
use crate::stores::{Mention, Reference, ResourceType};

/// One for each argument that still leads to the old name. `attributes` are those of the block's instance.
pub fn edits(
    block: &Block,
    resource_type: &ResourceType,
    attributes: &Node,
    old: &Reference,
    stale: &Stale,
) -> Vec<Edit> {
    let Some(new) = stale.new_place() else { return Vec::new() };
    let (store, mut words) = (rules_of(old.target.store()), old.changed_words(new));
    let ids = old.unique_id.as_deref().zip(new.unique_id.as_deref()).filter(|_| !old.target.has_id_in_name());
    let places = ids.and_then(|(old, new)| Some((store.id_difference(old, new)?.1, store.id_difference(new, old)?.1)));
    words.extend(places.filter(|(old, new)| !old.eq_ignore_ascii_case(new)).map(|(old, new)| (old.into(), new.into())));

    let edit = |(pointer, value): (String, serde_json::Value)| {
        let (argument, value) = (pointer.strip_prefix("/attributes/")?, value.as_str()?);
        let held = attributes.text(argument).filter(|held| !held.eq_ignore_ascii_case(value))?;
        let in_pieces = || {
            let found = |(old, new): &(String, String)| {
                Some(Edit::replacing(block.hard_codes_in(argument, old)?, old, Some(new)))
            };
            words.iter().find_map(found)
        };
        match block.value_of(argument) {
            Some((configured, _)) if !configured.eq_ignore_ascii_case(held) => None,
            Some((configured, at)) if block.is_typed_whole(argument) => {
                Some(Edit::replacing(at, &configured, Some(value)))
            }
            Some((configured, at)) => in_pieces().or(Some(Edit::replacing(at, &configured, None))),
            None => block
                .known_parts(argument)
                .filter(|parts| words.iter().any(|(old, _)| parts.contains(old)))
                .and_then(|_| in_pieces()),
        }
    };
    let version =
        |(pointer, _): &(String, _)| store.spelling().version_arguments.iter().any(|it| pointer.ends_with(it));
    let assignments = resource_type.assignments(attributes, Some(old), new);
    assignments.into_iter().filter(|assignment| !version(assignment)).filter_map(edit).collect()
}

pub fn edits_of_reader(case: Case, reader: &Mention, stale: &Stale) -> Vec<Edit> {
    let known = case.block(reader.holder).zip(reader.resource_type()).filter(|_| stale.new_place().is_some());
    known.map_or_else(Vec::new, |(block, resource_type)| {
        edits(&block, resource_type, &reader.holder.values(case.state), &reader.reference, stale)
    })
}
