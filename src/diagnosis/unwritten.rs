//! A value that the state has recorded although its store refused it. No plan shows that, so no apply writes it again.

use foldhash::HashSet;

use super::case::Case;
use super::choose::Decision;
use super::draft::{Draft, DraftCause};
use super::fault::Kind;
use super::finding::{Choice, EvidenceLine, Finding, Remedy, Repair, Site};
use super::knowledge::Knowledge;
use super::log::Emptying;
use crate::evidence::{Origin, StoredValue, ValueAnswer};
use crate::stores::{Holder, Role};
use crate::values::fields::FieldMap;
use crate::values::value_of;

/// Only for a secret that the store has confirmed, and that has no other finding.
pub fn findings(knowledge: &Knowledge, others: &[Finding]) -> Vec<Finding> {
    let mut judged = HashSet::from_iter(others.iter().filter_map(Finding::instance));
    let emptyings = knowledge.log.answers.iter().flat_map(|advice| &advice.emptyings);
    let with_instances = emptyings.filter_map(|it| Some((it, knowledge.case.state.find(&it.address)?)));
    with_instances
        .filter(|(_, instance)| judged.insert(*instance))
        .filter_map(|(it, instance)| finding(knowledge, it, instance))
        .collect()
}

fn finding(knowledge: &Knowledge, emptying: &Emptying, instance: usize) -> Option<Finding> {
    let Case { state, inventory, evidence, .. } = knowledge.case;
    let own = inventory.produced_by(instance).filter(|own| knowledge.found(&own.reference).is_some())?;
    let held = value_of(state, own).filter(|held| held != emptying.empty)?;
    let change = evidence.plan().and_then(|plan| plan.change_of_recorded(&emptying.address));
    if change.is_some_and(|it| it.changed_names().contains(&emptying.argument)) {
        return None;
    }
    let mut lines =
        vec![EvidenceLine::new(Origin::Log, "its update failed, and this provider saves the new value all the same")];
    let live = match evidence.values_of(&own.reference.target) {
        Some(ValueAnswer::Read(history)) => history.live.as_ref().and_then(StoredValue::text),
        _ => None,
    };
    let summary = match live {
        Some(live) if FieldMap::of_text(live).is_same(&FieldMap::of_text(&held)) => return None,
        Some(_) => {
            lines.push(EvidenceLine::new(Origin::Live, "the live value is not the one in the state"));
            "refused a value that the state has recorded"
        }
        None => "refused a value that the state may have recorded",
    };
    let cause = DraftCause::Object(own.reference.target.clone());
    let draft = Draft {
        evidence: lines,
        if_left_alone: "The plan is empty, and the old value stays live.".to_owned(),
        ..Draft::new(Site::Held(Holder::Instance(instance)), Role::Producer, Kind::Outdated, cause, summary)
    };
    let text = format!("empty `{}` in the state, so that the next apply writes it again", emptying.argument);
    let choices = vec![Choice { repair: Repair::Set, text, harmful: false, remedy: Remedy::Empty(emptying.clone()) }];
    let cautions = vec![
        match live {
            Some(_) => {
                "The store's live value is not the one in the state. Correct what refused the write before you apply."
            }
            None => "Correct what refused the write before you apply.",
        }
        .to_owned(),
    ];
    Some(draft.finish(state, Decision { choices, cautions, ..Decision::default() }))
}
