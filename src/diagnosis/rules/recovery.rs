//! What to know before a recovery.

use crate::diagnosis::rule::{Objection, Outcome, Rule, RuleCheck};
use crate::diagnosis::situation::Producer;

pub const RULE: Rule = Rule {
    id: "recovery",
    reason: "Something may have been disabled on purpose, such as after a leak. And an instance that has left the \
             state is put back only after its object is recovered.",
    check: RuleCheck::Producer(check),
};

fn check(producer: &Producer, outcome: Outcome) -> Option<Objection> {
    let recovery = producer.stale.filter(|_| outcome == Outcome::Recovered)?.recovery()?;
    let cautions = [
        recovery.disabled.then_some("Check that it was not disabled on purpose, for example after a leak."),
        (!producer.is_in_state()).then_some("After the recovery, scan again with the same flags to put it back."),
    ];
    let cautions: Vec<_> = cautions.into_iter().flatten().collect();
    (!cautions.is_empty()).then(|| Objection::caution(cautions.join(" ")))
}
