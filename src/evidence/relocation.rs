//! A vault, a mount or a secret that lives under another name now.

use std::collections::BTreeSet;
use std::fmt;

use super::{Evidence, Origin, Status};
use crate::config::Config;
use crate::problem::{Problem, Result};
use crate::state::State;
use crate::stores::{Class, Inventory, Mention, Reference, Target, Version, find_references, resolve_typed};

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Relocation {
    pub from: Target,
    pub to: Target,
    /// The successor's id, where the operator gave it.
    pub unique_id: Option<Box<str>>,
    /// The operator, or the cloud where a container has kept its id.
    pub origin: Origin,
}

impl Relocation {
    /// From `--move OLD=NEW`. `None` where this state names nothing as OLD.
    pub fn parse(typed: &str, inventory: &Inventory) -> Result<Option<Self>> {
        let (old, new) = Self::halves(typed)?;
        let Some(from) = resolve(old, inventory)? else { return Ok(None) };
        let noun = from.noun();
        if from.renamed(&from.name_parts().1).is_none() {
            return Err(Problem::new(
                format!("the {noun} {} cannot have a successor", from.short_name()),
                "another key cannot decrypt its data. Recover this one, or configure a new key",
            ));
        }
        let in_full = find_references(new).pop().map(|found| found.reference);
        let named = || from.renamed(new).map(|target| Reference::new(target, Version::Whole));
        let to = in_full.or_else(named).ok_or_else(|| {
            Problem::new(format!("{new} is not a valid name for a {noun}"), "check the text after the `=`")
        })?;
        if (to.target.store(), to.target.noun()) != (from.store(), noun) {
            return Err(Problem::new(
                format!(
                    "{old} is a {noun} in {}, and {new} is a {} in {}",
                    from.store(),
                    to.target.noun(),
                    to.target.store()
                ),
                "give a successor of the same kind",
            ));
        }
        // An id without a host is in the same cloud as the old object.
        let in_own_cloud = from.renamed(&to.target.short_name()).filter(|_| new.starts_with('/'));
        Ok(Some(Self {
            from,
            to: in_own_cloud.unwrap_or(to.target),
            unique_id: to.unique_id.as_deref().map(Box::from),
            origin: Origin::Operator,
        }))
    }

    /// Whether the state names NEW, as it does once the move is written.
    pub fn is_done(typed: &str, inventory: &Inventory) -> bool {
        Self::halves(typed).and_then(|(_, new)| resolve(new, inventory)).is_ok_and(|target| target.is_some())
    }

    /// An AWS name can hold `=`, and then the full ARN is needed.
    fn halves(typed: &str) -> Result<(&str, &str)> {
        let at = typed.find("=arn:").or_else(|| typed.find('='));
        let halves = at.map(|at| [&typed[..at], &typed[at + 1..]].map(|half| half.trim().trim_matches(['"', '\''])));
        match halves {
            Some([old, new]) if !old.is_empty() && !new.is_empty() => Ok((old, new.trim_end_matches('/'))),
            _ => Err(Problem::new(format!("{typed} does not give two names"), "write it as OLD=NEW")),
        }
    }

    /// The new place of `target`, if that is the old object or lies in it.
    pub fn place_of(&self, target: &Target) -> Option<Target> {
        if *target == self.from { Some(self.to.clone()) } else { target.moved_with(&self.from, &self.to) }
    }

    /// What to ask the cloud about, for an object that moves.
    pub fn question_for(&self, target: &Target) -> Option<Reference> {
        Some(Reference::new(self.place_of(target)?, Version::Whole).with_unique_id(self.unique_id.as_deref()))
    }
}

impl Evidence {
    /// What the operator has stated, a single object before a container; and then what the cloud has shown.
    pub fn relocations_in(&self, inventories: &[&Inventory]) -> Vec<Relocation> {
        let mut stated = self.relocations.clone();
        stated.sort_by_key(|relocation| relocation.from.class() == Class::Container);
        let live =
            self.live.iter().flat_map(|check| &check.answers).map(|it| (it.target.clone(), &it.status, Origin::Live));
        let saved = self.saved.iter().flat_map(|saved| {
            let containers: BTreeSet<_> =
                inventories.iter().flat_map(|it| it.targets()).map(|it| it.outermost()).collect();
            containers
                .into_iter()
                .filter_map(|target| saved.status(&target).map(|status| (target, status, Origin::Saved)))
        });
        let shown = live.chain(saved).filter_map(|(from, status, origin)| {
            let Status::Unknown { moved_to: Some(path), .. } = status else { return None };
            let to = from.renamed(path.trim_matches('/')).filter(|_| from.class() == Class::Container)?;
            Some(Relocation { from, to, unique_id: None, origin })
        });
        stated.into_iter().chain(shown).collect()
    }

    /// Each object that is deleted while the configuration gives its instance another name, with that name.
    pub fn renamed_by_configuration(
        &self,
        state: &State,
        inventory: &Inventory,
        config: Option<&Config>,
    ) -> Vec<(Target, Target)> {
        let answers = self.live.iter().flat_map(|check| &check.answers);
        let is_deletion = |status: &Status| matches!(status, Status::Gone { .. } | Status::Recoverable { .. });
        let deleted: BTreeSet<_> = answers.filter(|it| is_deletion(&it.status)).map(|it| &it.target).collect();
        let is_deleted = |target: &Target| {
            deleted.contains(target)
                || self.saved.as_ref().and_then(|saved| saved.status(target)).is_some_and(is_deletion)
        };
        let renamed = |mention: &Mention| {
            let (old, resource_type) = (&mention.reference.target, mention.resource_type()?);
            let instance = mention.holder.instance().filter(|_| is_deleted(old) || is_deleted(&old.outermost()))?;
            let address = state.address(instance);
            let block = config?.block(&address)?;
            let argument = |name: &str| match block.is_null(name) {
                true => self.providers(config).default_argument(&address, name),
                false => block.text_of(name, &|_, _| None),
            };
            let new = self.providers(config).through(&address, (resource_type.applying.names)(&argument)?.target);
            (new.short_name() != old.short_name()).then(|| (old.clone(), new))
        };
        let has_deletions = !deleted.is_empty() || self.saved.is_some();
        inventory.mentions.iter().take_while(|_| has_deletions).filter_map(renamed).collect()
    }
}

fn resolve(name: &str, inventory: &Inventory) -> Result<Option<Target>> {
    let unseen =
        || inventory.objects().keys().filter_map(|target| target.unseen_container(name.trim_end_matches('/'))).min();
    Ok(resolve_typed(name, inventory)?.map(|reference| reference.target).or_else(unseen))
}

/// As it is typed after `--move`.
impl fmt::Display for Relocation {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let short = self.to.short_name();
        let is_enough = self.from.renamed(&short).as_ref() == Some(&self.to);
        write!(f, "{}={}", self.from.short_name(), if is_enough { short } else { self.to.to_string() })
    }
}
