//! The ruling on a write of a secret's value. The question is whether the apply puts back a value that the secret once had.

use super::author::{self, Author};
use super::comparison::{FieldChange, Movement, differences, names_of};
use super::planned_value::Content;
use super::value_write::{ValueWrite, is_same_value};
use super::{Assumption, Gap, Harm, HarmCause, Harmless, Notice, Ruling, Sign, Uncertainty, ValueSource};
use super::{generator, key_writers};
use crate::evidence::{Health, Silence, Unreadable, ValueAnswer};
use crate::state::Mode;
use crate::stores::{HarmKind, ReadsBack, ValueForm, find_resource_type};
use crate::values::field_kinds::may_be_named_as_secret;
use crate::values::fields::FieldMap;

pub fn ruling(write: &ValueWrite) -> Ruling {
    let Some(cause) = generator::unasked_change(write.judge, write.step.change, write.planned.argument) else {
        return of_value(write);
    };
    // This harm holds even if the store did not answer. The value is judged as well only if it did.
    if silence(write).is_none() {
        write.judge.further_objections.borrow_mut().extend(Some(of_value(write)).filter(Ruling::is_objection));
    }
    Ruling::harm(harm(write, cause))
}

/// The ruling where all versions are destroyed. Nothing can be lost, but they may have been destroyed after a leak.
pub fn after_destruction(write: &ValueWrite) -> Ruling {
    if let Some(cause) = generator::unasked_change(write.judge, write.step.change, write.planned.argument) {
        return Ruling::harm(harm(write, cause));
    }
    write.want_past();
    let all = write.planned.text().map(|planned| differences_from(write, planned, &FieldMap::default()));
    match going_back(all.iter().flatten().filter(|it| !it.is_setting)) {
        Some((fields, source)) => Ruling::harm(Harm { fields, ..harm(write, HarmCause::DestroyedValue(source)) }),
        None => Ruling::assumed(Assumption::NewValue(write.gaps())),
    }
}

fn of_value(write: &ValueWrite) -> Ruling {
    let ruling = match (write.planned.text(), write.live()) {
        (Some(planned), Some(live)) => against_live_value(write, planned, &live),
        (Some(planned), None) => without_live_value(write, planned),
        (None, live) => of_unseen_value(write, live.as_deref()),
    };
    // If the store did not answer, it may have a newer value. So every ruling but a harm becomes a doubt.
    match (ruling, silence(write)) {
        (harm @ Ruling::Harm(_), _) => harm,
        (_, Some(why)) => write.step.doubt(why),
        (Ruling::Harmless(reason), None) => with_live_value_in_mind(write, reason),
        (ruling, None) => ruling,
    }
}

/// Adds an assumption where one is needed. If the secret has no versions, only its live value would show a write that
/// the plan's refresh missed.
fn with_live_value_in_mind(write: &ValueWrite, reason: Harmless) -> Ruling {
    if write.history().is_some() || write.object.version.exact().is_some() {
        return Ruling::Harmless(reason);
    }
    match (write.values, reason) {
        (Some(ValueAnswer::Refused { why, next_step }), _) if !write.is_older_than_plan() => {
            write.step.doubt(no_answer(write, why, next_step))
        }
        (_, assumed @ Harmless::Assumed(_)) => Ruling::Harmless(assumed),
        _ => Ruling::assumed(Assumption::Refreshed(write.gaps_in_store())),
    }
}

fn silence(write: &ValueWrite) -> Option<Uncertainty> {
    match (&write.presence, write.values) {
        (Err(why), _) => Some(why.clone()),
        (Ok(_), Some(ValueAnswer::Failed { why, next_step })) => Some(no_answer(write, why, next_step)),
        _ => None,
    }
}

fn no_answer(write: &ValueWrite, why: &str, next_step: &str) -> Uncertainty {
    Uncertainty::Unanswered(write.target().clone(), Silence::NoAnswer { why: why.into(), next_step: next_step.into() })
}

fn against_live_value(write: &ValueWrite, planned: &str, live_text: &str) -> Ruling {
    let live = FieldMap::of_text(live_text);
    let all = differences_from(write, planned, &live);
    if all.is_empty() {
        return Ruling::Harmless(Harmless::LiveValue);
    }
    let author = author::of_live_value(write);
    let is_outside = matches!(author, Author::Outside(_));
    // Where the state still has the value from before the outside write, it shows which fields that write changed.
    let held = write.held.as_deref().map(FieldMap::of_text).filter(|held| !held.is_same(&live));
    let is_outsiders =
        |it: &FieldChange| is_outside && held.as_ref().is_none_or(|held| held.text(&it.path) != live.text(&it.path));
    let at_stake: Vec<_> = all.iter().filter(|it| !it.is_setting || is_outsiders(it)).collect();
    let returning = going_back(at_stake.iter().copied());
    let mut harms = of_empty_fields(write, &at_stake);
    let absent = key_writers::absent_among(write, live_text, &at_stake);
    // A store that records writers has one name for all of Terraform. So the live value may be another stack's, and
    // going back is not proven to be this team's own revert.
    let is_terraform = matches!(author, Author::Terraform);
    let is_any_stack = is_terraform
        && write.planned.writing.form != ValueForm::Text
        && (at_stake.iter().any(|it| !it.is_removed) || !write.planned.is_changed);
    if !is_terraform || is_any_stack {
        harms.extend(of_returning_fields(write, &all, &at_stake, is_outside));
    }
    let is_new = |it: &&FieldChange| it.movement == Movement::New;
    if author::is_imported(write) && (harms.is_empty() || all.iter().any(|it| is_new(&it))) {
        let harm = Harm {
            fields: names_of(all.iter().filter(is_new)),
            ..harm(write, HarmCause::NeverWritten(write.planned.argument))
        };
        harms.push(write.judge.unless_ignored(harm, &[write.planned.argument]));
    } else if write.keeps_no_versions() {
        let lost: Vec<_> = all.iter().filter(is_new).filter(|it| is_outsiders(it)).collect();
        harms.extend(of_foreign_fields(write, &all, lost));
    }
    if let Some(worst) = write.judge.worst_of(harms.into_iter().map(Ruling::harm).collect()) {
        return worst;
    }
    if !absent.is_empty() || is_any_stack {
        write.want_past();
    }
    let address = &write.step.change.address;
    if let Some((fields, source)) = returning {
        write.judge.notice(address, Notice::Revert { fields, source });
        return Ruling::Harmless(Harmless::OverOwnValue);
    }
    notice_settings(write, &all);
    if at_stake.is_empty() {
        return Ruling::Harmless(Harmless::OnlySettings);
    }
    let removed = names_of(at_stake.iter().copied().filter(|it| it.is_removed));
    if !removed.is_empty() {
        write.judge.notice(address, Notice::FieldsRemoved(removed));
    }
    if let (true, Some(gap)) = (is_any_stack || (is_terraform && !absent.is_empty()), &write.past.gap) {
        return Ruling::assumed(Assumption::NewValue(vec![gap.clone()]));
    }
    let ruling = of_new_value(write, &author, true);
    if is_outside && matches!(ruling, Ruling::Harmless(_)) && !write.destroys_live_version() {
        let is_map = write.planned.writing.form != ValueForm::Text;
        write.judge.notice(address, if is_map { Notice::OverOutsideKeys } else { Notice::OverOutsideValue });
    }
    ruling
}

fn notice_settings(write: &ValueWrite, all: &[FieldChange]) {
    let address = &write.step.change.address;
    if let Some((fields, source)) = going_back(all) {
        write.judge.notice(address, Notice::SettingGoesBack { fields, source });
    }
    if all.iter().any(|it| it.movement == Movement::Emptied) {
        write.judge.notice(
            address,
            Notice::SettingEmptied(names_of(all.iter().filter(|it| it.movement == Movement::Emptied))),
        );
    }
}

/// In a store without versions, a new value ends someone else's for good.
fn of_foreign_fields(write: &ValueWrite, all: &[FieldChange], lost: Vec<&FieldChange>) -> Option<Harm> {
    if lost.is_empty() || key_writers::has_caught_up(write, all) {
        return None;
    }
    let harm = Harm { fields: names_of(lost), ..harm(write, HarmCause::ForeignValue(write.planned.argument)) };
    // To ignore the value would also drop what the team means to change in its own keys.
    let can_ignore = key_writers::are_all_of_others(write, all);
    Some(if can_ignore { write.judge.unless_ignored(harm, &[write.planned.argument]) } else { harm })
}

/// The ruling where the live value cannot be read. The state's value takes its place, unless something suggests a
/// change.
fn without_live_value(write: &ValueWrite, planned: &str) -> Ruling {
    write.want_past();
    let held = write.held.as_deref().unwrap_or_default();
    let all = differences_from(write, planned, &FieldMap::of_text(held));
    let at_stake: Vec<_> = all.iter().filter(|it| !it.is_setting).collect();
    let emptied = of_empty_fields(write, &at_stake).into_iter().map(Ruling::harm);
    let of_others = of_held_value(write, &all, &at_stake);
    write.judge.worst_of(emptied.chain([of_others.clone()]).collect()).unwrap_or(of_others)
}

fn of_held_value(write: &ValueWrite, all: &[FieldChange], at_stake: &[&FieldChange]) -> Ruling {
    let is_held_value = write.held.is_some() && at_stake.is_empty();
    if is_held_value && write.is_live_disabled() && !write.is_behind() {
        return Ruling::harm(write.step.harm(HarmKind::ReEnable, Some(write.target()), HarmCause::DisabledValue));
    }
    let author = author::of_live_value(write);
    match (&author, going_back(at_stake.iter().copied())) {
        (Author::Outside(_), _) if write.held.is_some() && all.is_empty() => Ruling::harm(sent_again(write)),
        (Author::Outside(_), Some((fields, source))) => Ruling::harm(goes_back(write, all, fields, source, true)),
        (Author::Outside(sign) | Author::Suspected(sign), _) => outside_write(write, sign),
        (Author::Terraform, _) => Ruling::Harmless(Harmless::OverOwnValue),
        (Author::Assumed, Some((fields, source))) => write.step.doubt(Uncertainty::MayGoBack { fields, source }),
        (Author::Assumed, None) => of_new_value(write, &author, false),
    }
}

/// For a value that is write-only, or known only after the apply.
fn of_unseen_value(write: &ValueWrite, live: Option<&str>) -> Ruling {
    match author::of_live_value(write) {
        Author::Terraform => Ruling::Harmless(Harmless::OverOwnValue),
        Author::Outside(_) if !write.planned.is_changed => Ruling::harm(sent_again(write)),
        Author::Outside(sign) => match live.and_then(|live| generator::old_result_returning(write, live)) {
            Some(source) => Ruling::harm(goes_back(write, &[], Vec::new(), source, true)),
            None => outside_write(write, &sign),
        },
        Author::Suspected(sign) => outside_write(write, &sign),
        Author::Assumed => {
            if live.is_some_and(|live| generator::gave_every_secret_in(write, live)) {
                return Ruling::Harmless(Harmless::OverOwnValue);
            }
            if let (Some(ValueAnswer::Refused { why, next_step }), None) = (write.values, live) {
                return write.step.doubt(no_answer(write, why, next_step));
            }
            write.want_past();
            if (is_irreversible(write) && !write.past.is_read) || key_writers::has_lost_record(write) {
                return irreversible(write);
            }
            Ruling::assumed(Assumption::OwnValue(write.gaps()))
        }
    }
}

/// The ruling on a value that matches no known earlier one. Whether it is harmless depends on how far back those reach.
fn of_new_value(write: &ValueWrite, author: &Author, is_live_seen: bool) -> Ruling {
    if matches!(author, Author::Terraform) {
        return Ruling::Harmless(Harmless::NewValue);
    }
    write.want_past();
    let in_store = write.gaps_in_store();
    // No role could read more in these cases, and the earlier states have every value that Terraform wrote.
    let is_inherent = |gap: &Gap| matches!(gap, Gap::NoVersions | Gap::Versions(Unreadable::Destroyed, _));
    let assume =
        |gaps| Ruling::assumed(if is_live_seen { Assumption::NewValue(gaps) } else { Assumption::OwnValue(gaps) });
    let Some(in_past) = write.past.gap.clone() else {
        let is_settled = is_live_seen && in_store.iter().all(is_inherent);
        return if is_settled { write.past.with_no_earlier_value() } else { assume(in_store) };
    };
    if let Author::Suspected(sign @ Sign::LacksResult(_)) = author
        && !write.has_past_another_value()
    {
        return outside_write(write, sign);
    }
    if in_store.is_empty() {
        return Ruling::assumed(Assumption::NotRecreated(in_past));
    }
    // The state still has the value from before the outside write. An outdated configuration would give that value, and
    // the planned one differs from it.
    let is_held_earlier =
        write.held.as_deref().zip(write.live()).is_some_and(|(held, live)| !is_same_value(held, &live));
    if is_held_earlier && write.reads != ReadsBack::Newest && refusal_of_earlier_values(write).is_none() {
        return assume(write.gaps());
    }
    if let Author::Outside(sign) | Author::Suspected(sign) = author {
        return outside_write(write, sign);
    }
    if let Some((why, next_step)) = refusal_of_earlier_values(write) {
        return write.step.doubt(no_answer(write, &why, &next_step));
    }
    if write.has_past_another_value() || write.past.is_long {
        return assume(write.gaps());
    }
    without_earlier_value(write).unwrap_or_else(|| assume(write.gaps()))
}

/// Why the role could not read a version that the store has, and what allows it.
fn refusal_of_earlier_values(write: &ValueWrite) -> Option<(String, String)> {
    match write.values? {
        ValueAnswer::Refused { why, next_step } if write.has_several_versions() => {
            Some((why.clone(), next_step.clone()))
        }
        ValueAnswer::Read(history) => history.refusal.clone(),
        _ => None,
    }
}

/// The doubt, if there is reason for one, where no value from before the live one can be had.
fn without_earlier_value(write: &ValueWrite) -> Option<Ruling> {
    if is_version_before_withdrawn(write) {
        return Some(outside_write(write, &Sign::WithdrawnVersion));
    }
    is_irreversible(write).then(|| irreversible(write))
}

/// Whether someone has disabled or deleted the version before the live one. For a type that manages single versions,
/// that may be Terraform's own work, so it does not count.
fn is_version_before_withdrawn(write: &ValueWrite) -> bool {
    let Ok(presence) = write.presence else { return false };
    let before_live = presence.versions.iter().rev().nth(1);
    !write.step.resource_type.is_one_version()
        && before_live.is_some_and(|it| matches!(it.health, Health::Disabled | Health::Deleted | Health::Destroyed))
}

/// Whether the write may take away, for good, a value that someone else wrote.
fn is_irreversible(write: &ValueWrite) -> bool {
    if !write.step.destroys_version() {
        return write.keeps_no_versions();
    }
    write.is_own_version_as_held() != Some(true) && !is_created_by_provider(write)
}

/// A secret that someone has re-created by hand lacks the provider's label.
fn is_created_by_provider(write: &ValueWrite) -> bool {
    write.judge.holding(write.target()).iter().any(|(address, _)| {
        let label = find_resource_type(&address.type_name).and_then(|row| row.applying.creator_label);
        let values = write.judge.plan.refreshed(address).filter(|_| address.mode == Mode::Managed);
        label.zip(values).is_some_and(|(label, values)| values.at(label).is_some())
    })
}

pub fn differences_from(write: &ValueWrite, planned: &str, live: &FieldMap) -> Vec<FieldChange> {
    let mut earlier = write.earlier_values();
    earlier.retain(|value| !value.fields.is_same(live));
    let mut all = differences(&FieldMap::of_text(planned), live, &earlier);
    let is_plain = |values| (write.planned.writing.is_plain)(&values);
    if is_plain(write.step.change.after.node()) && is_plain(write.step.change.before.node()) {
        // The value is declared not to be a secret, so a field counts as one only if it has a name such as `password`.
        all.iter_mut().for_each(|it| it.is_setting = !may_be_named_as_secret(&it.path));
    }
    all
}

/// The fields that go back, and where the first of them has its value from.
fn going_back<'d>(differences: impl IntoIterator<Item = &'d FieldChange>) -> Option<(Vec<String>, ValueSource)> {
    let returning: Vec<_> = differences.into_iter().filter(|it| it.source().is_some()).collect();
    let source = returning.first()?.source()?.clone();
    Some((names_of(returning), source))
}

/// The harms of empty fields and placeholders. They count even over Terraform's own value, as an unset variable gives
/// one.
fn of_empty_fields(write: &ValueWrite, at_stake: &[&FieldChange]) -> Vec<Harm> {
    let argument = write.planned.argument;
    let with = |movement: Movement| Vec::from_iter(at_stake.iter().copied().filter(|it| it.movement == movement));
    let (emptied, placeholders, mut harms) = (with(Movement::Emptied), with(Movement::Placeholder), Vec::new());
    if !emptied.is_empty() {
        harms.push(Harm { fields: names_of(emptied), ..harm(write, HarmCause::Emptied(argument.to_owned())) });
    }
    if !placeholders.is_empty() {
        let harm = Harm { fields: names_of(placeholders), ..harm(write, HarmCause::Placeholder(argument.to_owned())) };
        harms.push(write.judge.unless_ignored(harm, &[argument]));
    }
    harms
}

fn of_returning_fields(
    write: &ValueWrite,
    all: &[FieldChange],
    at_stake: &[&FieldChange],
    is_outside: bool,
) -> Option<Harm> {
    let (fields, source) = going_back(at_stake.iter().copied())?;
    let only_removes = at_stake.iter().all(|it| it.source().is_none() || it.is_removed);
    if only_removes && write.planned.is_changed {
        return Some(Harm {
            fields,
            ..harm(write, HarmCause::DropsFields { source, is_outside_write_proven: is_outside })
        });
    }
    Some(goes_back(write, all, fields, source, is_outside))
}

fn goes_back(
    write: &ValueWrite,
    all: &[FieldChange],
    fields: Vec<String>,
    source: ValueSource,
    is_outside: bool,
) -> Harm {
    if is_outside && !write.planned.is_changed {
        return Harm { fields, ..sent_again(write) };
    }
    let argument = write.planned.argument;
    let cause = HarmCause::GoesBack { argument: argument.to_owned(), source, is_outside_write_proven: is_outside };
    let harm = Harm { fields, ..harm(write, cause) };
    // To ignore the value would also drop what the team means to change in it.
    let has_meant_change = all.iter().any(|it| it.movement == Movement::New && !it.path.is_empty());
    if has_meant_change || write.planned.content == Content::KnownAfterApply {
        return harm;
    }
    write.judge.unless_ignored(harm, &[argument])
}

fn sent_again(write: &ValueWrite) -> Harm {
    let writing = write.planned.writing;
    let is_write_only = writing.is_write_only(&write.step.change.after.node());
    let argument = if is_write_only { writing.write_only } else { write.planned.argument };
    harm(write, HarmCause::ValueSentAgain(argument))
}

fn outside_write(write: &ValueWrite, sign: &Sign) -> Ruling {
    let (target, sign) = (write.target().clone(), sign.clone());
    write.step.doubt(Uncertainty::OutsideWrite { target, sign, gaps: write.gaps() })
}

fn irreversible(write: &ValueWrite) -> Ruling {
    let mut gaps = write.gaps();
    if write.planned.text().is_none() {
        gaps.extend(write.past.gap.clone());
    }
    write.step.doubt(Uncertainty::Irreversible { target: write.target().clone(), gaps })
}

fn harm(write: &ValueWrite, cause: HarmCause) -> Harm {
    write.step.harm(HarmKind::Overwrite, Some(write.target()), cause)
}
