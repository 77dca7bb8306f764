//! Which CA certificates each store's connections trust, and which client certificate they present.

use std::sync::Arc;

use rustls::crypto::CryptoProvider;
use rustls::pki_types::pem::PemObject;
use rustls::pki_types::{CertificateDer, PrivateKeyDer};
use rustls_native_certs::{load_certs_from_paths, load_native_certs};
use ureq::tls::{Certificate, ClientCert, PrivateKey, RootCerts, TlsConfig};

use super::TransportError;
use crate::cloud::{Environment, Secret};

/// The names of the environment variables by which a store's own tools set up TLS.
#[derive(Default)]
pub struct TlsSettings {
    /// The first that is set wins.
    pub ca_certificates: &'static [&'static str],
    pub skip_verification: Option<&'static str>,
    pub client_certificate: Option<ClientCertificate>,
}

pub struct ClientCertificate {
    pub certificate: &'static str,
    pub key: &'static str,
    /// How a message names the two.
    pub both: &'static str,
}

/// How to reach one server, where its settings come from a file or a program. The certificates and the key are in PEM.
pub struct ServerRoute {
    pub authority: Option<Secret>,
    pub skips_verification: bool,
    pub certificate_and_key: Option<(Secret, Secret)>,
    pub proxy: Option<Secret>,
}

pub fn of_route(route: &ServerRoute, environment: &Environment) -> Result<TlsConfig, TransportError> {
    let roots = match &route.authority {
        Some(pem) => {
            let found = certificates_in(pem).ok_or(TransportError::Setting("the server's CA certificate"))?;
            RootCerts::new_with_certs(&Vec::from_iter(found.iter().map(|der| Certificate::from_der(der).to_owned())))
        }
        None => roots(&[], environment)?,
    };
    let load = |(chain, key): &(Secret, Secret)| {
        certificate_with_key(chain, key).ok_or(TransportError::Setting("the client certificate and its key"))
    };
    let tls = TlsConfig::builder().unversioned_rustls_crypto_provider(Arc::new(provider())).root_certs(roots);
    let tls = tls.client_cert(route.certificate_and_key.as_ref().map(load).transpose()?);
    Ok(tls.disable_verification(route.skips_verification).build())
}

/// With no settings, nothing is read from disk: that is for plain HTTP.
pub fn settings(own: Option<TlsSettings>, environment: &Environment) -> Result<TlsConfig, TransportError> {
    let mut tls = TlsConfig::builder().unversioned_rustls_crypto_provider(Arc::new(provider()));
    if let Some(own) = own {
        tls = tls.root_certs(roots(own.ca_certificates, environment)?);
        tls = tls.disable_verification(own.skip_verification.is_some_and(|name| environment.is_on(name)));
        if let Some(variables) = own.client_certificate {
            tls = tls.client_cert(client_certificate(&variables, environment)?);
        }
    }
    Ok(tls.build())
}

#[allow(deprecated, reason = "ring has no post-quantum key exchange, but is far lighter to build than aws-lc")]
fn provider() -> CryptoProvider {
    rustls::crypto::ring::default_provider()
}

fn roots(own: &[&'static str], environment: &Environment) -> Result<RootCerts, TransportError> {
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
        Some(name) => Err(TransportError::Setting(name)),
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

fn client_certificate(
    variables: &ClientCertificate,
    environment: &Environment,
) -> Result<Option<ClientCert>, TransportError> {
    if environment.path(variables.certificate).is_none() {
        return Ok(None);
    }
    let load =
        || certificate_with_key(&environment.file(variables.certificate).ok()?, &environment.file(variables.key).ok()?);
    load().map(Some).ok_or(TransportError::Setting(variables.both))
}

fn certificates_in(pem: &str) -> Option<Vec<CertificateDer<'static>>> {
    let found: Vec<_> = CertificateDer::pem_slice_iter(pem.as_bytes()).collect::<Result<_, _>>().ok()?;
    (!found.is_empty()).then_some(found)
}

fn certificate_with_key(chain: &str, key: &str) -> Option<ClientCert> {
    let chain = certificates_in(chain)?;
    // ureq may panic on a pair that does not match.
    rustls::sign::CertifiedKey::from_der(
        chain.clone(),
        PrivateKeyDer::from_pem_slice(key.as_bytes()).ok()?,
        &provider(),
    )
    .ok()?;
    let chain: Vec<_> = chain.iter().map(|der| Certificate::from_der(der).to_owned()).collect();
    Some(ClientCert::new_with_certs(&chain, PrivateKey::from_pem(key.as_bytes()).ok()?))
}
