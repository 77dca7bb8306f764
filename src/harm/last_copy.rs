//! A secret that was deleted after a rotation. The state has its last data or version, and the create brings back older data.

use super::comparison::{Movement, names_of};
use super::judge::{Judge, Step};
use super::planned_value::PlannedValue;
use super::value_write::ValueWrite;
use super::{Harm, HarmCause, Notice, Ruling, value_rule};
use crate::stores::{HarmKind, Reference, Target, ValueForm, Version};
use crate::values::fields::FieldMap;

/// `None` where the create gives the secret the data that it last had, or data that the team means.
pub fn ruling<'a>(judge: &Judge<'a>, step: Step<'a>, target: &Target) -> Option<Ruling> {
    let planned = PlannedValue::of(step).filter(|planned| planned.writing.form == ValueForm::Map)?;
    let object = Reference::new(target.clone(), Version::Whole);
    let write = ValueWrite::new(judge, step, &object, planned);
    let (planned, held) = write.planned.text().zip(write.held.as_deref())?;
    let mut lost = value_rule::differences_from(&write, planned, &FieldMap::of_text(held));
    lost.retain(|field| !field.is_setting);
    if lost.is_empty() {
        return None;
    }
    write.want_past();
    let is_ignored = judge.block(&step.change.address).is_some_and(|block| block.ignores(write.planned.argument));
    lost.retain(|field| is_ignored || field.movement != Movement::New);
    let harm = step.harm(HarmKind::Overwrite, Some(target), HarmCause::LastCopy);
    (!lost.is_empty()).then(|| Ruling::harm(Harm { fields: names_of(&lost), ..harm }))
}

/// Adds a notice if a deleted secret was past its first version. Terraform writes an ignored value only at the create,
/// so that later version may have been someone else's.
pub fn note_later_version<'a>(judge: &Judge<'a>, step: Step<'a>, target: &Target) {
    let Some((planned, instance)) = PlannedValue::of(step).zip(judge.recorded(step.change)) else { return };
    let Some(held) = judge.subject.inventory.produced_by(instance).map(|mention| &mention.reference) else { return };
    let Some(version) = held.version.exact().and_then(|version| version.parse::<u64>().ok()) else { return };
    let is_ignored = judge.block(&step.change.address).is_some_and(|block| block.ignores(planned.argument));
    if version > 1 && is_ignored && held.target == *target && !step.resource_type.is_one_version() {
        judge.notice(&step.change.address, Notice::CreatedWithConfiguredValue { secret: target.clone(), version });
    }
}
