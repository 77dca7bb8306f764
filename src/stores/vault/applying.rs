//! What the vault provider does to a mount or a secret in an apply. Vault has no "already exists" for a secret.

use super::Target;
use crate::state::Node;
use crate::stores::{self, Applying, ArgumentLookup, Collision, Named, ReadsBack, Sends, Writing};

pub const MOUNT: Applying = Applying {
    names: |arguments| object(arguments, &arguments("path")?, "", false),
    can_move: true,
    ..Applying::USUAL
};

const READ_BACK: Writing = Writing {
    arguments: &["data_json"],
    write_only: "data_json_wo",
    write_only_version: "data_json_wo_version",
    reads_otherwise: |values| is_reading_off(values).then_some(ReadsBack::Nothing),
    sends: Sends::UnlessOnly(&[]),
    as_stored: |values, _, text| without_envelope(values, text),
    has_read_deletion: |values| values.text("data_json").is_some_and(is_envelope_without_data),
    ..Writing::USUAL
};

pub const BY_PATH: Applying = Applying {
    names: |arguments| object(arguments, "", &arguments("path")?, false),
    parents: &["path"],
    is_setting: Some(|values| values.text("path").is_some_and(is_system_path)),
    over_live: Collision::Overwrites,
    over_deleted: Collision::Overwrites,
    value: Some(READ_BACK),
    ..Applying::USUAL
};

pub const VERSIONED: Applying = Applying {
    names: |arguments| object(arguments, &arguments("mount")?, &arguments("name")?, true),
    parents: &["mount"],
    is_setting: None,
    value: Some(Writing {
        reads: ReadsBack::Nothing,
        // The releases that fill `data` read the value, and some of them put it in `data_json` too.
        reads_otherwise: |values| (!values.get("data").is_unset()).then_some(ReadsBack::DependsOnRelease),
        as_stored: Writing::USUAL.as_stored,
        ..READ_BACK
    }),
    ..BY_PATH
};

/// It writes to any path, and so also over a secret. Most of what it writes is a setting.
pub const ENDPOINT: Applying = Applying {
    is_precious: false,
    abandons: Some(("disable_delete", "true")),
    value: Some(Writing { reads: ReadsBack::DependsOnRelease, ..READ_BACK }),
    ..BY_PATH
};

fn is_reading_off(values: &Node) -> bool {
    values.get("disable_read").as_plain() == Some("true")
}

/// At the API's own path of a versioned secret, the value stands under `data`.
fn without_envelope(values: &Node, text: &str) -> String {
    let body = Node::of(text);
    match body.member("data") {
        Some(data) if data.is_object() && values.text("path").is_some_and(|path| path.contains("/data/")) => {
            data.reveal().to_owned()
        }
        _ => text.to_owned(),
    }
}

/// What Vault answers for a version that is deleted or destroyed.
fn is_envelope_without_data(text: &str) -> bool {
    let body = Node::of(text);
    body.member("data").is_some_and(Node::is_null) && body.get("metadata").member("destroyed").is_some()
}

fn is_system_path(path: &str) -> bool {
    ["sys/", "auth/"].iter().any(|system| path.starts_with(system))
}

fn object(arguments: ArgumentLookup, mount: &str, name: &str, versioned: bool) -> Option<Named> {
    if mount.is_empty() && is_system_path(name) {
        return None;
    }
    let target = Target::new(&arguments("namespace").unwrap_or_default(), mount, name, versioned)?;
    Some(Named { id: target.api_path(), target: stores::Target::Vault(target) })
}
