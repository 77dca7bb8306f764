//! The two changes in a printed plan that are worth a warning, though no error follows them.

use std::collections::HashSet;

use super::address;
use super::matched::MatchedError;
use super::terraform::{KEY_SWAPPED, REVERTED};
use super::unit::Unit;
use crate::state::Address;
use crate::state::address::is_identifier;
use crate::stores::{Class, find_references};

pub const ANCHORS: &[&str] = &["has changed", "updated in-place"];

#[derive(Default)]
pub struct PlanText {
    open: Option<PrintedChange>,
    /// The sensitive attributes that were changed outside Terraform.
    drifted: HashSet<(Unit, Address, String)>,
}

struct PrintedChange {
    unit: Unit,
    address: Address,
    is_drift: bool,
    depth: usize,
}

impl PlanText {
    pub fn is_open(&self) -> bool {
        self.open.is_some()
    }

    pub fn close(&mut self) {
        self.open = None;
    }

    pub fn take(&mut self, unit: Unit, line: &str) -> Option<MatchedError> {
        let heading =
            [(" has changed", true), (" will be updated in-place", false)].into_iter().find_map(|(words, is_drift)| {
                let address = address::ending(line.strip_suffix(words)?.split_once("# ")?.1)?;
                Some(PrintedChange { unit, address, is_drift, depth: 0 })
            });
        if heading.is_some() {
            self.open = heading;
            return None;
        }
        let change = self.open.as_mut().filter(|change| change.unit == unit)?;
        let is_top_level = change.depth == 1;
        change.depth = (change.depth + usize::from(line.ends_with(['{', '[', '('])))
            .saturating_sub(line.starts_with(['}', ']', ')']).into());
        let (address, is_drift) = (change.address.clone(), change.is_drift);
        self.open.take_if(|change| change.depth == 0 && !line.starts_with('#'));
        let (name, values) = line.strip_prefix("~ ")?.split_once(" = ").map(|(name, values)| (name.trim(), values))?;
        if values == "(sensitive value)" && is_top_level && is_identifier(name) {
            let attribute = (unit, address.clone(), name.to_owned());
            let is_reverted = !is_drift && self.drifted.contains(&attribute);
            self.drifted.extend(is_drift.then_some(attribute));
            let mut error = is_reverted.then(|| MatchedError::at(REVERTED, unit, address))?;
            error.attribute = Some(name.to_owned());
            return Some(error);
        }
        let key = |text| {
            find_references(text).pop().map(|found| found.reference).filter(|it| it.target.class() == Class::Key)
        };
        let (old, new) = values.split_once(" -> ").and_then(|(old, new)| key(old).zip(key(new)))?;
        let mut error =
            (!is_drift && old.target != new.target).then(|| MatchedError::at(KEY_SWAPPED, unit, address))?;
        error.named.reference = Some(old);
        Some(error)
    }
}
