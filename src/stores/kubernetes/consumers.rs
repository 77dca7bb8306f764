//! The places in which a workload, an ingress or a manifest names a Secret.

use super::Target;
use crate::state::Node;
use crate::stores::place::Place;
use crate::stores::{self, Reference, Version};

/// The endings of the blocks whose `name` is a Secret's, as `plain_spelling` gives them.
const NAMING_BLOCKS: &[&str] = &["secretkeyref", "secretref", "imagepullsecret", "imagepullsecrets"];
/// What the provider read back, which repeats `manifest`.
const READ_BACK: &str = "object";

pub(super) fn reference_at(place: &Place) -> Option<Reference> {
    // A pod starts without an optional Secret, so its absence is no fault.
    if place.field() == READ_BACK || !names_secret(place) || place.parent.get("optional").as_plain() == Some("true") {
        return None;
    }
    let beside = ["namespace", "secret_namespace", "secretNamespace"].iter().find_map(|name| place.parent.text(name));
    let target = Target::of_secret(beside.or_else(|| own_namespace(place.attributes))?, place.text)?;
    Some(Reference::new(stores::Target::Kubernetes(target), Version::Whole))
}

fn names_secret(place: &Place) -> bool {
    let mut names = place.path.names().rev();
    let (Some(own), Some(block)) = (names.next(), names.next()) else { return false };
    if !["name", "secret_name", "secretName"].contains(&own) {
        return false;
    }
    // The keys of labels, selectors and a config map's data are the user's own words.
    let is_free_text = |name: &str| ["metadata", "data", "labels", "annotations", "selector"].contains(&name);
    if is_free_text(block) {
        return false;
    }
    if own != "name" {
        return true;
    }
    let block = plain_spelling(block);
    let is_of_service_account = place.type_name.contains("_service_account") && block == "secret";
    let is_projected = block == "secret" && names.next() == Some("sources");
    is_of_service_account || is_projected || NAMING_BLOCKS.iter().any(|ending| block.ends_with(ending))
}

/// A typed resource spells `secret_key_ref` what a manifest spells `secretKeyRef`.
fn plain_spelling(name: &str) -> String {
    name.replace('_', "").to_ascii_lowercase()
}

/// `None` for an object that is in no namespace.
fn own_namespace<'a>(attributes: &'a Node) -> Option<&'a str> {
    let paths = ["metadata.0.namespace", "manifest.value.metadata.namespace", "manifest.metadata.namespace"];
    paths.iter().find_map(|path| attributes.argument(path).as_str())
}
