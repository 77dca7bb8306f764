//! A command goes to the server in the environment, whichever one the provider uses.

use crate::diagnosis::rule::{Objection, Outcome, Rule, RuleCheck};
use crate::diagnosis::situation::Producer;

pub const RULE: Rule = Rule {
    id: "other-server",
    reason: "If the instance's provider uses another server or account than the one that tfmend asked, a recover \
             command would go to the wrong one. It waits until that server is asked.",
    check: RuleCheck::Producer(check),
};

fn check(producer: &Producer, outcome: Outcome) -> Option<Objection> {
    let is_elsewhere = producer.surroundings.knowledge.set_aside.asked_elsewhere.contains(producer.target());
    (is_elsewhere && outcome == Outcome::Recovered).then(|| {
        Objection::blocked("its provider uses another server or account")
            .after_step("point the environment at its provider's server, and scan again")
    })
}
