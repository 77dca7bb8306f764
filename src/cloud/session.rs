//! One round of a check through one provider: what its requests share, and the order in which questions are put.

use std::collections::HashSet;
use std::sync::{Arc, Mutex};

use jiff::Timestamp;
use rayon::prelude::*;

use super::doubt::{CheckResult, Unanswered};
use super::http::{Client, Network};
use super::memo::lock;
use super::registry::api_of;
use super::{Environment, Transport};
use crate::evidence::{Answer, Connection, Question, Status};
use crate::stores::{Class, Store, Target};

pub struct CheckSession<'a> {
    pub client: Client<'a>,
    pub environment: &'a Environment,
    pub now: Timestamp,
    pub tally: &'a Tally<'a>,
}

/// What opens a session.
#[derive(Clone, Copy)]
pub struct Asker<'a> {
    /// In place of the network.
    pub transport: Option<&'a dyn Transport>,
    pub environment: &'a Environment,
    /// How many requests one host gets at a time.
    pub width: usize,
}

/// Counts the questions of one round that are done.
pub struct Tally<'a> {
    say: &'a (dyn Fn(&str) + Sync),
    work: &'static str,
    done: Mutex<usize>,
    total: usize,
}

impl<'a> Tally<'a> {
    pub fn new(say: &'a (dyn Fn(&str) + Sync), work: &'static str, total: usize) -> Self {
        let tally = Self { say, work, done: Mutex::new(0), total };
        tally.add(0);
        tally
    }

    pub fn add(&self, number: usize) {
        // Reporting under the lock keeps the count from going backwards.
        let mut done = lock(&self.done);
        *done += number;
        if self.total > 0 {
            (self.say)(&format!("{}: {done} of {}", self.work, self.total));
        }
    }
}

impl Asker<'_> {
    /// With the credentials and the server of this provider configuration.
    pub fn through<T>(
        self,
        store: Store,
        connection: &Arc<Connection>,
        tally: &Tally,
        ask: impl FnOnce(&CheckSession) -> T,
    ) -> T {
        let environment = &api_of(store).completed(self.environment.through(store, connection));
        let network = Network::new(environment, self.width);
        let client = Client::new(self.transport.unwrap_or(&network), environment, self.width);
        ask(&CheckSession { client, environment, now: Timestamp::now(), tally })
    }
}

/// The threads mostly wait, so there are far more of them than cores.
pub fn on_threads<T: Send>(threads: usize, work: impl FnOnce() -> T + Send) -> T {
    match rayon::ThreadPoolBuilder::new().num_threads(threads).build() {
        Ok(pool) => pool.install(work),
        Err(_) => work(),
    }
}

impl CheckSession<'_> {
    /// Vaults and mounts first, and then whatever is not inside a deleted one.
    pub fn containers_first(
        &self,
        questions: &[&Question],
        ask: impl Fn(&Question) -> CheckResult<Option<Status>> + Sync,
    ) -> Vec<Answer> {
        let (containers, contents): (Vec<&Question>, Vec<&Question>) =
            questions.iter().partition(|question| question.target.class() == Class::Container);
        let mut answers = self.answer_each(&containers, &ask);
        let is_deleted = |answer: &&Answer| matches!(answer.status, Status::Gone { .. } | Status::Recoverable { .. });
        let deleted: HashSet<Target> = answers.iter().filter(is_deleted).map(|answer| answer.target.clone()).collect();
        answers.extend(self.answer_each(&contents, |question| match question.target.container() {
            Some(container) if deleted.contains(&container) => Ok(None),
            _ => ask(question),
        }));
        answers
    }

    /// In parallel. `None` leaves a question without an answer.
    pub fn answer_each(
        &self,
        questions: &[&Question],
        ask: impl Fn(&Question) -> CheckResult<Option<Status>> + Sync,
    ) -> Vec<Answer> {
        let answer_one = |question: &&Question| {
            let status = ask(question).transpose();
            self.tally.add(1);
            Some(answer(question.target.clone(), status?))
        };
        questions.par_iter().with_max_len(1).filter_map(answer_one).collect()
    }
}

pub fn answer(target: Target, status: CheckResult<Status>) -> Answer {
    let odd = || Unanswered::new("the reply holds an id of an unknown form", Unanswered::malformed().next_step);
    let status = status.and_then(|status| if status.fits(&target) { Ok(status) } else { Err(odd()) });
    Answer { target, status: status.unwrap_or_else(Status::from) }
}
