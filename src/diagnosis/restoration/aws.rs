//! Secrets Manager moves a label back. Parameter Store can only add a version.

use super::steps::{Restoration, RestoreStep, UndatedVersions, words};
use crate::evidence::{Health, Presence, VersionInfo};
use crate::stores::aws::Service;
use crate::stores::{Target, VALUE_FILE, is_made_of};

/// Parameter Store drops the oldest version past this many.
const VERSIONS_KEPT: u64 = 100;

pub fn of(target: &Target, presence: &Presence, version: &VersionInfo) -> Option<Restoration> {
    let Target::Aws(object) = target else { return None };
    let region = ["--region", object.region()];
    if object.service() == Service::Parameter {
        return of_parameter(object.name(), &region, presence, version);
    }
    // A pending version has never been current, and may have no value yet.
    if version.health == Health::Pending {
        return None;
    }
    let secret = presence.unique_id.as_deref().unwrap_or(object.arn());
    let mut command = words(&[
        &["aws", "secretsmanager", "update-secret-version-stage", "--secret-id", secret],
        &["--version-stage", "AWSCURRENT", "--move-to-version-id", &version.id],
    ]);
    command.extend(presence.latest.iter().flat_map(|current| words(&[&["--remove-from-version-id", current]])));
    command.extend(words(&[&region]));
    Some(Restoration { steps: vec![RestoreStep::Run(command)], cautions: Vec::new() })
}

fn of_parameter(name: &str, region: &[&str], presence: &Presence, version: &VersionInfo) -> Option<Restoration> {
    let name = spelled_name(name, presence)?;
    let read = words(&[
        &["aws", "ssm", "get-parameter", "--name", &format!("{name}:{}", version.id), "--with-decryption"],
        &["--query", "Parameter.Value", "--output", "text"],
        region,
    ]);
    let mut write = words(&[
        &["aws", "ssm", "put-parameter", "--name", name, "--overwrite", "--value", &format!("file://{VALUE_FILE}")],
        region,
    ]);
    // A write that names no key would put the value under AWS's default key.
    if let Some(key) = &presence.write_settings.as_ref()?.key {
        if !is_made_of(key, "-_/:") || key.starts_with('-') || key.contains("://") {
            return None;
        }
        write.extend(words(&[&["--type", "SecureString", "--key-id", key]]));
    }
    Some(Restoration { steps: vec![RestoreStep::Copy { read, filters: Vec::new(), write }], cautions: Vec::new() })
}

/// An ARN does not show whether a name begins with a slash.
fn spelled_name<'a>(name: &str, presence: &'a Presence) -> Option<&'a str> {
    let spelled = &presence.write_settings.as_ref()?.name;
    (spelled.trim_start_matches('/') == name && !spelled.starts_with('-')).then_some(spelled)
}

pub fn undated(target: &Target, presence: &Presence) -> Option<UndatedVersions> {
    let Target::Aws(object) = target else { return None };
    let (name, newest) = (spelled_name(object.name(), presence)?, presence.latest.as_ref()?.parse::<u64>().ok()?);
    let listing = words(&[
        &["aws", "ssm", "get-parameter-history", "--name", name, "--region", object.region()],
        &["--query", "Parameters[].[Version,LastModifiedDate,LastModifiedUser]", "--output", "text"],
    ]);
    let oldest = newest.saturating_sub(VERSIONS_KEPT) + 1;
    Some(UndatedVersions { ids: (oldest..newest).map(|number| number.to_string()).collect(), listing })
}
