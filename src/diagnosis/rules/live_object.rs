//! Only what is deleted for good may be forgotten.

use crate::diagnosis::fault::{Fault, Kind};
use crate::diagnosis::intent::is_retired;
use crate::diagnosis::rule::{Objection, Outcome, Rule, RuleCheck};
use crate::diagnosis::situation::Producer;
use crate::stores::Owns;

pub const RULE: Rule = Rule {
    id: "live-object",
    reason: "Removing an instance from the state does not delete its object. If the object is live or can be \
             recovered, the next apply fails with \"already exists\", or writes the configured value over it.",
    check: RuleCheck::Producer(check),
};

fn check(producer: &Producer, outcome: Outcome) -> Option<Objection> {
    let stale = producer.stale.filter(|_| outcome == Outcome::Absent)?;
    let objection = Objection::harmful(producer.resource_type.effects.forgotten);
    // An old version that the configuration no longer has is another rule's matter.
    let is_retired = || {
        producer.record.is_some_and(|it| is_retired(it.case, it.mention))
            && (stale.is_recreated() || stale.kind() == Kind::Gone)
    };
    match &stale.lead.fault {
        _ if is_retired() && stale.faults().all(|proven| proven.origin.is_cloud()) => None,
        Fault::NotInSuccessor { .. } => None,
        Fault::VersionLost { .. } if producer.resource_type.owns == Owns::Object && stale.current().is_none() => {
            Some(objection.after_step("no change to the state helps; give the key a new primary version"))
        }
        Fault::VersionLost { survivor: None, current: None, .. } | Fault::Purged { .. } | Fault::RecreatedEmpty
            if stale.current().is_none() =>
        {
            None
        }
        _ => Some(objection),
    }
}
