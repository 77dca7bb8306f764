//! Google Secret Manager and Cloud KMS.

mod credentials;
mod projects;
mod requests;
mod values;
mod verdicts;

use super::doubt::{CheckResult, Unanswered};
use super::http::TlsSettings;
use super::session::CheckSession;
use super::store_api::StoreApi;
use super::values::{ValueOrder, read_each};
use super::{Environment, StoreAnswers};
use crate::evidence::{Question, ValueAnswer};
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

    fn values(&self, session: &CheckSession, orders: &[ValueOrder]) -> CheckResult<Vec<ValueAnswer>> {
        let api = requests::Api { session, token: credentials::obtain(session)?.1 };
        Ok(read_each(session.tally, orders, |order| match &order.asked.target {
            Target::Google(secret) => values::history(&api, secret, order),
            _ => Err(Unanswered::malformed().into()),
        }))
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
}
