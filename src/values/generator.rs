//! The instances that make a value up and keep it, such as a `random_password`.

use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use rayon::prelude::*;

use super::fields::{FieldMap, SHORTEST_SECRET};
use super::finder::ValueFinder;
use super::text::SecretText;
use crate::state::{Mode, State};

/// The provider's own.
const BCRYPT_COST: u32 = 10;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum GeneratorType {
    Password,
    /// Its result is often a name, and is a secret only where a secret has it as a whole field.
    Text,
    Bytes,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Generator {
    pub instance: usize,
    generator_type: GeneratorType,
    /// Each attribute that has the value, in some form. The first is the main one.
    pub results: Vec<(&'static str, SecretText)>,
}

/// All in one state.
pub struct Generators {
    pub all: Vec<Generator>,
    /// For each of the finder's values, the generator and its attribute, by position.
    results: Vec<(usize, usize)>,
    finder: ValueFinder,
}

impl GeneratorType {
    fn named(type_name: &str) -> Option<Self> {
        match type_name {
            "random_password" => Some(Self::Password),
            "random_string" => Some(Self::Text),
            "random_bytes" => Some(Self::Bytes),
            _ => None,
        }
    }

    fn attributes(self) -> &'static [&'static str] {
        match self {
            Self::Password => &["result", "bcrypt_hash"],
            Self::Text => &["result"],
            Self::Bytes => &["base64", "hex"],
        }
    }
}

/// For a name in an instance's `dependencies`.
pub fn is_generator_name(name: &str) -> bool {
    name.rsplit('.').nth(1).and_then(GeneratorType::named).is_some()
}

impl Generator {
    pub fn at(state: &State, instance: usize) -> Option<Self> {
        let resource = state.resource_of(instance);
        let generator_type = GeneratorType::named(&resource.type_name).filter(|_| resource.mode == Mode::Managed)?;
        let values = state.attributes(instance);
        values.text(generator_type.attributes()[0])?;
        let result = |name: &&'static str| Some((*name, SecretText::new(values.text(name)?)));
        Some(Self {
            instance,
            generator_type,
            results: generator_type.attributes().iter().filter_map(result).collect(),
        })
    }

    pub fn result(&self) -> &SecretText {
        &self.results[0].1
    }

    pub fn may_be_name(&self) -> bool {
        self.generator_type == GeneratorType::Text
    }

    /// Its main result, if this attribute had that text. `None` for a hash, and for text that the attribute cannot have.
    pub fn result_from(&self, attribute: &str, text: &str) -> Option<String> {
        match attribute {
            "result" => Some(text.to_owned()),
            "base64" => STANDARD.decode(text).is_ok().then(|| text.to_owned()),
            "hex" => hex::decode(text).ok().map(|bytes| STANDARD.encode(bytes)),
            _ => None,
        }
    }

    /// The attributes that it has, as they are for another main result. A hash takes a twentieth of a second.
    pub fn results_for(&self, result: &str) -> Option<Vec<(&'static str, SecretText)>> {
        let derived = |attribute: &str| match attribute {
            "bcrypt_hash" => {
                Some(bcrypt::hash_with_result(result, BCRYPT_COST).ok()?.format_for_version(bcrypt::Version::TwoA))
            }
            "hex" => STANDARD.decode(result).ok().map(hex::encode),
            _ => Some(result.to_owned()),
        };
        self.results.iter().map(|(attribute, _)| Some((*attribute, SecretText::new(derived(attribute)?)))).collect()
    }
}

impl Generators {
    pub fn of(state: &State) -> Self {
        let resources = state.resources.iter().enumerate();
        let resources = resources.filter(|(_, resource)| GeneratorType::named(&resource.type_name).is_some());
        let mut instances = Vec::from_iter(resources.flat_map(|(index, _)| state.instances_of(index)));
        instances.retain(|&instance| state.instances[instance].deposed.is_none());
        let mut all: Vec<_> = instances.par_iter().filter_map(|&instance| Generator::at(state, instance)).collect();
        all.retain(|generator| generator.result().reveal().len() >= SHORTEST_SECRET);
        let positions = |(index, it): (usize, &Generator)| (0..it.results.len()).map(move |result| (index, result));
        let results = Vec::from_iter(all.iter().enumerate().flat_map(positions));
        let finder = ValueFinder::of(results.iter().map(|&(index, result)| all[index].results[result].1.reveal()));
        Self { all, results, finder }
    }

    pub fn at(&self, instance: usize) -> Option<&Generator> {
        self.all.binary_search_by_key(&instance, |generator| generator.instance).ok().map(|index| &self.all[index])
    }

    /// Those that made a secret in this value, each with the position of the result that stands there.
    pub fn found_in(&self, value: &str) -> Vec<(&Generator, usize)> {
        let found = self.finder.found_in(value).into_iter().map(|position| self.results[position]);
        let mut found = Vec::from_iter(found.map(|(index, result)| (&self.all[index], result)));
        found.dedup_by_key(|(generator, _)| generator.instance);
        found.retain(|(generator, _)| !generator.may_be_name() || is_secret_field_of(value, generator.result()));
        found
    }
}

fn is_secret_field_of(value: &str, text: &SecretText) -> bool {
    let fields = FieldMap::of_text(value);
    fields
        .iter()
        .any(|(path, field)| field.text.as_deref() == Some(text.reveal()) && !super::telling::names_something(path))
}
