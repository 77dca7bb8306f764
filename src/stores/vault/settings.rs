//! The arguments of the vault provider that say where it looks, and as whom.

use crate::stores::ProviderSetting;
use crate::stores::SettingRole::{Access, Default, File, Place};

pub(super) const SETTINGS: &[ProviderSetting] = &[
    ProviderSetting::new(Place, "address", &["VAULT_ADDR", "BAO_ADDR"]),
    ProviderSetting::new(Place, "namespace", &["VAULT_NAMESPACE", "BAO_NAMESPACE"]),
    ProviderSetting::new(Access, "token", &["VAULT_TOKEN"]),
    ProviderSetting::new(File, "ca_cert_file", &["VAULT_CACERT"]),
    ProviderSetting::new(File, "ca_cert_dir", &["VAULT_CAPATH"]),
    ProviderSetting::new(Default, "skip_tls_verify", &["VAULT_SKIP_VERIFY"]),
    ProviderSetting::new(File, "client_auth.0.cert_file", &["VAULT_CLIENT_CERT"]),
    ProviderSetting::new(File, "client_auth.0.key_file", &["VAULT_CLIENT_KEY"]),
    ProviderSetting::new(Access, "auth_login", &[]),
    ProviderSetting::new(Access, "auth_login_aws", &[]),
    ProviderSetting::new(Access, "auth_login_azure", &[]),
    ProviderSetting::new(Access, "auth_login_cert", &[]),
    ProviderSetting::new(Access, "auth_login_gcp", &[]),
    ProviderSetting::new(Access, "auth_login_jwt", &[]),
    ProviderSetting::new(Access, "auth_login_kerberos", &[]),
    ProviderSetting::new(Access, "auth_login_oci", &[]),
    ProviderSetting::new(Access, "auth_login_oidc", &[]),
    ProviderSetting::new(Access, "auth_login_radius", &[]),
    ProviderSetting::new(Access, "auth_login_token_file", &[]),
    ProviderSetting::new(Access, "auth_login_userpass", &[]),
];
