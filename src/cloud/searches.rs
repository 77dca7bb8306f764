//! Looking in a store for objects that no state names.

use std::sync::Arc;

use super::doubt::Unanswered;
use super::registry::api_of;
use super::session::{Asker, CheckSession, Tally, on_threads};
use super::{Environment, Transport};
use crate::evidence::{Connection, Search, Silence};
use crate::stores::{Store, Target};

/// Past this many keys or mounts, a search does not look at each.
pub const MOST_CANDIDATES: usize = 1000;
const WIDTH: usize = 16;

/// One answer for each search, in the same order.
pub fn search(
    transport: Option<&dyn Transport>,
    (store, connection): (Store, &Arc<Connection>),
    searches: &[&Search],
    environment: &Environment,
) -> Vec<Result<Vec<Target>, Silence>> {
    let (asker, tally) = (Asker { transport, environment, width: WIDTH }, Tally::new(&|_| {}, "", 0));
    let ask = |session: &CheckSession| api_of(store).search(session, searches);
    let answers = on_threads(WIDTH, || asker.through(store, connection, &tally, ask));
    let answers = answers.unwrap_or_else(|doubt| vec![Err(doubt); searches.len()]);
    let silence = |doubt: Unanswered| Silence::NoAnswer { why: doubt.why, next_step: doubt.next_step };
    answers.into_iter().map(|answer| answer.map_err(silence)).collect()
}
