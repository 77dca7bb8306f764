//! A map that was deleted after a rotation. The state has its last data, and the create brings back older data.

use super::comparison::{Movement, names_of};
use super::judge::{Judge, Step};
use super::planned_value::PlannedValue;
use super::value_write::ValueWrite;
use super::{Harm, HarmCause, Ruling, value_rule};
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
