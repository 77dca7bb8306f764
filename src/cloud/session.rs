//! One check: what the stores share while it runs, and the order in which questions are put.

use std::collections::HashSet;
use std::sync::Mutex;

use jiff::Timestamp;
use rayon::prelude::*;

use super::doubt::{CheckResult, Unanswered};
use super::http::Client;
use super::memo::lock;
use super::{Environment, Transport};
use crate::evidence::{Answer, Question, Status};
use crate::stores::{Class, Target};

pub struct CheckSession<'a> {
    pub client: Client<'a>,
    pub environment: &'a Environment,
    pub now: Timestamp,
    progress: &'a (dyn Fn(usize, usize) + Sync),
    done: Mutex<usize>,
    total: usize,
}

impl<'a> CheckSession<'a> {
    pub fn new(
        transport: &'a dyn Transport,
        environment: &'a Environment,
        progress: &'a (dyn Fn(usize, usize) + Sync),
        total: usize,
    ) -> Self {
        progress(0, total);
        let client = Client::new(transport, environment);
        Self { client, environment, now: Timestamp::now(), progress, done: Mutex::new(0), total }
    }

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
            // Reporting under the lock keeps the count from going backwards.
            let mut done = lock(&self.done);
            *done += 1;
            (self.progress)(*done, self.total);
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
