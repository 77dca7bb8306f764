//! The google types outside the store whose delete loses a key or a secret, or revokes a credential.

use super::applying::ABANDONS;
use crate::stores::Valuable;

const PROJECT: Valuable = Valuable { abandons: ABANDONS, ..Valuable::container("project", &["number"]) };
const AUTHORITY: Valuable = Valuable { abandons: ABANDONS, ..Valuable::key("CA", &["id", "create_time"]) };
const PARAMETER: Valuable = Valuable { abandons: ABANDONS, ..Valuable::container("parameter", &["id", "create_time"]) };
const ACCOUNT_KEY: Valuable =
    Valuable { abandons: ABANDONS, ..Valuable::issued("service account key", &["id"], "private_key", &["keepers"]) };
const HMAC_KEY: Valuable =
    Valuable { abandons: ABANDONS, ..Valuable::issued("access key", &["access_id"], "secret", &[]) };
const API_KEY: Valuable = Valuable { abandons: ABANDONS, ..Valuable::issued("API key", &["uid"], "key_string", &[]) };

pub(super) fn find(type_name: &str) -> Option<&'static Valuable> {
    match type_name {
        "google_project" => Some(&PROJECT),
        "google_privateca_certificate_authority" => Some(&AUTHORITY),
        "google_parameter_manager_parameter_version" | "google_parameter_manager_regional_parameter_version" => {
            Some(&PARAMETER)
        }
        "google_service_account_key" => Some(&ACCOUNT_KEY),
        "google_storage_hmac_key" => Some(&HMAC_KEY),
        "google_apikeys_key" => Some(&API_KEY),
        _ => None,
    }
}
