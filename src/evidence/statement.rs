//! What the operator says is so.

use super::{Health, Presence, Status, VersionInfo};
use crate::problem::{Problem, Result};
use crate::stores::{
    Class, Condition, FoundReference, Inventory, Mention, Reference, Role, Store, Version, find_references,
    resolve_typed, unbroken,
};

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Statement {
    Gone(Reference),
    Current(Reference),
}

impl Statement {
    /// From `--gone`. `None` where this state names no such thing.
    pub fn gone(typed: &str, inventory: &Inventory) -> Result<Option<Self>> {
        let Some(reference) = resolve_typed(typed, inventory)? else { return Ok(None) };
        if reference.version.exact().is_none() && names_a_part(&unbroken(typed), &reference) {
            return Err(Problem::new(
                format!("this is in {}, but it is not an object or a version there", reference.target),
                format!(
                    "check the spelling against `tfmend refs`; if the whole {} is gone, give just that",
                    reference.target.noun()
                ),
            ));
        }
        is_not_succeeded(&reference, inventory)?;
        Ok(Some(Self::Gone(reference)))
    }

    pub fn current(typed: &str, inventory: &Inventory) -> Result<Option<Self>> {
        let Some(reference) = resolve_typed(typed, inventory)? else { return Ok(None) };
        let names_holder = reference.unique_id.is_some()
            && !matches!(reference.version, Version::Label(_))
            && (reference.target.class() == Class::Container || reference.target.has_id_in_name());
        if reference.version.exact().is_none() && !names_holder {
            let example = match reference.target.class() {
                Class::Container => "give the vault's full resource id".to_owned(),
                _ => format!("give it with its version, as in {}", reference.target.with_version("VERSION")),
            };
            return Err(Problem::new(format!("{} does not say what is current", reference.target), example));
        }
        Ok(Some(Self::Current(reference)))
    }

    pub fn reference(&self) -> &Reference {
        let (Self::Gone(reference) | Self::Current(reference)) = self;
        reference
    }

    /// As it would be typed after `--gone` or `--current`.
    pub fn spelling(&self) -> String {
        match (self, self.reference().unique_id.as_deref()) {
            (Self::Current(reference), Some(id)) if reference.version.exact().is_none() => id.to_owned(),
            _ => self.reference().to_string(),
        }
    }

    /// Adds this to what the operator has already said of the same object.
    pub fn amend(&self, earlier: Option<Status>) -> Status {
        let reference = self.reference();
        let mut presence = match earlier {
            Some(Status::Present(presence)) => presence,
            _ => Presence::default(),
        };
        presence.versions.retain(|version| Some(&*version.id) != reference.version.exact());
        match (self, reference.version.exact()) {
            // Where one version cannot be deleted, any spelling means the whole object.
            (Self::Gone(_), Some(version)) if reference.target.store().can_delete_one_version() => {
                presence.versions.insert(0, VersionInfo::new(version, Health::Destroyed));
            }
            (Self::Gone(_), _) => return Status::gone("you told tfmend so"),
            (Self::Current(_), version) => {
                presence.versions.retain(|version| version.health != Health::Usable);
                presence.versions.extend(version.map(|id| VersionInfo::new(id, Health::Usable)));
                if reference.target.container().is_none() {
                    presence.unique_id = reference.unique_id.as_deref().map(str::to_owned);
                }
            }
        }
        Status::Present(presence)
    }
}

/// The parsers read as much as they can, so a slip in the last part would widen it to the whole secret or vault.
fn names_a_part(typed: &str, reference: &Reference) -> bool {
    let goes_on = |found: &FoundReference| {
        let rest = typed.split_once(&found.text).map_or("", |(_, rest)| rest);
        rest.starts_with(['/', '\\', '|']) && rest.contains(char::is_alphanumeric)
    };
    let mut markers = Store::ALL.iter().filter_map(|store| store.version_marker());
    let is_label = matches!(reference.version, Version::Label(_)) || markers.any(|marker| typed.contains(marker));
    is_label || find_references(typed).first().is_some_and(goes_on)
}

/// Refuses an earlier id, or an earlier version that cannot be deleted alone. A statement applies to the whole name,
/// so it would also declare the newer object gone.
fn is_not_succeeded(gone: &Reference, inventory: &Inventory) -> Result<()> {
    let (target, holder) = (&gone.target, gone.target.outermost());
    let refuse = |what: &str, other: &str| {
        Err(Problem::new(
            format!("the state knows {} by another {what}, {other}", target.short_name()),
            format!("if that is gone too, give just the name; if it took this {what}'s place, give it with --current"),
        ))
    };
    let mut owners: Vec<_> = inventory.mentions.iter().filter(|it| it.reference.target.is_within(&holder)).collect();
    if owners.iter().any(|mention| mention.resource_type().is_some()) {
        owners.retain(|mention| mention.resource_type().is_some());
    }
    let mut ids = owners.iter().filter(|it| !it.hidden).filter_map(|it| it.reference.unique_id.as_deref());
    if let Some(other) = gone.unique_id.as_deref().and_then(|id| ids.find(|held| !holder.is_same_unique_id(held, id))) {
        return refuse("id", other);
    }
    let newest = |mention: &Mention| match mention.condition() {
        Condition::Superseded(Some(newer)) => Some(newer.to_string()),
        _ => mention.reference.version.exact().map(str::to_owned),
    };
    let mut versions = inventory.naming(target).filter(|mention| mention.role == Role::Producer).filter_map(newest);
    let version = gone.version.exact().filter(|_| !target.store().can_delete_one_version());
    match version.and_then(|id| versions.find(|it| it != id)) {
        Some(other) => refuse("version", &target.with_version(&other)),
        None => Ok(()),
    }
}

impl std::fmt::Display for Statement {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "{} is {}", self.spelling(), if matches!(self, Self::Gone(_)) { "gone" } else { "current" })
    }
}
