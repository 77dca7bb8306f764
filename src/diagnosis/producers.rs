//! The findings for instances in the state that manage a stale object.

use super::choose::{Candidate, Decision, choose};
use super::configured_value::replaces_own_version;
use super::copies::{Adoptions, with_adoption};
use super::draft::{Draft, forgetting, recovery, waiting};
use super::fault::{Fault, Kind, Stale};
use super::finding::{Attribute, Finding, Remedy, Repair, Site};
use super::intent::is_retired;
use super::refill;
use super::rule::{Outcome, RuleCheck};
use super::situation::{Membership, Producer, Record, Surroundings};
use super::stores::rules_of;
use crate::stores::{Class, Mention, NewVersion, Owns, Reference, Version};

/// `None` for a mention that is no producer's own.
pub fn situation<'a>(
    surroundings: &'a Surroundings<'a>,
    mention: &'a Mention,
    stale: Option<&'a Stale>,
) -> Option<Producer<'a>> {
    let (case, instance) = (surroundings.knowledge.case, mention.holder.instance()?);
    Some(Producer {
        surroundings,
        store: rules_of(mention.reference.target.store()),
        resource_type: mention.resource_type()?,
        address: case.state.address(instance),
        membership: Membership::InState,
        reference: &mention.reference,
        stale,
        record: Some(Record { case, instance, mention }),
        block: case.block(mention.holder),
        gets_live_value: false,
    })
}

pub fn decide(producer: &Producer, candidates: Vec<Candidate>) -> Decision {
    choose(candidates, producer.block.as_ref(), |rule, outcome| match rule.check {
        RuleCheck::Producer(check) => check(producer, outcome),
        RuleCheck::Consumer(_) => None,
    })
}

pub fn finding(
    surroundings: &Surroundings,
    adoptions: &Adoptions,
    mention: &Mention,
    stale: &Stale,
) -> Option<Finding> {
    let producer = situation(surroundings, mention, Some(stale))?;
    let case = producer.case();
    let draft = Draft {
        attributes: attributes(&producer, mention, stale),
        ..Draft::of_stale(Site::Held(mention.holder), mention.role, stale, case.now)
    };
    let mut decision = decide(&producer, candidates(&producer, stale));
    if let Some(adoptions) = adoptions.for_secret(mention.holder.instance()?) {
        let adopting = Producer { gets_live_value: true, ..situation(surroundings, mention, Some(stale))? };
        decision = with_adoption(case, adoptions, decide(&adopting, candidates(&adopting, stale)), decision);
    }
    let finding = draft.finish(case.state, decision);
    Some(Finding {
        owns_cause: producer.owns_cause(),
        together: goes_with_cause(&producer, stale),
        holds_last_copy: producer.last_copy().is_some() && refill::why_not_live(&producer).is_none(),
        ..finding
    })
}

/// In the order of preference.
fn candidates<'a>(producer: &Producer, stale: &'a Stale) -> Vec<Candidate<'a>> {
    if let Some(next_step) = stale.lead.next_step() {
        return vec![waiting(next_step)];
    }
    let forget = forgetting(match stale.kind() {
        Kind::Gone if producer.last_copy().is_some() => "remove it from the state; its value stays in the backup",
        Kind::Gone if producer.resource_type.owns == Owns::Version => {
            "remove it from the state; the state has no copy of its value"
        }
        Kind::Gone => "remove it from the state",
        _ => "it was an old version of the earlier secret",
    });
    let is_lost = stale.kind() == Kind::Gone && stale.current().is_none();
    let (recovery, following) =
        (recovery(stale).or_else(|| refill::candidate(producer)), (!is_lost).then(|| following(producer, stale)));
    let repairs = if stale.is_moved() { [following, recovery] } else { [recovery.or(following), None] };
    let apply = replaces_own_version(producer).then(|| {
        let text = "the next apply adds the configuration's new value as the newest version";
        Candidate::new(Repair::Apply, text, Remedy::Nothing, Outcome::Applied)
    });
    repairs.into_iter().flatten().chain(apply).chain([forget]).collect()
}

fn following<'a>(producer: &Producer, stale: &'a Stale) -> Candidate<'a> {
    let outcome = Outcome::Holds(stale.current());
    let apply = |text| Candidate::new(Repair::Apply, text, Remedy::Nothing, outcome);
    match (producer.resource_type.new_version, stale.current()) {
        (_, Some(to)) if stale.is_moved() => {
            let text = format!("point it at {}", to.target.outermost().short_name());
            Candidate::new(Repair::Repoint, text, Remedy::Repoint(to.clone()), outcome)
        }
        (NewVersion::Refresh, _) if producer.target().class() == Class::Alias => {
            apply("the next apply points it at the configured key")
        }
        (NewVersion::Refresh, _) if producer.reference.version == Version::Whole => {
            apply("the next apply records it as it is now")
        }
        (NewVersion::Refresh, _) => apply("the next apply records the new version"),
        (NewVersion::Repoint, Some(to)) => {
            Candidate::new(Repair::Repoint, describe(producer, stale, to), Remedy::Repoint(to.clone()), outcome)
        }
        (NewVersion::Repoint, None) => Candidate::new(
            Repair::Repoint,
            "point the state at the right version, once that is known",
            Remedy::Nothing,
            outcome,
        ),
    }
}

fn describe(producer: &Producer, stale: &Stale, to: &Reference) -> String {
    match stale.kind() {
        Kind::Malformed => "correct the id, from the rest of the state".to_owned(),
        Kind::Replaced if to.version.exact().is_some() && stale.cause != *producer.target() => {
            format!("point the state at its copy in the new {}", stale.cause.noun())
        }
        Kind::Replaced => format!("point the state at the new {}", stale.cause.noun()),
        _ => "point the state at the current version".to_owned(),
    }
}

/// Pointing one instance at a re-created vault or secret, and not another, makes the next apply replace the other.
pub fn goes_with_cause(producer: &Producer, stale: &Stale) -> bool {
    let is_retired = || producer.record.is_some_and(|record| is_retired(record.case, record.mention));
    match stale.lead.fault {
        _ if stale.is_part_of_move() => true,
        Fault::Unverified(_) => producer.owns_cause(),
        _ if stale.kind() == Kind::Replaced => {
            producer.resource_type.new_version == NewVersion::Repoint || is_retired()
        }
        _ => {
            stale.kind() == Kind::Gone
                && stale.current().is_none()
                && producer.surroundings.knowledge.has_moved(&stale.cause)
        }
    }
}

/// The attributes that a repoint would change, or else the id.
fn attributes(producer: &Producer, mention: &Mention, stale: &Stale) -> Vec<Attribute> {
    let (resource_type, values) = (producer.resource_type, mention.holder.values(producer.case().state));
    let changed = |(pointer, new): (String, serde_json::Value)| {
        let (path, new) = (pointer.strip_prefix("/attributes/")?, new.as_str()?);
        let old = values.get(path).as_str().or(resource_type.applying.parents.contains(&path).then_some(""))?;
        (old != new).then(|| Attribute {
            path: path.to_owned(),
            reference: old.to_owned(),
            current: Some(new.to_owned()),
        })
    };
    let assignments = |to| resource_type.assignments(&values, stale.is_moved().then_some(producer.reference), to);
    let mut attributes: Vec<_> = stale.current().into_iter().flat_map(assignments).filter_map(changed).collect();
    attributes.sort_by_key(|attribute| attribute.path != "id");
    if attributes.is_empty() {
        attributes.push(Attribute::of(mention, Some(stale)));
    }
    attributes
}
