//! The references, ids and names in one error.

use super::loose_regex::captures;
use super::masking::{is_masked, is_masked_reference};
use super::noun::Noun;
use super::stores::syntax;
use crate::stores::{Reference, Store, Target, find_references, is_made_of};

/// Every part is within its store's alphabet, so it is safe to show.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct NamedParts {
    pub reference: Option<Reference>,
    /// A whole id, in the log's own spelling.
    pub id: Option<String>,
    pub name: Option<String>,
    pub noun: Option<Noun>,
    pub vault: Option<String>,
    pub version: Option<String>,
    pub location: Option<String>,
    /// The subscription, account or project.
    pub account: Option<String>,
    /// A pipeline hid one of the parts behind `***`.
    pub masked: bool,
}

impl NamedParts {
    /// `squeezed` is `text` without its white space.
    pub(super) fn read(store: Store, noun: Option<Noun>, squeezed: &str, text: &str) -> Self {
        let mut named = Self { noun, ..Self::default() };
        for found in syntax(store).parts().iter().filter_map(|pattern| captures(pattern, squeezed)) {
            let part = |group| found.name(group).map(|part| part.as_str());
            named.noun = named.noun.or_else(|| Noun::parse(part("noun")?));
            let slots = [
                ("vault", &mut named.vault),
                ("version", &mut named.version),
                ("location", &mut named.location),
                ("account", &mut named.account),
            ];
            for (group, slot) in slots.into_iter().filter(|(_, slot)| slot.is_none()) {
                named.masked |= part(group).is_some_and(is_masked);
                *slot = part(group).filter(|word| is_made_of(word, "-_")).map(str::to_owned);
            }
            part("it").into_iter().for_each(|it| named.take(store, it));
        }
        if named.reference.is_none() && named.id.is_none() {
            named.masked |= text.split_whitespace().any(is_masked_reference);
            named.reference =
                find_references(text).into_iter().map(|found| found.reference).find(|r| named.fits(store, r));
        }
        named
    }

    /// Keeps `it` as a name, an id or a reference, unless a surer expression has given one.
    fn take(&mut self, store: Store, it: &str) {
        let found = find_references(it).into_iter().next();
        let is_id = syntax(store).is_resource_id(it);
        if is_masked(it) {
            self.masked |= self.reference.is_none();
        } else if found.is_none() && !is_id {
            let is_name = is_made_of(it, syntax(store).name_punctuation()) && !it.starts_with('-');
            self.name = self.name.take().or_else(|| is_name.then(|| it.into()));
        } else if self.reference.is_none() && self.id.is_none() {
            let is_whole = found.as_ref().is_some_and(|found| found.text == it.trim_end_matches('/'));
            self.id = (is_whole || is_id).then(|| it.to_owned());
            // An access policy's id only begins with its vault's.
            let found = found.filter(|_| is_whole || !is_id);
            self.reference = found.map(|found| found.reference).filter(|reference| self.fits(store, reference));
        }
    }

    fn fits(&self, store: Store, Reference { target, .. }: &Reference) -> bool {
        let syntax = syntax(store);
        target.store() == store
            && (!syntax.names_bystanders() || self.noun.is_none_or(|noun| noun == syntax.noun_of(target)))
    }

    /// Whether the error's noun allows this object. An error about a vault can concern anything in the vault.
    pub fn noun_allows(&self, target: &Target) -> bool {
        self.noun.is_none_or(|noun| noun == Noun::Container || noun == syntax(target.store()).noun_of(target))
    }

    pub fn is_empty(&self) -> bool {
        self.reference.is_none() && self.id.is_none() && self.name.is_none() && self.vault.is_none()
    }
}
