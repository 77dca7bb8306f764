//! The arguments of the kubernetes provider that say which cluster it reaches, and as whom.

use crate::stores::ProviderSetting;
use crate::stores::SettingRole::{Access, Default, Place, PlaceFile, Program};

pub(super) const SETTINGS: &[ProviderSetting] = &[
    ProviderSetting::new(Place, "host", &["KUBE_HOST"]),
    ProviderSetting::new(PlaceFile, "config_path", &["KUBE_CONFIG_PATH"]),
    ProviderSetting::new(PlaceFile, "config_paths.*", &["KUBE_CONFIG_PATHS"]),
    ProviderSetting::new(Place, "config_context", &["KUBE_CTX"]),
    ProviderSetting::new(Place, "config_context_cluster", &["KUBE_CTX_CLUSTER"]),
    ProviderSetting::new(Access, "config_context_auth_info", &["KUBE_CTX_AUTH_INFO"]),
    ProviderSetting::new(Access, "token", &["KUBE_TOKEN"]),
    ProviderSetting::new(Access, "username", &["KUBE_USER"]),
    ProviderSetting::new(Access, "password", &["KUBE_PASSWORD"]),
    ProviderSetting::new(Access, "client_certificate", &["KUBE_CLIENT_CERT_DATA"]),
    ProviderSetting::new(Access, "client_key", &["KUBE_CLIENT_KEY_DATA"]),
    ProviderSetting::new(Default, "cluster_ca_certificate", &["KUBE_CLUSTER_CA_CERT_DATA"]),
    ProviderSetting::new(Default, "insecure", &["KUBE_INSECURE"]),
    ProviderSetting::new(Access, "proxy_url", &["KUBE_PROXY_URL"]),
    ProviderSetting::new(Program, "exec.0.command", &[]),
    ProviderSetting::new(Program, "exec.0.api_version", &[]),
    ProviderSetting::new(Program, "exec.0.args.*", &[]),
    ProviderSetting::new(Program, "exec.0.env.*", &[]),
];
