//! Certificates and credentials whose end the state itself records, and the places that hold them.

mod certificate;
mod holders;
mod issued;
mod types;

pub use certificate::Certificate;
pub use holders::{CertificateSearch, Holding, find_certificates, find_texts};
pub use issued::Issued;
pub use types::{ExpiringType, Renewal};
