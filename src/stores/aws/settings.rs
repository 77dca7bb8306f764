//! The arguments of the aws provider that say where it looks, and as whom.

use crate::stores::ProviderSetting;
use crate::stores::SettingRole::{Access, Account, Default, File, Place};

pub(super) const SETTINGS: &[ProviderSetting] = &[
    ProviderSetting::new(Default, "region", &["AWS_REGION", "AWS_DEFAULT_REGION"]),
    ProviderSetting::new(Place, "profile", &["AWS_PROFILE"]),
    ProviderSetting::new(Account, "access_key", &["AWS_ACCESS_KEY_ID"]),
    ProviderSetting::new(Account, "secret_key", &["AWS_SECRET_ACCESS_KEY"]),
    ProviderSetting::new(Account, "token", &["AWS_SESSION_TOKEN"]),
    ProviderSetting::new(File, "shared_config_files.0", &["AWS_CONFIG_FILE"]),
    ProviderSetting::new(File, "shared_credentials_files.0", &["AWS_SHARED_CREDENTIALS_FILE"]),
    ProviderSetting::new(File, "custom_ca_bundle", &["AWS_CA_BUNDLE"]),
    ProviderSetting::new(Default, "use_fips_endpoint", &["AWS_USE_FIPS_ENDPOINT"]),
    ProviderSetting::new(Place, "assume_role_with_web_identity.0.role_arn", &["AWS_ROLE_ARN"]),
    ProviderSetting::new(
        File,
        "assume_role_with_web_identity.0.web_identity_token_file",
        &["AWS_WEB_IDENTITY_TOKEN_FILE"],
    ),
    ProviderSetting::new(Place, "assume_role.0.role_arn", &[]),
    ProviderSetting::new(Access, "assume_role.0.external_id", &[]),
    ProviderSetting::new(Access, "assume_role.0.session_name", &[]),
    ProviderSetting::new(Access, "assume_role.0.source_identity", &[]),
    ProviderSetting::new(Place, "assume_role.1.role_arn", &[]),
    ProviderSetting::new(Access, "assume_role.1.external_id", &[]),
    ProviderSetting::new(Access, "assume_role.1.session_name", &[]),
    ProviderSetting::new(Access, "assume_role.1.source_identity", &[]),
    ProviderSetting::new(Account, "assume_role.2", &[]),
    ProviderSetting::new(Default, "endpoints.0.secretsmanager", &["AWS_ENDPOINT_URL_SECRETS_MANAGER"]),
    ProviderSetting::new(Default, "endpoints.0.ssm", &["AWS_ENDPOINT_URL_SSM"]),
    ProviderSetting::new(Default, "endpoints.0.kms", &["AWS_ENDPOINT_URL_KMS"]),
    ProviderSetting::new(Default, "endpoints.0.sts", &["AWS_ENDPOINT_URL_STS"]),
];
