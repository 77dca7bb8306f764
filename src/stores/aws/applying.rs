//! What the aws provider does to a secret, a parameter or a key in an apply.

use super::Service;
use super::spelling::in_region;
use crate::stores::applying::NO_ID;
use crate::stores::{Applying, ArgumentLookup, Collision, Named, ReadsBack, Writing};

pub const SECRET: Applying = Applying {
    names: |arguments| object(arguments, "name", Service::Secret),
    import_id: |_, found, _| found.unique_id.map(str::to_owned).ok_or(NO_ID),
    ..Applying::USUAL
};

pub const VERSION: Applying = Applying {
    names: |arguments| object(arguments, "secret_id", Service::Secret),
    parents: &["secret_id"],
    over_live: Collision::Overwrites,
    import_id: |named, found, _| {
        Ok(format!("{}|{}", found.unique_id.unwrap_or(&named.id), found.version.ok_or(NO_ID)?))
    },
    value: Some(Writing {
        arguments: &["secret_string", "secret_binary"],
        write_only_version: "secret_string_wo_version",
        reads: ReadsBack::OwnVersion,
        on_every_update: false,
        own_version_prefix: Some("terraform-"),
    }),
    current_label: Some(("version_stages", "AWSCURRENT")),
    ..Applying::USUAL
};

pub const PARAMETER: Applying = Applying {
    // The ephemeral resource takes only `arn`.
    names: |arguments| ["name", "arn"].iter().find_map(|argument| object(arguments, argument, Service::Parameter)),
    over_live: Collision::OverwritesIf("overwrite"),
    value: Some(Writing {
        arguments: &["value", "insecure_value"],
        write_only_version: "value_wo_version",
        reads: ReadsBack::Newest,
        on_every_update: false,
        own_version_prefix: None,
    }),
    ..Applying::USUAL
};

pub const KEY: Applying = Applying { switch: Some(("is_enabled", "true")), ..Applying::USUAL };

/// A replica or an external key has another name for the same switch.
pub const OTHER_KEY: Applying = Applying { switch: Some(("enabled", "true")), ..Applying::USUAL };

pub const ALIAS: Applying = Applying {
    names: |arguments| {
        let id = arguments("name")?;
        let target = in_region(id.strip_prefix("alias/")?, Service::Alias, &arguments("region")?)?.target;
        Some(Named { target, id })
    },
    ..Applying::REPLACEABLE
};

fn object(arguments: ArgumentLookup, argument: &str, service: Service) -> Option<Named> {
    let id = arguments(argument)?;
    Some(Named { target: in_region(&id, service, &arguments("region").unwrap_or_default())?.target, id })
}
