//! The vault types outside the key-value engine whose delete loses a key, unmounts an engine or revokes a credential.

use crate::stores::Valuable;

// An `id` is only a path here, which a later object has too.
const TRANSIT_KEY: Valuable = Valuable::key("transit key", &["keys"]);
const KEY: Valuable = Valuable::key("key", &["key_id"]);
const AUTHORITY: Valuable = Valuable::key("CA", &["serial_number", "issuer_id", "key_id", "public_key"]);
const NAMESPACE: Valuable = Valuable::container("namespace", &["namespace_id"]);
const AUTH_MOUNT: Valuable = Valuable::container("auth mount", &["accessor"]);
const ENGINE: Valuable = Valuable::container("mount", &["accessor"]);
const SECRET_ID: Valuable = Valuable::issued("secret id", &[], "secret_id", &[]);
const TOKEN: Valuable = Valuable::issued("token", &["lease_started"], "client_token", &[]);

pub(super) fn find(type_name: &str) -> Option<&'static Valuable> {
    match type_name {
        "vault_transit_secret_backend_key" => Some(&TRANSIT_KEY),
        "vault_pki_secret_backend_key" | "vault_managed_keys" | "vault_keymgmt_key" | "vault_identity_oidc_key" => {
            Some(&KEY)
        }
        "vault_pki_secret_backend_root_cert"
        | "vault_pki_secret_backend_issuer"
        | "vault_pki_secret_backend_intermediate_cert_request"
        | "vault_ssh_secret_backend_ca" => Some(&AUTHORITY),
        "vault_namespace" => Some(&NAMESPACE),
        "vault_approle_auth_backend_role_secret_id" => Some(&SECRET_ID),
        "vault_token" => Some(&TOKEN),
        "vault_database_secrets_mount" => Some(&ENGINE),
        // Each of these mounts its own engine, and its delete unmounts that.
        _ if type_name.ends_with("_auth_backend") => Some(&AUTH_MOUNT),
        _ if type_name.ends_with("_secret_backend") => Some(&ENGINE),
        _ => None,
    }
}
