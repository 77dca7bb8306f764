//! The cloud's second look at what seems deleted, taken on a thread of its own while the plans run.

use std::sync::atomic::{AtomicBool, Ordering::SeqCst};
use std::sync::{Arc, Mutex, PoisonError};
use std::thread::JoinHandle;

use super::{Inputs, Say, Session};
use crate::cloud::FirstLook;
use crate::evidence::{Check, Question};
use crate::problem::{Problem, Result};

#[derive(Default)]
pub struct SecondLooks {
    /// Each thread returns whether its second look got the same answers as the first.
    running: Mutex<Vec<JoinHandle<bool>>>,
    /// The two flags are atomic, so that they can be read while another thread holds `running` and waits.
    is_open: AtomicBool,
    has_found_change: AtomicBool,
}

impl SecondLooks {
    /// Waits for the running looks, and returns whether all agree with their first looks.
    pub fn agree(&self, say: Say) -> bool {
        if self.is_open.load(SeqCst) {
            say("Waiting for a second look, because a deletion or a recovery takes time");
        }
        let mut running = self.running.lock().unwrap_or_else(PoisonError::into_inner);
        for thread in running.drain(..) {
            self.has_found_change.fetch_or(!thread.join().unwrap_or(false), SeqCst);
        }
        self.is_open.store(false, SeqCst);
        !self.has_found_change.load(SeqCst)
    }

    /// The result of `agree`, without waiting. It is `None` until `agree` has waited for every look.
    pub fn outcome(&self) -> Option<bool> {
        (!self.is_open.load(SeqCst)).then(|| !self.has_found_change.load(SeqCst))
    }
}

impl Inputs {
    /// The answers of a first look. They count only once `second_look_agrees`.
    pub(super) fn ask_and_look_again_later(&self, looks: &SecondLooks, questions: &[Question], say: Say) -> Check {
        let environment = self.logged_environment();
        let first = FirstLook::take(self.transport(), questions, &environment, say);
        let check = first.as_check();
        if first.needs_second() {
            let (inputs, answers) = (self.clone(), check.answers.clone());
            let agrees = move || first.with_second(inputs.transport(), &environment, &|_| {}).answers == answers;
            let mut running = looks.running.lock().unwrap_or_else(PoisonError::into_inner);
            looks.is_open.store(true, SeqCst);
            match std::thread::Builder::new().spawn(agrees) {
                Ok(thread) => running.push(thread),
                Err(_) => looks.has_found_change.store(true, SeqCst),
            }
        }
        check
    }

    /// Whether the second look agrees with the first. This waits for it, if one is running.
    pub fn second_look_agrees(&self, say: Say) -> bool {
        self.second_looks.as_ref().is_none_or(|looks| looks.agree(say))
    }

    pub(super) fn require_agreeing_second_look(&self) -> Result<()> {
        if self.second_look_agrees(&|_| {}) {
            return Ok(());
        }
        let what = "something seemed to be deleted, and the cloud gave another answer at a second look";
        Err(Problem::new(what, "run the command again"))
    }
}

impl Session {
    /// Waits for the second look. `None` if that agrees with the first. Otherwise the cloud is checked anew.
    pub fn corrected_by_second_look(&self, say: Say) -> Option<Self> {
        if self.inputs.second_look_agrees(say) {
            return None;
        }
        let inputs = Arc::new(Inputs { second_looks: None, ..(*self.inputs).clone() });
        Some(Self { inputs, ..self.clone() }.checked(say))
    }
}
