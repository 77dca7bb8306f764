//! The verdict on a certificate in a PKI engine.

use jiff::Timestamp;

use super::requests::{Api, Pki, VaultReply};
use crate::cloud::doubt::{CheckResult, Unanswered};
use crate::evidence::{Presence, Status};
use crate::stores::vault::Target;

pub fn status(api: &Api, target: &Target, engine: &Pki, serial: &str) -> CheckResult<Status> {
    let data = match api.certificate(target, engine, serial)? {
        VaultReply::Found(data) => data,
        // A role with `no_store` keeps no record, and a tidy removes one. Neither proves anything.
        VaultReply::Empty | VaultReply::NoRoute => {
            let next_step = format!("look for its serial number in the mount's CRL, on {}", api.place(target));
            return Err(Unanswered::new("Vault has no record of it", next_step));
        }
        VaultReply::Denied => {
            let next_step = format!("allow read on {} in the token's policy", target.path());
            return Err(Unanswered::new("403: no permission to read the certificate", next_step));
        }
    };
    let revoked = match data["revocation_time"].as_i64().ok_or_else(Unanswered::malformed)? {
        0 => None,
        seconds => Some(Timestamp::from_second(seconds).map_err(|_| Unanswered::malformed())?),
    };
    Ok(Status::Present(Presence { revoked, ..Presence::default() }))
}
