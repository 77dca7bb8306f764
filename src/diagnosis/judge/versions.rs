//! Holds a reference's version against the versions of an object that exists.

use super::{Staleness, Standing, recoverable};
use crate::diagnosis::knowledge::{Fact, Knowledge};
use crate::diagnosis::{Kind, words};
use crate::evidence::{Health, Origin, Presence, Status, VersionInfo};
use crate::stores::{Class, Recovery, Reference, Target, Unlisted, Usage, Version, aws};

pub fn standing(
    knowledge: &Knowledge,
    reference: &Reference,
    usage: Usage,
    fact: Fact,
    presence: &Presence,
) -> Standing {
    let target = &reference.target;
    let is_complete = fact.origin <= Origin::Saved;
    let (named, floats) = match (&reference.version, usage) {
        (Version::Whole, _) => (None, true),
        // A service that reports its key's version is using that one, whatever is newest.
        (Version::Exact(id), Usage::Ignored) if target.class() == Class::Key => (Some(&**id), false),
        (Version::Latest, _) | (_, Usage::Ignored) => (presence.latest.as_deref(), true),
        (Version::Label(label), _) => (presence.labels.get(&**label).map(String::as_str), true),
        (Version::Exact(id), _) => (Some(&**id), false),
    };
    let Some(named) = named else {
        return if is_complete { unresolved(reference, fact, presence) } else { Standing::Unchecked };
    };
    let current = chosen_current(knowledge, reference, presence);
    let position = |id: &str| presence.versions.iter().position(|version| version.id == id);
    let listed = position(named).map(|index| &presence.versions[index]);
    let is_ahead = |current: &VersionInfo| match (listed, named.parse::<u64>(), current.id.parse::<u64>()) {
        (_, Ok(named), Ok(current)) => named >= current,
        (Some(listed), ..) if presence.tied.contains(&listed.id) => listed.id == current.id,
        (Some(listed), ..) if listed.health != Health::Superseded => position(named) >= position(&current.id),
        _ => false,
    };
    let newer = current.filter(|current| !floats && !is_ahead(current));
    let is_behind_tie = !floats && presence.tied.first().is_some_and(|tied| position(named) < position(tied));
    let is_behind = newer.is_some() || is_behind_tie;
    let follows = matches!(usage, Usage::Follows { .. });
    let stale = |kind, summary: String, says: String, successor: Option<&VersionInfo>| Staleness {
        current: successor.map(|version| at(reference, presence, version)),
        version_only: true,
        switched_off: listed.is_some_and(|version| version.health == Health::Disabled),
        ..Staleness::new(kind, target, summary, fact.said(says))
    };
    let outdated = || {
        if !follows {
            return Standing::Kept("pinned: data depends on this very version");
        }
        let created = newer.and_then(|version| version.created);
        let when = created.map(|time| format!(" {}", words::ago(time, knowledge.case.now))).unwrap_or_default();
        let says = match (newer, created) {
            (Some(version), Some(time)) => format!("version {} is current, created {}", version.id, words::date(time)),
            (Some(version), None) => format!("version {} is current", version.id),
            (None, _) => format!("version {named} is no longer current"),
        };
        stale(Kind::Outdated, format!("has a newer version{}", when.replacen(' ', ", made ", 1)), says, newer).into()
    };
    let destroyed = |how: &str| {
        // Forgetting it would write the configured value over a later one that can still be restored.
        let mut later = presence.versions.iter().rev().take_while(|version| version.id != named);
        let restorable = later.find(|version| matches!(version.health, Health::Deleted | Health::Disabled));
        if let Some(last) = restorable.filter(|_| follows && newer.is_none()) {
            return standing(knowledge, &at(reference, presence, last), usage, fact, presence);
        }
        let summary = format!("version {} is {how}", short(named));
        let successor = newer.filter(|_| follows);
        let next = successor.map(|version| format!(", and version {} is current", version.id)).unwrap_or_default();
        stale(Kind::Gone, summary, format!("version {named} is {how}{next}"), successor).into()
    };
    match listed.map(|version| version.health) {
        Some(Health::Usable)
            if follows && !floats && current.is_none() && presence.tied.iter().any(|id| id == named) =>
        {
            let settle = format!("say which is current: --current {}", target.with_version("VERSION"));
            Staleness::unverified(target, "its newest versions were made in the same second", &settle, fact.origin)
                .into()
        }
        Some(Health::Usable) if current.is_none() && !presence.tied.is_empty() && !floats => outdated(),
        Some(Health::Usable | Health::Expired) if is_behind && is_complete => outdated(),
        Some(Health::Superseded) if !floats => outdated(),
        Some(Health::Expired) => Standing::Kept("it has expired, and no usable version follows it"),
        Some(Health::Usable | Health::Pending | Health::Superseded)
            if usage == Usage::Ignored && reference.version.exact().is_some_and(|id| id != named) =>
        {
            Standing::Kept("the service ignores the version, and follows the vault")
        }
        Some(Health::Usable | Health::Pending | Health::Superseded) => Standing::Healthy,
        // An old password that was switched off after a rotation should stay off.
        Some(Health::Disabled | Health::Deleted) if follows && is_behind => outdated(),
        Some(health @ (Health::Disabled | Health::Deleted)) => {
            let recovery = Recovery {
                disabled: health == Health::Disabled,
                version: Some(named.to_owned()),
                ..Recovery::default()
            };
            let until = listed.and_then(|version| version.until);
            Staleness {
                version_only: true,
                ..recoverable(knowledge, target, fact, &format!("version {named}"), until, recovery)
            }
            .into()
        }
        Some(Health::Destroyed) => destroyed("destroyed"),
        None if floats => Standing::Healthy,
        None if !is_complete && newer.is_some() && fact.origin != Origin::Log => outdated(),
        None if !is_complete => Standing::Unchecked,
        None => match target.unlisted(named, presence.versions.last().map(|version| &*version.id)) {
            Unlisted::Older => outdated(),
            Unlisted::Gone => destroyed("no longer kept"),
            Unlisted::Replaced => {
                let says = format!("this {} has no version {named}, so it was made again", target.noun());
                stale(Kind::Replaced, "made again".to_owned(), says, current.filter(|_| follows)).into()
            }
        },
    }
}

/// The object exists, and the reference leads to none of its versions.
fn unresolved(reference: &Reference, fact: Fact, presence: &Presence) -> Standing {
    let target = &reference.target;
    let lists_labels = match target {
        Target::Aws(target) => target.service() == aws::Service::Secret,
        Target::Google(target) => !target.is_key(),
        Target::Azure(_) | Target::Vault(_) => false,
    };
    match &reference.version {
        Version::Label(label) if lists_labels => {
            let says = format!("no version is labelled {label}");
            let settle = "give a version that label, or name another in the configuration";
            Staleness::unverified(target, &says, settle, fact.origin).into()
        }
        Version::Label(_) => Standing::Unchecked,
        Version::Latest if lists_labels => Standing::Kept("the secret has no current version yet"),
        _ if target.class() == Class::Container
            && presence.incarnation.is_none()
            && reference.incarnation.is_some() =>
        {
            Standing::Unchecked
        }
        _ => Standing::Healthy,
    }
}

/// Among versions that tie, only the operator can say.
fn chosen_current<'p>(knowledge: &Knowledge, reference: &Reference, presence: &'p Presence) -> Option<&'p VersionInfo> {
    if presence.tied.is_empty() {
        return presence.current();
    }
    let stated = knowledge.facts(&reference.target, reference).find_map(|fact| match fact.status {
        Status::Present(stated) if fact.origin == Origin::Operator => stated.current(),
        _ => None,
    })?;
    presence.versions.iter().find(|version| version.id == stated.id && presence.tied.contains(&version.id))
}

/// `reference` at the current version.
pub fn current(reference: &Reference, presence: &Presence) -> Option<Reference> {
    presence.current().filter(|_| presence.tied.is_empty()).map(|version| at(reference, presence, version))
}

/// What `reference` becomes in the object that now holds its name.
pub fn successor(reference: &Reference, presence: &Presence) -> Option<Reference> {
    let moved = match reference.version.exact() {
        Some(_) => current(reference, presence)?,
        None => Reference { existed_at: presence.created, ..reference.clone() },
    };
    Some(moved.of(presence.incarnation.as_deref().or(reference.incarnation.as_deref())))
}

fn at(reference: &Reference, presence: &Presence, version: &VersionInfo) -> Reference {
    Reference {
        version: Version::Exact(version.id.as_str().into()),
        existed_at: version.created.or(presence.created),
        ..reference.clone()
    }
}

fn short(version: &str) -> &str {
    version.get(version.len().saturating_sub(8)..).unwrap_or(version)
}
