//! Google Secret Manager and Cloud KMS.

mod credentials;
mod requests;
mod verdicts;

pub use credentials::hint;

use super::Heard;
use super::doubt::Asked;
use super::session::Session;
use crate::evidence::Question;
use crate::stores::Target;

pub fn check(session: &Session, questions: &[&Question]) -> Asked<Heard> {
    let (identity, token) = credentials::obtain(session.environment)?;
    let api = requests::Api { session, token };
    let answers = session.answer_each(questions, |question| match &question.target {
        Target::Google(target) => verdicts::status(&api, target, &question.versions).map(Some),
        _ => Ok(None),
    });
    Ok(Heard { identity, answers })
}
