//! Secret Manager's `latest` is the highest number, so an earlier value comes back as a new version.

use super::steps::{Restoration, RestoreStep, words};
use crate::evidence::{Health, VersionInfo};
use crate::state::Node;
use crate::stores::{Recovery, Target};

pub fn of(target: &Target, version: &VersionInfo) -> Option<Restoration> {
    let Target::Google(secret) = target else { return None };
    let mut steps = Vec::new();
    if version.health == Health::Disabled {
        let recovery = Recovery { disabled: true, version: Some(version.id.clone()), ..Recovery::default() };
        steps.extend(target.recover(&recovery).into_iter().map(RestoreStep::Run));
    }
    // gcloud prints a payload as UTF-8, which would damage a binary one. Its base64 is of the URL-safe kind.
    let read = secret.on_secret(&["access", &version.id, "--secret", secret.last(), "--format=get(payload.data)"]);
    let filters = vec![words(&[&["tr", "_-", "/+"]]), words(&[&["base64", "--decode"]])];
    steps.push(RestoreStep::Copy { read, filters, write: target.refill(Node::null(), true)? });
    Some(Restoration { steps, cautions: Vec::new() })
}
