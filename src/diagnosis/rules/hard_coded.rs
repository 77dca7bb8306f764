//! An apply does not update what the configuration spells out.

use super::not_updated::{is_cured_by_apply, never_updated, what_to_configure};
use crate::config::Edit;
use crate::diagnosis::case::Case;
use crate::diagnosis::fault::Kind;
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
        let edit = |(at, old): (_, String)| {
            Edit::replacing(at, &old, held.stale.respell(&held.mention.reference, &old).as_deref())
        };
        let found = written.in_block(case, held.mention).map(edit).or_else(|| elsewhere(case, held, &written));
        Some((found.or_else(|| old_name_alone(consumer, held))?, what_to_configure(held)))
    };
    let is_cured_by_name = |held: &&HeldReference| {
        held.is_supplied
            && held.stale.kind() == Kind::Gone
            && held.mention.reference.version.exact().is_none()
            && held.store.is_name_enough(&held.mention.reference)
    };
    let stale = consumer.references.iter().filter(|held| is_cured_by_apply(consumer) && !is_cured_by_name(held));
    let (edits, texts): (Vec<_>, Vec<_>) = stale.filter_map(find).unzip();
    let evidence = format!("it is hard-coded at {}", edits.first()?.at);
    Some(never_updated(consumer, outcome, texts.into_iter().next()?, edits)?.because(Origin::Config, evidence))
}

/// Finds the stale text elsewhere in the configuration, if nothing supplies the attribute. The text may reach the
/// attribute in a way that tfmend does not follow, or may be unrelated. So the operator must make this edit.
fn elsewhere(case: Case, held: &HeldReference, written: &WrittenReference) -> Option<Edit> {
    let current = WrittenReference::current(held.mention, held.stale, held.store);
    if held.is_supplied || current.is_some_and(|current| current.in_block(case, held.mention).is_some()) {
        return None;
    }
    let (at, old) = written.anywhere(case.config?)?;
    Some(Edit::replacing(at, &old, None))
}

/// After a move: a reference that is put together from the old name. Any other string may hold that word by chance.
fn old_name_alone(consumer: &Consumer, held: &HeldReference) -> Option<Edit> {
    let to = held
        .stale
        .current()
        .filter(|_| held.stale.is_moved() && !held.is_supplied && held.mention.resource_type().is_none())?;
    let block = consumer.case.block(consumer.holder)?;
    let edit = |(old, new): (String, String)| Some(Edit::replacing(block.hard_codes(&old)?, &old, Some(&new)));
    held.mention.reference.changed_words(to).into_iter().find_map(edit)
}
