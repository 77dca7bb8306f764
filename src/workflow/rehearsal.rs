//! What a real plan says of a repair.

use super::Review;
use super::plan_actions::{Action, PlanOutcome, Plans};
use crate::backend::{Cancel, Rehearsal};
use crate::problem::{Problem, Result};
use crate::render::{Line, Tone};
use crate::state::Address;
use crate::stores::{Owns, resource_type};

#[derive(Clone, Debug)]
pub struct Rehearsed {
    pub plans: Plans,
    /// The vaults, secrets and keys that the repaired plan destroys. Its refresh found them, so they are alive.
    pub endangered: Vec<Address>,
}

impl Review {
    pub fn rehearse(&self, plan_arguments: &[String], progress: &dyn Fn(&str), cancel: &Cancel) -> Result<Rehearsed> {
        let before = self.session.state();
        let after = self.preview.as_ref().map_or(before, |preview| &preview.after);
        let source = self.session.loaded.source.with_plan_arguments(plan_arguments);
        let rehearsal = Rehearsal::prepare(&source, before, progress, cancel)?;
        let plan = |state| rehearsal.plan(state).and_then(PlanOutcome::of);
        Ok(Rehearsed::of(Plans { without: plan(before)?, with: plan(after)? }))
    }
}

fn destructions(outcome: &PlanOutcome) -> impl Iterator<Item = &(Address, Action)> {
    let actions = match outcome {
        PlanOutcome::Planned(plan) => &plan.actions[..],
        PlanOutcome::Failed(_) => &[],
    };
    actions.iter().filter(|(_, action)| matches!(action, Action::Delete | Action::Replace))
}

fn is_precious(address: &Address) -> bool {
    resource_type(&address.type_name).is_some_and(|row| row.owns != Owns::Attachment && row.name != "aws_kms_alias")
}

impl Rehearsed {
    pub fn of(plans: Plans) -> Self {
        let endangered = destructions(&plans.with)
            .map(|(address, _)| address)
            .filter(|address| is_precious(address))
            .cloned()
            .collect();
        Self { plans, endangered }
    }

    /// Why the write must not go ahead, if so.
    pub fn objection(&self) -> Option<Problem> {
        if let PlanOutcome::Failed(_) = self.plans.with {
            return Some(Problem::new(
                "the plan with the repair failed, so the rehearsal proves nothing",
                "mend that error, passing any -var or -var-file after `--`; or write without --rehearse",
            ));
        }
        let names: Vec<_> = self.endangered.iter().map(ToString::to_string).collect();
        (!names.is_empty()).then(|| {
            Problem::new(
                format!("with this repair, the next apply would destroy what is live: {}", names.join(", ")),
                "make the configuration and its variables describe what exists now, and rehearse again",
            )
        })
    }

    pub fn lines(&self) -> Vec<Line> {
        let mut lines = vec![match (&self.plans.with, self.endangered.len()) {
            (PlanOutcome::Failed(_), _) => {
                Line::new(Tone::Danger, "The rehearsal proves nothing: the plan with the repair failed.")
            }
            (_, 0) => Line::new(Tone::Good, "With the repair, the next apply destroys no vault, secret or key."),
            _ => Line::new(Tone::Danger, "With the repair, the next apply still destroys what is live."),
        }];
        for (heading, outcome) in [("Without the repair", &self.plans.without), ("With the repair", &self.plans.with)] {
            let heading = Line::new(Tone::Heading, format!("{heading} (rehearsed): "));
            match outcome {
                PlanOutcome::Failed(errors) => {
                    lines.push(heading.with(Tone::Danger, "the plan failed"));
                    lines.extend(errors.lines().map(|line| Line::plain(line).indented(2)));
                }
                PlanOutcome::Planned(plan) => {
                    lines.push(heading.with(
                        Tone::Plain,
                        format!("{} to add, {} to change, {} to destroy", plan.add, plan.change, plan.destroy),
                    ));
                    lines.extend(plan.actions.iter().map(|(address, action)| step(address, *action).indented(2)));
                }
            }
        }
        lines
    }
}

fn step(address: &Address, action: Action) -> Line {
    match action {
        Action::Create if resource_type(&address.type_name).is_some_and(|row| row.owns == Owns::Version) => {
            Line::new(Tone::Warning, format!("create   {address}, which becomes the newest version"))
        }
        Action::Create => Line::new(Tone::Added, format!("create   {address}")),
        Action::Update => Line::plain(format!("update   {address}")),
        _ if is_precious(address) => Line::new(Tone::Danger, format!("DESTROY  {address}, which is live")),
        Action::Replace => Line::new(Tone::Warning, format!("replace  {address}")),
        Action::Delete => Line::new(Tone::Removed, format!("destroy  {address}")),
    }
}
