//! Which failures are worth another try, and after how long.
//!
//! Throttling is retried for 31 seconds, a server's error three times, a broken connection twice, and a time-out once.

use std::time::Duration;

use jiff::Timestamp;
use jiff::fmt::rfc2822::DateTimeParser;

use super::{Reply, TransportError};
use crate::cloud::doubt::Unanswered;
use crate::cloud::registry::api_of;
use crate::stores::Store;

#[derive(Clone)]
pub enum RetryReason {
    Fault(TransportError),
    /// With the seconds that `Retry-After` asks for.
    Throttled(Option<f64>),
    Server(u16, Option<f64>),
}

/// What a store says in an error's body, against what the status code suggests.
pub enum ErrorMeaning {
    Throttled,
    /// The server is not up to date yet.
    Lagging,
    /// Another try would get the same reply.
    Final,
}

/// The tries of one request. Waits are counted in units, which are seconds outside tests.
pub struct Backoff {
    unit: Duration,
    retries: i32,
    waited: f64,
}

/// As long as waits of 1, 2, 4, 8 and 16 take.
const LONGEST_WAIT: f64 = 31.0;

impl RetryReason {
    pub fn of(store: Store, reply: &Reply) -> Option<Self> {
        match (api_of(store).error_meaning(reply), reply.status) {
            (Some(ErrorMeaning::Throttled), _) => Some(Self::Throttled(None)),
            (Some(ErrorMeaning::Lagging), status) => Some(Self::Server(status, None)),
            (None, 429) => Some(Self::Throttled(retry_after(reply))),
            (None, 500 | 502..=504) => Some(Self::Server(reply.status, retry_after(reply))),
            _ => None,
        }
    }

    pub fn doubt(&self, host: &str) -> Unanswered {
        let later = format!("try again in a few minutes, when {host} has recovered");
        match self {
            Self::Fault(fault) => fault.doubt(host),
            Self::Throttled(_) => Unanswered::new("throttled: too many requests", later),
            Self::Server(status, _) => Unanswered::new(format!("{status}: the server keeps failing"), later),
        }
    }
}

impl Backoff {
    pub fn new(unit: Duration) -> Self {
        Self { unit, retries: 0, waited: 0.0 }
    }

    /// How long to wait before the next try, if there is to be one.
    pub fn after(&mut self, setback: &RetryReason) -> Option<Duration> {
        let doubling = 2f64.powi(self.retries) * (1.0 - fastrand::f64() / 4.0);
        let (most_retries, wait) = match setback {
            RetryReason::Throttled(asked) => (if asked.is_some() { 30 } else { 5 }, asked.unwrap_or(doubling)),
            RetryReason::Server(_, asked) => (3, asked.unwrap_or(doubling)),
            // A kept connection may have been closed at the other end.
            RetryReason::Fault(TransportError::Connection | TransportError::Proxy | TransportError::Gateway) => {
                (2, doubling / 4.0)
            }
            RetryReason::Fault(TransportError::TimedOut) => (1, 0.0),
            RetryReason::Fault(
                TransportError::NoSuchHost
                | TransportError::Tls
                | TransportError::TooLarge
                | TransportError::Setting(_),
            ) => {
                return None;
            }
        };
        self.retries += 1;
        self.waited += wait;
        (self.retries <= most_retries && self.waited <= LONGEST_WAIT).then(|| self.unit.mul_f64(wait))
    }
}

fn retry_after(reply: &Reply) -> Option<f64> {
    let text = reply.header("retry-after")?.trim();
    let from_date = || Some(DateTimeParser::new().parse_timestamp(text).ok()?.duration_since(Timestamp::now()));
    let seconds = text.parse::<u32>().ok().map(f64::from).or_else(|| Some(from_date()?.as_secs_f64()))?;
    Some(seconds.max(0.1))
}
