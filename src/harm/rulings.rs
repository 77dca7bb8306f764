//! Goes through a plan, and gives each change to the rules that are for it.

use super::allowances::Allowances;
use super::consumers::Consumers;
use super::judge::{Judge, Step, Subject};
use super::{
    Basis, Doubt, Failure, FailureCause, Harmless, Outlook, RuledChange, Ruling, Uncertainty, Unjudged, create, delete,
    hazards, mix_ups, old_values, other_types, refresh_only, unsaved, untried, update, users, valuables,
};
use crate::evidence::Planned;
use crate::plan::{Action, Change};
use crate::stores::{HarmKind, Role, find_valuable};

pub fn judge<'a>(subject: Subject<'a>, planned: &'a Planned) -> Outlook {
    let plan = &planned.plan;
    let judge = Judge::new(subject, planned);
    let (consumers, mut allowances) = (Consumers::default(), Allowances::new(&judge));
    let mut outlook = Outlook { basis: Basis::Plan(plan.totals()), ..Outlook::default() };
    if planned.has_failed() {
        outlook.basis = Basis::FailedPlan;
        let failure = |error| Failure { address: None, cause: FailureCause::Plan(error), allow: None };
        outlook.failures.extend(planned.errors.iter().cloned().map(Some).map(failure));
        if planned.errors.is_empty() {
            outlook.failures.push(failure(None));
        }
    }
    for ruling in [of_passing_edits(subject), unsaved::rulings(&judge), refresh_only::rulings(&judge)].concat() {
        allowances.enter(&mut outlook, None, ruling);
    }
    let objected = subject.evidence.late_objection.clone().map(Uncertainty::LateObjection);
    outlook.doubts.extend(objected.map(|why| Doubt { address: None, why, allow: None }));
    for change in plan.changes.iter().filter(|change| change.changes_anything()) {
        let removal = Step::of(change).and_then(|step| users::of_removed(&judge, step));
        let main = ruling_of(&judge, change, removal.is_some());
        // A ruling that has found the old value by other means needs no second allowance.
        let overwrites = matches!(&main, Ruling::Harm(harm) if harm.kind == HarmKind::Overwrite);
        let mut worst = allowances.enter(&mut outlook, Some(change), main);
        let mut besides = further_rulings(&judge, &consumers, change);
        if writes(change) && !overwrites {
            besides.extend(old_values::rulings(&judge, change));
        }
        for further in [judge.further_objections.take(), besides].concat() {
            let further = allowances.enter(&mut outlook, Some(change), further);
            if further.rank() < worst.rank() {
                worst = further;
            }
        }
        if matches!(worst, Ruling::NotJudged) {
            outlook.not_judged.push(Unjudged { address: change.address.to_string(), action: change.action.as_str() });
        }
        outlook.changes.push(RuledChange { address: change.address.clone(), action: change.action, ruling: worst });
        outlook.removals.extend(removal);
    }
    mix_ups::notice_all(&judge);
    untried::notice_all(&judge);
    let invocation = |address: &String| Unjudged { address: address.clone(), action: "invoke" };
    outlook.not_judged.extend(plan.invocations.iter().map(invocation));
    outlook.harms.sort_by_key(|harm| harm.kind);
    outlook.notices = [judge.notices.take(), allowances.notices()].concat();
    outlook.read = subject.evidence.further.amount_read();
    outlook.wanted = judge.wanted.take();
    outlook
}

fn writes(change: &Change) -> bool {
    matches!(change.action, Action::Create | Action::Update | Action::Replace)
}

fn ruling_of<'a>(judge: &Judge<'a>, change: &'a Change, is_used_elsewhere: bool) -> Ruling {
    if matches!(change.action, Action::Nothing | Action::Read | Action::Forget) {
        return Ruling::Harmless(Harmless::OnlyInState);
    }
    let Some(step) = Step::of(change) else {
        return match find_valuable(&change.address.type_name) {
            Some(valuable) => valuables::ruling(judge, change, valuable),
            None => other_types::ruling(judge, change),
        };
    };
    if change.action != Action::Delete && change.after.node().is_null() {
        return step.doubt(Uncertainty::Unreadable);
    }
    match change.action {
        Action::Create => create::ruling(judge, step),
        Action::Update => update::ruling(judge, step),
        _ => delete::ruling(judge, step, is_used_elsewhere),
    }
}

/// What a change does besides its main effect. Each needs an allowance of its own.
fn further_rulings<'a>(judge: &Judge<'a>, consumers: &Consumers<'a>, change: &'a Change) -> Vec<Ruling> {
    let mut rulings = Vec::new();
    if writes(change) {
        rulings.extend(hazards::rulings(judge, change));
    }
    let Some(step) = Step::of(change) else { return rulings };
    match change.action {
        Action::Update => {
            rulings.extend(update::of_switch(judge, step));
            rulings.extend(update::of_unknown_value(judge, step));
            rulings.extend(consumers.left_behind(judge, step));
        }
        Action::Replace => {
            rulings.extend(delete::of_successor(judge, step));
            rulings.extend(delete::of_unlisted_vault(judge, step));
        }
        Action::Delete => rulings.extend(delete::of_unlisted_vault(judge, step)),
        _ => {}
    }
    rulings
}

/// The plan shows what an apply does here. A pipeline's apply, which starts from a fresh checkout, does something else.
fn of_passing_edits(Subject { state, inventory, config, .. }: Subject) -> Vec<Ruling> {
    let Some(config) = config.filter(|config| config.passing_edits().next().is_some()) else { return Vec::new() };
    let mut doubts = Vec::new();
    let producers = inventory.mentions.iter().filter(|mention| mention.role == Role::Producer);
    for address in producers.filter_map(|mention| Some(state.address(mention.holder.instance()?))) {
        if let Some(block) = config.block(&address).filter(|block| block.has_passing_edit()) {
            doubts.push(Ruling::doubt(&address, Uncertainty::PassingEdit(block.location())));
        }
    }
    doubts
}
