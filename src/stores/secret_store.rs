//! Every question that shared code may ask about a store. A question that bears on a promise has no default.

use std::fmt;

use super::bare_names::NameTable;
use super::expiring::ExpiringType;
use super::finder::Parser;
use super::place::Place;
use super::scopes::ScopeReader;
use super::{ArgumentLookup, Class, Holder, Mention, ProviderSetting, Reference, ResourceType, Store, Target, Usage};
use crate::state::{Node, State};
use crate::stores::{AccountReader, Hazard, Transition, TriedReleases, Valuable};

/// Methods that take a type's name or a `Place` are asked only about the types of the store's own provider, except
/// for `attachment` and `may_make_container`.
pub trait SecretStore: Sync {
    /// The name in messages.
    fn name(&self) -> &'static str;

    // The provider and its types

    /// The first word of the provider's resource types.
    fn provider(&self) -> &'static str;
    fn tried_releases(&self) -> TriedReleases;
    fn provider_settings(&self) -> &'static [ProviderSetting];
    /// The value that the provider gives to an argument that names an object, where the instance leaves it out.
    fn implied_argument(&self, _argument: &str) -> Option<&'static str> {
        None
    }

    /// The types that manage or read something in the store.
    fn types(&self) -> &'static [ResourceType];
    /// The row for a type outside `types` whose own id may lie under a container's id.
    fn attachment(&self, _type_name: &str) -> Option<&'static ResourceType> {
        None
    }

    /// The id of a new instance of a type outside `types`, if objects in the store are named after that id.
    fn id_of_new_parent(&self, _type_name: &str, _arguments: ArgumentLookup) -> Option<String> {
        None
    }

    /// Whether an instance of this type, which may be any provider's, can create one of the store's containers.
    fn may_make_container(&self, _type_name: &str) -> bool {
        false
    }

    /// The row for a key, a credential or a container of the provider that is outside `types`.
    fn valuable(&self, type_name: &str) -> Option<&'static Valuable>;
    /// The row for a type of the provider that makes a certificate or a credential with an end date.
    fn expiring_type(&self, _type_name: &str) -> Option<&'static ExpiringType> {
        None
    }
    /// What a create or an update of any of the provider's types does beyond what its row says.
    fn hazards(&self, transition: &Transition) -> Vec<Hazard>;

    // What may be shown

    /// Whether this top-level attribute holds a secret's own value.
    fn is_secret_field(&self, type_name: &str, field: &str, attributes: &Node) -> bool;
    /// The top-level attributes of the provider's types that may be shown, besides those that name the object.
    fn metadata_fields(&self) -> &'static [&'static str] {
        &[]
    }

    /// Whether `id` has the form of this cloud's resource ids, which hold no secret.
    fn is_resource_id(&self, _id: &str) -> bool {
        false
    }

    // Finding references

    /// Lower-case words, one of which is in each full reference, each with the parser for that spelling.
    fn anchors(&self) -> &'static [(&'static str, Parser)];
    /// Lower-case words that make an instance worth parsing, though no reference begins at them.
    fn hint_words(&self) -> &'static [&'static str] {
        &[]
    }

    /// An instance with this text in a dependency's address may hold a version's id on its own.
    fn version_source(&self) -> Option<&'static str> {
        None
    }

    fn partial_references(&self, _type_name: &str) -> PartialReferences {
        PartialReferences::Never
    }

    /// The reference that the string at this place makes together with the attributes around it.
    fn join(&self, _place: &Place) -> Option<Reference> {
        None
    }

    /// What the attribute does with a version. With `None`, it pins a key and follows anything else.
    fn usage(&self, _place: &Place, _class: Class) -> Option<Usage> {
        None
    }

    /// Searches the holders for the `Object::bare_name`s in `names`, which is not empty.
    fn find_bare_names(&self, _state: &State, _holders: &[Holder], _names: &NameTable) -> Vec<Mention> {
        Vec::new()
    }

    // Telling which object is meant

    /// Fills in what one reference leaves out and another in the same state gives.
    fn complete_names(&self, _mentions: &mut [Mention]) {}

    /// Whether these mentions leave open which of the store's clouds they are in.
    fn is_cloud_assumed(&self, mentions: &[Mention]) -> bool;

    /// How an instance of any type shows its account, where a bare name belongs to one.
    fn account_reader(&self) -> Option<AccountReader> {
        None
    }

    /// How to read both names of an `Object::scope` from an instance of this type.
    fn scope_reader(&self, _type_name: &str) -> Option<ScopeReader> {
        None
    }

    /// Whether two unique ids are the same id.
    fn same_id(&self, a: &str, b: &str) -> bool {
        a == b
    }

    /// Which of the `known` targets an operator means, who typed `text` and so spelled `typed`.
    fn match_typed<'a>(&self, _text: &str, typed: &Target, known: &'a [Target]) -> Option<&'a Target> {
        known.iter().find(|target| *target == typed)
    }

    // Versions

    /// The text before a version, in the spellings where it cannot be taken for a part of the name.
    fn version_marker(&self) -> Option<&'static str> {
        None
    }

    /// A bare name and the version that follows it.
    fn split_bare_version<'a>(&self, _text: &'a str) -> Option<(&'a str, &'a str)> {
        None
    }

    /// Whether one version can be gone while its object remains.
    fn can_delete_one_version(&self) -> bool;
}

/// Whether a type's attributes hold references that no anchor finds.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum PartialReferences {
    Never,
    /// Only in an instance that has one of the store's hint words.
    NearHintWords,
    /// In any instance, so each one is parsed.
    Anywhere,
}

impl Store {
    /// The store whose provider has this resource type, which need not manage anything in the store.
    pub fn of_type(type_name: &str) -> Option<Self> {
        let provider = type_name.split('_').next()?;
        Self::ALL.into_iter().find(|store| store.provider() == provider)
    }
}

impl fmt::Display for Store {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.name())
    }
}
