//! Azure Key Vault and Managed HSM.

mod arm;
mod credentials;
mod objects;
mod requests;
mod vaults;

pub use credentials::hint;

use super::Heard;
use super::doubt::{Asked, Doubt};
use super::session::Session;
use crate::evidence::Question;
use crate::stores::Target;

pub fn check(session: &Session, questions: &[&Question]) -> Asked<Heard> {
    let login = credentials::Login::new(session)?;
    let api = requests::Api::new(session, &login)?;
    let (arm, objects) = (arm::Arm::new(&api, session.environment, questions), objects::Objects::new(&api));
    let answers = session.containers_first(questions, |question| match &question.target {
        Target::Azure(target) if target.cloud() != login.cloud => Err(Doubt::new(
            "it is in another of Azure's clouds",
            format!("set ARM_ENVIRONMENT (public, usgovernment or china) and credentials for {}", target.host()),
        )),
        Target::Azure(target) => match target.item() {
            Some((collection, name)) => objects.status(target, collection, name).map(Some),
            None => vaults::status(&api, &arm, target, question).map(Some),
        },
        _ => Ok(None),
    });
    Ok(Heard { identity: hint(session.environment).unwrap_or_default(), answers })
}
