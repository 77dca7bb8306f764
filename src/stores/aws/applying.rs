//! What the aws provider does to a secret, a parameter or a key in an apply.

use super::Service;
use super::spelling::in_region;
use crate::state::Node;
use crate::stores::applying::NO_ID;
use crate::stores::{Applying, ArgumentLookup, Collision, Named, ReadsBack, Sends, Writing, text_of_base64};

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
        write_only: "secret_string_wo",
        write_only_version: "secret_string_wo_version",
        reads: ReadsBack::OwnVersion,
        own_version_prefix: Some("terraform-"),
        as_stored: |_, argument, text| if argument == "secret_binary" { text_of_base64(text) } else { text.to_owned() },
        ..Writing::USUAL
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
        sends: Sends::UnlessOnly(&["tags", "tags_all", "overwrite"]),
        is_plain: is_plain_parameter,
        ..Writing::USUAL
    }),
    ..Applying::USUAL
};

pub const KEY: Applying = Applying { switch: Some(("is_enabled", "true")), is_named_by_store: true, ..Applying::USUAL };

/// A replica or an external key has another name for the same switch.
pub const OTHER_KEY: Applying = Applying { switch: Some(("enabled", "true")), ..KEY };

pub const ALIAS: Applying = Applying {
    names: |arguments| {
        let id = arguments("name")?;
        let target = in_region(id.strip_prefix("alias/")?, Service::Alias, &arguments("region")?)?.target;
        Some(Named { target, id })
    },
    pointers: &["target_key_id"],
    ..Applying::REPLACEABLE
};

pub(super) fn is_plain_parameter(values: &Node) -> bool {
    matches!(values.text("type"), Some("String" | "StringList"))
}

fn object(arguments: ArgumentLookup, argument: &str, service: Service) -> Option<Named> {
    let id = arguments(argument)?;
    Some(Named { target: in_region(&id, service, &arguments("region").unwrap_or_default())?.target, id })
}
