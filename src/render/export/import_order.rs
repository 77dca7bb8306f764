//! The order of imports: each one after those that its configuration is computed from.

use std::collections::BTreeMap;

use crate::state::{Address, State};
use crate::stores::{Owns, repointable_type};

/// How far down in a store a type's instances are.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Depth {
    /// Not in a store, though objects are named after it: a key ring.
    Outside,
    Outermost,
    WithinParent,
    VersionOrAttachment,
}

/// `after` is the patched state. It has the dependencies of the instances that the patch rebuilds, and nothing of
/// those that only an import rebuilds. Only the depth is known for both kinds, so it is compared first.
pub fn sorted(mut imports: Vec<(Address, String)>, after: Option<&State>) -> Vec<(Address, String)> {
    let depths: BTreeMap<_, _> =
        imports.iter().map(|(address, _)| (address.in_configuration(), depth(address))).collect();
    imports.sort_by_cached_key(|(address, _)| {
        let recorded = after.and_then(|after| Some(after.dependencies(after.find(address)?))).unwrap_or_default();
        let deepest = recorded.iter().filter_map(|name| depths.get(name).copied()).fold(depth(address), Depth::max);
        // Terraform records every dependency, direct or not, so an instance has more than each of its dependencies.
        (deepest, recorded.len(), address.clone())
    });
    imports
}

fn depth(address: &Address) -> Depth {
    match repointable_type(&address.type_name) {
        None => Depth::Outside,
        Some(row) if row.owns != Owns::Object => Depth::VersionOrAttachment,
        Some(row) if row.applying.parents.is_empty() => Depth::Outermost,
        Some(_) => Depth::WithinParent,
    }
}
