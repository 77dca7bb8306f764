//! The configuration moves with the state.

use crate::diagnosis::rule::{Objection, Outcome, Rule, RuleCheck};
use crate::diagnosis::situation::Producer;
use crate::evidence::Origin;

pub const RULE: Rule = Rule {
    id: "old-name",
    reason: "If an instance is moved to a successor while the configuration gives the old name, the next apply \
             replaces it, and that destroys the successor's value. So the configuration must give the new name.",
    check: RuleCheck::Producer(check),
};

fn check(producer: &Producer, outcome: Outcome) -> Option<Objection> {
    let edits = producer.edits_of_old_name();
    let (at, new) = (edits.first()?.at.clone(), producer.stale?.new_place()?.target.outermost().short_name());
    let objection = match outcome {
        Outcome::Holds(_) => {
            Objection::harmful("the next apply takes it back to the old name, and destroys the new one")
        }
        Outcome::Absent => Objection::default(),
        _ => return None,
    };
    let objection = objection.because(Origin::Config, format!("{at} still has the old name"));
    Some(objection.after_edits(format!("put the new name, {new}, in the configuration"), edits))
}
