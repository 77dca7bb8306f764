//! Consumers that hold nothing of a reference but the version's id.
//!
//! Any long word may be such an id, and hardly any is. So only a hash of each is kept until the producers' versions
//! are known, and then the few holders that match are read again.

use std::hash::BuildHasher;
use std::ops::RangeInclusive;

use foldhash::fast::FixedState;
use foldhash::{HashMap, HashSet};

use super::place::{Place, places};
use super::scanner::{long_runs, within};
use super::{Class, Holder, Inventory, Mention, Reference, Usage};
use crate::state::State;

/// The lengths of the version ids that are distinct enough to be recognised on their own.
const VERSION_LENGTH: RangeInclusive<usize> = 32..=64;

pub(super) struct LooseWord {
    holder: Holder,
    /// Where its string begins in the state.
    string_start: usize,
    hash: u64,
}

/// `spelled` are the references that were found in this place.
pub(super) fn loose_words(place: &Place, spelled: &[Mention]) -> impl Iterator<Item = LooseWord> {
    let is_loose = |word: &&str| {
        !spelled.iter().any(|mention| mention.text.contains(word)) && place.name() != "id" && !place.is_secret()
    };
    let note = |word| LooseWord { holder: place.holder, string_start: place.start, hash: hash_of(word) };
    long_words(place.text).filter(is_loose).map(note)
}

/// The mentions that the words turn out to be. `words` is ordered by holder.
pub(super) fn mentions(state: &State, inventory: &Inventory, mut words: Vec<LooseWord>) -> Vec<Mention> {
    if words.is_empty() {
        return Vec::new();
    }
    let claimed = inventory.mentions.iter().filter(|mention| mention.resource_type().is_some());
    let producers = HashMap::from_iter(claimed.filter_map(|it| Some((it.reference.version.exact()?, it))));
    let hashes = HashSet::from_iter(producers.keys().map(|version| hash_of(version)));
    words.retain(|word| hashes.contains(&word.hash));
    let mut found = Vec::new();
    for held in words.chunk_by(|one, next| one.holder == next.holder) {
        let (holder, noted) = (held[0].holder, HashSet::from_iter(held.iter().map(|it| (it.string_start, it.hash))));
        // Beside a full reference, a version on its own only repeats it.
        let repeated =
            HashSet::from_iter(inventory.mentions[inventory.held_by(holder)].iter().map(|it| &it.reference.version));
        places(state, holder, &holder.values(state), |place| {
            for word in long_words(place.text).filter(|word| noted.contains(&(place.start, hash_of(word)))) {
                let producer = producers.get(word).filter(|it| !repeated.contains(&it.reference.version));
                found.extend(producer.map(|producer| mention(place, word, producer)));
            }
        });
    }
    found
}

fn long_words(text: &str) -> impl Iterator<Item = &str> {
    let runs = long_runs(text, *VERSION_LENGTH.start(), |byte| within(byte, "-"));
    runs.filter(|word| VERSION_LENGTH.contains(&word.len()))
}

fn hash_of(word: &str) -> u64 {
    FixedState::default().hash_one(word)
}

fn mention(place: &Place, word: &str, producer: &Mention) -> Mention {
    let is_pinned = producer.reference.target.class() == Class::Key;
    Mention {
        holder: place.holder,
        role: place.holder.role_as_user(place.state),
        usage: if is_pinned { Usage::Pinned } else { Usage::Follows { versionless: false } },
        hidden: false,
        path: place.secrecy.masked_path(place.path).unwrap_or_else(|| place.path.to_string()).into(),
        masked_path: None,
        text: word.into(),
        reference: Reference::new(producer.reference.target.clone(), producer.reference.version.clone()),
        resource_type: None,
        condition: None,
    }
}
