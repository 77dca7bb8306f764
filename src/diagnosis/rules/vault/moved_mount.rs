//! A mount may have been moved on purpose.

use crate::diagnosis::fault::Fault;
use crate::diagnosis::rule::{Objection, Outcome, Rule, RuleCheck};
use crate::diagnosis::situation::Producer;

pub const RULE: Rule = Rule {
    id: "vault-moved-mount",
    reason: "A mount that was moved keeps its secrets. If the configuration has the old path, the repair is to move \
             the mount back. If it has the new path, tfmend forgets the old records, and then imports the live objects.",
    check: RuleCheck::Producer(check),
};

fn check(producer: &Producer, outcome: Outcome) -> Option<Objection> {
    let Fault::Moved { to, .. } = &producer.stale?.lead.fault else { return None };
    (outcome == Outcome::Recovered).then(|| {
        Objection::caution(format!(
            "Was it moved on purpose? Then give it the path {to} in the configuration, and scan again."
        ))
    })
}
