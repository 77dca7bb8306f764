//! The vault types that get a certificate from a PKI engine.

use super::Target;
use crate::state::Node;
use crate::stores;
use crate::stores::expiring::{ExpiringType, Renewal};

const LEAF: ExpiringType = ExpiringType {
    certificate: Some("/certificate"),
    end: Some("/expiration"),
    renewal: |attributes| {
        if attributes.get("auto_renew").as_plain() != Some("true") {
            return Renewal::Terraform { margin: None };
        }
        Renewal::with_margin(attributes, "min_seconds_remaining", 1, 604_800)
    },
    record,
    ..ExpiringType::CERTIFICATE
};

/// A replacement would delete the CA's key, so it is never advised.
const ROOT: ExpiringType = ExpiringType {
    certificate: Some("/certificate"),
    renewal: |_| Renewal::ByHand("add a new CA beside it, and move its users to that one. Do not replace it"),
    ..ExpiringType::CERTIFICATE
};

const INTERMEDIATE: ExpiringType = ExpiringType {
    renewal: |_| Renewal::ByHand("sign a new intermediate CA, and issue its certificates again"),
    record,
    ..ROOT
};

pub(super) fn find(type_name: &str) -> Option<&'static ExpiringType> {
    match type_name {
        "vault_pki_secret_backend_cert" | "vault_pki_secret_backend_sign" => Some(&LEAF),
        "vault_pki_secret_backend_root_cert" => Some(&ROOT),
        "vault_pki_secret_backend_root_sign_intermediate" => Some(&INTERMEDIATE),
        _ => None,
    }
}

fn record(attributes: &Node) -> Option<stores::Target> {
    let serial = attributes.text("serial_number").or(attributes.text("serial"))?;
    let (namespace, name) = (attributes.text("namespace").unwrap_or_default(), format!("cert/{serial}"));
    let target = Target::new(namespace, attributes.text("backend")?, &name, false)?;
    target.certificate_serial()?;
    Some(stores::Target::Vault(target))
}
