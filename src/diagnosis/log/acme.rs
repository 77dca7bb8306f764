//! The acme provider, whose certificates get a new id at each renewal.

pub const ID_ATTRIBUTE: &str = "certificate_url";

pub fn changed_id_hint(type_name: &str) -> Option<&'static str> {
    (type_name == "acme_certificate").then_some(
        "Refer to its `certificate_url` and not its `id` to avoid this. Never remove the certificate from the state: \
         it cannot be imported, and its private key is there.",
    )
}
