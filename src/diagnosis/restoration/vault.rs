//! Vault copies an earlier version to a new one by itself.

use super::steps::{Restoration, RestoreStep, words};
use crate::evidence::{Health, VersionInfo};
use crate::stores::{Recovery, Target};

pub fn of(target: &Target, version: &VersionInfo) -> Option<Restoration> {
    let Target::Vault(secret) = target else { return None };
    let mut commands = Vec::new();
    if version.health == Health::Deleted {
        commands = target.recover(&Recovery { version: Some(version.id.clone()), ..Recovery::default() });
    }
    let mut rollback = words(&[&["vault", "kv", "rollback", &format!("-version={}", version.id)]]);
    rollback.extend((!secret.namespace().is_empty()).then(|| format!("-namespace={}", secret.namespace())));
    rollback.extend(secret.mount().map(|mount| format!("-mount={mount}")));
    rollback.push(secret.name_in_commands());
    commands.push(rollback);
    Some(Restoration { steps: commands.into_iter().map(RestoreStep::Run).collect(), cautions: Vec::new() })
}
