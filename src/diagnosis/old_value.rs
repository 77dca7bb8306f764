//! Never let the old value win: a repair waits while an apply would write the configured value over a rotated one.

use super::{Action, Case, Finding, Repair};
use crate::config::Block;
use crate::evidence::Origin;
use crate::plan::Action as PlanAction;
use crate::state::Node;
use crate::stores::{Condition, Mention, Reference, Rollback, ValueRule};

/// Whether an apply would write the configured value over a rotated one.
pub enum Value {
    Safe(Option<String>),
    Enforced(&'static str),
    Unknown,
}

/// `held` is the instance's attributes, which show the argument that a `-var` gave a value.
pub fn value(rule: &ValueRule, block: Option<&Block>, held: Option<&Node>) -> Value {
    let Some(block) = block else { return Value::Unknown };
    let at = block.location();
    let was_given = |argument: &str| held.is_none_or(|held| held.text(argument).is_some_and(|text| !text.is_empty()));
    // The arguments exclude each other, so a computed one is null while another gives the value.
    let another_gives = rule.arguments.iter().any(|other| was_given(other) && !block.is_null(other));
    let is_unused = |argument: &str| block.is_null(argument) || (another_gives && block.value_of(argument).is_none());
    let mut in_force = rule.arguments.to_vec();
    in_force.retain(|argument| block.sets(argument) && (was_given(argument) || !is_unused(argument)));
    in_force.sort_by_key(|argument| block.is_null(argument));
    match (in_force.iter().find(|argument| !block.ignores(argument)), in_force.first()) {
        (Some(argument), _) => Value::Enforced(argument),
        (None, Some(argument)) => Value::Safe(Some(format!("{at} ignores changes to {argument}"))),
        (None, None) => Value::Safe(block.sets(rule.write_only).then(|| format!("{at} sets the value write-only"))),
    }
}

/// What a plan shows, for a type whose refresh reads the newest value.
pub fn planned_value(case: Case, mention: &Mention, rule: &ValueRule) -> Option<Value> {
    let planned = case.evidence.planned.as_ref().filter(|planned| planned.has_refreshed())?;
    let change = planned.plan.change_of_recorded(&case.state.address(mention.holder.instance()?))?;
    let (before, after) = (change.before.node(), change.after.node());
    let changed =
        rule.arguments.iter().find(|argument| before.text(argument).is_some_and(|it| Some(it) != after.text(argument)));
    (rule.rollback == Rollback::AtNextApply && matches!(change.action, PlanAction::Nothing | PlanAction::Update))
        .then(|| changed.map_or(Value::Safe(None), |argument| Value::Enforced(argument)))
}

pub fn offer_ignoring(finding: &mut Finding, block: Option<&Block>, argument: &str, then: Repair, action: Action) {
    let mut text =
        format!("add {argument} to ignore_changes, or put the new value in the configuration; then {}", then.as_str());
    if let Some(block) = block {
        finding.note(
            Origin::Config,
            format!("{} enforces {argument}: no ignore_changes, and not write-only", block.location()),
        );
        // The next `init` takes back an edit to a module that it installed, and the old value with it.
        match block.location().installed {
            true => {
                text = format!(
                    "give the module the new value, or use its own setting that ignores {argument}; then {}",
                    then.as_str()
                )
            }
            false => finding.suggest(block.edit_to_ignore(argument).into()),
        }
    }
    finding.offer(Repair::EditConfig, text, Action::Nothing);
    finding.warn_of(then, "the next apply puts the configured value back in place of the rotated one", action);
}

pub fn unread(finding: &mut Finding, rule: &ValueRule, then: Repair, action: Action) {
    let argument = rule.arguments[0];
    let name = then.as_str();
    finding.needs_plan = true;
    finding.offer(
        Repair::EditConfig,
        format!("make sure that changes to {argument} are ignored; {name} follows"),
        Action::Nothing,
    );
    let by_name =
        if action == Action::Nothing { String::new() } else { format!(", or add --{name} ADDRESS to `tfmend fix`") };
    finding.cautions.push(format!("Its configuration was not found. Give --config DIR{by_name}."));
    finding.warn_of(
        then,
        format!("unless {argument} is ignored or write-only, the next apply rolls the password back"),
        action,
    );
}

/// After a refresh, the state has the rotated value. If the configuration has it too, nothing can be rolled back.
pub fn holds_new_value(
    case: Case,
    mention: &Mention,
    block: Option<&Block>,
    argument: &str,
    current: Option<&Reference>,
) -> bool {
    let refreshed = matches!(mention.condition(), Condition::Superseded(Some(seen)) if current.and_then(|to| to.version.exact()) == Some(seen));
    let configured = || block?.value_of(argument).map(|(value, _)| value);
    refreshed && configured().is_some_and(|value| mention.holder.values(case.state).text(argument) == Some(&value))
}

/// The state still has the value that Terraform wrote, and the configuration has another: maybe the rotated one.
pub fn has_other_value(case: Case, mention: &Mention, block: Option<&Block>, argument: &str) -> bool {
    let (values, configured) = (mention.holder.values(case.state), block.and_then(|block| block.value_of(argument)));
    let is_adopted =
        mention.holder.instance().is_some_and(|it| case.evidence.adopted.contains_key(&case.state.address(it)));
    !matches!(mention.condition(), Condition::Superseded(Some(_)))
        && !is_adopted
        && configured.zip(values.text(argument)).is_some_and(|((configured, _), held)| configured != held)
}
