//! One sighting placed in a state: the instances that failed, and the object that it is about.

use std::collections::BTreeSet;

use super::progress::Action;
use super::scene::{Bearing, Scene};
use super::shape::Proves;
use super::sighting::Sighting;
use super::{azure, google, vault};
use crate::evidence::Status;
use crate::state::{Address, Mode};
use crate::stores::{Class, Mention, Reference, Role, Store, Target, Version};

pub struct Case<'a> {
    pub scene: &'a Scene<'a>,
    pub sighting: &'a Sighting,
    /// Several only where the log gives a block and not an instance.
    pub instances: Vec<usize>,
    /// Under the name that it has in this state.
    pub subject: Option<Reference>,
    pub bearing: Bearing,
}

impl<'a> Case<'a> {
    pub fn new(scene: &'a Scene<'a>, sighting: &'a Sighting) -> Self {
        let instances = sighting.place.iter().flat_map(|place| scene.instances_at(place)).collect();
        let mut case = Self { scene, sighting, instances, subject: None, bearing: Bearing::Anywhere };
        case.subject =
            case.spelled_out().or_else(|| case.inferred().map(|target| Reference::new(target, Version::Whole)));
        case.narrow();
        case.bearing = case.judge();
        case
    }

    pub fn address(&self) -> Option<&'a Address> {
        self.sighting.place.as_ref().map(|place| &place.address)
    }

    /// The address, if it is a resource's that the state lacks.
    pub fn absent_address(&self) -> Option<&'a Address> {
        self.address().filter(|address| self.instances.is_empty() && address.mode == Mode::Managed)
    }

    /// Whether the state has the very instance that failed, and not just others of its block.
    pub fn is_in_state(&self) -> bool {
        let exact = self.sighting.place.as_ref().is_some_and(|place| place.exact);
        (exact && !self.instances.is_empty()) || self.held().any(|held| Some(&held.reference.target) == self.target())
    }

    pub fn target(&self) -> Option<&Target> {
        self.subject.as_ref().map(|subject| &subject.target)
    }

    /// The subject, or its vault where the error is about that.
    pub fn topic(&self) -> Option<Target> {
        let target = self.target()?;
        let is_about_vault = matches!(self.sighting.shape.noun, Some("vault" | "mount"));
        Some(target.container().filter(|_| is_about_vault).unwrap_or_else(|| target.clone()))
    }

    /// What is settled about the topic. A vault takes its contents with it.
    pub fn status(&self) -> Option<Status> {
        let topic = self.topic()?;
        let of_vault =
            || self.scene.settled(&topic.container()?).filter(|status| !matches!(status, Status::Present(_)));
        self.scene.settled(&topic).or_else(of_vault)
    }

    pub fn version(&self) -> Option<&str> {
        let subject = self.subject.as_ref()?;
        subject
            .version
            .exact()
            .or(self.sighting.named.version.as_deref())
            .filter(|id| subject.target.accepts_version(id))
    }

    /// Whether the error itself spells out an object or a vault that the state names.
    pub fn names_something_here(&self) -> bool {
        let is_here = |target: &Target| self.scene.targets.contains(target);
        self.spelled_out().is_some_and(|Reference { target, .. }| {
            is_here(&target) || target.container().is_some_and(|vault| is_here(&vault))
        })
    }

    fn held(&self) -> impl Iterator<Item = &'a Mention> + Clone {
        self.instances.iter().flat_map(|&instance| self.scene.mentions(instance))
    }

    fn spelled_out(&self) -> Option<Reference> {
        let named = &self.sighting.named;
        let reference = match self.sighting.shape.store {
            Some(Store::Azure) => azure::assemble(named, self.scene),
            Some(Store::Vault) => vault::locate(named.name.as_deref()?, self.scene),
            _ => named.reference.clone(),
        };
        let mut reference = self.scene.inventory.adopt(reference?);
        if !self.scene.targets.contains(&reference.target)
            && let Some(held) =
                self.held().find(|held| google::is_same_secret(&held.reference.target, &reference.target))
        {
            reference.target = held.reference.target.clone();
        }
        Some(reference)
    }

    /// The one object that the address, or a bare name, can mean.
    fn inferred(&self) -> Option<Target> {
        let (scene, Sighting { shape, named, unit, .. }) = (self.scene, self.sighting);
        if shape.proves == Proves::Change || named.id.is_some() {
            return None;
        }
        let target = |mention: &Mention| mention.reference.target.clone();
        if !self.instances.is_empty() {
            let own = self.held().filter(|mention| mention.claim.is_some());
            // A consumer can fail for reasons of its own, so it takes a name to blame what it holds.
            let may_blame = named.name.is_some() || shape.proves == Proves::Nothing;
            return self.only(own.map(target)).or_else(|| self.only(self.held().filter(|_| may_blame).map(target)));
        }
        let Some(address) = self.absent_address() else {
            return named.name.as_ref().and_then(|_| self.only(scene.targets.iter().cloned()));
        };
        // What now holds the name need not be the object that this address once had.
        if shape.proves == Proves::Exists {
            return None;
        }
        let refreshed = scene.steps(*unit, Action::Refreshing).filter(|step| step.address == *address);
        let refreshed = refreshed.filter_map(|step| Some(scene.inventory.adopt(step.reference.clone()?).target));
        let is_unowned = |target: &Target| scene.inventory.naming(target).all(|mention| mention.role != Role::Producer);
        self.only(refreshed).or_else(|| {
            named.name.as_ref()?;
            // Vaults repeat each other's names, so there it takes a dependency.
            if shape.store != Some(Store::Azure) {
                return self.only(scene.targets.iter().filter(|target| is_unowned(target)).cloned());
            }
            let dependents = scene.dependents(address);
            self.only(dependents.iter().flat_map(|&index| scene.mentions(index)).map(target).filter(is_unowned))
        })
    }

    fn only(&self, targets: impl Iterator<Item = Target>) -> Option<Target> {
        let mut fitting: BTreeSet<_> = targets.filter(|target| self.could_mean(target)).collect();
        fitting.pop_first().filter(|_| fitting.is_empty())
    }

    fn could_mean(&self, target: &Target) -> bool {
        let Sighting { shape, named, .. } = self.sighting;
        let is_noun = |noun: &String| matches!(&**noun, "vault" | "mount") || noun.eq_ignore_ascii_case(target.noun());
        let is_name = |name: &String| match target {
            Target::Azure(target) => target.item().is_some_and(|(_, item)| item.eq_ignore_ascii_case(name)),
            Target::Aws(aws) => {
                [aws.name(), &target.short_name()].contains(&&**name) || name.strip_prefix('/') == Some(aws.name())
            }
            Target::Google(_) | Target::Vault(_) => target.short_name() == *name,
        };
        shape.store.is_none_or(|store| store == target.store())
            && named.noun.iter().all(is_noun)
            && named.name.iter().all(is_name)
    }

    /// Of a block's instances, keeps those that hold the subject.
    fn narrow(&mut self) {
        let Some(subject) = self.target().filter(|_| self.instances.len() > 1) else { return };
        let holds =
            |&instance: &usize| self.scene.mentions(instance).iter().any(|m| m.reference.target.is_within(subject));
        let holders: Vec<_> = self.instances.iter().copied().filter(holds).collect();
        if !holders.is_empty() {
            self.instances = holders;
        }
    }

    fn judge(&self) -> Bearing {
        let is_rival = |subject: Reference| {
            let is_alike = |held: &Target| {
                held.store() == subject.target.store()
                    && (held.class() == subject.target.class() || subject.target.class() == Class::Container)
            };
            // The key that failed a consumer may be one that it has yet to take up.
            let mut telling = self.held().filter(|held| held.claim.is_some() || subject.target.class() != Class::Key);
            telling.any(|mention| is_alike(&mention.reference.target))
        };
        if self.names_something_here() {
            Bearing::Here
        } else if self.spelled_out().is_some_and(is_rival) {
            Bearing::Twin
        } else if !self.instances.is_empty()
            || self.target().is_some_and(|target| self.scene.targets.contains(target))
            || self.address().is_some_and(|address| !self.scene.dependents(address).is_empty())
            || self.changed_id().is_some()
            || self.is_dropped_here()
        {
            Bearing::Here
        } else if self.address().is_none() && self.sighting.named.is_empty() {
            Bearing::Anywhere
        } else {
            Bearing::Absent
        }
    }

    /// An instance that was dropped leaves no trace in the state, so its absence does not speak against the log.
    fn is_dropped_here(&self) -> bool {
        let is_in_other_vault = self.target().map(Target::outermost).is_some_and(|vault| {
            let is_alike = |held: &Target| held.class() == Class::Container && held.store() == vault.store();
            vault.class() == Class::Container && self.scene.targets.iter().any(is_alike)
        });
        matches!(self.sighting.shape.proves, Proves::Exists | Proves::Deleted)
            && !is_in_other_vault
            && self.absent_address().is_some_and(|address| self.scene.expects(address, self.sighting.unit))
    }

    /// The old and the new version of one object, where a change was that.
    pub fn changed_version(&self) -> Option<(Target, [&'a str; 2])> {
        let change = self.sighting.change.as_ref()?;
        if let Some([old, new]) = &change.versions {
            return Some((self.target()?.clone(), [old.version.exact()?, new.version.exact()?]));
        }
        // A version's id on its own, if it is too long to match by chance.
        let [old, new] = change.ids.as_ref()?.each_ref().map(|id| id.reveal());
        let mut producers = self.scene.inventory.mentions.iter().filter(|mention| mention.claim.is_some());
        let target = &producers.find(|mention| mention.reference.version.exact() == Some(new))?.reference.target;
        (new.len() >= 32 && target.accepts_version(old)).then(|| (target.clone(), [old, new]))
    }

    /// The instance whose id changed, with the old and the new one, where a change was that.
    pub fn changed_id(&self) -> Option<(usize, [&'a str; 2])> {
        let [old, new] = self.sighting.change.as_ref()?.ids.as_ref()?.each_ref().map(|id| id.reveal());
        let state = self.scene.state;
        let owns = |&index: &usize| {
            state.resource_of(index).mode == Mode::Managed
                && state.raw_attributes(index).contains(new.split(['&', '<', '>']).next().unwrap_or(new))
                && self.scene.inventory.produced_by(index).is_none()
                && ["id", "certificate_url"].iter().any(|name| state.attributes(index).text(name) == Some(new))
        };
        // Several resources can share an id, such as a user and its login profile.
        let distance = |&owner: &usize| {
            (!self.instances.contains(&owner), !self.instances.iter().any(|&failed| state.depends_on(failed, owner)))
        };
        Some(((0..state.instances.len()).filter(owns).min_by_key(distance)?, [old, new]))
    }
}
