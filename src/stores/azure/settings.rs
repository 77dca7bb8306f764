//! The arguments of the azurerm provider that say where it looks, and as whom.

use crate::stores::ProviderSetting;
use crate::stores::SettingRole::{Access, Default, File, Overwrites};

pub(super) const SETTINGS: &[ProviderSetting] = &[
    ProviderSetting::new(Default, "environment", &["ARM_ENVIRONMENT"]),
    ProviderSetting::new(Default, "metadata_host", &["ARM_METADATA_HOSTNAME"]),
    ProviderSetting::new(Default, "subscription_id", &["ARM_SUBSCRIPTION_ID"]),
    ProviderSetting::new(Default, "tenant_id", &["ARM_TENANT_ID"]),
    ProviderSetting::new(Access, "client_id", &["ARM_CLIENT_ID"]),
    ProviderSetting::new(Access, "client_secret", &["ARM_CLIENT_SECRET"]),
    ProviderSetting::new(Access, "client_certificate", &["ARM_CLIENT_CERTIFICATE"]),
    ProviderSetting::new(Access, "client_certificate_password", &["ARM_CLIENT_CERTIFICATE_PASSWORD"]),
    ProviderSetting::new(Access, "use_oidc", &["ARM_USE_OIDC"]),
    ProviderSetting::new(Access, "oidc_token", &["ARM_OIDC_TOKEN"]),
    ProviderSetting::new(Access, "oidc_request_url", &["ARM_OIDC_REQUEST_URL"]),
    ProviderSetting::new(Access, "oidc_request_token", &["ARM_OIDC_REQUEST_TOKEN"]),
    ProviderSetting::new(Access, "ado_pipeline_service_connection_id", &["ARM_ADO_PIPELINE_SERVICE_CONNECTION_ID"]),
    ProviderSetting::new(Access, "use_aks_workload_identity", &["ARM_USE_AKS_WORKLOAD_IDENTITY"]),
    ProviderSetting::new(File, "client_id_file_path", &["ARM_CLIENT_ID_FILE_PATH"]),
    ProviderSetting::new(File, "client_secret_file_path", &["ARM_CLIENT_SECRET_FILE_PATH"]),
    ProviderSetting::new(File, "client_certificate_path", &["ARM_CLIENT_CERTIFICATE_PATH"]),
    ProviderSetting::new(File, "oidc_token_file_path", &["ARM_OIDC_TOKEN_FILE_PATH"]),
    ProviderSetting::new(
        Overwrites,
        "features.0.skip_import_check_on_create_and_allow_overwriting_existing_resources",
        &[],
    ),
];
