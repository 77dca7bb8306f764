//! Whether the configuration still leads to an object that was made again. Repointed, the instance would then
//! differ from its configuration in an argument that forces replacement.

use super::{Case, ConfigEdit, Kind, Staleness};
use crate::config::Block;
use crate::evidence::Origin;
use crate::stores::{Class, Mention, Owns, Role, azure};

/// The arguments by which an instance names what it is in.
const PARENTS: [&str; 6] = ["key_vault_id", "managed_hsm_id", "scope", "parent_id", "secret_id", "secret_arn"];

/// The length of the suffix that AWS gives a secret's name, with its hyphen.
const SUFFIX: usize = 7;

/// The earlier id and the new one.
fn ids<'a>(mention: &'a Mention, staleness: &'a Staleness) -> Option<(&'a str, &'a str)> {
    let target = &mention.reference.target;
    let (old, new) =
        mention.reference.incarnation.as_deref().zip(staleness.current.as_ref()?.incarnation.as_deref())?;
    (!target.same_incarnation(old, new) && target.class() != Class::Alias).then_some((old, new))
}

/// The part of `id` that `other` lacks: as it stands in an id, and as a word that a configuration might hold.
fn difference<'a>(id: &'a str, other: &str) -> Option<(String, &'a str)> {
    Some(match azure::arm_id(id).zip(azure::arm_id(other)) {
        Some((own, other)) if own.group.eq_ignore_ascii_case(other.group) => {
            (format!("/subscriptions/{}/", own.subscription), own.subscription)
        }
        Some((own, _)) => (format!("/resourceGroups/{}/", own.group), own.group),
        None => id.get(id.len().checked_sub(SUFFIX)?..).map(|suffix| (suffix.to_owned(), suffix))?,
    })
}

/// Whether the id that the block gives for its parent has this part, however it is put together.
fn gives(block: &Block, part: &str) -> bool {
    let mut given = PARENTS.iter().filter_map(|argument| block.known_parts(argument));
    given.any(|id| id.to_ascii_lowercase().contains(&part.to_ascii_lowercase()))
}

/// The place where the configuration still gives the id, or the resource group, of the earlier object.
pub fn names_old_vault(case: Case, mention: &Mention, staleness: &Staleness) -> Option<ConfigEdit> {
    let ((old, new), block) = (ids(mention, staleness)?, case.block(mention.holder)?);
    let in_pieces = || {
        let ((part, old), (_, new)) = difference(old, new).zip(difference(new, old))?;
        let at = gives(&block, &part).then(|| block.types_in(old).unwrap_or_else(|| block.location()))?;
        Some(ConfigEdit::replacing(at, old, Some(new)))
    };
    let by_group = || {
        let (old, new) = azure::arm_id(old)
            .zip(azure::arm_id(new))
            .filter(|_| mention.reference.target.class() == Class::Container)?;
        let (group, at) = block.value_of("resource_group_name")?;
        (group.eq_ignore_ascii_case(old.group) && !group.eq_ignore_ascii_case(new.group))
            .then(|| ConfigEdit::replacing(at, old.group, Some(new.group)))
    };
    block.types_in(old).map(|at| ConfigEdit::replacing(at, old, Some(new))).or_else(in_pieces).or_else(by_group)
}

/// The data source that brings it the earlier id from another state.
pub fn reads_old_vault(case: Case, mention: &Mention, staleness: &Staleness) -> Option<String> {
    let (old, _) = ids(mention, staleness).filter(|_| !is_given_new_id(case, mention, staleness))?;
    let brings_it = |other: &&Mention| {
        case.reads_other_state(other.holder)
            && other.reference.incarnation.as_deref().is_some_and(|id| staleness.cause.same_incarnation(id, old))
            && case.feeds(other, mention.holder)
    };
    case.inventory.naming(&staleness.cause).find(brings_it).map(|reader| reader.holder.label(case.state))
}

/// A caution, where nothing shows which id the configuration gives.
pub fn unknown_source(case: Case, mention: &Mention, staleness: &Staleness) -> Option<String> {
    ids(mention, staleness).filter(|_| !is_given_new_id(case, mention, staleness))?;
    let values = mention.holder.values(case.state);
    let argument = PARENTS.iter().find(|argument| values.text(argument).is_some())?;
    Some(format!(
        "Where does its {argument} come from? If that still gives the earlier {}, the next apply destroys the live one.",
        staleness.cause.noun()
    ))
}

fn is_given_new_id(case: Case, mention: &Mention, staleness: &Staleness) -> bool {
    let Some((old, new)) = ids(mention, staleness) else { return false };
    let follows = |other: &Mention| {
        let holds_new =
            other.reference.incarnation.as_deref().is_some_and(|id| staleness.cause.same_incarnation(id, new));
        other.holder != mention.holder && (owns_object(other) || holds_new) && case.feeds(other, mention.holder)
    };
    case.inventory.naming(&staleness.cause).any(follows)
        || case.block(mention.holder).zip(difference(new, old)).is_some_and(|(block, (part, _))| gives(&block, &part))
}

fn owns_object(mention: &Mention) -> bool {
    mention.row().is_some_and(|row| row.owns == Owns::Object)
}

/// Two ids do not show which is the later, and a repoint at the earlier purges the live object. So a producer does
/// not follow another state's record, nor that of a vault whose own configuration sides with the producer.
pub fn dispute(case: Case, mention: &Mention, staleness: &Staleness) -> Option<Staleness> {
    let (old, _) =
        ids(mention, staleness).filter(|_| mention.role == Role::Producer && staleness.kind == Kind::Replaced)?;
    let cause = &staleness.cause;
    let sides_with_it = |vault: &Mention| {
        let configured = case.block(vault.holder).and_then(|block| block.value_of("resource_group_name"));
        let recorded = vault.reference.incarnation.as_deref().and_then(azure::arm_id);
        configured.zip(recorded).zip(azure::arm_id(old)).is_some_and(|(((group, _), recorded), own)| {
            group.eq_ignore_ascii_case(own.group) && !group.eq_ignore_ascii_case(recorded.group)
        })
    };
    let is_disputed = match staleness.said.origin {
        Origin::OtherState => true,
        Origin::State => case
            .inventory
            .naming(cause)
            .filter(|vault| vault.role == Role::Producer && owns_object(vault))
            .any(sides_with_it),
        _ => false,
    };
    is_disputed.then(|| Staleness {
        settle: Some("check the cloud, or say which id is current with --current".to_owned()),
        ..Staleness::new(Kind::Unverified, cause, "known by two ids", staleness.said.clone())
    })
}
