//! Reading the mentions out of each instance and output.

use std::ops::RangeInclusive;

use super::finder::{Finder, Found};
use super::place::{Place, places};
use super::{Claim, Class, Holder, Mention, Reference, ResourceType, Role, Usage, aws, azure, google, resource_type};
use crate::state::{Mode, Node, State};

/// Of the ids that are distinct enough to be known on their own: Azure's and AWS's.
const VERSION_LENGTH: RangeInclusive<usize> = 32..=64;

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
            if own.as_ref().is_some_and(|(row, _)| row.carriers.contains(&place.field())) {
                return;
            }
            let before = self.mentions.len();
            let found = self.finder.find(place.text, Some(&attributes));
            let joined = || azure::joined(place).or_else(|| aws::joined(place)).or_else(|| google::joined(place));
            let joined = if found.is_empty() || google::splits_references(place.type_name) { joined() } else { None };
            match joined {
                Some(reference) => self.mentions.push(place.mention(&reference.to_string(), reference)),
                None if found.is_empty() => {}
                None => {
                    let is_own = |found: &Found| {
                        own.as_ref().is_some_and(|(_, own)| own.target.is_within(&found.reference.target))
                    };
                    let foreign = found.into_iter().filter(|found| !is_own(found));
                    self.mentions.extend(foreign.map(|found| place.mention(&found.text, found.reference)));
                }
            }
            if may_hold_version && place.text.len() >= *VERSION_LENGTH.start() {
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
            words.filter(|word| VERSION_LENGTH.contains(&word.len()) && !spelled.iter().any(|m| m.text.contains(word)));
        if place.name() != "id" && !place.is_secret() {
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
    let pinned = producer.reference.target.class() == Class::Key;
    Mention {
        holder,
        role: holder.role_as_user(state),
        usage: if pinned { Usage::Pinned } else { Usage::Follows { versionless: false } },
        hidden: false,
        path,
        text,
        reference: Reference::new(producer.reference.target.clone(), producer.reference.version.clone()),
        claim: None,
    }
}
