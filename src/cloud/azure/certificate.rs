//! Signing in with a client certificate, which the provider takes as a PKCS #12 bundle.

use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use p12_keystore::{KeyStore, Pkcs12ImportPolicy};
use ring::digest::{SHA1_FOR_LEGACY_USE_ONLY, digest};
use serde_json::json;
use zeroize::Zeroizing;

use crate::cloud::doubt::{CheckResult, Unanswered};
use crate::cloud::{Environment, Secret, jwt};

/// `variable` holds the bundle in Base64, or the name of its file.
pub fn assertion(environment: &Environment, variable: &str, client: &str, token_url: &str) -> CheckResult<Secret> {
    let sign = || {
        let bundle = Zeroizing::new(match variable.ends_with("_PATH") {
            true => std::fs::read(environment.path(variable)?).ok()?,
            false => STANDARD.decode(environment.get(variable)?.split_whitespace().collect::<String>()).ok()?,
        });
        let password = environment.get("ARM_CLIENT_CERTIFICATE_PASSWORD").unwrap_or_default();
        let store = KeyStore::from_pkcs12(&bundle, password, Pkcs12ImportPolicy::Relaxed).ok()?;
        let (_, chain) = store.private_key_chain()?;
        // Entra ID finds the certificate by this thumbprint.
        let header = json!({"x5t": jwt::encoded(digest(&SHA1_FOR_LEGACY_USE_ONLY, chain.certs().first()?.as_der()))});
        let claims =
            json!({"aud": token_url, "iss": client, "sub": client, "jti": format!("{:032x}", fastrand::u128(..))});
        jwt::signed(header, claims, chain.key().as_der())
    };
    sign().ok_or_else(|| {
        Unanswered::new(
            format!("cannot use {variable}"),
            "give a .pfx bundle with an RSA key, and check ARM_CLIENT_CERTIFICATE_PASSWORD",
        )
    })
}
