//! Every rule, each in a file of its own. To add one, write its file and list it here.

mod adopted_value;

mod configured_successor;
mod deployed_reference;
mod disabled_on_purpose;
mod enforced_value;
mod foreign_object;
mod hard_coded;
mod ignored_change;
mod imported_value;
mod key_in_use;
mod last_copy;
mod live_object;
mod lost_key;
mod maybe_ahead;
mod meant_deletion;
mod no_supplier;
mod not_updated;
mod old_name;
mod old_parent;
mod other_server;
mod parent_source;
mod pending_value;
mod provider_effect;
mod recovery;
mod retired_version;
mod successor;
mod tainted;
mod unconfirmed_server;
mod undeclared;
mod unknown_successor;
mod unmanaged_container;
mod unproven_deletion;
mod unseen_value;

mod aws {
    pub mod current_label;
}

mod azure {
    pub mod awaited_recovery;
    pub mod name_case;
    pub mod other_subscription;
    pub mod recovered_vault;
    pub mod version_dates;
}

mod vault {
    pub mod moved_mount;
}

use super::rule::Rule;

/// The order changes no decision. Between two predictions of the same harm, the earlier rule gives the words.
pub const RULES: &[Rule] = &[
    enforced_value::RULE,
    unseen_value::RULE,
    adopted_value::RULE,
    imported_value::RULE,
    pending_value::RULE,
    old_parent::RULE,
    parent_source::RULE,
    old_name::RULE,
    successor::RULE,
    configured_successor::RULE,
    last_copy::RULE,
    tainted::RULE,
    retired_version::RULE,
    live_object::RULE,
    unproven_deletion::RULE,
    unconfirmed_server::RULE,
    other_server::RULE,
    unmanaged_container::RULE,
    unknown_successor::RULE,
    undeclared::RULE,
    key_in_use::RULE,
    foreign_object::RULE,
    recovery::RULE,
    meant_deletion::RULE,
    aws::current_label::RULE,
    azure::name_case::RULE,
    azure::version_dates::RULE,
    azure::awaited_recovery::RULE,
    azure::other_subscription::RULE,
    azure::recovered_vault::RULE,
    vault::moved_mount::RULE,
    provider_effect::RULE,
    ignored_change::RULE,
    hard_coded::RULE,
    no_supplier::RULE,
    maybe_ahead::RULE,
    lost_key::RULE,
    disabled_on_purpose::RULE,
    deployed_reference::RULE,
];
