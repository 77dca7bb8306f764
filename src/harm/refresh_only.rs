//! A plan with `-refresh-only` changes no store. But once it is applied, no later plan shows what its refresh found.

use super::judge::Judge;
use super::{Notice, Remark, Ruling, Uncertainty};
use crate::plan::has_mark;
use crate::state::{Address, Mode};
use crate::stores::{find_resource_type, find_valuable};

pub fn rulings(judge: &Judge) -> Vec<Ruling> {
    if !judge.plan.is_refresh_only {
        return Vec::new();
    }
    judge.notices.borrow_mut().push(Remark { address: None, what: Notice::RefreshOnly });
    let mut drifted: Vec<_> = judge.plan.drifted_addresses().filter(|address| address.mode == Mode::Managed).collect();
    drifted.sort();
    let doubt =
        |address| Some(Ruling::doubt(address, Uncertainty::RefreshHides { is_dropped: hides(judge, address)? }));
    drifted.into_iter().filter_map(doubt).collect()
}

/// Whether the instance is dropped, or else changed, if that matters to a secret or a key.
fn hides(judge: &Judge, address: &Address) -> Option<bool> {
    let (row, held) = (find_resource_type(&address.type_name), judge.plan.before_drift(address)?);
    let Some(found) = judge.plan.refreshed(address) else {
        let is_precious =
            row.is_some_and(|row| row.applying.is_precious) || find_valuable(&address.type_name).is_some();
        return is_precious.then_some(true);
    };
    // Where the configuration ignores a value, no apply puts the old one back.
    let block = judge.block(address);
    let is_enforced = |name: &str| !block.as_ref().is_some_and(|block| block.ignores(name));
    let has_changed = |name: &str| !held.get(name).is_unset() && !held.get(name).equals(found.get(name));
    let Some(row) = row else {
        let marks = judge.plan.sensitive_marks(address)?;
        let mut sensitive = marks.members().iter().filter(|(_, marks)| has_mark(marks));
        return sensitive.any(|(name, _)| has_changed(name) && is_enforced(name)).then_some(false);
    };
    let values = row.applying.value.iter().flat_map(|writing| writing.arguments);
    let arguments: Vec<_> = values.chain(row.applying.pointers).chain(row.applying.renewed_by).collect();
    let version =
        |values| (row.read)(values).map(|claim| (claim.reference.version, claim.reference.existed_at, claim.condition));
    let is_other_version = !arguments.is_empty() && version(&held) != version(&found);
    let is_hidden = is_other_version || arguments.iter().any(|name| has_changed(name));
    (is_hidden && arguments.iter().all(|name| is_enforced(name))).then_some(false)
}
