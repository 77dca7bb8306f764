//! A forget is the long way to a successor, and in some stores the apply then overwrites it.

use crate::diagnosis::rule::{Objection, Outcome, Rule, RuleCheck};
use crate::diagnosis::situation::Producer;
use crate::evidence::Origin;
use crate::quote::sh;

pub const RULE: Rule = Rule {
    id: "configured-successor",
    reason: "If a deleted object's instance is now configured with the name of one that exists, the apply after a \
             forget fails with \"already exists\", or overwrites it. tfmend suggests `--move` instead.",
    check: RuleCheck::Producer(check),
};

fn check(producer: &Producer, outcome: Outcome) -> Option<Objection> {
    let mut suggested = producer.surroundings.suggested_moves.iter().filter(|_| outcome == Outcome::Absent);
    let relocation = suggested.find(|relocation| relocation.place_of(producer.target()).is_some())?;
    let name = relocation.to.short_name();
    Some(
        Objection::discouraged(format!("the next apply tries to create it again, though {name} exists"))
            .after_step(format!("if {name} is the successor, add --move {}", sh(&relocation.to_string())))
            .because(
                Origin::Config,
                format!("the configuration has the name {name}, and that {} exists", relocation.to.noun()),
            ),
    )
}
