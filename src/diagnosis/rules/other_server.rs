//! A command goes to the server in the environment, whichever one the provider uses.

use crate::diagnosis::rule::{Objection, Outcome, Rule, RuleCheck};
use crate::diagnosis::situation::Producer;
use crate::evidence::Status;

pub const RULE: Rule = Rule {
    id: "other-server",
    reason: "If tfmend cannot work out the server or account of the instance's provider, a recover command could go to \
             the wrong one. It waits until that is known.",
    check: RuleCheck::Producer(check),
};

fn check(producer: &Producer, outcome: Outcome) -> Option<Objection> {
    let Some(Status::Unknown { why, next_step, .. }) =
        producer.surroundings.knowledge.answers.doubt_about_server(producer.target())
    else {
        return None;
    };
    (outcome == Outcome::Recovered).then(|| Objection::blocked(why).after_step(next_step))
}
