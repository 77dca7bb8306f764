//! HashiCorp Vault's and OpenBao's key-value engines, and the revocation of their certificates.

mod certificates;
mod credentials;
mod lookalikes;
mod mounts;
mod permissions;
mod requests;
mod secrets;
mod values;

use super::doubt::{CheckResult, Unanswered};
use super::http::{ClientCertificate, ErrorMeaning, TlsSettings};
use super::session::CheckSession;
use super::store_api::StoreApi;
use super::values::{ValueOrder, read_each};
use super::{Environment, Reply, StoreAnswers};
use crate::evidence::{Question, Search, ValueAnswer};
use crate::stores::Target;

pub struct Vault;

impl StoreApi for Vault {
    fn check(&self, session: &CheckSession, questions: &[&Question]) -> CheckResult<StoreAnswers> {
        let api = requests::Api::new(session)?;
        let mounts = mounts::Mounts::new(&api, questions);
        let secrets = secrets::Secrets::new(&api, &mounts);
        let answers = session.containers_first(questions, |question| match &question.target {
            Target::Vault(target) if target.name().is_empty() => mounts.status(target).map(Some),
            Target::Vault(target) => secrets.status(target),
            _ => Ok(None),
        });
        Ok(StoreAnswers { identity: credentials::hint(session.environment).unwrap_or_default(), answers })
    }

    fn values(&self, session: &CheckSession, orders: &[ValueOrder]) -> CheckResult<Vec<ValueAnswer>> {
        let api = requests::Api::new(session)?;
        let mounts = mounts::Mounts::new(&api, &[]);
        Ok(read_each(session.tally, orders, |order| match &order.asked.target {
            Target::Vault(secret) => values::history(&api, &mounts, secret, order),
            _ => Err(Unanswered::malformed().into()),
        }))
    }

    fn search(&self, session: &CheckSession, searches: &[&Search]) -> CheckResult<Vec<CheckResult<Vec<Target>>>> {
        Ok(lookalikes::mounts(&requests::Api::new(session)?, searches))
    }

    fn completed(&self, environment: Environment) -> Environment {
        credentials::with_openbao(environment)
    }

    fn settling_seconds(&self, _: &Target) -> u32 {
        1
    }

    fn identity_hint(&self, environment: &Environment) -> Option<String> {
        credentials::hint(environment)
    }

    fn own_hosts(&self) -> &'static [&'static str] {
        // The server is always the operator's own choice.
        &[]
    }

    fn tls_settings(&self) -> TlsSettings {
        TlsSettings {
            ca_certificates: &["VAULT_CACERT", "VAULT_CAPATH"],
            skip_verification: Some("VAULT_SKIP_VERIFY"),
            client_certificate: Some(ClientCertificate {
                certificate: "VAULT_CLIENT_CERT",
                key: "VAULT_CLIENT_KEY",
                both: "VAULT_CLIENT_CERT and VAULT_CLIENT_KEY",
            }),
        }
    }

    fn error_meaning(&self, reply: &Reply) -> Option<ErrorMeaning> {
        match reply.status {
            503 if reply.body.contains("is sealed") => Some(ErrorMeaning::Final),
            // A standby node does not know a new token yet.
            412 => Some(ErrorMeaning::Lagging),
            _ => None,
        }
    }
}
