//! Choosing repairs from the command line.

use std::collections::BTreeSet;

use super::{Operation, Repairs, Staging};
use crate::diagnosis::{Case, Diagnosis, LostInstances, Remedy, Repair};
use crate::evidence::Snapshot;
use crate::problem::{Problem, Result};
use crate::state::{Address, Selector};

#[derive(Clone, Debug, Default)]
pub struct Selection {
    pub only: Vec<Selector>,
    /// If there are any, just these are made, recommended or not.
    pub named: Vec<(Repair, Selector)>,
    pub untaint: Vec<Selector>,
    pub operations: Vec<Operation>,
    /// Its operations have become edits, so it is not one of the recommended repairs, even if it is empty.
    pub is_by_hand: bool,
}

/// What lies under an address, and under `--only` too.
struct Selectable<'a> {
    case: Case<'a>,
    diagnosis: &'a Diagnosis,
    only: &'a [Selector],
    /// Each finding's instance.
    addresses: Vec<Option<Address>>,
    lost: Option<(&'a Snapshot, LostInstances)>,
}

impl Selection {
    pub fn is_of_recommended(&self) -> bool {
        self.named.is_empty() && self.untaint.is_empty() && self.operations.is_empty() && !self.is_by_hand
    }

    pub fn names_for_adoption(&self, generator: &Address) -> bool {
        self.named.iter().any(|(repair, selector)| *repair == Repair::Adopt && selector.contains(generator))
    }

    /// Whether the edits for this instance or output are wanted.
    pub fn covers(&self, holder: &str) -> bool {
        if !self.is_of_recommended() && self.named.is_empty() && self.untaint.is_empty() {
            return false;
        }
        let named = self.named.iter().map(|(_, selector)| selector).chain(&self.untaint);
        let is_under = |selectors: Vec<&Selector>| {
            selectors.is_empty() || holder.parse().is_ok_and(|address| selectors.iter().any(|it| it.contains(&address)))
        };
        is_under(self.only.iter().collect()) && is_under(named.collect())
    }

    pub fn stage(&self, case: Case, diagnosis: &Diagnosis) -> Result<Staging> {
        let puts_back = self.named.iter().any(|(repair, _)| *repair == Repair::PutBack);
        let snapshot = case.evidence.snapshot_of(case.state).filter(|_| puts_back);
        let selectable = Selectable {
            case,
            diagnosis,
            only: &self.only,
            addresses: diagnosis.findings.iter().map(|finding| finding.instance_address(case.state)).collect(),
            lost: snapshot.map(|snapshot| (snapshot, LostInstances::of(case, snapshot))),
        };
        if let Some(stray) = self.only.iter().find(|selector| selectable.finds_nothing(selector)) {
            return Err(not_in_state(stray));
        }
        let mut staging = Staging::default();
        if self.is_of_recommended() {
            staging.stage_recommended(diagnosis, selectable.findings(|_| true));
        }
        for selector in &self.untaint {
            staging.untainted.extend(selectable.tainted(selector)?);
        }
        for (repair, selector) in &self.named {
            selectable.stage(&mut staging, *repair, selector)?;
        }
        if !self.operations.is_empty() {
            staging.operations.clone_from(&self.operations);
            Repairs::staged(case, diagnosis, &staging, None)?;
        }
        let mut repointed =
            self.named.iter().filter(|(repair, _)| *repair == Repair::Repoint).map(|(_, selector)| selector);
        match repointed.find_map(|it| staging.forgotten.iter().find(|address| it.contains(address))) {
            Some(both) => Err(Problem::new(format!("{both} is to be both forgotten and repointed"), "choose one")),
            None => Ok(staging),
        }
    }
}

impl Selectable<'_> {
    fn is_within(&self, address: &Address) -> bool {
        self.only.is_empty() || self.only.iter().any(|selector| selector.contains(address))
    }

    fn findings(&self, is_wanted: impl Fn(&Address) -> bool) -> Vec<usize> {
        let matches =
            |index: &usize| self.addresses[*index].as_ref().is_some_and(|it| is_wanted(it) && self.is_within(it));
        (0..self.addresses.len()).filter(matches).collect()
    }

    fn instances(&self, selector: &Selector) -> BTreeSet<Address> {
        let state = self.case.state;
        let all = (0..state.instances.len()).filter(|&index| selector.may_contain(state.resource_of(index)));
        all.map(|index| state.address(index)).filter(|it| selector.contains(it) && self.is_within(it)).collect()
    }

    /// What manages a store's object comes back only through its finding, which knows what became of the object.
    fn restorable(&self, selector: &Selector) -> Vec<Address> {
        let Some((snapshot, lost)) = &self.lost else { return Vec::new() };
        let is_plain = |address: &&Address| {
            snapshot.state.find(address).is_some_and(|it| snapshot.inventory.produced_by(it).is_none())
        };
        lost.addresses().filter(|it| selector.contains(it) && self.is_within(it)).filter(is_plain).cloned().collect()
    }

    fn tainted(&self, selector: &Selector) -> Result<BTreeSet<Address>> {
        let (state, mut found) = (self.case.state, self.instances(selector));
        if found.is_empty() {
            return Err(not_in_state(selector));
        }
        found.retain(|address| state.find(address).is_some_and(|instance| state.instances[instance].tainted));
        match found.is_empty() {
            true => {
                Err(Problem::new(format!("nothing at {selector} is tainted"), "check the address in `tfmend scan`"))
            }
            false => Ok(found),
        }
    }

    fn finds_nothing(&self, selector: &Selector) -> bool {
        self.findings(|address| selector.contains(address)).is_empty()
            && self.instances(selector).is_empty()
            && self.restorable(selector).is_empty()
    }

    fn stage(&self, staging: &mut Staging, repair: Repair, selector: &Selector) -> Result<()> {
        let findings = self.findings(|address| selector.contains(address)).into_iter();
        let offered: Vec<_> =
            findings.filter_map(|index| Some((index, self.diagnosis.findings[index].choice(repair)?))).collect();
        for &(index, choice) in &offered {
            let finding = &self.diagnosis.findings[index];
            if let Remedy::Blocked(next_step) = &finding.choices[choice].remedy {
                return Err(Problem::new(format!("cannot {} {} yet", repair.as_str(), finding.address), next_step));
            }
            staging.stage(self.diagnosis, index, choice);
        }
        let found = self.instances(selector);
        let restored = if repair == Repair::PutBack { self.restorable(selector) } else { Vec::new() };
        match repair {
            _ if !restored.is_empty() => staging.restored.extend(restored),
            _ if found.is_empty() && offered.is_empty() && !self.only.is_empty() => {
                return Err(Problem::new(format!("nothing at {selector} is under --only"), "check both addresses"));
            }
            Repair::Forget | Repair::Repoint | Repair::Adopt if found.is_empty() => return Err(not_in_state(selector)),
            Repair::Forget => staging.forgotten.extend(found),
            _ if !offered.is_empty() => {}
            Repair::Adopt => {
                return Err(Problem::new(
                    format!("tfmend knows no generator at {selector} whose secret has another live value"),
                    "give the address of a random_password, random_string or random_bytes that feeds a secret, and add --live",
                ));
            }
            Repair::PutBack => return Err(self.nothing_to_put_back(selector)),
            _ => {
                return Err(Problem::new(
                    format!("tfmend does not know the current version or id for {selector}"),
                    "check the cloud with --live, or give the current version with --current, or the successor with --move",
                ));
            }
        }
        Ok(())
    }

    fn nothing_to_put_back(&self, selector: &Selector) -> Problem {
        let what = format!("nothing under {selector} can be put back");
        match self.diagnosis.left_out.iter().find(|(address, _)| selector.contains(address)) {
            Some((address, why)) => Problem::new(what, format!("correct this first for {address}: {}", why.reason())),
            None => Problem::new(
                what,
                "give an earlier state that has it with --previous FILE, and read the notes of `tfmend scan`",
            ),
        }
    }
}

fn not_in_state(selector: &Selector) -> Problem {
    Problem::new(
        format!("the state has nothing at {selector}"),
        "copy the address from `tfmend list`, in single quotes",
    )
}
