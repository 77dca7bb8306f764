//! One round of a check through one provider: what its requests share, and the order in which questions are put.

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
    tally: &'a Tally<'a>,
}

/// Counts the questions of one round that are done.
pub struct Tally<'a> {
    say: &'a (dyn Fn(&str) + Sync),
    done: Mutex<usize>,
    total: usize,
}

impl<'a> Tally<'a> {
    pub fn new(say: &'a (dyn Fn(&str) + Sync), total: usize) -> Self {
        let tally = Self { say, done: Mutex::new(0), total };
        tally.add(0);
        tally
    }

    fn add(&self, number: usize) {
        // Reporting under the lock keeps the count from going backwards.
        let mut done = lock(&self.done);
        *done += number;
        if self.total > 0 {
            (self.say)(&format!("Checking the cloud: {done} of {}", self.total));
        }
    }
}

impl<'a> CheckSession<'a> {
    pub fn new(transport: &'a dyn Transport, environment: &'a Environment, tally: &'a Tally) -> Self {
        Self { client: Client::new(transport, environment), environment, now: Timestamp::now(), tally }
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
