//! An apply does not update what the configuration spells out.

use super::not_updated::{is_cured_by_apply, never_updated, what_to_configure};
use crate::diagnosis::fault::Kind;
use crate::diagnosis::finding::ConfigEdit;
use crate::diagnosis::hard_coded::WrittenReference;
use crate::diagnosis::rule::{Objection, Outcome, Rule, RuleCheck};
use crate::diagnosis::situation::{Consumer, HeldReference};
use crate::evidence::Origin;

pub const RULE: Rule = Rule {
    id: "hard-coded",
    reason: "If the stale reference, its version or its vault's id is written in the configuration, only an edit \
             changes it.",
    check: RuleCheck::Consumer(check),
};

fn check(consumer: &Consumer, outcome: Outcome) -> Option<Objection> {
    let case = consumer.case;
    let find = |held: &HeldReference| {
        let written = WrittenReference::stale(held.mention, held.stale, held.store)?;
        // Without a supplier, the text may reach the attribute by a way that tfmend does not follow.
        let (at, old) = written
            .in_block(case, held.mention)
            .or_else(|| written.anywhere(case.config.filter(|_| !held.is_supplied)?))?;
        let new = held.stale.current().map(|to| held.mention.reference.respell(&old, to));
        Some((ConfigEdit::replacing(at, &old, new.as_deref()), what_to_configure(held)))
    };
    let is_cured_by_name = |held: &&HeldReference| {
        held.is_supplied
            && held.stale.kind() == Kind::Gone
            && held.mention.reference.version.exact().is_none()
            && held.store.is_name_enough(&held.mention.reference)
    };
    let (edit, text) = consumer
        .references
        .iter()
        .filter(|held| is_cured_by_apply(consumer) && !is_cured_by_name(held))
        .find_map(find)?;
    let evidence = format!("it is hard-coded at {}", edit.at);
    Some(never_updated(consumer, outcome, text, Some(edit))?.because(Origin::Config, evidence))
}
