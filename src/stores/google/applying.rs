//! What the google provider does to a secret or a key in an apply.

use super::spelling::parse;
use crate::stores::applying::NO_ID;
use crate::stores::resource_type::keeps_protection;
use crate::stores::{Applying, ArgumentLookup, Collision, Named, ReadsBack, Writing, text_of_base64};

pub(super) const ABANDONS: Option<(&str, &str)> = Some(("deletion_policy", "ABANDON"));

pub const SECRET: Applying = Applying {
    names: |arguments| secret(arguments, "secret_id"),
    abandons: ABANDONS,
    pointers: &["version_aliases"],
    creator_label: Some("/effective_labels/goog-terraform-provisioned"),
    ..Applying::USUAL
};

pub const VERSION: Applying = Applying {
    names: |arguments| secret(arguments, "secret"),
    parents: &["secret"],
    abandons: ABANDONS,
    over_live: Collision::Overwrites,
    import_id: |named, found, arguments| match arguments("is_secret_data_base64").as_deref() {
        Some("true") => Err("an import loses is_secret_data_base64, and the next apply then destroys the version"),
        // The target may spell the project otherwise than `secret` does, and a changed `secret` destroys the version.
        _ => keeps_protection(arguments).and(Ok(format!("{}/versions/{}", named.id, found.version.ok_or(NO_ID)?))),
    },
    value: Some(Writing {
        arguments: &["secret_data"],
        write_only: "secret_data_wo",
        write_only_version: "secret_data_wo_version",
        reads: ReadsBack::DependsOnRelease,
        as_stored: |values, _, text| match values.get("is_secret_data_base64").as_plain() {
            Some("true") => text_of_base64(text),
            _ => text.to_owned(),
        },
        ..Writing::USUAL
    }),
    switch: Some(("enabled", "true")),
    ..Applying::USUAL
};

pub const KEY: Applying = Applying {
    names: |arguments| by_id(format!("{}/cryptoKeys/{}", arguments("key_ring")?, arguments("name")?)),
    parents: &["key_ring"],
    abandons: ABANDONS,
    ..Applying::USUAL
};

pub const KEY_VERSION: Applying =
    Applying { switch: Some(("state", "ENABLED")), abandons: ABANDONS, ..Applying::USUAL };

/// A key ring is no object of a store, but a key's name begins with the ring's id.
pub(in crate::stores) fn key_ring_id(type_name: &str, arguments: ArgumentLookup) -> Option<String> {
    let [project, location, name] = ["project", "location", "name"]
        .map(|name| (type_name == "google_kms_key_ring").then(|| arguments(name)).flatten());
    Some(format!("projects/{}/locations/{}/keyRings/{}", project?, location?, name?))
}

fn secret(arguments: ArgumentLookup, argument: &str) -> Option<Named> {
    let name = arguments(argument)?;
    if name.starts_with("projects/") {
        return by_id(name);
    }
    let location = arguments("location").map(|location| format!("/locations/{location}")).unwrap_or_default();
    by_id(format!("projects/{}{location}/secrets/{name}", arguments("project")?))
}

fn by_id(id: String) -> Option<Named> {
    Some(Named { target: parse(&id)?.target, id })
}
