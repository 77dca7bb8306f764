//! The configuration moves first.

use crate::diagnosis::rule::{Objection, Outcome, Rule, RuleCheck};
use crate::diagnosis::situation::Producer;
use crate::evidence::Origin;

pub const RULE: Rule = Rule {
    id: "old-parent",
    reason: "If the configuration still gives the id of the earlier vault or secret, an instance that is pointed \
             at the new one differs from it in an argument that forces a replacement. The next apply would delete \
             the live secret. So the configuration must give the new id first.",
    check: RuleCheck::Producer(check),
};

fn check(producer: &Producer, outcome: Outcome) -> Option<Objection> {
    let ids = producer.changed_id().filter(|_| matches!(outcome, Outcome::Holds(_)))?;
    let (edit, noun) = (ids.edit(producer.block.as_ref()?)?, producer.stale?.cause.noun());
    let is_whole_id = edit.replace.as_deref() == Some(ids.old);
    let objection = Objection::harmful(format!(
        "the configuration still has the old {noun}, so the next apply destroys the live one"
    ))
    .because(Origin::Config, format!("{} still has the old {noun}", edit.at))
    .after_edits(format!("put the new {noun} in the configuration"), Some(edit));
    Some(if is_whole_id {
        objection
    } else {
        objection.with_caution("If anything else uses that value, change it only for this resource.")
    })
}
