//! The mark in `ADDRESS@MARK`. It stands for one objection to one change of one live version, and is made of no value.

use std::fmt::Write;

use jiff::Timestamp;
use ring::digest::{SHA256, digest};

use super::judge::{Judge, Step};
use super::{HarmCause, Ruling, Uncertainty, value_write};
use crate::evidence::{MARK_LENGTH, Status};
use crate::plan::{Change, has_mark};
use crate::state::Address;
use crate::stores::{HarmKind, MASK, Target, find_valuable, shown_id};

/// What allows one objection.
pub struct AllowingEntry {
    pub address: Address,
    /// As `ADDRESS@MARK`.
    pub text: String,
    pub lapses_by_serial: bool,
}

/// `None` for what cannot be allowed.
pub fn entry_for(judge: &Judge, change: Option<&Change>, ruling: &Ruling) -> Option<AllowingEntry> {
    let (address, mut parts) = match ruling {
        Ruling::Harm(harm) => (&harm.address, [vec![harm.kind.as_str().to_owned()], harm.fields.clone()].concat()),
        Ruling::Failure(failure) => (failure.address.as_ref()?, vec!["failure".to_owned()]),
        Ruling::Doubt(doubt) => (doubt.address.as_ref()?, vec!["doubt".to_owned()]),
        Ruling::NotJudged | Ruling::Harmless(_) => return None,
    };
    parts.push(address.to_string());
    parts.extend(change.map(|change| format!("{} {}", change.action.as_str(), change.is_deposed)));
    parts.extend(particulars(change, ruling));
    let target = object_of(judge, change, ruling);
    let version = target.as_ref().and_then(|target| value_write::live_version(judge, target));
    let mut identity = change.map(|change| identity(judge, change)).unwrap_or_default();
    let created = target.as_ref().and_then(|target| time_of_creation(judge, target));
    let is_named_by_store = change.and_then(Step::of).is_some_and(|step| step.resource_type.applying.is_named_by_store);
    // An id or a name can come again, as when a secret is deleted and made anew.
    let is_object_unique = match &target {
        Some(target) => {
            version.is_some()
                || created.is_some()
                || is_named_by_store
                || (!identity.is_empty() && !target.is_absolute())
        }
        None => !identity.is_empty(),
    };
    // Where no version or id can end the mark, the serial must. Otherwise an old entry would allow the next accident
    // too.
    let lapses_by_serial = match ruling {
        Ruling::Harm(harm) if matches!(harm.kind, HarmKind::ReEnable | HarmKind::LockOut) => true,
        Ruling::Harm(harm) if harm.kind == HarmKind::Overwrite => version.is_none(),
        Ruling::Doubt(_) => version.is_none(),
        _ => !is_object_unique,
    };
    if lapses_by_serial {
        parts.push(format!("{} {}", judge.subject.state.lineage, judge.subject.state.serial));
    }
    identity.extend(created.map(|time| time.as_second().to_string()));
    identity.extend(target.as_ref().and_then(|target| revision(judge, target)));
    parts.extend(target.map(|target| target.to_string()));
    parts.extend(version.map(|(id, created)| format!("{id} {:?}", created.map(|time| time.as_second()))));
    parts.extend(identity);
    let mut entry = format!("{address}@");
    for byte in &digest(&SHA256, parts.join("\n").as_bytes()).as_ref()[..MARK_LENGTH / 2] {
        let _ = write!(entry, "{byte:02x}");
    }
    Some(AllowingEntry { address: address.clone(), text: entry, lapses_by_serial })
}

fn time_of_creation(judge: &Judge, target: &Target) -> Option<Timestamp> {
    match judge.subject.answers.for_plan(target) {
        Ok(Status::Present(presence)) => presence.created,
        _ => None,
    }
}

fn revision(judge: &Judge, target: &Target) -> Option<String> {
    match judge.subject.answers.for_plan(target) {
        Ok(Status::Present(presence)) => presence.revision.clone(),
        _ => None,
    }
}

/// What tells this objection from another of the same kind, at the same address.
fn particulars(change: Option<&Change>, ruling: &Ruling) -> Vec<String> {
    let harm = match ruling {
        Ruling::Harm(harm) => harm,
        Ruling::Doubt(doubt) => {
            return match &doubt.why {
                Uncertainty::Unanswered(..) | Uncertainty::UnknownContents(_) => vec!["unanswered".to_owned()],
                Uncertainty::MayGoBack { fields, .. } => fields.clone(),
                Uncertainty::MayWriteOldValue { secret, arguments } => [&[secret.to_string()], &arguments[..]].concat(),
                Uncertainty::UnknownOverDrift(argument) => vec![argument.clone()],
                _ => Vec::new(),
            };
        }
        _ => return Vec::new(),
    };
    match (&harm.cause, change) {
        (HarmCause::Emptied(_) | HarmCause::Placeholder(_), _) => vec!["empty".to_owned()],
        (HarmCause::NewByAccident { generator, .. } | HarmCause::LostGenerator(generator), _) => {
            vec![generator.to_string()]
        }
        (HarmCause::GoesBack { argument, .. }, _) if harm.target.is_none() => vec![argument.clone()],
        (HarmCause::VersionInUse, _) => vec!["in use".to_owned()],
        (HarmCause::ForcedByReference { object, .. } | HarmCause::OldValueOf(object), _) => vec![object.to_string()],
        (HarmCause::HoldsVaults(vaults), _) => vaults.iter().map(Target::to_string).collect(),
        (HarmCause::LockOut { argument, .. }, Some(change)) if !is_sensitive(change, argument) => {
            vec![(*argument).to_owned(), change.after.node().get(argument).reveal().to_owned()]
        }
        _ => Vec::new(),
    }
}

fn object_of(judge: &Judge, change: Option<&Change>, ruling: &Ruling) -> Option<Target> {
    match ruling {
        Ruling::Harm(harm) if harm.target.is_some() => return harm.target.clone(),
        Ruling::Doubt(doubt) => match &doubt.why {
            Uncertainty::Unanswered(target, _) => return Some(target.clone()),
            // The mark includes the secret, so that it lapses when that secret is rotated again.
            Uncertainty::RefreshHides { .. } => {
                let instance = judge.recorded_at(doubt.address.as_ref()?)?;
                return Some(judge.subject.inventory.produced_by(instance)?.reference.target.clone());
            }
            _ => {}
        },
        _ => {}
    }
    let step = Step::of(change?)?;
    judge.before(step).map(|before| before.target).or_else(|| judge.planned_target(step))
}

/// What tells the instance's object from a later one at the same address. None of it is a secret.
fn identity(judge: &Judge, change: &Change) -> Vec<String> {
    if let Some(step) = Step::of(change) {
        return judge.before(step).and_then(|before| before.unique_id).iter().map(ToString::to_string).collect();
    }
    let values = change.before.node();
    let Some(valuable) = find_valuable(&change.address.type_name) else {
        let id = values.text("arn").or(values.text("id")).map(|id| shown_id(judge.subject.state, id));
        return id.into_iter().filter(|id| !id.contains(MASK)).map(String::from).collect();
    };
    let names = valuable.identity.iter().filter(|name| !is_sensitive(change, name) && !values.get(name).is_unset());
    names.map(|name| values.get(name).reveal().split_whitespace().collect()).collect()
}

fn is_sensitive(change: &Change, attribute: &str) -> bool {
    has_mark(change.before_sensitive.node().get(attribute)) || has_mark(change.after_sensitive.node().get(attribute))
}
