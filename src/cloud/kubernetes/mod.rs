//! Kubernetes Secrets, asked of the cluster's API server.

mod access;
mod credentials;
mod kubeconfig;
mod metadata;
mod plugin;
mod requests;

use super::doubt::{CheckResult, Unanswered};
use super::http::TlsSettings;
use super::session::CheckSession;
use super::store_api::StoreApi;
use super::values::{ValueError, ValueOrder, read_each};
use super::{Environment, StoreAnswers};
use crate::evidence::{Question, Search, StoredValue, Unreadable, ValueAnswer, ValueHistory};
use crate::stores::Target;

pub struct Kubernetes;

impl StoreApi for Kubernetes {
    fn check(&self, session: &CheckSession, questions: &[&Question]) -> CheckResult<StoreAnswers> {
        let api = requests::Api::new(session)?;
        let objects = metadata::Objects::new(&api);
        let answers = session.containers_first(questions, |question| match &question.target {
            Target::Kubernetes(target) => objects.status(target).map(Some),
            _ => Ok(None),
        });
        Ok(StoreAnswers { identity: api.identity.clone(), answers })
    }

    fn values(&self, session: &CheckSession, orders: &[ValueOrder]) -> CheckResult<Vec<ValueAnswer>> {
        let api = requests::Api::new(session)?;
        Ok(read_each(session.tally, orders, |order| {
            let Target::Kubernetes(secret) = &order.asked.target else { return Err(Unanswered::malformed().into()) };
            let content = Ok(api.value(secret)?.ok_or(ValueError::Unreadable(Unreadable::Deleted))?);
            let live = Some(StoredValue { version: None, created: None, content });
            Ok(ValueHistory { live, ..ValueHistory::default() })
        }))
    }

    fn search(&self, session: &CheckSession, searches: &[&Search]) -> CheckResult<Vec<CheckResult<Vec<Target>>>> {
        let api = requests::Api::new(session)?;
        let answer = |search: &&Search| {
            let Search::InContainer(Target::Kubernetes(namespace)) = search else {
                return Err(Unanswered::no_search());
            };
            // Another cluster has no such namespace, and would list it as empty.
            if session.environment.provider.unknown_place.is_some() || api.metadata(namespace)?.is_none() {
                return Err(Unanswered::new(
                    "tfmend may have asked another cluster",
                    "check the kubeconfig and the context",
                ));
            }
            Ok(api.secrets_in(namespace)?.into_iter().map(Target::Kubernetes).collect())
        };
        Ok(searches.iter().map(answer).collect())
    }

    fn settling_seconds(&self, _: &Target) -> u32 {
        1
    }

    fn identity_hint(&self, environment: &Environment) -> Option<String> {
        Some(credentials::find(environment).ok()?.identity())
    }

    fn own_hosts(&self) -> &'static [&'static str] {
        // The cluster is always the operator's own choice.
        &[]
    }

    /// A cluster's own certificates go with its endpoint.
    fn tls_settings(&self) -> TlsSettings {
        TlsSettings::default()
    }
}
