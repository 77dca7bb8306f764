//! Proving that we hold an RSA key, as Azure's certificates and Google's key files require.

use base64::Engine;
use base64::engine::general_purpose::URL_SAFE_NO_PAD;
use jiff::Timestamp;
use ring::rand::SystemRandom;
use ring::signature::{RSA_PKCS1_SHA256, RsaKeyPair};
use serde_json::Value;

use super::Secret;

const GOOD_FOR_SECONDS: i64 = 600;

/// `key` is in PKCS #8 or PKCS #1. `None` if it is no RSA key.
pub fn signed(mut header: Value, mut claims: Value, key: &[u8]) -> Option<Secret> {
    let key = RsaKeyPair::from_pkcs8(key).or_else(|_| RsaKeyPair::from_der(key)).ok()?;
    let now = Timestamp::now().as_second();
    (header["alg"], header["typ"]) = ("RS256".into(), "JWT".into());
    (claims["iat"], claims["exp"]) = (now.into(), (now + GOOD_FOR_SECONDS).into());
    let text = [header, claims].map(|part| encoded(part.to_string())).join(".");
    let mut signature = vec![0; key.public().modulus_len()];
    key.sign(&RSA_PKCS1_SHA256, &SystemRandom::new(), text.as_bytes(), &mut signature).ok()?;
    Some(Secret::new(format!("{text}.{}", encoded(signature))))
}

pub fn encoded(bytes: impl AsRef<[u8]>) -> String {
    URL_SAFE_NO_PAD.encode(bytes)
}
