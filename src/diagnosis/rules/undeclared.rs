//! Only what is still declared is put back.

use crate::config::Declared;
use crate::diagnosis::rule::{Objection, Outcome, Rule, RuleCheck};
use crate::diagnosis::situation::{Membership, Producer};

pub const RULE: Rule = Rule {
    id: "undeclared",
    reason: "The next apply destroys an instance that the configuration does not have. Where tfmend cannot tell \
             whether an instance is declared, you must choose the put-back yourself.",
    check: RuleCheck::Producer(check),
};

fn check(producer: &Producer, outcome: Outcome) -> Option<Objection> {
    let is_unproven = producer.membership == Membership::InSnapshot { is_logged: false }
        && producer.case().declares(&producer.address) == Declared::Unknown;
    (is_unproven && matches!(outcome, Outcome::Holds(_))).then(|| {
        Objection::harmful("if it is no longer declared, the next apply destroys it")
            .after_step("check that the configuration still declares it, and add --put-back ADDRESS to `tfmend fix`")
            .needing_plan()
    })
}
