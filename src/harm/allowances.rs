//! Enters each ruling in the outlook, as an objection or as one that the operator allows.

use std::collections::BTreeMap;

use foldhash::{HashMap, HashSet};

use super::judge::Judge;
use super::mark::AllowingEntry;
use super::{Assumption, HarmCause, Harmless, Notice, Outlook, Remark, Ruling, mark};
use crate::evidence::Allowance;
use crate::plan::Change;
use crate::state::Address;

pub struct Allowances<'j, 'a> {
    judge: &'j Judge<'a>,
    unmarked: Vec<&'a Allowance>,
    /// The allowances with a mark, by `ADDRESS@MARK`, and whether each has allowed something.
    marked: HashMap<String, (&'a Allowance, bool)>,
    /// For each index in `unmarked`: the entries with a mark that would allow the same objections.
    covered: BTreeMap<usize, Vec<String>>,
    /// The addresses with an objection that nothing allows.
    stopped: HashSet<Address>,
    /// The instances that the plan deletes or replaces. An allowance without a mark also lets a repair cause such a
    /// delete.
    deleted: Vec<Address>,
}

impl<'j, 'a> Allowances<'j, 'a> {
    pub fn new(judge: &'j Judge<'a>) -> Self {
        let all = judge.subject.evidence.allowed.iter().chain(&*judge.subject.evidence.allowed_by_file);
        let (unmarked, marked): (Vec<_>, Vec<_>) = all.partition(|it| matches!(it, Allowance::Unmarked(_)));
        let marked = marked.into_iter().map(|allowance| (allowance.to_string(), (allowance, false))).collect();
        Self { judge, unmarked, marked, covered: BTreeMap::new(), stopped: HashSet::default(), deleted: Vec::new() }
    }

    /// Enters the ruling in the outlook, and returns it with its `ADDRESS@MARK`.
    pub fn enter(&mut self, outlook: &mut Outlook, change: Option<&Change>, mut ruling: Ruling) -> Ruling {
        let entry = mark::entry_for(self.judge, change, &ruling);
        let is_allowed = entry.as_ref().is_some_and(|entry| self.allows(entry, &ruling));
        let (address, entry) = entry.map(|entry| (entry.address, entry.text)).unzip();
        if let Some(change) = change.filter(|change| change.deletes()) {
            self.deleted.push(change.address.clone());
        }
        let assume = |outlook: &mut Outlook, address, what| outlook.assumptions.push(Remark { address, what });
        match &mut ruling {
            Ruling::Harm(harm) => {
                harm.allow = entry;
                let list = if is_allowed { &mut outlook.allowed } else { &mut outlook.harms };
                list.push((**harm).clone());
            }
            Ruling::Failure(failure) if is_allowed => assume(outlook, address, Assumption::Allowed(failure.says())),
            Ruling::Failure(failure) => {
                failure.allow = entry;
                outlook.failures.push(failure.clone());
            }
            Ruling::Doubt(doubt) if is_allowed => assume(outlook, address, Assumption::Allowed(doubt.says())),
            Ruling::Doubt(doubt) => {
                doubt.allow = entry;
                let last = outlook.doubts.last();
                // Two rules can raise the same doubt when a store does not answer. It is entered only once.
                if !last.is_some_and(|last| last.address == doubt.address && last.why == doubt.why) {
                    outlook.doubts.push(doubt.clone());
                }
            }
            Ruling::Harmless(Harmless::Assumed(assumption)) => {
                assume(outlook, change.map(|change| change.address.clone()), assumption.clone());
            }
            Ruling::Harmless(_) | Ruling::NotJudged => {}
        }
        ruling
    }

    fn allows(&mut self, entry: &AllowingEntry, ruling: &Ruling) -> bool {
        let AllowingEntry { address, text: entry, lapses_by_serial } = entry;
        if let Some((_, is_used)) = self.marked.get_mut(entry) {
            *is_used = true;
            if *lapses_by_serial && !self.judge.planned.has_state {
                self.judge.notice(address, Notice::LastingAllowance(entry.clone()));
            }
            return true;
        }
        let generator = match ruling {
            Ruling::Harm(harm) => match &harm.cause {
                HarmCause::NewByAccident { generator, .. } => generator,
                _ => address,
            },
            _ => address,
        };
        let covers = |allowance: &&Allowance| allowance.covers_all_at(address) || allowance.covers_all_at(generator);
        let Some(index) = self.unmarked.iter().position(covers) else {
            self.stopped.insert(address.clone());
            return false;
        };
        self.covered.entry(index).or_default().push(entry.to_owned());
        true
    }

    /// A notice for each allowance that allowed nothing, or that has no mark and so can allow too much.
    pub fn notices(mut self) -> Vec<Remark<Notice>> {
        // With several stacks, a flag may be meant for another one.
        let is_alone = self.judge.subject.others.is_empty();
        let mut notices = Vec::new();
        for (index, &allowance) in self.unmarked.iter().enumerate() {
            let what = match self.covered.remove(&index) {
                Some(entries) => Notice::UnmarkedAllowance { allowance: allowance.clone(), entries },
                None if self.deleted.iter().any(|address| allowance.covers_all_at(address)) => continue,
                None if is_alone => Notice::UnusedAllowance(allowance.clone()),
                None => continue,
            };
            notices.push(Remark { address: None, what });
        }
        for (allowance, is_used) in BTreeMap::from_iter(self.marked).into_values() {
            let Allowance::Marked { address, line, .. } = allowance else { continue };
            let what = match is_used {
                true => continue,
                false if self.stopped.contains(address) => Notice::LapsedAllowance(allowance.clone()),
                false if is_alone || line.is_some() => Notice::UnusedAllowance(allowance.clone()),
                false => continue,
            };
            notices.push(Remark { address: Some(address.clone()), what });
        }
        notices
    }
}
