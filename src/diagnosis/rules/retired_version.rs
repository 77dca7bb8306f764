//! An old version that the configuration keeps must never follow the current one.

use crate::config::Declared;
use crate::diagnosis::fault::Kind;
use crate::diagnosis::intent::{is_kept_previous, is_retired};
use crate::diagnosis::rule::{Objection, Outcome, Rule, RuleCheck};
use crate::diagnosis::situation::Producer;

pub const RULE: Rule = Rule {
    id: "retired-version",
    reason: "A state can manage an old or disabled version beside the current one. If that version is gone, the \
             next apply would add its value as the newest version. So it must leave the configuration, and only \
             then the state.",
    check: RuleCheck::Producer(check),
};

fn check(producer: &Producer, outcome: Outcome) -> Option<Objection> {
    let (record, stale) = producer.record.zip(producer.stale).filter(|_| producer.is_in_state())?;
    let is_lost =
        stale.kind() == Kind::Gone && stale.is_about_version() && producer.resource_type.enforced_value().is_some();
    let is_recreated = stale.is_recreated() && is_retired(record.case, record.mention);
    if !(is_recreated || (is_lost && is_kept_previous(record.case, record.mention))) {
        return None;
    }
    let remove = |objection: Objection| {
        objection.after_edits(
            "remove this old version from the configuration, or the next apply adds its value as the newest version",
            None,
        )
    };
    match outcome {
        Outcome::AsItIs if is_lost => {
            Some(Objection::predicts(producer.resource_type.effects.destroyed_with_successor))
        }
        Outcome::Absent if producer.case().declares(&producer.address) == Declared::No => None,
        Outcome::Absent => {
            Some(remove(Objection::harmful("while it is declared, the next apply adds its value as the newest")))
        }
        Outcome::Holds(_) | Outcome::Recovered => {
            let objection = remove(Objection::harmful("the next apply would treat the live version as this old one"));
            Some(
                objection.with_caution("Do not apply before it has left the state: that could destroy a live version."),
            )
        }
        Outcome::AsItIs | Outcome::Applied => None,
    }
}
