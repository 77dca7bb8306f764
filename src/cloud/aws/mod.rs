//! AWS Secrets Manager, SSM Parameter Store and KMS.

mod credentials;
mod keys;
mod parameters;
mod profile;
mod requests;
mod secrets;

pub use credentials::hint;

use super::Heard;
use super::doubt::Asked;
use super::session::{Session, answer};
use crate::evidence::Question;
use crate::stores::Target;
use crate::stores::aws::Service;

pub fn check(session: &Session, questions: &[&Question]) -> Asked<Heard> {
    let targets: Vec<_> = questions
        .iter()
        .filter_map(|question| if let Target::Aws(target) = &question.target { Some(target) } else { None })
        .collect();
    let api = requests::Api::new(session, &targets)?;
    let (parameters, keys) = (parameters::Parameters::new(&api, &targets), keys::Keys::new(&api));
    let mut answers = session.answer_each(questions, |question| {
        let Target::Aws(target) = &question.target else { return Ok(None) };
        let status = match target.service() {
            Service::Secret => secrets::status(&api, target, &question.versions),
            Service::Parameter => parameters.status(target),
            Service::Key | Service::Alias => keys.status(target),
        };
        status.map(Some)
    });
    let unasked = keys.behind_aliases().filter(|(key, _)| questions.iter().all(|question| question.target != *key));
    answers.extend(unasked.map(|(key, status)| answer(key, status)));
    Ok(Heard { identity: hint(session.environment).unwrap_or_default(), answers })
}
