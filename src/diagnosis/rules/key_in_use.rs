//! Repairing a state must not re-key disks.

use crate::diagnosis::fault::{Fault, Kind};
use crate::diagnosis::intent::pinned_user;
use crate::diagnosis::rule::{Objection, Outcome, Rule, RuleCheck};
use crate::diagnosis::situation::Producer;
use crate::stores::Class;

pub const RULE: Rule = Rule {
    id: "key-in-use",
    reason: "Whatever is configured with a key's versioned id, such as a disk encryption set without automatic \
             rotation, moves to the new key version at the next apply. That is a decision of its own, so the \
             repoint is offered and not recommended.",
    check: RuleCheck::Producer(check),
};

fn check(producer: &Producer, outcome: Outcome) -> Option<Objection> {
    let (Outcome::Holds(Some(to)), Some(stale)) = (outcome, producer.stale) else { return None };
    let is_rotation = stale.faults().any(|proven| matches!(proven.fault, Fault::NewerVersion { .. }))
        && to.version != producer.reference.version;
    if producer.target().class() != Class::Key || !is_rotation {
        return None;
    }
    let Some(user) = pinned_user(producer.case(), producer.reference, &producer.address) else {
        return Some(Objection::caution(
            "Whatever is configured with its id moves to the new version at the next apply.",
        ));
    };
    let user = user.holder.label(producer.case().state);
    // A dropped or replaced key must be repaired in any case, so "leave it" is no option. The operator must decide
    // about its users.
    let step = match stale.kind() == Kind::Outdated && producer.is_in_state() {
        true => format!("leave it, unless you want to re-key {user}: choose that with --repoint"),
        false => format!("decide whether {user} may be re-keyed, and add --repoint ADDRESS to `tfmend fix`"),
    };
    Some(Objection::discouraged(format!("the next apply moves {user} to the new key version")).after_step(step))
}
