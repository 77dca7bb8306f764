//! Real certificates, and the instances that have them.

use jiff::tz::TimeZone;
use jiff::{SignedDuration, Timestamp};
use rcgen::{CertificateParams, DnType, KeyPair};
use serde_json::json;

use super::{Item, item};

pub const ISSUED: &str = "vault_pki_secret_backend_cert.web";
pub const SERIAL: &str = "1a:2b:3c:4d:5e";

/// Midnight, so many days from today.
pub fn in_days(days: i64) -> Timestamp {
    Timestamp::from_second(Timestamp::now().as_second() / 86_400 * 86_400).unwrap()
        + SignedDuration::from_hours(24 * days)
}

/// In PEM.
pub fn certificate(name: &str, days: i64) -> String {
    let (mut parameters, end) = (CertificateParams::default(), TimeZone::UTC.to_datetime(in_days(days)));
    parameters.distinguished_name.push(DnType::CommonName, name);
    parameters.serial_number = Some(vec![0x1a, 0x2b, 0x3c, 0x4d, 0x5e].into());
    parameters.not_after = rcgen::date_time_ymd(end.year().into(), end.month() as u8, end.day() as u8);
    parameters.self_signed(&KeyPair::generate().unwrap()).unwrap().pem()
}

pub fn issued_by_vault(pem: &str) -> Item {
    item(
        ISSUED,
        json!({"id": "pki/web/shop", "backend": "pki", "serial_number": SERIAL, "certificate": pem, "private_key": "$PASSWORD"}),
    )
}
