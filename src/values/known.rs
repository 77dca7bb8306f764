//! The values that a state knows to be secrets.

use rayon::prelude::*;

use super::generator::Generators;
use super::telling::telling_parts;
use super::text::SecretText;
use crate::state::State;
use crate::stores::{Inventory, Mention, find_valuable};

#[derive(Clone, Debug)]
pub struct KnownValue {
    pub text: SecretText,
    pub owner: ValueOwner,
    /// Of the whole value that it is a part of. Of two secrets that have a password, the shorter is its source.
    pub whole_length: usize,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ValueOwner {
    /// The index of the mention by a secret's resource or data source.
    Secret(usize),
    /// The instance that generated it, or that a service issued it to.
    Credential(usize),
}

/// The value in the instance that manages or reads a secret, unless that declares it to be no secret.
pub fn value_of(state: &State, mention: &Mention) -> Option<String> {
    let writing = mention.resource_type()?.applying.value.as_ref()?;
    let values = state.attributes(mention.holder.instance()?);
    if (writing.is_plain)(&values) { None } else { writing.value_in(&values) }
}

/// The secrets' come first.
pub fn known_values(state: &State, inventory: &Inventory) -> Vec<KnownValue> {
    let generators = Generators::of(state);
    let known = |text: SecretText, owner, whole_length| KnownValue { text, owner, whole_length };
    let of_secret = |(index, mention): (usize, &Mention)| {
        let value = value_of(state, mention).unwrap_or_default();
        let generated = generators.found_in(&value).into_iter().map(|(it, result)| it.results[result].1.clone());
        let parts = telling_parts(Some(&mention.reference.target), &value).into_iter().map(SecretText::new);
        Vec::from_iter(generated.chain(parts).map(|text| known(text, ValueOwner::Secret(index), value.len())))
    };
    let mut all: Vec<_> = inventory.mentions.par_iter().enumerate().flat_map_iter(of_secret).collect();
    for instance in 0..state.instances.len() {
        let credential = find_valuable(&state.resource_of(instance).type_name).and_then(|it| it.credential());
        let Some(credential) = credential.filter(|credential| !credential.may_be_name) else { continue };
        if let Some(text) = state.attributes(instance).text(credential.secret) {
            all.push(known(SecretText::new(text), ValueOwner::Credential(instance), text.len()));
        }
    }
    all
}
