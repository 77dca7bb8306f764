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
    let mut doubts = Vec::new();
    for address in drifted {
        let is_dropped = judge.plan.refreshed(address).is_none();
        let matters = if is_dropped { is_precious(address) } else { has_new_secret(judge, address) };
        if matters {
            doubts.push(Ruling::doubt(address, Uncertainty::RefreshHides { is_dropped }));
        }
    }
    doubts
}

fn is_precious(address: &Address) -> bool {
    find_resource_type(&address.type_name).is_some_and(|row| row.applying.is_precious)
        || find_valuable(&address.type_name).is_some()
}

/// Whether the refresh found another value or version, and the configuration would put the old one back.
fn has_new_secret(judge: &Judge, address: &Address) -> bool {
    let (Some(held), Some(found)) = (judge.plan.before_drift(address), judge.plan.refreshed(address)) else {
        return false;
    };
    let block = judge.block(address);
    let is_enforced = |name: &str| !block.as_ref().is_some_and(|block| block.ignores(name));
    let has_changed = |name: &str| !held.get(name).is_unset() && !held.get(name).equals(found.get(name));
    let Some(row) = find_resource_type(&address.type_name) else {
        let Some(marks) = judge.plan.sensitive_marks(address) else { return false };
        return marks.members().iter().any(|(name, marks)| has_mark(marks) && has_changed(name) && is_enforced(name));
    };
    let values = row.applying.value.iter().flat_map(|writing| writing.arguments);
    let arguments: Vec<_> = values.chain(row.applying.pointers).chain(row.applying.renewed_by).collect();
    if arguments.is_empty() || !arguments.iter().all(|name| is_enforced(name)) {
        return false;
    }
    let version = |values| {
        (row.read)(values).map(|claim| (claim.reference.existed_at(), claim.reference.version, claim.condition))
    };
    version(&held) != version(&found) || arguments.iter().any(|name| has_changed(name))
}
