//! Which vaults a group holds, where a plan deletes that group.

use std::sync::Arc;

use super::registry::api_of;
use super::session::{Asker, Tally};
use super::{Environment, Transport};
use crate::evidence::{Connection, Silence};
use crate::stores::{Store, Target};

pub fn vaults_in_group(
    transport: Option<&dyn Transport>,
    (store, connection): (Store, &Arc<Connection>),
    id: &str,
    environment: &Environment,
) -> Result<Vec<Target>, Silence> {
    let (asker, tally) = (Asker { transport, environment, width: 1 }, Tally::new(&|_| {}, "", 0));
    let vaults = asker.through(store, connection, &tally, |session| api_of(store).vaults_in_group(session, id));
    vaults.map_err(|doubt| Silence::NoAnswer { why: doubt.why, next_step: doubt.next_step })
}
