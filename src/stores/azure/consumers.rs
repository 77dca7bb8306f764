//! What each azurerm attribute does with a version, from `consumers.tsv`, and references that are
//! split over sibling attributes. An attribute that is not listed pins a key and follows a secret.

use std::sync::LazyLock;

use foldhash::HashMap;

use super::Collection;
use super::spelling::{parse, version};
use crate::stores::place::Place;
use crate::stores::{Reference, Target, Usage};

struct ConsumerRow {
    /// Without list indexes or map keys.
    attribute: &'static str,
    takes: &'static str,
    form: &'static str,
    usage: Usage,
}

type Table = HashMap<&'static str, Vec<ConsumerRow>>;

#[allow(clippy::expect_used, reason = "a skipped row could have a pinned version repointed")]
static ROWS: LazyLock<Table> =
    LazyLock::new(|| read_table(include_str!("consumers.tsv")).expect("each row of consumers.tsv is well formed"));

/// The rows by type, or the first line that is malformed.
fn read_table(text: &'static str) -> Result<Table, &'static str> {
    let mut rows = Table::default();
    for line in text.lines().skip(1) {
        let [type_name, attribute, takes, form, versionless, tag] = line.split('\t').collect::<Vec<_>>()[..] else {
            return Err(line);
        };
        let usage = match (tag, takes) {
            ("never_stale", _) => Usage::Ignored,
            ("pinned", _) | ("split", "key") => Usage::Pinned,
            ("rotates" | "split", _) => Usage::Follows { versionless: versionless == "yes" },
            _ => return Err(line),
        };
        rows.entry(type_name).or_default().push(ConsumerRow { attribute, takes, form, usage });
    }
    Ok(rows)
}

fn rows(type_name: &str) -> &'static [ConsumerRow] {
    type_name.strip_prefix("azurerm_").and_then(|name| ROWS.get(name)).map_or(&[], Vec::as_slice)
}

fn row(place: &Place) -> Option<&'static ConsumerRow> {
    rows(place.type_name).iter().find(|row| {
        // Upgraded old states join the names with dots, indexes among them.
        let mut names = place.path.names().flat_map(|name| name.split('.')).filter(|name| name.parse::<u64>().is_err());
        row.attribute.split('.').all(|wanted| names.next() == Some(wanted))
    })
}

pub(super) fn usage(place: &Place) -> Option<Usage> {
    row(place).map(|row| row.usage)
}

pub(super) fn splits_references(type_name: &str) -> bool {
    rows(type_name).iter().any(|row| row.form == "part:name")
}

/// The reference whose object's name stands at this place, and its vault and version beside it.
pub(super) fn joined(place: &Place) -> Option<Reference> {
    let named = row(place).filter(|row| row.form == "part:name")?;
    let split = |row: &ConsumerRow| row.attribute.rsplit_once('.').unwrap_or(("", row.attribute));
    let sibling = |form: &str| {
        let row = rows(place.type_name).iter().find(|row| row.form == form && split(row).0 == split(named).0)?;
        place.parent.text(split(row).1)
    };
    let vault = sibling("part:vault_url")
        .or_else(|| sibling("part:vault_id"))
        .and_then(parse)
        .or_else(|| linked_vault(place))?;
    let Target::Azure(target) = &vault.target else { return None };
    let collection = if named.takes == "key" { Collection::Keys } else { Collection::Secrets };
    Some(Reference {
        target: Target::Azure(target.with_item(collection, place.text)?),
        version: version(sibling("part:version")),
        ..vault
    })
}

/// Data Factory names a vault through a linked service of its own.
fn linked_vault(place: &Place) -> Option<Reference> {
    let (state, name) = (place.state, place.parent.text("linked_service_name")?);
    let links = state.resources.iter().enumerate();
    links
        .filter(|(_, resource)| &*resource.type_name == "azurerm_data_factory_linked_service_key_vault")
        .flat_map(|(index, _)| state.instances_of(index))
        .map(|instance| state.attributes(instance))
        .find(|link| {
            link.text("name") == Some(name) && link.text("data_factory_id") == place.attributes.text("data_factory_id")
        })
        .and_then(|link| parse(link.text("key_vault_id")?))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_malformed_row_is_refused() {
        assert_eq!(ROWS.values().flatten().count(), include_str!("consumers.tsv").lines().count() - 1);
        for text in ["head\ndisk\tkey_id\tkey\turl\tpinned", "head\ndisk\tkey_id\tkey\turl\tno\tpined"] {
            assert_eq!(read_table(text).err(), text.lines().last());
        }
    }
}
