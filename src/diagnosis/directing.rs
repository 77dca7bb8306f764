//! A command goes to the server and the account in the operator's environment, unless it is told the provider's.

use super::case::Case;
use super::finding::{Finding, Remedy};
use super::stores::rules_of;
use crate::stores::Command;

pub fn direct_commands(case: Case, finding: &mut Finding) {
    let Some(cause) = &finding.cause else { return };
    for choice in &mut finding.choices {
        let commands: Vec<&mut Command> = match &mut choice.remedy {
            Remedy::Run(commands) => commands.iter_mut().collect(),
            Remedy::Refill(refill) => refill.probe.iter_mut().chain([&mut refill.command]).collect(),
            _ => continue,
        };
        let directed = commands.into_iter().try_for_each(|command| {
            let (directed, caution) =
                rules_of(cause.store()).directed(case.evidence.connections.of_target(cause), command.clone())?;
            *command = directed;
            finding.cautions.extend(caution.filter(|caution| !finding.cautions.contains(caution)));
            Ok(())
        });
        if let Err(why) = directed {
            choice.remedy = Remedy::Blocked(why);
        }
    }
}
