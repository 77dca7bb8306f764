//! Choosing repairs from the command line.

use std::collections::BTreeSet;

use super::Staging;
use crate::diagnosis::{Action, Diagnosis, Repair};
use crate::problem::{Problem, Result};
use crate::state::{Selector, State};

#[derive(Clone, Debug, Default)]
pub struct Selection {
    pub only: Vec<Selector>,
    /// If there are any, just these are made, recommended or not.
    pub named: Vec<(Repair, Selector)>,
}

impl Selection {
    pub fn stage(&self, state: &State, diagnosis: &Diagnosis) -> Result<Staging> {
        let addresses: Vec<_> = diagnosis.findings.iter().map(|finding| finding.instance_address(state)).collect();
        let is_within =
            |address: &_| self.only.is_empty() || self.only.iter().any(|selector| selector.contains(address));
        let under = |selector: &Selector| -> Vec<_> {
            let matches = |index: &usize| {
                addresses[*index].as_ref().is_some_and(|address| selector.contains(address) && is_within(address))
            };
            (0..addresses.len()).filter(matches).collect()
        };
        let instances = |selector: &Selector| -> BTreeSet<_> {
            let all = (0..state.instances.len()).filter(|&index| selector.may_contain(state.resource_of(index)));
            all.map(|index| state.address(index))
                .filter(|address| selector.contains(address) && is_within(address))
                .collect()
        };
        if let Some(stray) =
            self.only.iter().find(|selector| under(selector).is_empty() && instances(selector).is_empty())
        {
            return Err(not_in_state(stray));
        }
        let mut staging = Staging::default();
        if self.named.is_empty() {
            staging.stage_recommended(
                diagnosis,
                (0..addresses.len()).filter(|&index| addresses[index].as_ref().is_some_and(is_within)),
            );
        }
        for (repair, selector) in &self.named {
            let offered: Vec<_> = under(selector)
                .into_iter()
                .filter_map(|index| Some((index, diagnosis.findings[index].choice(*repair)?)))
                .collect();
            for &(index, choice) in &offered {
                let finding = &diagnosis.findings[index];
                if let Action::Blocked(settle) = &finding.choices[choice].action {
                    return Err(Problem::new(format!("cannot {} {} yet", repair.as_str(), finding.address), settle));
                }
                staging.stage(diagnosis, index, choice);
            }
            let found = instances(selector);
            match repair {
                _ if found.is_empty() && offered.is_empty() && !self.only.is_empty() => {
                    return Err(Problem::new(format!("nothing at {selector} is under --only"), "check both addresses"));
                }
                Repair::Forget | Repair::Repoint if found.is_empty() => return Err(not_in_state(selector)),
                Repair::Forget => staging.forgotten.extend(found),
                _ if !offered.is_empty() => {}
                Repair::PutBack => {
                    let note = diagnosis.notes.iter().find(|note| note.starts_with(&selector.to_string()));
                    return Err(Problem::new(
                        format!("nothing under {selector} can be put back"),
                        note.map_or(
                            "give an earlier snapshot that has it with --previous FILE, and read the notes of `tfmend scan`".to_owned(),
                            |note| format!("mend this first: {}", note.trim_end_matches('.')),
                        ),
                    ));
                }
                _ => {
                    return Err(Problem::new(
                        format!("nothing is known that {selector} could be repointed at"),
                        "check the cloud with --live, or state the current version with --current",
                    ));
                }
            }
        }
        let mut repointed =
            self.named.iter().filter(|(repair, _)| *repair == Repair::Repoint).map(|(_, selector)| selector);
        match repointed.find_map(|it| staging.forgotten.iter().find(|address| it.contains(address))) {
            Some(both) => Err(Problem::new(format!("{both} is to be both forgotten and repointed"), "choose one")),
            None => Ok(staging),
        }
    }
}

fn not_in_state(selector: &Selector) -> Problem {
    Problem::new(
        format!("the state has nothing at {selector}"),
        "copy the address from `tfmend list`, in single quotes",
    )
}
