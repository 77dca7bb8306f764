//! The arguments of the google provider that say where it looks, and as whom.

use crate::stores::ProviderSetting;
use crate::stores::SettingRole::{Access, Default, Place};

pub(super) const SETTINGS: &[ProviderSetting] = &[
    ProviderSetting::new(
        Default,
        "project",
        &["GOOGLE_PROJECT", "GOOGLE_CLOUD_PROJECT", "GCLOUD_PROJECT", "CLOUDSDK_CORE_PROJECT"],
    ),
    ProviderSetting::new(Access, "access_token", &["GOOGLE_OAUTH_ACCESS_TOKEN"]),
    ProviderSetting::new(Access, "credentials", &["GOOGLE_CREDENTIALS"]),
    ProviderSetting::new(Place, "impersonate_service_account", &["GOOGLE_IMPERSONATE_SERVICE_ACCOUNT"]),
    ProviderSetting::new(Access, "impersonate_service_account_delegates.*", &[]),
    ProviderSetting::new(Default, "billing_project", &["GOOGLE_BILLING_PROJECT"]),
    ProviderSetting::new(Default, "user_project_override", &["USER_PROJECT_OVERRIDE"]),
    ProviderSetting::new(Default, "secret_manager_custom_endpoint", &["GOOGLE_SECRET_MANAGER_CUSTOM_ENDPOINT"]),
    ProviderSetting::new(
        Default,
        "secret_manager_regional_custom_endpoint",
        &["GOOGLE_SECRET_MANAGER_REGIONAL_CUSTOM_ENDPOINT"],
    ),
    ProviderSetting::new(Default, "kms_custom_endpoint", &["GOOGLE_KMS_CUSTOM_ENDPOINT"]),
    ProviderSetting::new(Default, "iam_credentials_custom_endpoint", &["GOOGLE_IAM_CREDENTIALS_CUSTOM_ENDPOINT"]),
];
