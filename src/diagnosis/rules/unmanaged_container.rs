//! A secret cannot be created again in a vault that nothing creates.

use crate::config::Edit;
use crate::diagnosis::fault::Kind;
use crate::diagnosis::rule::{Objection, Outcome, Rule, RuleCheck};
use crate::diagnosis::situation::Producer;
use crate::stores::{Effect, Mention};

pub const RULE: Rule = Rule {
    id: "unmanaged-container",
    reason: "If the vault or mount is gone and this state does not manage it, forgetting its secrets is not \
             enough. Every apply fails until the stack that manages it is applied, or the configuration gives another one.",
    check: RuleCheck::Producer(check),
};

fn check(producer: &Producer, outcome: Outcome) -> Option<Objection> {
    let stale = producer.stale.filter(|stale| stale.kind() == Kind::Gone && producer.is_cause_container())?;
    if stale.is_part_of_move()
        || producer.surroundings.knowledge.has_moved(&stale.cause)
        || producer.case().inventory.producing(&stale.cause).any(Mention::is_of_whole_object)
    {
        return None;
    }
    let (id, noun) = (producer.reference.unique_id.as_deref(), stale.cause.noun());
    if outcome == Outcome::AsItIs {
        return Some(Objection::predicts(Effect::plain("The apply fails, because there is nowhere to create it.")));
    }
    if outcome != Outcome::Absent {
        return None;
    }
    if let Some(stack) = producer.case().other_maker(&stale.cause) {
        return Some(Objection::caution(format!("{stack} manages the {noun}. Repair and apply that stack first.")));
    }
    let edit =
        id.zip(producer.block.as_ref()).and_then(|(id, block)| Some(Edit::replacing(block.hard_codes(id)?, id, None)));
    let caution = format!(
        "This state does not manage the {noun}. Every apply fails until it is created again, or the \
         configuration uses another {noun}."
    );
    Some(Objection::caution(caution).after_edits(format!("use another {noun} in the configuration"), edit))
}
