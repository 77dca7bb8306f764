//! What the API server refuses, though the provider plans it.

use super::applying;
use crate::stores::{Hazard, Transition};

/// The provider replaces an immutable Secret for new `data`, but not for a new revision of write-only data.
pub(super) fn of(transition: &Transition) -> Vec<Hazard> {
    let is_immutable = transition.type_name.starts_with("kubernetes_secret")
        && transition.before.get("immutable").as_plain() == Some("true");
    let mut revisions = applying::SECRET.value.iter().flat_map(|writing| writing.write_only_versions());
    if !is_immutable || !revisions.any(|revision| transition.changes(revision)) {
        return Vec::new();
    }
    vec![Hazard::Refused {
        why: "The secret is immutable, so the cluster refuses its new write-only data.",
        next_step: "Give the secret a new name, or plan again with -replace for it.",
    }]
}
