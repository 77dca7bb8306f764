//! From a state and the evidence to findings.

mod absent;
mod causes;
mod changed_ids;
mod consumer;
mod dependencies;
mod dropped;
mod finding;
mod imports;
mod judge;
mod knowledge;
pub mod log;
mod old_id;
mod old_value;
mod outlook;
mod overruling;
mod producer;
mod repoint;
mod state_facts;
mod supply;
mod typed;
mod vault_server;
mod warnings;
pub mod words;

use std::collections::{BTreeMap, HashSet};

use jiff::Timestamp;
use rayon::prelude::*;

pub use causes::Cause;
pub use dependencies::LostInstances;
pub use finding::{Action, Attribute, Choice, ConfigEdit, Finding, Kind, Place, Repair, Said};
pub use judge::{Staleness, Standing};

use crate::config::{Block, Config, Declared};
use crate::evidence::Evidence;
use crate::harm::{Basis, Outlook};
use crate::state::{Address, State};
use crate::stores::{Damage, Holder, Inventory, Mention, Role};
use knowledge::Knowledge;
use log::Advice;

/// One state, and all that bears on it.
#[derive(Clone, Copy)]
pub struct Case<'a> {
    /// The source, as it was given.
    pub label: &'a str,
    pub state: &'a State,
    pub inventory: &'a Inventory,
    pub config: Option<&'a Config>,
    pub evidence: &'a Evidence,
    /// The other states of this run, by label.
    pub others: &'a [(&'a str, &'a State, &'a Inventory)],
    pub now: Timestamp,
}

#[derive(Debug, Default)]
pub struct Diagnosis {
    /// In the order of their causes, and producers first.
    pub findings: Vec<Finding>,
    /// Worst first.
    pub causes: Vec<Cause>,
    /// One for each of the inventory's mentions.
    pub standings: Vec<Standing>,
    /// The references that the cloud has not settled.
    pub unchecked: usize,
    /// The answer to each error in a log.
    pub advice: Vec<Advice>,
    pub notes: Vec<String>,
    /// The secrets that fail every plan, though nothing names them wrongly.
    pub unreadable: Vec<String>,
    pub outlook: Outlook,
    /// Without a plan: what each harm in the outlook is expected to do.
    pub damages: Vec<Damage>,
}

pub fn diagnose(case: Case) -> Diagnosis {
    let knowledge = Knowledge::gather(case);
    let mentions = &case.inventory.mentions;
    let mut standings: Vec<_> =
        mentions.par_iter().with_min_len(512).map(|mention| judge::standing(&knowledge, mention)).collect();
    let mut notes = knowledge.notes();
    let mut findings = dropped::findings(&knowledge, &mut notes);
    let mut consumers: BTreeMap<_, Vec<_>> = BTreeMap::new();
    for (index, (mention, standing)) in mentions.iter().zip(&mut standings).enumerate() {
        let Standing::Stale(staleness) = standing else { continue };
        if mention.role == Role::Producer && mention.reference.target.is_within(&staleness.cause) {
            findings.push(producer::finding(&knowledge, mention, staleness));
        } else if findings
            .iter()
            .take_while(|finding| finding.kind == Kind::Dropped)
            .any(|finding| finding.cause.as_ref() == Some(&staleness.cause))
        {
            *standing = Standing::Kept("its producer has left the state, and is put back first");
        } else {
            consumers.entry((mention.holder, staleness.cause.clone())).or_default().push(index);
        }
    }
    let of_consumers = consumer::findings(case, consumers.into_values(), &standings, &findings);
    repoint::await_recoveries(&knowledge, &mut findings);
    findings.extend(of_consumers);
    findings.extend(knowledge.failures(&findings));
    findings.extend(changed_ids::findings(&knowledge));
    knowledge.server.caution(&mut findings);
    imports::mark_failing(&knowledge, &mut findings);
    let (outlook, damages) = outlook::of(case, &mut findings);
    let causes = causes::arrange(&mut findings);
    notes.extend(absent::note(case));
    notes.extend(consumer::notes(case, &findings));
    notes.extend(warnings::notes(&knowledge));
    Diagnosis {
        outlook,
        damages,
        findings,
        causes,
        unchecked: knowledge.count_unchecked(&standings),
        standings,
        unreadable: warnings::unreadable(&knowledge),
        advice: knowledge.log.answers,
        notes,
    }
}

impl Diagnosis {
    /// Whether there is no finding, and nothing to say of the apply.
    pub fn is_quiet(&self) -> bool {
        let Outlook { harms, allowed, failures, doubts, removals, .. } = &self.outlook;
        self.findings.is_empty()
            && harms.is_empty()
            && allowed.is_empty()
            && failures.is_empty()
            && doubts.is_empty()
            && removals.is_empty()
    }

    /// The outlook without the predictions that a finding already makes.
    pub fn beyond_findings(&self) -> Outlook {
        let said: HashSet<_> = self.findings.iter().filter(|it| it.harm.is_some()).map(|it| &it.address).collect();
        let mut outlook = self.outlook.clone();
        outlook.harms.retain(|harm| outlook.basis != Basis::Prediction || !said.contains(&harm.address.to_string()));
        outlook
    }
}

impl<'a> Case<'a> {
    fn block(&self, holder: Holder) -> Option<Block<'a>> {
        match holder {
            Holder::Instance(index) => self.config?.block(&self.state.address(index)),
            Holder::Output(index) => self.config?.output(&self.state.outputs[index].name),
        }
    }

    pub fn declares(&self, address: &Address) -> Declared {
        self.evidence.declares(self.config, address)
    }

    fn is_deposed(&self, mention: &Mention) -> bool {
        mention.holder.instance().is_some_and(|index| self.state.instances[index].deposed.is_some())
    }

    fn reads_other_state(&self, holder: Holder) -> bool {
        let type_name = holder.instance().map(|index| &*self.state.resource_of(index).type_name);
        matches!(type_name, Some("terraform_remote_state" | "tfe_outputs"))
    }

    /// Whether Terraform computes `holder` from `supplier`. It records nothing of the kind for outputs.
    fn feeds(&self, supplier: &Mention, holder: Holder) -> bool {
        match (holder.instance(), supplier.holder.instance()) {
            (Some(instance), Some(other)) => self.state.depends_on(instance, other),
            _ => true,
        }
    }
}
