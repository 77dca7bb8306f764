//! Sending a request: a few at a time to each host, again after a setback, and not at all to a host that is down.

use std::sync::{Arc, Condvar, Mutex, PoisonError};
use std::time::Duration;

use super::retry::{Backoff, RetryReason};
use super::{Reply, Request, Transport, TransportError};
use crate::cloud::Environment;
use crate::cloud::doubt::{CheckResult, Unanswered};
use crate::cloud::memo::{Memo, lock};

/// So many requests in a row must fail before a host that has answered is given up.
const STRIKES: usize = 3;

pub struct Client<'a> {
    transport: &'a dyn Transport,
    unit: Duration,
    /// How many requests one host gets at a time.
    width: usize,
    hosts: Memo<String, Arc<Host>>,
}

#[derive(Default)]
struct Host {
    record: Mutex<RequestRecord>,
    freed: Condvar,
}

#[derive(Default)]
struct RequestRecord {
    busy: usize,
    replies: usize,
    strikes: usize,
    down: Option<RetryReason>,
}

/// How long a second of any wait lasts. Tests shorten it.
pub fn second(environment: &Environment) -> Duration {
    environment.milliseconds("TFMEND_RETRY_MS", 1000)
}

impl<'a> Client<'a> {
    pub fn new(transport: &'a dyn Transport, environment: &Environment, width: usize) -> Self {
        Self { transport, unit: second(environment), width, hosts: Memo::default() }
    }

    pub fn send(&self, request: &Request) -> CheckResult<Reply> {
        let host = self.hosts.get(request.host().to_owned(), Arc::default);
        let waiting = host.freed.wait_while(lock(&host.record), |record| record.busy >= self.width);
        waiting.unwrap_or_else(PoisonError::into_inner).busy += 1;
        // The turn is kept through the waits, so a throttled host gets fewer requests.
        let outcome = self.persist(request, &host);
        lock(&host.record).busy -= 1;
        host.freed.notify_one();
        match outcome.map_err(|setback| setback.doubt(request.host()))? {
            reply if (300..400).contains(&reply.status) => Err(Unanswered::new(
                format!("{}: a redirect, which is never followed", reply.status),
                format!("use the address that {} redirects to (for Vault, the active node)", request.host()),
            )),
            reply => Ok(reply),
        }
    }

    fn persist(&self, request: &Request, host: &Host) -> Result<Reply, RetryReason> {
        let mut backoff = Backoff::new(self.unit);
        let replies_before = lock(&host.record).replies;
        loop {
            if let Some(setback) = &lock(&host.record).down {
                return Err(setback.clone());
            }
            let setback = match self.transport.exchange(request) {
                Err(fault) => RetryReason::Fault(fault),
                Ok(reply) => match RetryReason::of(request.store, &reply) {
                    Some(setback) => setback,
                    None => {
                        lock(&host.record).answered();
                        return Ok(reply);
                    }
                },
            };
            let Some(wait) = backoff.after(&setback) else {
                lock(&host.record).failed(&setback, replies_before);
                return Err(setback);
            };
            std::thread::sleep(wait);
        }
    }
}

impl RequestRecord {
    fn answered(&mut self) {
        self.replies += 1;
        self.strikes = 0;
    }

    fn failed(&mut self, setback: &RetryReason, replies_before: usize) {
        // If others were answered meanwhile, the trouble lies with this one object.
        if self.replies > replies_before || matches!(setback, RetryReason::Fault(TransportError::TooLarge)) {
            return;
        }
        self.strikes += 1;
        if self.strikes >= STRIKES || (self.replies == 0 && !matches!(setback, RetryReason::Server(..))) {
            self.down = Some(setback.clone());
        }
    }
}
