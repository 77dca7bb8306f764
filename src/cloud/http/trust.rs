//! Which authorities each store's connections trust, and Vault's client certificate.

use std::sync::Arc;

use rustls::crypto::CryptoProvider;
use rustls::pki_types::pem::PemObject;
use rustls::pki_types::{CertificateDer, PrivateKeyDer};
use rustls_native_certs::{load_certs_from_paths, load_native_certs};
use ureq::tls::{Certificate, ClientCert, PrivateKey, RootCerts, TlsConfig};

use super::Fault;
use crate::cloud::Environment;
use crate::stores::Store;

/// With no store, nothing is read from disk: that is for plain HTTP.
pub fn settings(store: Option<Store>, environment: &Environment) -> Result<TlsConfig, Fault> {
    let mut tls = TlsConfig::builder().unversioned_rustls_crypto_provider(Arc::new(provider()));
    if let Some(store) = store {
        tls = tls.root_certs(roots(store, environment)?);
    }
    if store == Some(Store::Vault) {
        tls = tls.disable_verification(environment.is_on("VAULT_SKIP_VERIFY"));
        tls = tls.client_cert(client_certificate(environment)?);
    }
    Ok(tls.build())
}

#[allow(deprecated, reason = "ring has no post-quantum key exchange, but is far lighter to build than aws-lc")]
fn provider() -> CryptoProvider {
    rustls::crypto::ring::default_provider()
}

fn roots(store: Store, environment: &Environment) -> Result<RootCerts, Fault> {
    let own: &[_] = match store {
        Store::Aws => &["AWS_CA_BUNDLE"],
        Store::Vault => &["VAULT_CACERT", "VAULT_CAPATH"],
        Store::Azure | Store::Google => &[],
    };
    let general = ["SSL_CERT_FILE", "SSL_CERT_DIR"];
    let mut chosen: Vec<_> = general.into_iter().filter(|name| environment.path(name).is_some()).collect();
    if let Some((name, _)) = environment.first(own) {
        chosen = vec![name];
    }
    let found: Vec<_> = match chosen.first() {
        None => load_native_certs().certs.iter().map(|der| Certificate::from_der(der).to_owned()).collect(),
        Some(_) => chosen.iter().flat_map(|name| certificates(name, environment)).collect(),
    };
    match chosen.first() {
        _ if !found.is_empty() => Ok(RootCerts::new_with_certs(&found)),
        Some(name) => Err(Fault::Setting(name)),
        // A bare container has no roots of its own.
        None => Ok(RootCerts::WebPki),
    }
}

/// Those in the file, or the list of folders, that a variable names.
fn certificates(variable: &str, environment: &Environment) -> Vec<Certificate<'static>> {
    let paths = environment.path(variable).into_iter().flat_map(std::env::split_paths);
    let loaded = paths.flat_map(|path| {
        let (file, folder) = if path.is_dir() { (None, Some(&*path)) } else { (Some(&*path), None) };
        load_certs_from_paths(file, folder).certs
    });
    loaded.map(|der| Certificate::from_der(&der).to_owned()).collect()
}

fn client_certificate(environment: &Environment) -> Result<Option<ClientCert>, Fault> {
    let Some(path) = environment.path("VAULT_CLIENT_CERT") else { return Ok(None) };
    let load = || {
        let chain: Vec<_> = CertificateDer::pem_file_iter(path).ok()?.collect::<Result<_, _>>().ok()?;
        let pem = environment.file("VAULT_CLIENT_KEY").ok()?;
        let key = PrivateKeyDer::from_pem_slice(pem.as_bytes()).ok()?;
        // ureq may panic on a pair that does not match.
        rustls::sign::CertifiedKey::from_der(chain.clone(), key, &provider()).ok()?;
        let chain: Vec<_> = chain.iter().map(|der| Certificate::from_der(der).to_owned()).collect();
        Some(ClientCert::new_with_certs(&chain, PrivateKey::from_pem(pem.as_bytes()).ok()?))
    };
    load().map(Some).ok_or(Fault::Setting("VAULT_CLIENT_CERT and VAULT_CLIENT_KEY"))
}
