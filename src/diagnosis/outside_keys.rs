//! The keys of a secret that other clients have written, in a store that records that.

use foldhash::HashSet;

use crate::evidence::{KeyWriter, Presence};
use crate::state::Node;
use crate::stores::{Mention, ValueForm};

/// The clients, other than Terraform, that wrote a key which the instance manages.
pub fn other_writers<'p>(mention: &Mention, values: &Node, presence: &'p Presence) -> Vec<&'p KeyWriter> {
    let Some(writing) = mention.resource_type().and_then(|row| row.applying.value.as_ref()) else { return Vec::new() };
    // The cluster itself fills in such a Secret.
    if values.text("type") == Some("kubernetes.io/service-account-token") {
        return Vec::new();
    }
    let (own, mut others): (Vec<_>, Vec<_>) =
        presence.writers.iter().partition(|writer| (writing.is_own_writer)(values, &writer.name));
    let own = HashSet::from_iter(own.iter().map(|writer| &writer.key));
    others.retain(|writer| {
        let is_managed = writing.form != ValueForm::PartOfMap || values.get("data").member(&writer.key).is_some();
        // Two writers share a key only while both have given it the same value.
        let is_shared = !writer.is_indirect && own.contains(&writer.key);
        writer.key.is_empty() || (is_managed && !is_shared)
    });
    others
}
