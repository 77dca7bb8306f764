//! Holds one reference against what is known of its object and its vault.

pub(super) mod kept;
mod malformed;
mod versions;

use jiff::Timestamp;

use super::knowledge::{Fact, Knowledge};
use super::{Kind, Said, old_id, words};
use crate::evidence::{Origin, Presence, Status};
use crate::stores::{Class, Condition, Mention, Recovery, Reference, Role, Store, Target, Usage, Version, aws, azure};

#[derive(Clone, Debug)]
pub enum Standing {
    /// Nothing speaks against it, but the cloud was not asked.
    Unchecked,
    Healthy,
    /// It looks stale and is right, for this reason.
    Kept(&'static str),
    Stale(Box<Staleness>),
}

#[derive(Clone, Debug)]
pub struct Staleness {
    pub kind: Kind,
    pub cause: Target,
    pub summary: String,
    pub said: Said,
    /// What it should name instead, where that is known.
    pub current: Option<Reference>,
    /// The object is there, and only the version is at fault.
    pub version_only: bool,
    /// Its vault has moved, and the cloud lists this very version there: the value is the same.
    pub intact: bool,
    /// The outdated version that it names has been disabled.
    pub switched_off: bool,
    pub until: Option<Timestamp>,
    pub recovery: Option<Recovery>,
    /// For `unverified`: what would settle it.
    pub settle: Option<String>,
}

impl Staleness {
    pub(super) fn new(kind: Kind, cause: &Target, summary: impl Into<String>, said: Said) -> Self {
        let (cause, summary) = (cause.clone(), summary.into());
        Self {
            kind,
            cause,
            summary,
            said,
            current: None,
            version_only: false,
            intact: false,
            switched_off: false,
            until: None,
            recovery: None,
            settle: None,
        }
    }

    pub(super) fn unverified(cause: &Target, why: &str, settle: &str, origin: Origin) -> Self {
        let said = Said { origin, says: why.to_owned() };
        Self { settle: Some(settle.to_owned()), ..Self::new(Kind::Unverified, cause, why, said) }
    }
}

impl From<Staleness> for Standing {
    fn from(staleness: Staleness) -> Self {
        Self::Stale(Box::new(staleness))
    }
}

pub(super) fn standing(knowledge: &Knowledge, mention: &Mention) -> Standing {
    let standing = judge(knowledge, &mention.reference, mention.usage);
    let standing = match mention.condition() {
        Condition::Malformed(why) if mention.role == Role::Producer => {
            malformed::standing(knowledge, mention, why, standing)
        }
        _ if mention.role == Role::Producer && mention.reference.target.store() == Store::Vault => {
            after_refresh(knowledge, mention, standing)
        }
        _ => standing,
    };
    let mut standing = standing;
    if let Standing::Stale(staleness) = &mut standing
        && let Some(current) = &mut staleness.current
    {
        let vault = current.target.outermost();
        current.incarnation = current.incarnation.as_deref().map(|id| knowledge.as_configured(&vault, id).into());
    }
    match standing {
        Standing::Stale(staleness) => match kept::reason(knowledge.case, mention, &staleness) {
            Some(reason) => pinned_fault(knowledge, mention, &staleness).unwrap_or(Standing::Kept(reason)),
            None => {
                old_id::dispute(knowledge.case, mention, &staleness).map_or(Standing::Stale(staleness), Standing::from)
            }
        },
        other => other,
    }
}

/// A refresh of a Vault secret takes up the latest version, readable or not.
fn after_refresh(knowledge: &Knowledge, mention: &Mention, own: Standing) -> Standing {
    let latest =
        || judge(knowledge, &Reference { version: Version::Latest, ..mention.reference.clone() }, mention.usage);
    match &own {
        Standing::Healthy => with_rollback(knowledge, mention, latest(), None),
        Standing::Stale(stale) if stale.version_only => {
            let successor = stale.current.as_ref().and_then(|to| to.version.exact());
            match successor.map(|_| latest()) {
                Some(Standing::Stale(latest)) if matches!(latest.kind, Kind::Recoverable | Kind::Gone) => {
                    with_rollback(knowledge, mention, Standing::Stale(latest), successor)
                }
                _ => with_rollback(knowledge, mention, own.clone(), successor),
            }
        }
        _ => own,
    }
}

/// Where the latest version is destroyed and a rotated one survives, that one is the cure.
fn with_rollback(knowledge: &Knowledge, mention: &Mention, standing: Standing, successor: Option<&str>) -> Standing {
    let Standing::Stale(mut stale) = standing else { return standing };
    if stale.kind == Kind::Gone && stale.version_only && stale.current.is_none() {
        let newest = knowledge.found(&mention.reference).and_then(Presence::current).map(|version| &*version.id);
        // Version 1 is what the configuration gave, so a forget writes nothing older than that.
        if let Some(survivor) = successor.or(newest.filter(|&id| id != "1")) {
            stale.settle = Some(format!("make version {survivor} the latest with `vault kv rollback`; apply follows"));
        }
    }
    Standing::Stale(stale)
}

/// A data source that asks for an old version fails every plan once that is switched off.
fn pinned_fault(knowledge: &Knowledge, mention: &Mention, staleness: &Staleness) -> Option<Standing> {
    let is_pinned = staleness.kind == Kind::Outdated && kept::is_pinned_by_reader(knowledge.case, mention);
    is_pinned.then(|| judge(knowledge, &mention.reference, Usage::Pinned)).filter(|it| matches!(it, Standing::Stale(_)))
}

pub(super) fn judge(knowledge: &Knowledge, reference: &Reference, usage: Usage) -> Standing {
    let Some(vault) = reference.target.container() else { return object(knowledge, reference, usage) };
    let facts = knowledge.facts(&vault, reference);
    let cloud_has_it =
        || knowledge.facts(&reference.target, reference).any(|fact| fact.origin <= Origin::Saved && fact.is_settled());
    if let Some(fact) = facts.clone().find(Fact::is_settled)
        && let Some(deleted) = deletion(knowledge, &vault, reference, fact)
        && (fact.origin <= Origin::Saved || !cloud_has_it())
    {
        return deleted.into();
    }
    let vault_is_unknown = facts.clone().next().filter(|fact| !fact.is_settled());
    let own = match (object(knowledge, reference, usage), vault_is_unknown) {
        (Standing::Unchecked, Some(Fact { status: Status::Unknown { why, settle, .. }, origin, .. })) => {
            Staleness::unverified(&vault, why, settle, origin).into()
        }
        (own, _) => own,
    };
    let now = knowledge.incarnation(&vault, reference);
    let moved =
        now.filter(|(now, _)| reference.incarnation.as_ref().is_some_and(|held| !vault.same_incarnation(held, now)));
    match (own, moved) {
        (Standing::Stale(own), Some(_))
            if matches!(own.kind, Kind::Gone | Kind::Recoverable) && own.current.is_none() =>
        {
            Staleness { cause: if own.kind == Kind::Gone { vault.clone() } else { own.cause.clone() }, ..*own }.into()
        }
        (own, Some((now, fact))) => {
            let intact = matches!(own, Standing::Healthy);
            let current = match own {
                Standing::Stale(own) => own.current,
                _ => None,
            };
            let current = Some(current.unwrap_or_else(|| reference.clone()).of(Some(now)));
            Staleness { current, intact, ..replacement(knowledge, &vault, fact) }.into()
        }
        (Standing::Stale(own), None)
            if own.kind == Kind::Replaced && (knowledge.has_moved(&vault) || vault_is_unknown.is_some()) =>
        {
            Staleness { cause: vault.clone(), ..*own }.into()
        }
        (Standing::Stale(own), None) if own.kind == Kind::Unverified => {
            Staleness { cause: vault.clone(), ..*own }.into()
        }
        (own, None) => own,
    }
}

/// The most trusted fact that decides. A state or a log can prove a reference stale, but never healthy.
fn object(knowledge: &Knowledge, reference: &Reference, usage: Usage) -> Standing {
    let target = &reference.target;
    let mut unverified = None;
    for fact in knowledge.facts(target, reference) {
        let standing = match fact.status {
            Status::Unknown { why, settle, .. } => Staleness::unverified(target, why, settle, fact.origin).into(),
            Status::Present(presence) => present(knowledge, reference, usage, fact, presence),
            _ => deletion(knowledge, target, reference, fact).map_or(Standing::Unchecked, Standing::from),
        };
        match standing {
            Standing::Stale(ref staleness) if staleness.kind == Kind::Unverified => {
                unverified = unverified.or(Some(standing))
            }
            Standing::Unchecked => {}
            Standing::Healthy if fact.origin > Origin::Operator => {}
            decided => return decided,
        }
    }
    unverified.unwrap_or(Standing::Unchecked)
}

fn present(knowledge: &Knowledge, reference: &Reference, usage: Usage, fact: Fact, presence: &Presence) -> Standing {
    let target = &reference.target;
    let other_id = match (&reference.incarnation, &presence.incarnation) {
        (Some(held), Some(now)) => !target.same_incarnation(held, now),
        _ => false,
    };
    // Some providers record whole seconds only.
    let existed_by = |time: Timestamp| {
        if time.subsec_nanosecond() == 0 { time.as_nanosecond() + 999_999_999 } else { time.as_nanosecond() }
    };
    let born_since = |reference: &Reference| {
        reference
            .existed_at
            .zip(presence.created)
            .is_some_and(|(existed, created)| created.as_nanosecond() > existed_by(existed))
    };
    let as_its_producer = || {
        let mut producers = knowledge.case.inventory.naming(target).filter(|mention| mention.role == Role::Producer);
        reference.version.exact().is_some()
            && producers
                .any(|producer| producer.reference.version == reference.version && born_since(&producer.reference))
    };
    if other_id || born_since(reference) || (presence.created.is_some() && as_its_producer()) {
        if reference.version.exact().is_some() && presence.versions.is_empty() && fact.origin <= Origin::Saved {
            let said = fact.said(format!("the {} was made again, and has no version yet", target.noun()));
            return Staleness::new(Kind::Gone, target, "made again, empty", said).into();
        }
        let current = versions::successor(reference, presence);
        return Staleness { current, ..replacement(knowledge, target, fact) }.into();
    }
    match presence.incarnation.as_deref().filter(|_| target.class() == Class::Alias).and_then(aws::parse) {
        Some(key) => match object(knowledge, &key, usage) {
            Standing::Unchecked => Standing::Healthy,
            of_key => of_key,
        },
        None => versions::standing(knowledge, reference, usage, fact, presence),
    }
}

fn deletion(knowledge: &Knowledge, target: &Target, reference: &Reference, fact: Fact) -> Option<Staleness> {
    let noun = target.noun();
    match fact.status {
        Status::Gone { proof } => {
            let summary = if fact.origin == Origin::Operator { "gone, as you stated" } else { "deleted for good" };
            Some(Staleness::new(Kind::Gone, target, summary, fact.said(format!("the {noun} is gone: {proof}"))))
        }
        Status::Recoverable { until, recovery } => {
            let mut staleness = recoverable(knowledge, target, fact, &format!("the {noun}"), *until, recovery.clone());
            if let Some((held, deleted)) = reference.incarnation.as_deref().zip(recovery.incarnation.as_deref())
                && !target.same_incarnation(held, deleted)
            {
                staleness.said.says += &format!("; it is another {noun} of that name, and comes back as {deleted}");
            }
            Some(staleness)
        }
        Status::Present(_) | Status::Unknown { .. } => None,
    }
}

fn recoverable(
    knowledge: &Knowledge,
    target: &Target,
    fact: Fact,
    what: &str,
    until: Option<Timestamp>,
    recovery: Recovery,
) -> Staleness {
    let state = if recovery.disabled { "disabled" } else { "deleted, and can be recovered" };
    let (summary, deadline) = match until {
        Some(until) => {
            let word = if recovery.disabled { "disabled" } else { "deleted" };
            (format!("{word}; {}", words::left(until, knowledge.case.now)), format!(" until {}", words::date(until)))
        }
        None => (state.to_owned(), String::new()),
    };
    let said = fact.said(format!("{what} is {state}{deadline}"));
    Staleness { until, recovery: Some(recovery), ..Staleness::new(Kind::Recoverable, target, summary, said) }
}

fn replacement(knowledge: &Knowledge, target: &Target, fact: Fact) -> Staleness {
    let (id, created) = match fact.status {
        Status::Present(presence) => (presence.incarnation.as_deref(), presence.created),
        _ => (None, None),
    };
    let group = id.and_then(azure::arm_id).map(|arm| format!(" in {}", arm.group)).unwrap_or_default();
    let when = created.map(|time| format!(", {}", words::ago(time, knowledge.case.now))).unwrap_or_default();
    let verb = if target.class() == Class::Alias { "moved to another key" } else { "made again" };
    let holder = id.map_or_else(|| format!("another {}", target.noun()), str::to_owned);
    let created = created.map(|time| format!(", created {}", words::date(time))).unwrap_or_default();
    let said = fact.said(format!("the name now belongs to {holder}{created}"));
    Staleness::new(Kind::Replaced, target, format!("{verb}{group}{when}"), said)
}

impl Fact<'_> {
    fn said(&self, text: String) -> Said {
        let says = match self.origin {
            Origin::Log => self.witness.to_owned(),
            Origin::Operator if !text.contains("assumed") => format!("{text} (assumed)"),
            Origin::State | Origin::OtherState => format!("{} records that {text}", self.witness),
            _ => text,
        };
        Said { origin: self.origin, says }
    }
}
