//! Every question that the shared client asks about a store's API. A question that bears on a promise has no default.

use super::doubt::{CheckResult, Unanswered};
use super::http::{ErrorMeaning, TlsSettings};
use super::session::CheckSession;
use super::values::ValueOrder;
use super::{Environment, Reply, StoreAnswers};
use crate::cloud::Target;
use crate::evidence::{Question, Search, ValueAnswer};

pub trait StoreApi: Sync {
    /// Answers questions that are all about this store.
    fn check(&self, session: &CheckSession, questions: &[&Question]) -> CheckResult<StoreAnswers>;
    /// One answer for each order, in the same order. Only this reads values.
    fn values(&self, session: &CheckSession, orders: &[ValueOrder]) -> CheckResult<Vec<ValueAnswer>>;
    /// One answer for each search, in the same order.
    fn search(&self, _session: &CheckSession, _searches: &[&Search]) -> CheckResult<Vec<CheckResult<Vec<Target>>>> {
        Err(Unanswered::no_search())
    }

    /// With the variables that the store's tools also know by other names.
    fn completed(&self, environment: Environment) -> Environment {
        environment
    }

    /// How long an object can seem to be gone while it is being deleted or recovered.
    fn settling_seconds(&self, target: &Target) -> u32;

    /// Who the store would be asked as. It sends no request and runs no program.
    fn identity_hint(&self, environment: &Environment) -> Option<String>;
    /// Regular expressions for the whole of each host that may get a credential without the operator naming it.
    fn own_hosts(&self) -> &'static [&'static str];
    fn tls_settings(&self) -> TlsSettings;
    /// What a reply means for a retry, where its status code alone would mislead.
    fn error_meaning(&self, _reply: &Reply) -> Option<ErrorMeaning> {
        None
    }
}
