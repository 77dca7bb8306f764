//! What the kubernetes provider does to a namespace or a Secret in an apply. A Secret has no versions, so no write can be undone.

use super::Target;
use crate::stores::{self, Applying, ArgumentLookup, Collision, Named, ReadsBack, ValueForm, Writing, text_of_base64};

pub const NAME_ARGUMENT: &str = "metadata.0.name";
pub const NAMESPACE_ARGUMENT: &str = "metadata.0.namespace";

pub const NAMESPACE: Applying = Applying {
    names: |arguments| Some(named(Target::of_namespace(&arguments(NAME_ARGUMENT)?)?)),
    is_often_empty: true,
    creates_unasked: true,
    ..Applying::USUAL
};

pub const SECRET: Applying = Applying {
    names: secret,
    parents: &["metadata"],
    creates_unasked: true,
    value: Some(Writing {
        form: ValueForm::Map,
        arguments: &["data", "binary_data"],
        write_only: "data_wo",
        write_only_version: "data_wo_revision",
        second_write_only_version: Some("binary_data_wo_revision"),
        reads_otherwise: |values| {
            let has_revision = |name| !matches!(values.get(name).as_plain(), None | Some("" | "0"));
            (has_revision("data_wo_revision") || has_revision("binary_data_wo_revision")).then_some(ReadsBack::Nothing)
        },
        as_stored: |_, argument, text| if argument == "binary_data" { text_of_base64(text) } else { text.to_owned() },
        // The API server takes the name from the start of the provider's user agent.
        is_own_writer: |_, writer| writer == "HashiCorp",
        ..Writing::USUAL
    }),
    ..Applying::USUAL
};

/// It writes some keys of a Secret that exists already.
pub const SOME_KEYS: Applying = Applying {
    names: secret,
    over_live: Collision::Overwrites,
    import_id: |_, _, _| Err(NO_IMPORT),
    value: Some(Writing {
        form: ValueForm::PartOfMap,
        arguments: &["data"],
        is_own_writer: |values, writer| writer == values.text("field_manager").unwrap_or("Terraform"),
        ..Writing::USUAL
    }),
    ..Applying::USUAL
};

pub const NO_IMPORT: &str = "the provider cannot import this type";

fn secret(arguments: ArgumentLookup) -> Option<Named> {
    Some(named(Target::of_secret(&arguments(NAMESPACE_ARGUMENT)?, &arguments(NAME_ARGUMENT)?)?))
}

fn named(target: Target) -> Named {
    let target = stores::Target::Kubernetes(target);
    Named { id: target.short_name(), target }
}
