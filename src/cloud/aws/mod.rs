//! AWS Secrets Manager, SSM Parameter Store and KMS.

mod credentials;
mod keys;
mod lookalikes;
mod parameters;
mod profile;
mod requests;
mod secrets;
mod values;

use super::doubt::{CheckResult, Unanswered};
use super::http::{ErrorMeaning, TlsSettings};
use super::session::{CheckSession, answer};
use super::store_api::StoreApi;
use super::values::{ValueOrder, read_each};
use super::{Environment, Reply, StoreAnswers};
use crate::evidence::{Question, Search, ValueAnswer};
use crate::stores::Target;
use crate::stores::aws::Service;

pub struct Aws;

impl StoreApi for Aws {
    fn check(&self, session: &CheckSession, questions: &[&Question]) -> CheckResult<StoreAnswers> {
        let targets: Vec<_> = questions
            .iter()
            .filter_map(|question| if let Target::Aws(target) = &question.target { Some(target) } else { None })
            .collect();
        let mut api = requests::Api::new(session, &targets)?;
        let declared =
            questions.iter().zip(&targets).filter(|(question, _)| question.is_declared && question.held_by.is_none());
        api.only_declared.extend(declared.map(|(_, &target)| target.clone()));
        let (parameters, keys) = (parameters::Parameters::new(&api, &targets), keys::Keys::new(&api));
        let mut answers = session.answer_each(questions, |question| {
            let Target::Aws(target) = &question.target else { return Ok(None) };
            let status = match target.service() {
                Service::Secret => secrets::status(&api, target, question),
                Service::Parameter => parameters.status(target),
                Service::Key | Service::Alias => keys.status(target),
            };
            status.map(Some)
        });
        let unasked = keys.behind_aliases().filter(|(key, _)| questions.iter().all(|question| question.target != *key));
        answers.extend(unasked.map(|(key, status)| answer(key, status)));
        Ok(StoreAnswers { identity: credentials::hint(session.environment).unwrap_or_default(), answers })
    }

    fn values(&self, session: &CheckSession, orders: &[ValueOrder]) -> CheckResult<Vec<ValueAnswer>> {
        let named = |order: &ValueOrder<'_>| {
            if let Target::Aws(target) = &order.asked.target { Some(target.clone()) } else { None }
        };
        let targets: Vec<_> = orders.iter().filter_map(named).collect();
        let api = requests::Api::new(session, &Vec::from_iter(&targets))?;
        Ok(read_each(session.tally, orders, |order| match named(&order) {
            Some(target) if target.service() == Service::Secret => values::of_secret(&api, &target, order),
            Some(target) if target.service() == Service::Parameter => values::of_parameter(&api, &target, order),
            _ => Err(Unanswered::malformed().into()),
        }))
    }

    fn search(&self, session: &CheckSession, searches: &[&Search]) -> CheckResult<Vec<CheckResult<Vec<Target>>>> {
        lookalikes::keys(session, searches)
    }

    fn settling_seconds(&self, _: &Target) -> u32 {
        1
    }

    fn identity_hint(&self, environment: &Environment) -> Option<String> {
        credentials::hint(environment)
    }

    fn own_hosts(&self) -> &'static [&'static str] {
        // A looser region would admit the hosts of S3 buckets.
        &[r"(secretsmanager|ssm|kms|sts)(-fips)?\.[a-z]+(-[a-z]+)+-[0-9]+\.amazonaws\.(com|com\.cn|eu)"]
    }

    fn tls_settings(&self) -> TlsSettings {
        TlsSettings { ca_certificates: &["AWS_CA_BUNDLE"], ..TlsSettings::default() }
    }

    fn error_meaning(&self, reply: &Reply) -> Option<ErrorMeaning> {
        let is_throttled = ["Throttling", "RequestLimitExceeded"].iter().any(|word| reply.body.contains(word));
        (reply.status == 400 && is_throttled).then_some(ErrorMeaning::Throttled)
    }
}
