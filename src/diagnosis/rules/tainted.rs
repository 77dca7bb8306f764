//! A tainted instance is replaced at the next apply.

use crate::diagnosis::fault::Kind;
use crate::diagnosis::rule::{Objection, Outcome, Rule, RuleCheck};
use crate::diagnosis::situation::Producer;
use crate::stores::{Effect, NewVersion, Owns};

pub const RULE: Rule = Rule {
    id: "tainted",
    reason: "The next apply destroys a tainted instance's object, whether or not the instance is repaired. A \
             repair that points it at an object which the apply would not otherwise reach waits for `--untaint`.",
    check: RuleCheck::Producer(check),
};

fn check(producer: &Producer, outcome: Outcome) -> Option<Objection> {
    let resource_type = producer.resource_type;
    let is_gone = producer.kind() == Some(Kind::Gone) && producer.stale.is_some_and(|stale| stale.current().is_none());
    if !producer.is_tainted() || is_gone {
        return None;
    }
    let caution = Objection::caution("A repair does not remove its taint. Use --untaint before any apply.");
    let adopts = producer.kind() == Some(Kind::Replaced)
        && resource_type.new_version == NewVersion::Repoint
        && resource_type.owns != Owns::Attachment;
    let makes_it_worse =
        !producer.is_in_state() || adopts || (resource_type.is_one_version() && producer.has_new_value());
    // Replacing a version that is right only writes its value again.
    let loses_something =
        resource_type.applying.is_precious && (producer.stale.is_some() || !resource_type.is_one_version());
    match outcome {
        Outcome::AsItIs if producer.is_in_state() && loses_something => {
            Some(Objection { effect: Some(DESTROYED), ..caution })
        }
        Outcome::Holds(_) if makes_it_worse => {
            let step = if producer.is_in_state() {
                "untaint it with --untaint"
            } else {
                "it was tainted: choose the put-back with --put-back, and untaint it at once"
            };
            Some(
                Objection::harmful("while it is tainted, the next apply destroys the live one, and creates it again")
                    .after_step(step),
            )
        }
        Outcome::Holds(_) => Some(caution),
        _ => None,
    }
}

const DESTROYED: Effect = Effect::harmful(
    Effect::DESTROYS_TAINTED,
    "It is tainted, so the next apply destroys it and creates it again. To keep it, untaint it with --untaint.",
);
