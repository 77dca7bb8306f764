//! Choosing repairs from the command line.

use std::collections::BTreeSet;

use super::Staging;
use crate::diagnosis::{Case, Diagnosis, LostInstances, Remedy, Repair};
use crate::problem::{Problem, Result};
use crate::state::{Address, Selector};

#[derive(Clone, Debug, Default)]
pub struct Selection {
    pub only: Vec<Selector>,
    /// If there are any, just these are made, recommended or not.
    pub named: Vec<(Repair, Selector)>,
}

impl Selection {
    pub fn stage(&self, case: Case, diagnosis: &Diagnosis) -> Result<Staging> {
        let state = case.state;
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
        let snapshot =
            case.evidence.snapshot_of(state).filter(|_| self.named.iter().any(|(it, _)| *it == Repair::PutBack));
        let lost = snapshot.map(|snapshot| (snapshot, LostInstances::of(case, snapshot)));
        // What manages a store's object comes back only through its finding, which knows what became of the object.
        let restorable = |selector: &Selector| -> Vec<_> {
            let Some((snapshot, lost)) = &lost else { return Vec::new() };
            let is_plain = |address: &&Address| {
                snapshot.state.find(address).is_some_and(|it| snapshot.inventory.produced_by(it).is_none())
            };
            lost.addresses().filter(|it| selector.contains(it) && is_within(it)).filter(is_plain).cloned().collect()
        };
        let is_stray = |it: &&Selector| under(it).is_empty() && instances(it).is_empty() && restorable(it).is_empty();
        if let Some(stray) = self.only.iter().find(is_stray) {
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
                if let Remedy::Blocked(next_step) = &finding.choices[choice].remedy {
                    return Err(Problem::new(format!("cannot {} {} yet", repair.as_str(), finding.address), next_step));
                }
                staging.stage(diagnosis, index, choice);
            }
            let found = instances(selector);
            let restored = if *repair == Repair::PutBack { restorable(selector) } else { Vec::new() };
            match repair {
                _ if !restored.is_empty() => staging.restored.extend(restored),
                _ if found.is_empty() && offered.is_empty() && !self.only.is_empty() => {
                    return Err(Problem::new(format!("nothing at {selector} is under --only"), "check both addresses"));
                }
                Repair::Forget | Repair::Repoint if found.is_empty() => return Err(not_in_state(selector)),
                Repair::Forget => staging.forgotten.extend(found),
                _ if !offered.is_empty() => {}
                Repair::PutBack => {
                    let note = diagnosis.notes.iter().find(|note| {
                        Selector::parse_prefix(note)
                            .is_some_and(|(it, _)| matches!(&it, Selector::Resource(it) if selector.contains(it)))
                    });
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
