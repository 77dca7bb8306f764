//! Where the id of a re-created parent comes from, if the files do not show it.

use crate::diagnosis::fault::Kind;
use crate::diagnosis::rule::{Objection, Outcome, Rule, RuleCheck};
use crate::diagnosis::situation::Producer;
use crate::evidence::Origin;
use crate::stores::Mention;

pub const RULE: Rule = Rule {
    id: "parent-source",
    reason: "An instance may get its vault's id from another state, a variable or a configuration that tfmend \
             cannot read. While another state's output gives the earlier id, the repair waits. Where the source \
             cannot be seen, only a plan can clear the repair.",
    check: RuleCheck::Producer(check),
};

fn check(producer: &Producer, outcome: Outcome) -> Option<Objection> {
    let stale = producer
        .stale
        .filter(|stale| stale.kind() == Kind::Replaced && !stale.is_moved() && matches!(outcome, Outcome::Holds(_)))?;
    let unseen = || producer.block.is_none().then(|| Objection::default().needing_plan());
    let Some(ids) = producer.changed_id() else { return unseen() };
    let (case, noun) = (producer.case(), stale.cause.noun());
    let holds = |mention: &Mention, id: &str| {
        mention.reference.unique_id.as_deref().is_some_and(|held| stale.cause.is_same_unique_id(held, id))
    };
    let mut sources = case.inventory.naming(&stale.cause).filter(|other| is_source(producer, other));
    let follows = |other: &Mention| other.is_of_whole_object() || holds(other, ids.new);
    let is_decided = |block| ids.is_new_id_in(block) || ids.edit(block).is_some();
    if sources.clone().any(follows) || producer.block.as_ref().is_some_and(is_decided) {
        return unseen();
    }
    if let Some(reader) = sources.find(|other| case.reads_other_state(other.holder) && holds(other, ids.old)) {
        let objection = Objection::harmful(format!(
            "the configuration still has the old {noun}, so the next apply destroys the live one"
        ))
        .because(Origin::State, format!("{} still has the old {noun}", reader.holder.label(case.state)));
        return Some(objection.after_step("repair the other state, and apply -refresh-only here"));
    }
    let (attributes, mut arguments) = (producer.attributes(), producer.store.spelling().parent_arguments.iter());
    let Some(argument) = arguments.find(|argument| attributes.as_ref().is_some_and(|it| it.text(argument).is_some()))
    else {
        return unseen();
    };
    let caution = format!(
        "Check where its {argument} comes from. If that still has the old {noun}, the next apply destroys the live one."
    );
    Some(Objection::caution(caution).needing_plan())
}

/// Whether the producer is computed from the instance that holds this mention.
fn is_source(producer: &Producer, other: &Mention) -> bool {
    let Some((record, other)) = producer.record.zip(other.holder.instance()) else { return false };
    let address = producer.case().state.address(other);
    address != producer.address && record.case.state.depends_on_name(record.instance, &address.in_configuration())
}
