//! Giving a successor the value that only a state still has.

use super::choose::Candidate;
use super::fault::Fault;
use super::finding::{Refill, Remedy, Repair};
use super::rule::Outcome;
use super::situation::Producer;
use crate::stores::{Condition, Owns, ReadsBack};
use crate::values::field_kinds::holds_placeholder;

pub fn candidate(producer: &Producer) -> Option<Candidate<'static>> {
    let Fault::NotInSuccessor { to, exists } = &producer.stale?.lead.fault else { return None };
    let refill = Refill {
        address: producer.address.clone(),
        attribute: producer.last_copy()?,
        is_in_state: producer.is_in_state(),
        target: to.target.clone(),
        command: to.target.refill(&producer.attributes()?, *exists)?,
        probe: to.target.probe_for_value(),
    };
    let source = if refill.is_in_state { "the state" } else { "the earlier state" };
    if let Some(why) = why_not_live(producer) {
        let text = format!("write the real value to {} yourself: the one in {source} {why}", to.target.short_name());
        return Some(Candidate::new(Repair::Recover, text.clone(), Remedy::Blocked(text), Outcome::AsItIs));
    }
    let text = format!("copy its value from {source} to the successor, with the exported script");
    Some(Candidate::new(Repair::Recover, text, Remedy::Refill(Box::new(refill)), Outcome::Recovered))
}

/// Why the state's value is not known to be the last live one, to follow "the value".
pub fn why_not_live(producer: &Producer) -> Option<String> {
    let (resource_type, values) = (producer.resource_type, producer.attributes()?);
    let writing = resource_type.applying.value.as_ref()?;
    if holds_placeholder(&writing.value_in(&values)?) {
        return Some("is a placeholder".to_owned());
    }
    let reads = writing.reads_in(&values);
    if reads == ReadsBack::Newest {
        return None;
    }
    let number = producer.reference.version.exact().and_then(|version| version.parse::<u64>().ok());
    // A refresh gives such an instance the newest version's number, and leaves it the value that Terraform wrote.
    if let Some(number) = number.filter(|_| resource_type.owns == Owns::Object && reads != ReadsBack::Nothing) {
        return (number > 1).then(|| format!("may be older than version {number}"));
    }
    let is_superseded =
        (resource_type.read)(&values).is_some_and(|it| matches!(it.condition, Condition::Superseded(_)));
    let others = producer.case().inventory.naming(producer.target());
    let newest = others.filter_map(|it| it.reference.version.exact()?.parse::<u64>().ok()).max();
    if is_superseded || number.zip(newest).is_some_and(|(own, newest)| own < newest) {
        return Some("was rotated out".to_owned());
    }
    let is_ignored = producer.block.as_ref().is_some_and(|block| writing.arguments.iter().any(|it| block.ignores(it)));
    (is_ignored && reads != ReadsBack::OwnVersion).then(|| "is only the first, as its changes are ignored".to_owned())
}
