//! Credentials and live checks. A check reads metadata only, and whatever goes wrong is `Status::Unknown`.

mod aws;
mod azure;
mod google;
mod kubernetes;
mod vault;

mod doubt;
mod environment;
mod gitlab;
mod hcp;
mod http;
mod jwt;
mod memo;
mod program;
mod registry;
mod rounds;
mod searches;
mod session;
mod store_api;
mod values;

pub use environment::Environment;
pub use gitlab::GitLabState;
pub use hcp::{HcpDetails, HcpVariable, HcpWorkspace};
pub use http::{Reply, Request, Transport, TransportError};
pub use registry::AzureClient;
pub use rounds::{FirstLook, check, check_through};
pub use searches::search;
pub use values::read_values;

use crate::evidence::{Answer, Question};
use crate::stores::{Store, Target};
use registry::api_of;

type Secret = zeroize::Zeroizing<String>;

/// What one store said, and to whom.
struct StoreAnswers {
    identity: String,
    answers: Vec<Answer>,
}

/// Who each store would be asked as. It sends no request and runs no program.
pub fn identity_hints(stores: &[Store], environment: &Environment) -> Vec<String> {
    stores
        .iter()
        .map(|&store| {
            let environment = api_of(store).completed(environment.clone());
            api_of(store).identity_hint(&environment).unwrap_or_else(|| format!("no {store} credentials"))
        })
        .collect()
}
