//! Instances that the configuration declares and the state lacks, while the store has their object.

use foldhash::HashSet;

use super::judge::judge;
use super::knowledge::Knowledge;
use super::old_value::offer_ignoring;
use super::producer::offer_recovery;
use super::words::first_and_others;
use super::{Action, Attribute, Case, Finding, Kind, Place, Repair, Said, Staleness, Standing};
use crate::config::Block;
use crate::evidence::{Absent, Origin, Presence};
use crate::state::Address;
use crate::stores::{Collision, Effect, Live, ReadsBack, Role, Usage, WRITE_ONLY, Writing};

/// `explained` are the addresses that a snapshot or a log has already spoken of.
pub fn findings(knowledge: &Knowledge, explained: &HashSet<Address>) -> Vec<Finding> {
    let case = knowledge.case;
    let is_recorded = |address: &Address| {
        let change = case.evidence.plan().and_then(|plan| plan.change(address));
        case.state.find(change.map_or(address, |change| change.recorded_address())).is_some()
    };
    let is_asked_there = |absent: &Absent| {
        case.evidence.providers(case.config).redirection(&absent.address, &absent.named.target).is_none()
    };
    let is_open = |it: &&Absent| !explained.contains(&it.address) && !is_recorded(&it.address) && is_asked_there(it);
    let open: Vec<_> = case.evidence.absent.named.iter().filter(is_open).collect();
    let mut seen = HashSet::default();
    let repeated: HashSet<_> =
        open.iter().map(|absent| (absent.row.name, &absent.named.target)).filter(|it| !seen.insert(*it)).collect();
    let finding = |absent: &Absent| match knowledge.found(&absent.reference()).cloned() {
        _ if is_managed_elsewhere(knowledge, absent) => None,
        Some(presence) => {
            live(knowledge, absent, &presence, repeated.contains(&(absent.row.name, &absent.named.target)))
        }
        None => deleted(knowledge, absent),
    };
    open.into_iter().filter_map(finding).collect()
}

pub fn note(case: Case) -> Option<String> {
    let resources = first_and_others(&case.evidence.absent.unknown, "resource")?;
    Some(format!(
        "The configuration has {resources}, and the state does not. tfmend could not work out their names, \
         so it did not check them."
    ))
}

/// Another address or another state has the object, so this instance is new, renamed or a second version.
fn is_managed_elsewhere(knowledge: &Knowledge, absent: &Absent) -> bool {
    let (case, reference) = (knowledge.case, absent.reference());
    let newest = knowledge.found(&reference).and_then(Presence::survivor).map(|version| &*version.id);
    let mut inventories = std::iter::once(case.inventory).chain(case.others.iter().map(|(.., inventory)| *inventory));
    inventories.any(|inventory| {
        inventory.naming(&inventory.adopt(reference.clone()).target).any(|other| {
            other.role == Role::Producer
                && other.row().is_some_and(|row| row.owns == absent.row.owns)
                && (!absent.row.is_one_version() || other.reference.version.exact() == newest)
        })
    })
}

fn begin(case: Case, absent: &Absent, staleness: &Staleness) -> Finding {
    let (place, effects) = (Place::Missing(absent.address.clone(), None), absent.row.effects);
    let effect = if staleness.kind == Kind::Recoverable { effects.recoverable } else { effects.dropped };
    let mut finding = Finding::new(place, Role::Producer, staleness, effect, case.state);
    finding.note(Origin::Config, "it is declared, and the state has no instance at this address");
    finding
}

fn deleted(knowledge: &Knowledge, absent: &Absent) -> Option<Finding> {
    let Standing::Stale(staleness) = judge(knowledge, &absent.reference(), Usage::Ignored) else { return None };
    (staleness.kind == Kind::Recoverable && staleness.said.origin <= Origin::Saved).then(|| {
        let mut finding = begin(knowledge.case, absent, &staleness);
        offer_recovery(&mut finding, &staleness);
        finding.cautions.push("After the recovery, scan again to put it back.".to_owned());
        finding
    })
}

fn live(knowledge: &Knowledge, absent: &Absent, presence: &Presence, is_one_of_several: bool) -> Option<Finding> {
    let (case, applying, target) = (knowledge.case, absent.row.applying, &absent.named.target);
    let is_empty = presence.survivor().is_none() && (absent.row.is_one_version() || !presence.versions.is_empty());
    if applying.value.is_some() && is_empty {
        return None;
    }
    let origin = knowledge.facts(target, &absent.reference()).next()?.origin;
    let said = Said { origin, says: format!("the {} exists", target.noun()) };
    let summary = format!("exists in {}, but is not in the state", target.store());
    let mut finding = begin(case, absent, &Staleness::new(Kind::Dropped, target, summary, said));
    let block = case.config.and_then(|config| config.block(&absent.address));
    let argument = |name: &str| block.as_ref()?.value_of(name).map(|(value, _)| value);
    if applying.over_live.given(|name| argument(name).as_deref() != Some("true")) == Collision::Overwrites {
        finding.predict(Effect::OVERWRITES);
    }
    let version = presence.current().or(presence.survivor()).map(|version| &*version.id);
    let incarnation = presence.incarnation.as_deref().map(|id| knowledge.as_configured(target, id));
    let id = match applying.value.as_ref().zip(block.as_ref()) {
        Some((writing, block)) if !block.is_null(writing.write_only_version) => Err(WRITE_ONLY),
        _ if is_one_of_several => Err("several instances stand for versions of it, and nothing shows which is which"),
        _ => (applying.import_id)(&absent.named, Live { incarnation, version }, &argument),
    };
    finding.attributes.extend(id.iter().map(|id| Attribute {
        path: "id".into(),
        reference: id.clone(),
        current: None,
    }));
    let action =
        id.map_or_else(|why| Action::Blocked(format!("{why}. Add an earlier state with --previous")), Action::Import);
    finding.cautions.push(format!("Check that no other configuration manages this {}.", target.noun()));
    finding.parents_to_import.clone_from(&absent.parents);
    for (parent, _) in &absent.parents {
        finding
            .note(Origin::Config, format!("it lies in {parent}, which the state lacks too; the repair imports both"));
    }
    match applying.value.as_ref().and_then(|writing| enforced_argument(writing, block.as_ref(), presence)) {
        Some(argument) if action.is_work() => {
            {
                offer_ignoring(&mut finding, block.as_ref(), argument, Repair::PutBack, action);
                // No plan can show that the configuration has the live value of a type that never reads it back.
                if applying.value.as_ref().is_some_and(|writing| writing.reads == ReadsBack::Nothing) {
                    finding.choices[0].text = format!("add {argument} to ignore_changes; then put-back");
                }
            }
        }
        _ => finding.offer(Repair::PutBack, "import it", action),
    }
    // Only a plan shows whether the configuration describes the live object.
    finding.needs_plan = true;
    Some(finding)
}

/// The argument whose configured value would go over the live one after an import, as far as that can be foreseen.
fn enforced_argument(writing: &Writing, block: Option<&Block>, presence: &Presence) -> Option<&'static str> {
    let block = block?;
    let argument = writing.arguments.iter().find(|argument| !block.is_null(argument) && !block.ignores(argument))?;
    let is_as_written = match writing.own_version_prefix.zip(presence.survivor()) {
        Some((prefix, newest)) => newest.id.starts_with(prefix),
        None => {
            // SSM lists only the newest version, and its number tells how many there were.
            let number = presence.latest.as_deref().and_then(|id| id.parse::<u64>().ok());
            presence.versions.len() <= 1 && number.is_none_or(|number| number == 1)
        }
    };
    let may_match = writing.reads != ReadsBack::Nothing && is_as_written && block.value_of(argument).is_some();
    (!may_match).then_some(argument)
}
