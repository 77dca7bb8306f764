//! A mount is usually moved on purpose.

use crate::diagnosis::fault::Fault;
use crate::diagnosis::finding::ConfigEdit;
use crate::diagnosis::rule::{Objection, Outcome, Rule, RuleCheck};
use crate::diagnosis::situation::Producer;

pub const RULE: Rule = Rule {
    id: "vault-moved-mount",
    reason: "A mount that was moved keeps its secrets, and its users may have the new path already. So moving it \
             back is only offered. Once the configuration has the new path, tfmend forgets the old records, and \
             then imports the live objects.",
    check: RuleCheck::Producer(check),
};

fn check(producer: &Producer, outcome: Outcome) -> Option<Objection> {
    let stale = producer.stale?;
    let Fault::Moved { to, is_configured_there: false } = &stale.lead.fault else { return None };
    let objection = match outcome {
        Outcome::Recovered => Objection::discouraged("move the mount back; whatever uses the new path stops working"),
        Outcome::Holds(_) => Objection::blocked("nothing is at its old path"),
        _ => return None,
    };
    let old = stale.cause.short_name();
    let path = producer.block.as_ref().and_then(|block| block.value_of("path"));
    let edit = path.filter(|(path, _)| *path == old).map(|(_, at)| ConfigEdit::replacing(at, &old, Some(to)));
    Some(objection.after_edit(format!("give the mount its new path, {to}, in the configuration"), edit))
}
