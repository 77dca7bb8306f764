//! Credentials and live checks. They read metadata only, and whatever goes wrong is `Status::Unknown`.

mod aws;
mod azure;
mod google;
mod vault;

mod doubt;
mod environment;
mod hcp;
mod http;
mod memo;
mod program;
mod registry;
mod session;
mod store_api;

use jiff::Timestamp;
use rayon::prelude::*;

pub use environment::Environment;
pub use hcp::HcpWorkspace;
pub use http::{Reply, Request, Transport, TransportError};

use crate::evidence::{Answer, Check, Question};
use crate::stores::{Store, Target};
use registry::api_of;
use session::CheckSession;

/// Enough to keep two hosts at their limit. The threads mostly wait.
const THREADS: usize = 32;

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
        .map(|&store| api_of(store).identity_hint(environment).unwrap_or_else(|| format!("no {store} credentials")))
        .collect()
}

/// Asks the stores. `progress` gets how many questions are done, and how many there are.
pub fn check(questions: &[Question], environment: &Environment, progress: &(dyn Fn(usize, usize) + Sync)) -> Check {
    check_through(&http::Network::new(environment), questions, environment, progress)
}

pub fn check_through(
    transport: &dyn Transport,
    questions: &[Question],
    environment: &Environment,
    progress: &(dyn Fn(usize, usize) + Sync),
) -> Check {
    let mut check = Check {
        at: Timestamp::now(),
        identities: Default::default(),
        answers: Vec::new(),
        passed_over: Default::default(),
    };
    let session = CheckSession::new(transport, environment, progress, questions.len());
    let mut sorted: Vec<&Question> = questions.iter().collect();
    sorted.sort_by_key(|question| &question.target);
    let groups: Vec<_> = sorted.chunk_by(|a, b| a.target.store() == b.target.store()).collect();
    let ask_all = || groups.par_iter().with_max_len(1).map(|group| ask(&session, group)).collect::<Vec<_>>();
    let results = match rayon::ThreadPoolBuilder::new().num_threads(THREADS).build() {
        Ok(pool) => pool.install(ask_all),
        Err(_) => ask_all(),
    };
    for (store, identity, answers) in results {
        check.identities.extend(identity.map(|identity| (store, identity)));
        check.answers.extend(answers);
    }
    check.answers.sort_by(|a, b| a.target.cmp(&b.target));
    let is_answered = |target: &&Target| check.answers.binary_search_by(|answer| answer.target.cmp(target)).is_ok();
    check.passed_over =
        questions.iter().map(|question| &question.target).filter(|it| !is_answered(it)).cloned().collect();
    check
}

/// The questions are all for one store, and there is at least one.
fn ask(session: &CheckSession, questions: &[&Question]) -> (Store, Option<String>, Vec<Answer>) {
    let store = questions[0].target.store();
    let api = api_of(store);
    let (identity, mut answers) = match api.check(session, questions) {
        Ok(StoreAnswers { identity, answers }) => (Some(identity), answers),
        Err(doubt) => (api.identity_hint(session.environment), session.answer_each(questions, |_| Err(doubt.clone()))),
    };
    for answer in &mut answers {
        answer.status.name_asker(identity.as_ref());
    }
    (store, identity, answers)
}
