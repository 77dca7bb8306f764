//! One change in a printed plan. Of its lines, only the names of the provider's own arguments are kept.

use super::address::{self, LoggedAddress};
use super::unit::Unit;
use crate::state::Address;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum PrintedAction {
    /// The refresh saw a change from outside Terraform.
    Drift,
    Create,
    Update,
    Replace(ReplaceReason),
    Destroy,
    DestroyDeposed,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum ReplaceReason {
    Arguments,
    Tainted,
    /// By `-replace`.
    Requested,
    /// By `replace_triggered_by`.
    Triggered,
}

#[derive(Clone, Debug)]
pub struct PrintedChange {
    pub unit: Unit,
    pub at: LoggedAddress,
    pub action: PrintedAction,
    /// The top-level arguments and blocks that force the replacement.
    pub forcing: Vec<String>,
    /// The top-level sensitive arguments that change.
    pub sensitive: Vec<String>,
}

const HEADINGS: &[(&str, PrintedAction)] = &[
    (" has changed", PrintedAction::Drift),
    (" will be created", PrintedAction::Create),
    (" will be updated in-place", PrintedAction::Update),
    (" is tainted, so must be replaced", PrintedAction::Replace(ReplaceReason::Tainted)),
    (" is tainted, so it must be replaced", PrintedAction::Replace(ReplaceReason::Tainted)),
    (" must be replaced", PrintedAction::Replace(ReplaceReason::Arguments)),
    (" will be replaced, as requested", PrintedAction::Replace(ReplaceReason::Requested)),
    (" will be replaced due to changes in replace_triggered_by", PrintedAction::Replace(ReplaceReason::Triggered)),
    (" will be destroyed", PrintedAction::Destroy),
];

impl PrintedChange {
    fn new(unit: Unit, address: Address, action: PrintedAction) -> Self {
        let at = LoggedAddress { address, exact: true };
        Self { unit, at, action, forcing: Vec::new(), sensitive: Vec::new() }
    }

    pub(super) fn of_heading(unit: Unit, line: &str) -> Option<Self> {
        let (subject, action) = HEADINGS.iter().find_map(|(words, it)| Some((line.strip_suffix(words)?, *it)))?;
        let (subject, is_deposed) = address::without_deposed(subject.split_once("# ")?.1);
        let action = if is_deposed { PrintedAction::DestroyDeposed } else { action };
        Some(Self::new(unit, address::ending(subject)?, action))
    }

    /// A replacement that has no heading and no lines after it: that of Terraform 0.11, or of `-json`.
    pub(super) fn of_summary(unit: Unit, line: &str) -> Option<Self> {
        let subject = line.strip_suffix(" (new resource required)").or(line.strip_suffix(": Plan to replace"))?;
        let (subject, reason) = match subject.strip_suffix(" (tainted)") {
            Some(subject) => (subject, ReplaceReason::Tainted),
            None => (subject, ReplaceReason::Arguments),
        };
        Some(Self::new(unit, address::ending(subject)?, PrintedAction::Replace(reason)))
    }

    /// A paste often begins below the heading, and then gives only the block.
    pub(super) fn of_block(unit: Unit, line: &str) -> Option<Self> {
        let labels = line.strip_prefix("-/+ resource \"").or(line.strip_prefix("+/- resource \""))?;
        let address = address::ending(&labels.strip_suffix("\" {")?.replace("\" \"", "."))?;
        let mut change = Self::new(unit, address, PrintedAction::Replace(ReplaceReason::Arguments));
        change.at.exact = false;
        Some(change)
    }
}
