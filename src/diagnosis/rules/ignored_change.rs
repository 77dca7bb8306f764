//! An apply does not update what the configuration ignores.

use super::not_updated::{is_cured_by_apply, never_updated};
use crate::diagnosis::rule::{Objection, Outcome, Rule, RuleCheck};
use crate::diagnosis::situation::Consumer;
use crate::evidence::Origin;

pub const RULE: Rule = Rule {
    id: "ignored-change",
    reason: "If `ignore_changes` covers the attribute that holds the stale reference, no apply changes it.",
    check: RuleCheck::Consumer(check),
};

fn check(consumer: &Consumer, outcome: Outcome) -> Option<Objection> {
    let block = consumer.case.block(consumer.holder).filter(|_| is_cured_by_apply(consumer))?;
    let field = consumer.paths.iter().find_map(|path| block.ignoring(path))?;
    let objection =
        never_updated(consumer, outcome, format!("remove {field} from ignore_changes, and apply"), Vec::new())?;
    Some(objection.because(Origin::Config, format!("{} ignores changes to {field}", block.location())))
}
