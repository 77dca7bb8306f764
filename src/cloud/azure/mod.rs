//! Azure Key Vault and Managed HSM.

mod arm;
mod credentials;
mod objects;
mod requests;
mod vaults;

use super::doubt::{CheckResult, Unanswered};
use super::http::{ErrorMeaning, TlsSettings};
use super::session::CheckSession;
use super::store_api::StoreApi;
use super::{Environment, Reply, StoreAnswers};
use crate::evidence::Question;
use crate::stores::Target;

pub struct Azure;

impl StoreApi for Azure {
    fn check(&self, session: &CheckSession, questions: &[&Question]) -> CheckResult<StoreAnswers> {
        let login = credentials::Login::new(session)?;
        let api = requests::Api::new(session, &login)?;
        let (arm, objects) = (arm::Arm::new(&api, session.environment, questions), objects::Objects::new(&api));
        let answers = session.containers_first(questions, |question| match &question.target {
            Target::Azure(target) if target.cloud() != login.cloud => Err(Unanswered::new(
                "it is in another of Azure's clouds",
                format!("set ARM_ENVIRONMENT (public, usgovernment or china) and credentials for {}", target.host()),
            )),
            Target::Azure(target) => match target.item() {
                Some((collection, name)) => objects.status(target, collection, name).map(Some),
                None => vaults::status(&api, &arm, target, question).map(Some),
            },
            _ => Ok(None),
        });
        Ok(StoreAnswers { identity: credentials::hint(session.environment).unwrap_or_default(), answers })
    }

    fn identity_hint(&self, environment: &Environment) -> Option<String> {
        credentials::hint(environment)
    }

    fn own_hosts(&self) -> &'static [&'static str] {
        &[
            r"login\.(microsoftonline\.(com|us)|chinacloudapi\.cn)",
            r"management\.(azure\.com|usgovcloudapi\.net|chinacloudapi\.cn)",
            r"[a-z0-9-]+\.(vault|managedhsm)\.(azure\.(net|cn)|usgovcloudapi\.net)",
        ]
    }

    fn tls_settings(&self) -> TlsSettings {
        TlsSettings::default()
    }

    fn error_meaning(&self, _: &Reply) -> Option<ErrorMeaning> {
        None
    }
}
