//! Key Vault serves the newest version, so an earlier value comes back as a new one.

use super::steps::{Restoration, RestoreStep, words};
use crate::evidence::{Health, VersionInfo};
use crate::state::Node;
use crate::stores::{Recovery, Target};

pub fn of(target: &Target, version: &VersionInfo) -> Option<Restoration> {
    if version.is_of_certificate {
        return None;
    }
    let write = target.refill(Node::null(), true)?;
    let id = target.with_version(&version.id);
    let read = words(&[&["az", "keyvault", "secret", "show", "--id", &id, "--query", "value", "--output", "tsv"]]);
    let mut steps = Vec::new();
    if version.health == Health::Disabled {
        let recovery = Recovery { disabled: true, version: Some(version.id.clone()), ..Recovery::default() };
        steps.extend(target.recover(&recovery).into_iter().map(RestoreStep::Run));
    }
    steps.push(RestoreStep::Copy { read, filters: Vec::new(), write });
    let caution = "The new version gets only the value: no content type, tags or expiry date.";
    Some(Restoration { steps, cautions: vec![caution.to_owned()] })
}
