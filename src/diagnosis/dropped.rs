//! Instances that have left the state while their object lives on, by an earlier snapshot or a log.

use super::judge::judge;
use super::judge::kept::{self, is_current_managed, is_retired};
use super::knowledge::Knowledge;
use super::log::Missing;
use super::old_value::{Value, offer_ignoring, unread, value};
use super::producer::offer_recovery;
use super::{Action, Attribute, Case, Finding, Kind, Place, Repair, Said, Staleness, Standing, absent, dependencies};
use crate::config::Declared;
use crate::evidence::Origin;
use crate::state::{Address, Mode};
use crate::stores::{Effects, Mention, NewVersion, Reference, ResourceType, Role, Usage, ValueRule, resource_type};

const FOLLOWS: Usage = Usage::Follows { versionless: false };

pub fn findings(knowledge: &Knowledge, notes: &mut Vec<String>) -> Vec<Finding> {
    let case = knowledge.case;
    let mut departed = Vec::new();
    if let Some(snapshot) = &case.evidence.previous {
        let serves_another = || case.others.iter().any(|(_, state, _)| snapshot.objection(state).is_none());
        match snapshot.objection(case.state) {
            Some(objection) => notes.extend((!serves_another()).then_some(objection)),
            None => departed = snapshot.departed(case.state, case.inventory),
        }
    }
    let logged = |address: &Address| knowledge.log.missing.iter().rfind(|missing| missing.address == *address);
    let mut findings = Vec::new();
    for (instance, address, mention) in &departed {
        match from_snapshot(knowledge, (*instance, address, mention), logged(address)) {
            Ok(finding) => findings.push(finding),
            Err(why) => notes.push(format!("{address} has left the state, and is not put back: {why}.")),
        }
    }
    for missing in &knowledge.log.missing {
        let is_latest = logged(&missing.address).is_some_and(|latest| std::ptr::eq(latest, missing));
        if is_latest && !departed.iter().any(|(_, address, _)| *address == missing.address) {
            findings.extend(from_log(knowledge, missing));
        }
    }
    let logged = knowledge.log.missing.iter().map(|missing| &missing.address);
    let explained = departed.iter().map(|(_, address, _)| address).chain(logged).chain(&knowledge.log.destroyed);
    let after_moves =
        |address| case.config.map_or_else(|| Address::clone(address), |config| config.after_moves(address));
    findings.extend(absent::findings(knowledge, &explained.map(after_moves).collect()));
    let dependencies = dependencies::findings(case, &findings);
    findings.extend(dependencies);
    findings.sort_by_key(|finding| finding.kind != Kind::Dropped);
    findings
}

fn from_snapshot(
    knowledge: &Knowledge,
    (instance, address, mention): (usize, &Address, &Mention),
    logged: Option<&Missing>,
) -> Result<Finding, &'static str> {
    let case = knowledge.case;
    let declared = case.declares(address);
    if declared == Declared::No {
        return Err("the configuration no longer declares it, so the next apply would destroy it");
    }
    if case.config.is_some_and(|config| case.state.find(&config.after_moves(address)).is_some()) {
        return Err("another instance has the address that the configuration now gives it");
    }
    if knowledge.log.destroyed.contains(address) && logged.is_none() {
        return Err("the log shows that Terraform destroyed it");
    }
    let row = mention.row().unwrap_or(&ResourceType::USUAL);
    if logged.is_none() && was_being_replaced(case, instance, row) {
        return Err(
            "what its value is computed from has changed, so Terraform was replacing it; the next apply adds it",
        );
    }
    let reference = &case.inventory.adopt(mention.reference.clone());
    let label = case.evidence.previous.as_ref().map_or("", |snapshot| &snapshot.label);
    let said = Said { origin: Origin::Previous, says: format!("{label} has it, and this state does not") };
    let place = Place::Missing(address.clone(), Some(instance));
    let standing = standing_since(knowledge, mention, reference)?;
    let (mut finding, moved) = begin(knowledge, place, (reference, standing), row.effects, said, logged)?;
    finding.attributes.push(Attribute::of(mention, moved.as_ref()));
    let action = Action::PutBack(moved.clone().filter(|_| row.new_version == NewVersion::Repoint));
    if finding.kind == Kind::Recoverable {
        finding.offer(Repair::PutBack, "after the recovery, copy the instance from the earlier snapshot", action);
    } else if case.evidence.previous.as_ref().is_some_and(|snapshot| snapshot.state.instances[instance].tainted) {
        finding.offer(
            Repair::None,
            "it was tainted: ask for the put-back by name, and then untaint it",
            Action::Nothing,
        );
        finding.warn_of(Repair::PutBack, "while it is tainted, the next apply destroys the live one", action);
    } else if declared == Declared::Unknown && logged.is_none() {
        finding.offer(
            Repair::None,
            "if the configuration still declares it, add --put-back ADDRESS to `tfmend fix`",
            Action::Nothing,
        );
        finding.warn_of(Repair::PutBack, "if it is no longer declared, the next apply destroys it", action);
        finding.needs_plan = true;
    } else {
        offer_put_back(
            knowledge,
            &mut finding,
            address,
            moved.and(row.value.as_ref()),
            "copy the instance from the earlier snapshot",
            action,
        );
    }
    Ok(finding)
}

/// A version that was kept beside the current one goes back as it was: two instances must never name one version.
fn standing_since(knowledge: &Knowledge, mention: &Mention, reference: &Reference) -> Result<Standing, &'static str> {
    let (case, standing) = (knowledge.case, judge(knowledge, reference, FOLLOWS));
    let (Standing::Stale(staleness), Some(snapshot)) = (&standing, &case.evidence.previous) else {
        return Ok(standing);
    };
    let earlier = Case { state: &snapshot.state, inventory: &snapshot.inventory, ..case };
    // A secret that was made again counts afresh, so its numbers say nothing of the earlier one's instances.
    let is_managed = |case| staleness.kind != Kind::Replaced && is_current_managed(case, staleness);
    let stays_behind = is_retired(earlier, mention) || is_managed(case) || is_managed(earlier);
    match staleness.kind {
        Kind::Outdated if stays_behind => Ok(Standing::Healthy),
        Kind::Gone | Kind::Replaced if stays_behind => {
            Err("that old version is gone; remove it from the configuration, or it comes back as the newest")
        }
        Kind::Recoverable if kept::reason(earlier, mention, staleness).is_some() => Ok(Standing::Healthy),
        _ => Ok(standing),
    }
}

/// Where a version is immutable, a new value replaces it, and a failed apply can stop between the two steps.
fn was_being_replaced(case: Case, instance: usize, row: &ResourceType) -> bool {
    let Some(snapshot) = &case.evidence.previous else { return false };
    let earlier = &snapshot.state;
    let has_new_id = |other: usize| {
        let now = case.state.find(&earlier.address(other)).filter(|_| snapshot.inventory.produced_by(other).is_none());
        now.is_some_and(|now| case.state.attributes(now).text("id") != earlier.attributes(other).text("id"))
    };
    let sources = earlier.dependencies(instance).into_iter().filter_map(|name| name.parse::<Address>().ok());
    let mut sources = sources.filter(|source| source.mode == Mode::Managed).filter_map(|source| earlier.find(&source));
    row.is_one_version() && sources.any(has_new_id)
}

fn from_log(knowledge: &Knowledge, missing: &Missing) -> Option<Finding> {
    let Missing { address, .. } = missing;
    let place = Place::Missing(address.clone(), None);
    let row = resource_type(&address.type_name).unwrap_or(&ResourceType::USUAL);
    let said = Said { origin: Origin::State, says: "it has no instance at this address".to_owned() };
    let (mut finding, moved) = match &missing.reference {
        Some(reference) => {
            let standing = judge(knowledge, reference, FOLLOWS);
            begin(knowledge, place, (reference, standing), row.effects, said, Some(missing)).ok()?
        }
        None => {
            let mut finding = Finding::blank(place, Role::Producer);
            finding.address = address.to_string();
            finding.cause_name = missing.name.clone().unwrap_or_else(|| address.to_string());
            (finding.kind, finding.summary) = match missing.recoverable {
                true => (Kind::Recoverable, "deleted, and can be recovered".to_owned()),
                false => (Kind::Dropped, "exists, but left the state".to_owned()),
            };
            finding.if_left_alone = row.effects.dropped.text.to_owned();
            finding.note(Origin::Log, &missing.says);
            (finding, None)
        }
    };
    let no_id = || Action::Blocked("the log does not give its id: add an earlier snapshot with --previous".to_owned());
    if finding.kind == Kind::Recoverable {
        if finding.choices.is_empty() {
            finding.offer(Repair::Recover, "restore it, and then put it back", no_id());
        }
        return Some(finding);
    }
    let id = missing.import_id.as_ref().map(|id| match (&missing.reference, &moved) {
        (Some(reference), Some(to)) => reference.respell(id, to),
        _ => id.clone(),
    });
    finding.attributes.extend(id.iter().map(|id| Attribute {
        path: "id".to_owned(),
        reference: id.clone(),
        current: None,
    }));
    let block = knowledge.case.config.and_then(|config| config.block(address));
    let write_only = row.value.as_ref().zip(block).is_some_and(|(rule, block)| block.sets(rule.write_only));
    let action = match id {
        _ if write_only => Action::Blocked(
            "its value is write-only, so an import does harm: add an earlier snapshot with --previous".to_owned(),
        ),
        Some(id) => Action::Import(id),
        None => no_id(),
    };
    finding.cautions.push(
        "Is it yours? The log does not show that this configuration made it, nor what value it holds.".to_owned(),
    );
    offer_put_back(knowledge, &mut finding, address, moved.and(row.value.as_ref()), "import it", action);
    Some(finding)
}

/// The finding without its put-back, and where the object has moved since.
fn begin(
    knowledge: &Knowledge,
    place: Place,
    (reference, standing): (&Reference, Standing),
    effects: &Effects,
    said: Said,
    logged: Option<&Missing>,
) -> Result<(Finding, Option<Reference>), &'static str> {
    let start = |staleness: &Staleness| {
        Finding::new(place.clone(), Role::Producer, staleness, effects.dropped, knowledge.case.state)
    };
    let mut finding =
        start(&Staleness::new(Kind::Dropped, &reference.target, "exists, but left the state", said.clone()));
    let mut moved = None;
    match standing {
        Standing::Stale(staleness) if staleness.current.is_some() => {
            finding.evidence.push(staleness.said);
            moved = staleness.current;
        }
        Standing::Stale(staleness) if staleness.kind == Kind::Gone => return Err("its object is gone"),
        Standing::Stale(staleness) if staleness.kind == Kind::Recoverable => {
            finding = start(&staleness);
            finding.evidence.push(said);
            offer_recovery(&mut finding, &staleness);
            finding.cautions.push("After the recovery, scan again with the same evidence to put it back.".to_owned());
        }
        Standing::Healthy => {
            let origin =
                knowledge.facts(&reference.target, reference).find(|fact| fact.is_settled()).map(|fact| fact.origin);
            finding.note(origin.unwrap_or(Origin::Live), format!("the {} exists", reference.target.noun()));
        }
        Standing::Stale(staleness) if staleness.kind == Kind::Unverified && logged.is_none() => {
            finding.evidence.push(staleness.said)
        }
        _ => match logged {
            Some(missing) if missing.recoverable => {
                let said = Said { origin: Origin::Log, says: missing.says.clone() };
                let staleness =
                    Staleness::new(Kind::Recoverable, &reference.target, "deleted, and can be recovered", said);
                finding = start(&staleness);
                offer_recovery(&mut finding, &staleness);
            }
            Some(_) => {}
            None => finding.cautions.push(
                "The cloud has not confirmed that it exists. If it does not, the next refresh drops it again."
                    .to_owned(),
            ),
        },
    }
    if let Some(missing) = logged.filter(|_| finding.evidence.iter().all(|said| said.origin != Origin::Log)) {
        finding.note(Origin::Log, &missing.says);
    }
    Ok((finding, moved))
}

/// `rotated` is the type's value rule, where the object has a newer version than the instance had.
fn offer_put_back(
    knowledge: &Knowledge,
    finding: &mut Finding,
    address: &Address,
    rotated: Option<&ValueRule>,
    text: &str,
    action: Action,
) {
    let block = knowledge.case.config.and_then(|config| config.block(address));
    let held = match (&finding.place, &knowledge.case.evidence.previous) {
        (Place::Missing(_, Some(instance)), Some(snapshot)) => Some(snapshot.state.attributes(*instance)),
        _ => None,
    };
    match rotated.map(|rule| (rule, value(rule, block.as_ref(), held.as_ref()))) {
        Some((_, Value::Enforced(argument))) => {
            offer_ignoring(finding, block.as_ref(), argument, Repair::PutBack, action)
        }
        // Left out, its apply fails and harms nothing; so here a put-back can make things worse on every store.
        Some((rule, Value::Unknown)) => unread(finding, rule, Repair::PutBack, action),
        _ => finding.offer(Repair::PutBack, text, action),
    }
}
