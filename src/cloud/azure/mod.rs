//! Azure Key Vault and Managed HSM.

mod arm;
mod backend_client;
mod certificate;
mod credentials;
mod objects;
mod requests;
mod values;
mod vaults;

use rayon::prelude::*;

pub use backend_client::AzureClient;

use super::doubt::{CheckResult, Unanswered};
use super::http::TlsSettings;
use super::session::CheckSession;
use super::store_api::StoreApi;
use super::values::{ValueOrder, read_each};
use super::{Environment, StoreAnswers};
use crate::evidence::{Question, Search, ValueAnswer};
use crate::stores::Target;

pub struct Azure;

impl StoreApi for Azure {
    fn check(&self, session: &CheckSession, questions: &[&Question]) -> CheckResult<StoreAnswers> {
        let login = credentials::Login::new(session)?;
        let api = requests::Api::new(session, &login)?;
        let (arm, objects) = (arm::Arm::new(&api, session.environment, questions), objects::Objects::new(&api));
        let answers = session.containers_first(questions, |question| {
            let Target::Azure(named) = &question.target else { return Ok(None) };
            if named.cloud() != login.cloud && !question.is_cloud_assumed {
                let next_step = format!("set ARM_ENVIRONMENT and credentials for {}", named.host());
                return Err(Unanswered::new("it is in another of Azure's clouds", next_step));
            }
            let target = &named.in_cloud(login.cloud);
            match target.item() {
                Some((collection, name)) => objects.status(target, collection, name, question.held_by).map(Some),
                None => vaults::status(&api, &arm, target, question).map(Some),
            }
        });
        Ok(StoreAnswers { identity: credentials::hint(session.environment).unwrap_or_default(), answers })
    }

    fn values(&self, session: &CheckSession, orders: &[ValueOrder]) -> CheckResult<Vec<ValueAnswer>> {
        let login = credentials::Login::new(session)?;
        let api = requests::Api::new(session, &login)?;
        Ok(read_each(session.tally, orders, |order| match &order.asked.target {
            Target::Azure(secret) => values::history(&api, &secret.in_cloud(login.cloud), order),
            _ => Err(Unanswered::malformed().into()),
        }))
    }

    fn search(&self, session: &CheckSession, searches: &[&Search]) -> CheckResult<Vec<CheckResult<Vec<Target>>>> {
        let login = credentials::Login::new(session)?;
        let api = requests::Api::new(session, &login)?;
        let answer = |search: &&Search| match search {
            Search::InGroup(id) => Ok(vaults::in_group(&api, id)?.into_iter().map(Target::Azure).collect()),
            _ => Err(Unanswered::no_search()),
        };
        Ok(searches.par_iter().map(answer).collect())
    }

    fn settling_seconds(&self, target: &Target) -> u32 {
        // A vault's name stays reserved throughout, and that is checked. Its contents have no such proof.
        if target.container().is_some() { 30 } else { 1 }
    }

    fn identity_hint(&self, environment: &Environment) -> Option<String> {
        credentials::hint(environment)
    }

    fn own_hosts(&self) -> &'static [&'static str] {
        &[
            r"login\.(microsoftonline\.(com|us)|chinacloudapi\.cn|sovcloud-identity\.fr)",
            r"management\.(azure\.com|usgovcloudapi\.net|chinacloudapi\.cn|sovcloud-api\.fr)",
            r"[a-z0-9-]+\.(vault|managedhsm)\.(azure\.(net|cn)|usgovcloudapi\.net|sovcloud-api\.fr)",
        ]
    }

    fn tls_settings(&self) -> TlsSettings {
        TlsSettings::default()
    }
}
