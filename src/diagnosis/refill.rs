//! Giving a successor the value that only a state still has.

use super::choose::Candidate;
use super::fault::Fault;
use super::finding::{Refill, Remedy, Repair};
use super::rule::Outcome;
use super::situation::Producer;

pub fn candidate(producer: &Producer) -> Option<Candidate<'static>> {
    let Fault::NotInSuccessor { to, exists } = &producer.stale?.lead.fault else { return None };
    let refill = Refill {
        address: producer.address.clone(),
        attribute: producer.last_copy()?,
        is_in_state: producer.is_in_state(),
        target: to.target.clone(),
        command: to.target.refill(&producer.attributes()?, *exists)?,
    };
    let source = if refill.is_in_state { "the state" } else { "the earlier state" };
    let text = format!("copy its value from {source} to the successor, with the exported script");
    Some(Candidate::new(Repair::Recover, text, Remedy::Refill(Box::new(refill)), Outcome::Recovered))
}
