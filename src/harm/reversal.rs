//! One attribute of any type, held against what it was before the refresh and in the state's earlier versions.

use super::ValueSource;
use super::comparison::{EarlierValue, FieldChange, Movement, differences};
use super::earlier::InstancePast;
use super::judge::Judge;
use crate::plan::Change;
use crate::state::Node;
use crate::values::fields::{FieldMap, Marks};

/// It has no `Debug`, as it may hold secrets.
pub struct AttributeChange {
    pub planned: FieldMap,
    /// As the refresh found it.
    pub live: FieldMap,
    /// The attribute before the refresh, if the refresh changed the instance.
    pub held: Option<FieldMap>,
    pub differences: Vec<FieldChange>,
}

impl AttributeChange {
    pub fn of(judge: &Judge, change: &Change, name: &str, past: &InstancePast) -> Self {
        let (before_marks, after_marks) = (change.before_sensitive.node(), change.after_sensitive.node());
        let unknown = change.after_unknown.node();
        let marks = Marks { sensitive: before_marks.get(name), ..Marks::none() };
        let live = FieldMap::of_attribute(name, change.before.node().get(name), marks);
        let marks = Marks { sensitive: after_marks.get(name), unknown: unknown.get(name) };
        let planned = FieldMap::of_attribute(name, change.after.node().get(name), marks);
        let unmarked = |values: &Node| FieldMap::of_attribute(name, unwrapped(values.get(name)), Marks::none());
        let before_drift = judge.plan.before_drift(&change.address);
        let mut earlier = Vec::new();
        earlier
            .extend(before_drift.as_ref().map(|it| EarlierValue { source: ValueSource::State, fields: unmarked(it) }));
        for (label, instance) in &past.instances {
            let source = ValueSource::EarlierState(label.clone());
            earlier.push(EarlierValue { source, fields: unmarked(&instance.attributes()) });
        }
        let differences = differences(&planned, &live, &earlier);
        Self { held: before_drift.as_ref().map(unmarked), planned, live, differences }
    }

    pub fn has_drifted(&self, difference: &FieldChange) -> bool {
        let text = |fields: &FieldMap| fields.text(&difference.path).unwrap_or_default().to_owned();
        self.held.as_ref().is_some_and(|held| text(held) != text(&self.live))
    }

    /// Whether the apply takes back what the refresh found.
    pub fn undoes_drift(&self, difference: &FieldChange) -> bool {
        self.has_drifted(difference) && matches!(difference.movement, Movement::Back(_) | Movement::Emptied)
    }

    /// The earlier state that had the planned value. `None` if the plan removes the field, which is ordinary work.
    pub fn source_in_past<'d>(&self, difference: &'d FieldChange) -> Option<&'d ValueSource> {
        difference.source().filter(|_| self.planned.text(&difference.path).is_some())
    }
}

/// A state wraps a dynamically typed attribute, and a plan does not.
fn unwrapped<'n>(value: &'n Node<'n>) -> &'n Node<'n> {
    match value.members() {
        [(first, inner), (second, _)] if first == "value" && second == "type" => inner,
        _ => value,
    }
}
