//! All that is known about one write of a secret's value: what is live, and what the secret held before.
//!
//! Nothing here has a `Debug` form, as it holds secrets.

use std::collections::BTreeMap;

use jiff::Timestamp;

use super::comparison::EarlierValue;
use super::earlier::InstancePast;
use super::judge::{Judge, Step};
use super::planned_value::{Content, PlannedValue};
use super::{Gap, Uncertainty, ValueSource};
use crate::evidence::{Health, Presence, Status, StoredValue, Unreadable, ValueAnswer, ValueHistory};
use crate::state::{Mode, Node};
use crate::stores::{Condition, ReadsBack, Reference, Target};
use crate::values::fields::FieldMap;

pub struct ValueWrite<'j, 'a> {
    pub judge: &'j Judge<'a>,
    pub step: Step<'a>,
    /// The secret, with the version that the instance stands for, if it stands for one.
    pub object: &'j Reference,
    pub planned: PlannedValue,
    pub reads: ReadsBack,
    /// The instance's attributes in the state, before the refresh.
    pub recorded: Option<Node<'a>>,
    /// The value in those attributes, and the one after the refresh.
    pub held: Option<String>,
    pub refreshed: Option<String>,
    /// What the store says of the secret, or why nothing can be cleared.
    pub presence: Result<&'a Presence, Uncertainty>,
    pub values: Option<&'a ValueAnswer>,
    pub past: InstancePast,
}

impl<'j, 'a> ValueWrite<'j, 'a> {
    pub fn new(judge: &'j Judge<'a>, step: Step<'a>, object: &'j Reference, planned: PlannedValue) -> Self {
        let (change, writing, target) = (step.change, planned.writing, &object.target);
        let recorded = judge.recorded(change).map(|instance| judge.subject.state.attributes(instance));
        let held = recorded.as_ref().and_then(|values| writing.value_in(values));
        let presence = match judge.status(&change.address, target) {
            Ok(Status::Present(presence)) => Ok(presence),
            Ok(_) => Err(Uncertainty::NotInStore(target.clone())),
            Err(why) => Err(why),
        };
        let values = judge.subject.evidence.further.values.get(target).map(|answer| &**answer);
        let has_something_to_compare = planned.content != Content::WriteOnly || held.is_some();
        if values.is_none() && presence.is_ok() && has_something_to_compare {
            judge.wanted.borrow_mut().values.push(object.clone());
        }
        let before = change.before.node();
        // Prefer the attributes from before the refresh. A newer provider clears those that show how an older one read
        // the value.
        let reads = recorded.as_ref().and_then(writing.reads_otherwise).unwrap_or(writing.reads_in(&before));
        let (refreshed, past) = (writing.value_in(&before), judge.past_of(change, Some(target)));
        Self { judge, step, object, planned, reads, recorded, held, refreshed, presence, values, past }
    }

    pub fn target(&self) -> &'j Target {
        &self.object.target
    }

    pub fn history(&self) -> Option<&'a ValueHistory> {
        match self.values? {
            ValueAnswer::Read(history) => Some(history),
            _ => None,
        }
    }

    /// What the store has in the version that the instance stands for.
    pub fn own_value(&self) -> Option<&'a str> {
        self.history()?.value_of(self.object.version.exact()?)
    }

    /// Whether that is the state's value. `None` where one of the two is not known.
    pub fn is_own_version_as_held(&self) -> Option<bool> {
        Some(is_same_value(self.held.as_deref()?, self.own_value()?))
    }

    pub fn live_version(&self) -> Option<String> {
        let (id, _) = live_version(self.judge, self.target())?;
        // Where the store's list does not tell which of two versions is the newer, the refresh does.
        let seen = self.seen_version().filter(|seen| self.presence.as_ref().is_ok_and(|it| it.tied.contains(seen)));
        Some(seen.filter(|_| self.history().is_none()).unwrap_or(id))
    }

    /// The version that the refresh took for the instance's, or for the newest.
    fn seen_version(&self) -> Option<String> {
        match self.condition() {
            Some(Condition::Superseded(Some(seen))) => Some(seen.into()),
            _ => self.object.version.exact().map(str::to_owned),
        }
    }

    pub fn condition(&self) -> Option<Condition> {
        (self.step.resource_type.read)(&self.step.change.before.node()).map(|claim| claim.condition)
    }

    /// Whether the store has another live version than the one that the plan has seen.
    pub fn is_behind(&self) -> bool {
        match self.live_version().zip(self.seen_version()) {
            Some((live, seen)) => live != seen,
            None => self.condition() == Some(Condition::Superseded(None)),
        }
    }

    pub fn destroys_live_version(&self) -> bool {
        self.step.destroys_version() && !self.is_behind()
    }

    pub fn is_live_disabled(&self) -> bool {
        let survivor = self.presence.as_ref().ok().and_then(|presence| presence.survivor());
        survivor.is_some_and(|version| version.health == Health::Disabled)
    }

    pub fn has_several_versions(&self) -> bool {
        self.presence.as_ref().is_ok_and(|presence| presence.has_later_version())
    }

    pub fn keeps_no_versions(&self) -> bool {
        self.presence.as_ref().is_ok_and(|presence| presence.versions.is_empty())
    }

    pub fn is_newer_than_plan(&self) -> bool {
        self.times_of_version_and_plan().is_some_and(|(created, planned)| created > planned)
    }

    pub fn is_older_than_plan(&self) -> bool {
        self.times_of_version_and_plan().is_some_and(|(created, planned)| created <= planned)
    }

    /// In whole seconds, as the plan gives its own.
    fn times_of_version_and_plan(&self) -> Option<(i64, i64)> {
        let (_, created) = live_version(self.judge, self.target())?;
        Some((created?.as_second(), self.judge.plan.made_at?.as_second()))
    }

    /// From the store, or else from the plan where that shows it.
    pub fn live(&self) -> Option<String> {
        if let Some(text) = self.history().and_then(|history| history.live.as_ref()?.text()) {
            return Some(super::key_writers::own_part(self, text));
        }
        if self.has_refresh_read_live_value() {
            return self.refreshed.clone();
        }
        self.live_by_data_source()
    }

    fn has_refresh_read_live_value(&self) -> bool {
        // If the refresh changed the value, the provider has read it, even if the type's row says that it never does.
        let has_drifted = self.held.is_some() && self.held != self.refreshed;
        let is_read = has_drifted || matches!(self.reads, ReadsBack::Newest | ReadsBack::OwnVersion);
        let is_outdated = if self.seen_version().is_some() { self.is_behind() } else { self.is_newer_than_plan() };
        is_read && self.refreshed.is_some() && !is_outdated && !self.judge.planned.skips_refresh()
    }

    fn live_by_data_source(&self) -> Option<String> {
        let (version, created) = live_version(self.judge, self.target())?;
        for (address, reference) in self.judge.holding(self.target()) {
            // Where versions count up from 1, only the time tells this one from its namesake in an earlier secret.
            let is_namesake = reference.existed_at().zip(created).is_some_and(|(read, live)| !is_same_time(read, live));
            if address.mode == Mode::Data && reference.version.exact() == Some(&version) && !is_namesake {
                return self.planned.writing.value_in(&self.judge.plan.refreshed(address)?);
            }
        }
        None
    }

    /// The store's versions come first, so that a message can name one.
    pub fn earlier_values(&self) -> Vec<EarlierValue> {
        let value = |source, text: &str| EarlierValue { source, fields: FieldMap::of_text(text) };
        let mut values = Vec::new();
        for stored in self.history().iter().flat_map(|history| &history.earlier) {
            if let Some((version, text)) = stored.version.clone().zip(stored.text()) {
                values.push(value(ValueSource::Version(version), text));
            }
        }
        values.extend(self.held.iter().chain(&self.refreshed).map(|text| value(ValueSource::State, text)));
        for (label, instance) in self.past.instances.iter().filter(|(_, instance)| !self.was_refused(instance)) {
            let text = self.planned.writing.value_in(&instance.attributes());
            values.extend(text.map(|text| value(ValueSource::EarlierState(label.clone()), &text)));
        }
        values
    }

    /// Whether this earlier state only shows a write that the store refused. tfmend has then emptied the value, so that
    /// it is written again. The refused value is no old value unless one of the store's versions has it.
    fn was_refused(&self, earlier: &crate::evidence::PastInstance) -> bool {
        let Some(then) = &earlier.reference else { return false };
        matches!(self.held.as_deref(), Some("{}"))
            && self.history().is_some_and(ValueHistory::is_whole)
            && then.version.exact().is_some_and(|version| self.object.version.exact() == Some(version))
            && then.existed_at().zip(self.object.existed_at()).is_none_or(|(then, now)| is_same_time(then, now))
    }

    /// Whether an earlier state shows a value from before the one that the state has now.
    pub fn has_past_another_value(&self) -> bool {
        let value = |instance: &crate::evidence::PastInstance| self.planned.writing.value_in(&instance.attributes());
        self.past.instances.iter().any(|(_, instance)| value(instance).is_some_and(|then| Some(then) != self.held))
    }

    pub fn want_past(&self) {
        let is_seen = self.planned.text().is_some();
        let known_since = self.history().filter(|_| is_seen).and_then(ValueHistory::beginning);
        self.judge.want_past(self.step.change, Some(self.target()), known_since);
    }

    /// Why the store's own versions do not show all that the secret has held.
    pub fn gaps_in_store(&self) -> Vec<Gap> {
        let history = match self.values {
            Some(ValueAnswer::Read(history)) => history,
            None if self.keeps_no_versions() => return vec![Gap::NoVersions],
            Some(ValueAnswer::TurnedOff) => return vec![Gap::ValuesTurnedOff],
            Some(ValueAnswer::Refused { why, next_step } | ValueAnswer::Failed { why, next_step }) => {
                return vec![Gap::ValuesRefused { why: why.clone(), next_step: next_step.clone() }];
            }
            None => return vec![Gap::ValuesNotAsked],
        };
        let mut unreadable: BTreeMap<u8, (Unreadable, Vec<String>)> = BTreeMap::new();
        for StoredValue { version, content, .. } in history.all() {
            if let (Some(version), Err(why)) = (version, content) {
                unreadable.entry(*why as u8).or_insert((*why, Vec::new())).1.push(version.clone());
            }
        }
        let mut gaps = Vec::from_iter(unreadable.into_values().map(|(why, versions)| Gap::Versions(why, versions)));
        if self.keeps_no_versions() {
            gaps.push(Gap::NoVersions);
        }
        if history.skipped > 0 {
            gaps.push(Gap::SkippedVersions(history.skipped));
        }
        gaps.extend(history.refusal.clone().map(|(why, next_step)| Gap::ValuesRefused { why, next_step }));
        gaps
    }

    /// Why the known values are not enough for a ruling.
    pub fn gaps(&self) -> Vec<Gap> {
        match self.planned.content {
            Content::WriteOnly => vec![Gap::WriteOnly],
            Content::KnownAfterApply => vec![Gap::KnownAfterApply],
            Content::Known(_) => self.gaps_in_store().into_iter().chain(self.past.gap.clone()).collect(),
        }
    }
}

/// The version that an application gets, and when it was made. The values are read last, so they are the freshest answer.
pub fn live_version(judge: &Judge, target: &Target) -> Option<(String, Option<Timestamp>)> {
    if let Some(ValueAnswer::Read(history)) = judge.subject.evidence.further.values.get(target).map(|it| &**it) {
        let live = history.live.as_ref()?;
        return Some((live.version.clone()?, live.created));
    }
    let Ok(Status::Present(presence)) = judge.subject.answers.for_plan(target) else { return None };
    presence.survivor().map(|version| (version.id.clone(), version.created))
}

/// Sources round a time differently: some give whole seconds, and the others at least milliseconds.
pub fn is_same_time(one: Timestamp, other: Timestamp) -> bool {
    if one.subsec_nanosecond() == 0 || other.subsec_nanosecond() == 0 {
        return one.as_second() == other.as_second();
    }
    one.duration_until(other).abs() < jiff::SignedDuration::from_millis(1)
}

pub fn is_same_value(one: &str, other: &str) -> bool {
    one == other || FieldMap::of_text(one).is_same(&FieldMap::of_text(other))
}
