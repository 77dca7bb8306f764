//! The resource types that make a certificate or a credential with an end date.

use jiff::SignedDuration;

use crate::state::Node;
use crate::stores::{Store, Target};

/// Each attribute is a JSON pointer.
pub struct ExpiringType {
    pub noun: &'static str,
    /// Its own certificate, in PEM or as base64 of DER.
    pub certificate: Option<&'static str>,
    /// The end, in RFC 3339 or in seconds since 1970. The certificate's own date comes first.
    pub end: Option<&'static str>,
    /// What its users hold in place of a certificate: an id, or the password.
    pub held_as: Option<&'static str>,
    pub renewal: fn(&Node) -> Renewal,
    /// Where its store records whether it is revoked.
    pub record: fn(&Node) -> Option<Target>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Renewal {
    /// A replacement issues a new one. So does a plain apply, once less than `margin` is left.
    Terraform { margin: Option<SignedDuration> },
    /// What the operator must do.
    ByHand(&'static str),
    /// It was issued elsewhere, and the instance only uploads it.
    Upload,
}

impl ExpiringType {
    pub(in crate::stores) const CERTIFICATE: Self = Self {
        noun: "certificate",
        certificate: None,
        end: None,
        held_as: None,
        renewal: |_| Renewal::Terraform { margin: None },
        record: |_| None,
    };

    pub fn of(type_name: &str) -> Option<&'static Self> {
        match type_name {
            "tls_self_signed_cert" | "tls_locally_signed_cert" => Some(&TLS),
            "acme_certificate" => Some(&ACME),
            "azuread_application_password" | "azuread_service_principal_password" => Some(&ENTRA_PASSWORD),
            "azuread_application" => Some(&ENTRA_APPLICATION),
            "azuread_application_certificate" | "azuread_service_principal_certificate" => Some(&ENTRA_CERTIFICATE),
            _ => Store::of_type(type_name)?.expiring_type(type_name),
        }
    }
}

impl Renewal {
    /// The margin is an argument that counts units of so many seconds. A negative one turns the renewal off.
    pub(in crate::stores) fn with_margin(attributes: &Node, argument: &str, unit: i64, default: i64) -> Self {
        let number = attributes.get(argument).as_plain().and_then(|text| text.parse().ok()).unwrap_or(default);
        Self::Terraform { margin: (number >= 0).then(|| SignedDuration::from_secs(number.saturating_mul(unit))) }
    }
}

const TLS: ExpiringType = ExpiringType {
    certificate: Some("/cert_pem"),
    end: Some("/validity_end_time"),
    renewal: |attributes| Renewal::with_margin(attributes, "early_renewal_hours", 3_600, 0),
    ..ExpiringType::CERTIFICATE
};

const ACME: ExpiringType = ExpiringType {
    certificate: Some("/certificate_pem"),
    end: Some("/certificate_not_after"),
    renewal: |attributes| {
        // A dynamic margin is a share of the lifetime, so only the end itself is sure to lie within it.
        if attributes.get("min_days_dynamic").as_plain() == Some("true") {
            return Renewal::Terraform { margin: Some(SignedDuration::ZERO) };
        }
        Renewal::with_margin(attributes, "min_days_remaining", 86_400, 30)
    },
    ..ExpiringType::CERTIFICATE
};

const ENTRA_PASSWORD: ExpiringType = ExpiringType {
    noun: "client secret",
    end: Some("/end_date"),
    held_as: Some("/value"),
    renewal: |_| Renewal::ByHand("make a new client secret with a later `end_date`, and give it to all its users"),
    ..ExpiringType::CERTIFICATE
};

const ENTRA_APPLICATION: ExpiringType =
    ExpiringType { end: Some("/password/0/end_date"), held_as: Some("/password/0/value"), ..ENTRA_PASSWORD };

/// Its `end_date` may lie before the certificate's own, and the search finds the certificate anyway.
const ENTRA_CERTIFICATE: ExpiringType = ExpiringType {
    noun: "certificate credential",
    end: Some("/end_date"),
    renewal: |_| Renewal::ByHand("give it a certificate and an `end_date` that last longer"),
    ..ExpiringType::CERTIFICATE
};
