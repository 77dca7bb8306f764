//! A repoint needs something to point at.

use crate::diagnosis::fault::Fault;
use crate::diagnosis::rule::{Objection, Outcome, Rule, RuleCheck};
use crate::diagnosis::situation::Producer;
use crate::stores::NewVersion;

pub const RULE: Rule = Rule {
    id: "unknown-successor",
    reason: "The evidence can show that a reference is stale without showing what is current. The repair then \
             waits for the cloud or for `--current`. An expired version with no successor needs a new version \
             first.",
    check: RuleCheck::Producer(check),
};

fn check(producer: &Producer, outcome: Outcome) -> Option<Objection> {
    let stale = producer
        .stale
        .filter(|_| outcome == Outcome::Holds(None) && producer.resource_type.new_version == NewVersion::Repoint)?;
    let unknown =
        |what: &str| Objection::blocked(format!("{what} is not known yet: check the cloud, or give it with --current"));
    Some(match stale.lead.fault {
        Fault::Expired { .. } => Objection::blocked("it has no usable version")
            .after_step(format!("add a new version of the {}", stale.cause.noun())),
        Fault::Malformed(_) => unknown("the vault's id or the version"),
        _ => unknown("a usable current version"),
    })
}
