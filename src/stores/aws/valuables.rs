//! The aws types outside the store whose delete loses a key or revokes a credential.

use crate::stores::Valuable;

const ACCESS_KEY: Valuable = Valuable::issued("access key", &["id"], "secret", &[]);
const SERVICE_PASSWORD: Valuable = Valuable::issued("password", &["id"], "service_password", &[]);
const AUTHORITY: Valuable = Valuable::key("CA", &["arn"]);
const PAYMENT_KEY: Valuable = Valuable::key("key", &["arn"]);
const KEY_STORE: Valuable = Valuable::container("key store", &["id"]);

pub(super) fn find(type_name: &str) -> Option<&'static Valuable> {
    match type_name {
        "aws_iam_access_key" => Some(&ACCESS_KEY),
        "aws_iam_service_specific_credential" => Some(&SERVICE_PASSWORD),
        "aws_acmpca_certificate_authority" => Some(&AUTHORITY),
        "aws_paymentcryptography_key" => Some(&PAYMENT_KEY),
        "aws_kms_custom_key_store" | "aws_cloudhsm_v2_cluster" => Some(&KEY_STORE),
        _ => None,
    }
}
