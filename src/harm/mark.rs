//! The mark in `ADDRESS@MARK`. It stands for one objection to one change of one live version, and is made of no value.

use std::fmt::Write;

use ring::digest::{SHA256, digest};

use super::judge::{Judge, Step};
use super::{HarmCause, Ruling, Uncertainty, value_write};
use crate::evidence::MARK_LENGTH;
use crate::plan::{Change, has_mark};
use crate::state::Address;
use crate::stores::{HarmKind, MASK, Target, find_valuable, shown_id};

/// The address of an objection, and the entry that allows it. `None` for what cannot be allowed.
pub fn entry_for(judge: &Judge, change: Option<&Change>, ruling: &Ruling) -> Option<(Address, String)> {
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
    let identity = change.map(|change| identity(judge, change)).unwrap_or_default();
    // With nothing else to lapse by, an entry that is left in would cover the next accident too.
    let lasts_one_serial = match ruling {
        Ruling::Harm(harm) if harm.kind == HarmKind::ReEnable => true,
        Ruling::Harm(harm) if harm.kind == HarmKind::Overwrite => version.is_none(),
        Ruling::Doubt(_) => version.is_none(),
        _ => target.is_none() && identity.is_empty(),
    };
    if lasts_one_serial {
        parts.push(judge.subject.state.serial.to_string());
    }
    parts.extend(target.map(|target| target.to_string()));
    parts.extend(version.map(|(id, created)| format!("{id} {:?}", created.map(|time| time.as_second()))));
    parts.extend(identity);
    let mut entry = format!("{address}@");
    for byte in &digest(&SHA256, parts.join("\n").as_bytes()).as_ref()[..MARK_LENGTH / 2] {
        let _ = write!(entry, "{byte:02x}");
    }
    Some((address.clone(), entry))
}

/// What tells this objection from another of the same kind, at the same address.
fn particulars(change: Option<&Change>, ruling: &Ruling) -> Vec<String> {
    let Ruling::Harm(harm) = ruling else { return Vec::new() };
    match (&harm.cause, change) {
        (HarmCause::Emptied(_) | HarmCause::Placeholder(_), _) => vec!["empty".to_owned()],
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
            // Another rotation must not pass under the same entry.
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
