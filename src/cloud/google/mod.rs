//! Google Secret Manager and Cloud KMS.

mod credentials;
mod projects;
mod requests;
mod verdicts;

use super::doubt::CheckResult;
use super::http::{ErrorMeaning, TlsSettings};
use super::session::CheckSession;
use super::store_api::StoreApi;
use super::{Environment, Reply, StoreAnswers};
use crate::evidence::Question;
use crate::stores::Target;

pub struct Google;

impl StoreApi for Google {
    fn check(&self, session: &CheckSession, questions: &[&Question]) -> CheckResult<StoreAnswers> {
        let (identity, token) = credentials::obtain(session)?;
        let api = requests::Api { session, token };
        let ask = |question: &Question| match &question.target {
            Target::Google(target) => verdicts::status(&api, target, &question.versions).map(Some),
            _ => Ok(None),
        };
        let answers = projects::with_answers_by_id(session.answer_each(questions, ask), questions, ask);
        Ok(StoreAnswers { identity, answers })
    }

    fn completed(&self, environment: Environment) -> Environment {
        environment
    }

    fn settling_seconds(&self, _: &Target) -> u32 {
        1
    }

    fn identity_hint(&self, environment: &Environment) -> Option<String> {
        credentials::hint(environment)
    }

    fn own_hosts(&self) -> &'static [&'static str] {
        &[r"(cloudkms|iamcredentials|secretmanager|secretmanager\.[a-z0-9-]+\.rep)\.googleapis\.com"]
    }

    fn tls_settings(&self) -> TlsSettings {
        TlsSettings::default()
    }

    fn error_meaning(&self, _: &Reply) -> Option<ErrorMeaning> {
        None
    }
}
