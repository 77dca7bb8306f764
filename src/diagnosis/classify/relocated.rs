//! Holds a reference against the successor of its object.

use super::versions;
use crate::diagnosis::fault::{Fault, Kind, ProvenFault, ReferenceStatus, Stale, Successor, Unverified};
use crate::diagnosis::knowledge::Knowledge;
use crate::evidence::Fact;
use crate::evidence::{Origin, Presence, Relocation, Status};
use crate::stores::{Class, Reference, Target, Usage, Version, find_references};

struct Succession<'a> {
    knowledge: &'a Knowledge<'a>,
    relocation: &'a Relocation,
    old: &'a Reference,
    /// Without a version or an id.
    new: Reference,
    /// The old object is deleted, or was itself moved and keeps its id under the new name.
    is_old_gone: bool,
}

/// `in_place` is the reference's status under its old name.
pub fn status(knowledge: &Knowledge, old: &Reference, usage: Usage, in_place: ReferenceStatus) -> ReferenceStatus {
    let mut relocations = knowledge.relocations.iter();
    let Some((relocation, new)) = relocations.find_map(|it| Some((it, it.place_of(&old.target)?))) else {
        return in_place;
    };
    let is_deleted =
        |stale: &Stale| matches!(stale.kind(), Kind::Gone | Kind::Recoverable) && !stale.is_about_version();
    let is_old_gone = relocation.origin.is_cloud() || in_place.stale().is_some_and(is_deleted);
    // `--move X=X` only asks to refill what a re-created container lacks. Every other reference keeps its status.
    if new == old.target && in_place.stale().is_none_or(|stale| stale.kind() != Kind::Gone || stale.current().is_some())
    {
        return in_place;
    }
    let new = knowledge.case.inventory.canonicalize(Reference::new(new, Version::Whole));
    let succession = Succession { knowledge, relocation, old, new, is_old_gone };
    let stale = succession.stale(usage).unwrap_or_else(|doubt| succession.unverified(doubt));
    let was_deleted = in_place.stale().filter(|stale| is_deleted(stale)).map(|stale| stale.lead.clone());
    Stale { cause: relocation.from.clone(), other_faults: Vec::from_iter(was_deleted), ..stale }.into()
}

impl Succession<'_> {
    fn stale(&self, usage: Usage) -> Result<Stale, Unverified> {
        let container = match self.relocation.to.class() == Class::Container {
            true => Some(self.relocation.to.clone()),
            false => self.new.target.container(),
        };
        let container = container.map(|it| self.present(&it)?.ok_or_else(|| does_not_exist(&it))).transpose()?;
        let presence = self.present(&self.new.target)?;
        let new = self.with_id(container.or(presence))?;
        let Some(presence) = presence else { return self.missing(new, false) };
        let Some(held) = self.old.version.exact() else {
            return Ok(self.moved(Reference { version: self.old.version.clone(), ..new.existing_at(presence.created) }));
        };
        // A key that was restored from a backup keeps its versions, and only those decrypt the old data.
        let kept = presence.versions.iter().find(|version| version.id == held && new.target.class() == Class::Key);
        match (kept, versions::current(&new, presence)) {
            (Some(_), _) => Ok(self.moved(Reference { version: self.old.version.clone(), ..new })),
            (None, Some(current)) if usage != Usage::Pinned => Ok(self.moved(current)),
            (None, Some(_)) => self.missing(new, true),
            (None, None) => self.without_version(new, presence),
        }
    }

    fn without_version(&self, new: Reference, presence: &Presence) -> Result<Stale, Unverified> {
        let name = new.target.short_name();
        Err(match (&presence.versions[..], presence.created) {
            ([], Some(_)) => return self.missing(new, true),
            ([], None) if new.unique_id.is_some() && new.target.has_id_in_name() => return self.missing(new, true),
            ([], None) => {
                doubt(format!("{name} is of another kind: it keeps no versions"), "give a successor of the same kind")
            }
            _ if !presence.tied.is_empty() => {
                doubt(format!("the newest versions of {name} were made in the same second"), "add one more version")
            }
            _ => doubt(format!("{name} has no usable version"), "enable one, or add one"),
        })
    }

    /// What the cloud has under this name. `None` means that it has nothing.
    fn present(&self, target: &Target) -> Result<Option<&Presence>, Unverified> {
        let (whole, name) = (Reference::new(target.clone(), Version::Whole), target.short_name());
        let answer = self.knowledge.answers.about(target, &whole).find(|fact| fact.origin.is_cloud());
        let is_passed_over =
            self.knowledge.case.evidence.live.as_ref().is_some_and(|it| it.passed_over.contains(target));
        match answer.map(|fact: Fact| fact.status) {
            Some(Status::Present(presence)) => Ok(Some(presence)),
            Some(Status::Gone { .. }) => Ok(None),
            Some(Status::Recoverable { .. }) => {
                Err(doubt(format!("{name} is deleted or disabled"), "recover it first"))
            }
            Some(Status::Unknown { why, next_step, .. }) => Err(doubt(format!("{name}: {why}"), next_step)),
            None if is_passed_over => Err(doubt(
                format!("{name} is of another kind: it holds no secrets"),
                "give a successor of the same kind",
            )),
            None => Err(doubt(format!("the cloud was not asked about {name}"), "check the cloud")),
        }
    }

    /// An instance that has the old object's id must get the successor's.
    fn with_id(&self, holder: Option<&Presence>) -> Result<Reference, Unverified> {
        let id = holder.and_then(|it| it.unique_id.as_deref()).or(self.relocation.unique_id.as_deref());
        if self.old.unique_id.is_some() && holder.is_some() && id.is_none() {
            let name = self.relocation.to.short_name();
            return Err(doubt(
                format!("the cloud did not give the id of {name}"),
                "give its full id after the `=` of --move",
            ));
        }
        let named_by_id = id.filter(|_| self.new.target.has_id_in_name()).and_then(|id| find_references(id).pop());
        let target = named_by_id.map_or_else(|| self.new.target.clone(), |found| found.reference.target);
        Ok(Reference::new(target, Version::Whole).with_unique_id(id))
    }

    fn moved(&self, to: Reference) -> Stale {
        let fault = Fault::Moved { to: self.relocation.to.clone(), is_old_gone: self.is_old_gone };
        Stale {
            has_same_value: self.relocation.origin.is_cloud(),
            ..Stale::new(self.proven(fault), Successor::Known(to))
        }
    }

    fn missing(&self, to: Reference, exists: bool) -> Result<Stale, Unverified> {
        if !self.is_old_gone {
            let why = format!("{} does not have it, and the old one may still exist", self.relocation.to.short_name());
            return Err(doubt(why, "copy it to the successor"));
        }
        let origin = if self.knowledge.case.evidence.live.is_some() { Origin::Live } else { Origin::Saved };
        let fault = Fault::NotInSuccessor { to: Box::new(to), exists };
        Ok(Stale::new(ProvenFault { origin, ..self.proven(fault) }, Successor::None))
    }

    fn unverified(&self, doubt: Unverified) -> Stale {
        Stale::new(self.proven(Fault::Unverified(doubt)), Successor::None)
    }

    fn proven(&self, fault: Fault) -> ProvenFault {
        let Relocation { from, origin, .. } = self.relocation;
        ProvenFault { fault, subject: from.clone(), origin: *origin, source_label: String::new() }
    }
}

fn doubt(why: String, next_step: &str) -> Unverified {
    Unverified::Successor { why, next_step: next_step.to_owned() }
}

fn does_not_exist(container: &Target) -> Unverified {
    let (noun, name) = (container.noun(), container.short_name());
    doubt(format!("the {noun} {name} does not exist"), "check the name after the `=` of --move, or create it")
}
