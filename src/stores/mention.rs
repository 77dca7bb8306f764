//! One place in a state that names something in a store, and how each is found.

use super::finder::Finder;
use super::{Claim, Class, Reference, ResourceType, aws, azure, google, is_secret_field, resource_type};
use crate::state::{Mode, Node, Path, State};

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Holder {
    Instance(usize),
    Output(usize),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Role {
    Producer,
    /// A data source: read again at each plan, so it is evidence and never patched.
    Reader,
    Consumer,
}

/// What an old version means where this reference stands.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Usage {
    /// It is a fault. `versionless` says whether the attribute would take a reference without one.
    Follows { versionless: bool },
    /// It is right: data depends on that very version.
    Pinned,
    /// The service takes no notice of it.
    Ignored,
}

#[derive(Debug)]
pub struct Mention {
    pub holder: Holder,
    pub role: Role,
    pub usage: Usage,
    /// It stands in a secret's own value, so it is not shown.
    pub hidden: bool,
    pub path: Box<str>,
    text: Box<str>,
    pub reference: Reference,
    /// For a producer or a store's data source: its type, and what it says of the object.
    pub claim: Option<Box<(&'static ResourceType, super::Condition)>>,
}

impl Mention {
    /// As it is written, unless it stands in a secret.
    pub fn shown(&self) -> Option<&str> {
        (!self.hidden).then_some(&self.text)
    }

    pub fn row(&self) -> Option<&'static ResourceType> {
        self.claim.as_deref().map(|(row, _)| *row)
    }

    pub fn condition(&self) -> &super::Condition {
        self.claim.as_deref().map_or(&super::Condition::Fine, |(_, condition)| condition)
    }

    pub(super) fn text(&self) -> &str {
        &self.text
    }
}

impl Holder {
    pub fn instance(self) -> Option<usize> {
        match self {
            Self::Instance(index) => Some(index),
            Self::Output(_) => None,
        }
    }

    pub fn label(self, state: &State) -> String {
        match self {
            Self::Instance(index) => state.address(index).to_string(),
            Self::Output(index) => format!("output.{}", state.outputs[index].name),
        }
    }

    /// The tree in which its references stand.
    pub fn values(self, state: &State) -> Node<'_> {
        match self {
            Self::Instance(index) => state.attributes(index),
            Self::Output(index) => state.output(index),
        }
    }
}

/// A string in an instance or an output, with what stands around it.
pub(super) struct Place<'a> {
    pub state: &'a State,
    pub holder: Holder,
    /// Empty for an output.
    pub type_name: &'a str,
    pub attributes: &'a Node<'a>,
    pub path: &'a Path<'a>,
    pub parent: &'a Node<'a>,
    pub text: &'a str,
}

impl Place<'_> {
    pub fn name(&self) -> &str {
        self.path.names().next_back().unwrap_or_default()
    }

    pub fn mention(&self, text: &str, reference: Reference) -> Mention {
        let is_data = self.holder.instance().is_some_and(|index| self.state.resource_of(index).mode == Mode::Data);
        let usual = match reference.target.class() {
            Class::Key | Class::Alias => Usage::Pinned,
            _ => Usage::Follows { versionless: !self.type_name.starts_with("azurerm_") },
        };
        let field = self.path.names().next().unwrap_or_default();
        Mention {
            holder: self.holder,
            role: if is_data { Role::Reader } else { Role::Consumer },
            usage: azure::usage(self).unwrap_or(usual),
            hidden: is_secret_field(self.type_name, field, self.attributes),
            path: self.path.to_string().into(),
            text: text.into(),
            reference,
            claim: None,
        }
    }
}

/// Visits each string of an instance or an output.
pub(super) fn places(state: &State, holder: Holder, attributes: &Node, mut visit: impl FnMut(&Place)) {
    let type_name = holder.instance().map_or("", |index| &state.resource_of(index).type_name);
    attributes.leaves(&mut |path, leaf, parent| {
        if let Some(text) = leaf.as_str().filter(|text| !text.is_empty()) {
            visit(&Place { state, holder, type_name, attributes, path, parent, text });
        }
    });
}

/// What one thread finds.
#[derive(Default)]
pub(super) struct Harvest {
    pub mentions: Vec<Mention>,
    pub claims: Vec<Claim>,
    /// Words that may be a version id on its own; the producers tell.
    pub loose: Vec<(Holder, Box<str>, Box<str>)>,
    finder: Finder,
}

impl Harvest {
    pub fn read(&mut self, state: &State, holder: Holder) {
        let (mut row, mut may_hold_version) = (None, true);
        if let Holder::Instance(index) = holder {
            let type_name = &state.resource_of(index).type_name;
            let dependencies = state.raw_dependencies(index);
            row = resource_type(type_name);
            may_hold_version =
                row.is_none() && (dependencies.contains("_key_vault_") || dependencies.contains("_secret_version."));
            let splits = azure::splits_references(type_name) || google::splits_references(type_name);
            if !(row.is_some()
                || may_hold_version
                || splits
                || self.finder.is_worth_parsing(state.raw_attributes(index)))
            {
                return;
            }
        }
        let attributes = holder.values(state);
        let own = holder.instance().and_then(|index| self.claim(state, index, row, &attributes));
        places(state, holder, &attributes, |place| {
            if own
                .as_ref()
                .is_some_and(|(row, _)| place.path.names().next().is_some_and(|name| row.carriers.contains(&name)))
            {
                return;
            }
            let before = self.mentions.len();
            let found = self.finder.find(place.text, Some(&attributes));
            let joined = || azure::joined(place).or_else(|| aws::joined(place)).or_else(|| google::joined(place));
            let joined = if found.is_empty() || google::splits_references(place.type_name) { joined() } else { None };
            match joined {
                Some(reference) => self.mentions.push(place.mention(&reference.to_string(), reference)),
                None => self.mentions.extend(
                    found
                        .into_iter()
                        .filter(|found| {
                            own.as_ref().is_none_or(|(_, own)| !own.target.is_within(&found.reference.target))
                        })
                        .map(|found| place.mention(&found.text, found.reference)),
                ),
            }
            if may_hold_version && !is_secret_field(place.type_name, place.name(), &attributes) {
                self.keep_loose_words(place, before);
            }
        });
    }

    fn claim(
        &mut self,
        state: &State,
        index: usize,
        row: Option<&'static ResourceType>,
        attributes: &Node,
    ) -> Option<(&'static ResourceType, Reference)> {
        let resource = state.resource_of(index);
        let row = row.or_else(|| azure::attachment(&resource.type_name).filter(|_| resource.mode == Mode::Managed))?;
        let claim = (row.read)(attributes)?;
        let reference = claim.reference.clone();
        let spelled = attributes
            .text("id")
            .filter(|id| self.finder.find(id, None).first().is_some_and(|found| found.text == *id));
        self.mentions.push(Mention {
            holder: Holder::Instance(index),
            role: if resource.mode == Mode::Data { Role::Reader } else { Role::Producer },
            usage: Usage::Follows { versionless: false },
            hidden: false,
            path: "id".into(),
            text: spelled.map_or_else(|| reference.to_string().into(), Box::from),
            reference: reference.clone(),
            claim: Some(Box::new((row, claim.condition.clone()))),
        });
        if !claim.aliases.is_empty() || claim.location.is_some() {
            self.claims.push(claim);
        }
        Some((row, reference))
    }

    fn keep_loose_words(&mut self, place: &Place, first_mention: usize) {
        let spelled = &self.mentions[first_mention..];
        let words = place.text.split(|c: char| !c.is_ascii_alphanumeric() && c != '-');
        let loose =
            words.filter(|word| (32..=64).contains(&word.len()) && !spelled.iter().any(|m| m.text.contains(word)));
        if place.name() != "id" {
            self.loose.extend(loose.map(|word| (place.holder, place.path.to_string().into(), word.into())));
        }
    }
}

/// A consumer that holds nothing of a reference but the version's id.
pub(super) fn of_loose_version(
    state: &State,
    (holder, path, text): (Holder, Box<str>, Box<str>),
    producer: &Mention,
) -> Mention {
    let is_data = holder.instance().is_some_and(|index| state.resource_of(index).mode == Mode::Data);
    let pinned = producer.reference.target.class() == Class::Key;
    Mention {
        holder,
        role: if is_data { Role::Reader } else { Role::Consumer },
        usage: if pinned { Usage::Pinned } else { Usage::Follows { versionless: false } },
        hidden: false,
        path,
        text,
        reference: Reference::new(producer.reference.target.clone(), producer.reference.version.clone()),
        claim: None,
    }
}
