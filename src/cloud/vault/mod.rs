//! HashiCorp Vault's and OpenBao's key-value engines.

mod credentials;
mod mounts;
mod requests;
mod secrets;

pub use credentials::hint;

use super::Heard;
use super::doubt::Asked;
use super::session::Session;
use crate::evidence::Question;
use crate::stores::Target;

pub fn check(session: &Session, questions: &[&Question]) -> Asked<Heard> {
    let api = requests::Api::new(session)?;
    let mounts = mounts::Mounts::new(&api, questions);
    let secrets = secrets::Secrets::new(&api, &mounts);
    let answers = session.containers_first(questions, |question| match &question.target {
        Target::Vault(target) if target.name().is_empty() => mounts.status(target).map(Some),
        Target::Vault(target) => secrets.status(target),
        _ => Ok(None),
    });
    Ok(Heard { identity: hint(session.environment).unwrap_or_default(), answers })
}
