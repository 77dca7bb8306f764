//! Who wrote the live value. It counts only for what the values cannot settle, and a hint never accuses.

use super::value_write::{ValueWrite, is_same_time, is_same_value};
use super::{Sign, generator, key_writers};
use crate::evidence::PastInstance;
use crate::state::Node;
use crate::stores::{Condition, ReadsBack};
use crate::values::field_kinds::is_placeholder;
use crate::values::fields::FieldMap;

pub enum Author {
    Terraform,
    Outside(Sign),
    Suspected(Sign),
    /// Nothing shows who it was, and nothing is suspect.
    Assumed,
}

pub fn of_live_value(write: &ValueWrite) -> Author {
    let live = write.live();
    if let Some(author) = key_writers::author(write, live.as_deref()) {
        return author;
    }
    // This type never reads its value back, so the state still has what Terraform wrote, even after a refresh.
    let is_as_written =
        write.held.as_deref().zip(live.as_deref()).is_some_and(|(held, live)| is_same_value(held, live));
    if write.reads == ReadsBack::Nothing && is_as_written {
        return Author::Terraform;
    }
    if let Some(proof) = proof_of_outsider(write, live.as_deref()) {
        return Author::Outside(proof);
    }
    let prefix = write.planned.writing.own_version_prefix;
    if prefix.zip(write.live_version()).is_some_and(|(prefix, version)| version.starts_with(prefix)) {
        return Author::Terraform;
    }
    match hint_of_outsider(write, live.as_deref()) {
        Some(hint) => Author::Suspected(hint),
        None => Author::Assumed,
    }
}

fn proof_of_outsider(write: &ValueWrite, live: Option<&str>) -> Option<Sign> {
    if write.is_behind() {
        return match write.live_version() {
            // Another instance of this state manages the newer version, so Terraform wrote it.
            Some(version) if write.judge.manages(write.target(), &version) => None,
            Some(version) => Some(Sign::NewerVersion(version)),
            None => Some(Sign::Drift),
        };
    }
    if let Some(proof) = proof_against_own_version(write) {
        return Some(proof);
    }
    let live = live?;
    if write.held.as_deref().is_some_and(|held| !is_same_value(held, live)) {
        return Some(Sign::OtherValue);
    }
    generator::rotated_out(write, live).map(|generator| Sign::LacksResult(generator.address.clone().into()))
}

/// Proof that someone other than Terraform wrote the version that the instance has now.
pub fn proof_against_own_version(write: &ValueWrite) -> Option<Sign> {
    let (judge, change, seen) = (write.judge, write.step.change, write.object);
    if is_imported(write) {
        return Some(Sign::Imported);
    }
    let (recorded, mention) = (write.recorded.as_ref()?, judge.recorded_mention(change)?);
    let own = &mention.reference;
    let value_has_drifted =
        write.held.as_deref().zip(write.refreshed.as_deref()).is_some_and(|(held, seen)| !is_same_value(held, seen));
    if value_has_drifted || own.version.exact().zip(seen.version.exact()).is_some_and(|(held, seen)| held != seen) {
        return Some(Sign::Drift);
    }
    if own.existed_at().zip(seen.existed_at()).is_some_and(|(held, seen)| !is_same_time(held, seen)) {
        return Some(Sign::Recreated);
    }
    if let Some(Condition::Superseded(Some(newer))) = write.condition() {
        return Some(Sign::NewerVersion(newer.into()));
    }
    let repointing = judge.subject.evidence.repointed.get(change.recorded_address());
    if repointing.is_some_and(|repointing| recorded.text("id") == Some(&repointing.id)) {
        return Some(Sign::Repointed);
    }
    if write.is_own_version_as_held() == Some(false) {
        return Some(Sign::OtherValue);
    }
    // A version that had another time under the same number belongs to a secret that was re-created.
    let is_namesake = |instance: &PastInstance| {
        let Some(then) = instance.reference.as_ref().filter(|then| then.version == own.version) else { return false };
        then.existed_at().zip(own.existed_at()).is_some_and(|(then, now)| !is_same_time(then, now))
    };
    let before_own = instance_before_own_version(write);
    (own.version.exact().is_some() && before_own.is_some_and(is_namesake)).then_some(Sign::Recreated)
}

/// An import records no dependencies, and no value that the provider does not read back.
pub fn is_imported(write: &ValueWrite) -> bool {
    let (judge, step, writing) = (write.judge, write.step, write.planned.writing);
    let Some((instance, recorded)) = judge.recorded(step.change).zip(write.recorded.as_ref()) else {
        return step.change.is_import;
    };
    let lacks_value = write.reads == ReadsBack::Nothing && write.held.is_none() && !writing.is_write_only(recorded);
    let parents = judge.plan.references.sources(&step.change.address, step.resource_type.applying.parents);
    lacks_value || (!parents.is_empty() && judge.subject.state.dependencies(instance).is_empty())
}

fn hint_of_outsider(write: &ValueWrite, live: Option<&str>) -> Option<Sign> {
    if let Some(prefix) = write.planned.writing.own_version_prefix
        && write.presence.as_ref().is_ok_and(|presence| presence.versions.iter().any(|it| it.id.starts_with(prefix)))
    {
        return Some(Sign::ForeignId);
    }
    if let Some(live) = live {
        return generator::missing_from(write, live)
            .map(|generator| Sign::LacksResult(generator.address.clone().into()));
    }
    if was_version_taken_up(write) {
        return Some(Sign::VersionTakenUp);
    }
    if write.object.version.exact().is_none() && write.is_newer_than_plan() {
        return Some(Sign::NewerThanPlan);
    }
    (is_left_to_others(write) && (write.has_several_versions() || write.keeps_no_versions()))
        .then_some(Sign::LeftToOthers)
}

/// Whether the instance got its present version from a refresh or a repoint, with no other change. A write by Terraform
/// would also have changed the value or another argument.
pub fn was_version_taken_up(write: &ValueWrite) -> bool {
    let Some((then, now)) = instance_before_own_version(write).zip(write.recorded.as_ref()) else { return false };
    let (then, ids) = (then.attributes(), write.step.resource_type.id_attributes);
    let is_the_stores = |name: &str| ids.contains(&name) || name == "metadata";
    now.members().iter().all(|(name, value): &(_, Node)| is_the_stores(name) || value.equals(then.get(name)))
}

/// The instance in the newest earlier state in which it had another version than now.
fn instance_before_own_version<'w>(write: &'w ValueWrite) -> Option<&'w PastInstance> {
    let own = &write.judge.recorded_mention(write.step.change)?.reference;
    own.version.exact()?;
    let is_other_version = |instance: &&PastInstance| {
        let Some(then) = &instance.reference else { return false };
        then.version != own.version || then.existed_at().zip(own.existed_at()).is_some_and(|(a, b)| !is_same_time(a, b))
    };
    write.past.instances.iter().map(|(_, instance)| instance).find(is_other_version)
}

/// Whether the configuration ignores the value, never reads it, or gives only a placeholder.
fn is_left_to_others(write: &ValueWrite) -> bool {
    let Some(planned) = write.planned.text() else { return false };
    let fields = FieldMap::of_text(planned);
    let block = write.judge.block(&write.step.change.address);
    let is_unread = write.object.version.exact().is_none() || write.judge.planned.skips_refresh();
    is_unread
        || block.is_some_and(|block| block.ignores(write.planned.argument))
        || fields.is_blank()
        || fields.texts().any(is_placeholder)
}
