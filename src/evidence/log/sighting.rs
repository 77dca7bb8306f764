//! One recognised error, cut down to what it names.

use std::sync::LazyLock;

use super::change::Change;
use super::message::{Kind, Message};
use super::pattern::{captures, squeeze};
use super::place::{self, Place};
use super::progress::Step;
use super::shape::{self, Proves, Shape};
use super::unit::Unit;
use crate::stores::{Reference, Store, find_references, is_azure_id, is_made_of};

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Sighting {
    pub shape: &'static Shape,
    pub unit: Unit,
    pub place: Option<Place>,
    pub named: Named,
    pub change: Option<Change>,
}

/// Every part is within its store's alphabet.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct Named {
    pub reference: Option<Reference>,
    /// A whole id, in the log's own spelling.
    pub id: Option<String>,
    pub name: Option<String>,
    pub noun: Option<String>,
    pub vault: Option<String>,
    pub version: Option<String>,
    pub location: Option<String>,
    /// A pipeline hid some of it behind `***`.
    pub masked: bool,
}

static SIGNS: LazyLock<Vec<(String, &Shape)>> = LazyLock::new(|| {
    let signs = |shape: &'static Shape| shape.signs.iter().map(move |sign| (squeeze(sign).to_ascii_lowercase(), shape));
    shape::all().flat_map(signs).collect()
});

impl Sighting {
    pub fn of(message: &Message) -> Option<Self> {
        let squeezed = squeeze(&message.text);
        let lowered = squeezed.to_ascii_lowercase();
        let &(_, shape) = SIGNS.iter().find(|(sign, shape)| {
            (shape.logged || message.kind != Kind::Remark)
                && lowered.contains(sign)
                && shape.also.is_none_or(|also| captures(also, &squeezed).is_some())
        })?;
        let named = Named::read(shape, &squeezed, &message.text);
        let sighting = Self { shape, unit: message.unit, place: place::of(&message.text), named, change: None };
        Some(match Change::in_plan(&message.text).filter(|_| shape.proves == Proves::Change) {
            Some(change) => sighting.with(change),
            None => sighting,
        })
    }

    pub fn at(shape: &'static Shape, step: &Step) -> Self {
        let place = Some(Place { address: step.address.clone(), exact: true });
        Self { shape, unit: step.unit, place, named: Named::default(), change: None }
    }

    pub fn with(self, change: Change) -> Self {
        let reference = change.versions.as_ref().map(|[_, new]| new.clone());
        Self { named: Named { reference, masked: change.masked, ..self.named }, change: Some(change), ..self }
    }
}

impl Named {
    fn read(shape: &Shape, squeezed: &str, text: &str) -> Self {
        let mut named = Self { noun: shape.noun.map(str::to_owned), ..Self::default() };
        let Some(store) = shape.store else { return named };
        for found in shape.parts().iter().filter_map(|pattern| captures(pattern, squeezed)) {
            let part = |group| found.name(group).map(|part| part.as_str());
            let slots = [
                ("noun", &mut named.noun),
                ("vault", &mut named.vault),
                ("version", &mut named.version),
                ("location", &mut named.location),
            ];
            for (group, slot) in slots.into_iter().filter(|(_, slot)| slot.is_none()) {
                named.masked |= part(group).is_some_and(is_masked);
                *slot = part(group).filter(|word| is_made_of(word, "-_")).map(str::to_owned);
            }
            part("it").into_iter().for_each(|it| named.take(store, it));
        }
        if named.reference.is_none() && named.id.is_none() {
            let is_reference =
                |word: &&str| is_masked(word) && !find_references(&word.replace("***", FILLER)).is_empty();
            named.masked |= text.split_whitespace().any(|word| is_reference(&word));
            named.reference =
                find_references(text).into_iter().map(|found| found.reference).find(|r| named.fits(store, r));
        }
        named
    }

    fn take(&mut self, store: Store, it: &str) {
        let found = find_references(it).into_iter().next();
        if is_masked(it) {
            self.masked |= self.reference.is_none();
        } else if found.is_none() && !is_azure_id(it) {
            let alphabet = if store == Store::Azure { "-" } else { "/_+=.@-" };
            self.name =
                self.name.take().or_else(|| (is_made_of(it, alphabet) && !it.starts_with('-')).then(|| it.into()));
        } else if self.reference.is_none() && self.id.is_none() {
            let is_whole = found.as_ref().is_some_and(|found| found.text == it.trim_end_matches('/'));
            self.id = (is_whole || is_azure_id(it)).then(|| it.to_owned());
            // An access policy's id only begins with its vault's.
            let found = found.filter(|_| is_whole || !is_azure_id(it));
            self.reference = found.map(|found| found.reference).filter(|reference| self.fits(store, reference));
        }
    }

    /// An AWS error about a key can name the secret that it encrypts, and the other way round.
    fn fits(&self, store: Store, Reference { target, .. }: &Reference) -> bool {
        target.store() == store && (store != Store::Aws || self.noun.as_ref().is_none_or(|noun| noun == target.noun()))
    }

    pub fn is_empty(&self) -> bool {
        self.reference.is_none() && self.id.is_none() && self.name.is_none() && self.vault.is_none()
    }
}

/// Passes for an account, a project or a name, to see whether a masked word was a reference.
const FILLER: &str = "000000000000";

pub fn is_masked(text: &str) -> bool {
    text.contains("***")
}
