//! What the vault provider does to a mount or a secret in an apply. Vault has no "already exists" for a secret.

use super::Target;
use crate::stores::{self, Applying, ArgumentLookup, Collision, Named, ReadsBack, Writing};

pub const MOUNT: Applying =
    Applying { names: |arguments| object(arguments, &arguments("path")?, "", false), ..Applying::USUAL };

const READ_BACK: Writing = Writing {
    arguments: &["data_json"],
    write_only_version: "data_json_wo_version",
    reads: ReadsBack::Newest,
    on_every_update: true,
    own_version_prefix: None,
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
    value: Some(Writing { reads: ReadsBack::Nothing, ..READ_BACK }),
    ..BY_PATH
};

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
