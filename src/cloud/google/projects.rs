//! Once a reply pairs a project's id and number, each object in that project is looked up under the id.

use std::collections::{BTreeMap, BTreeSet};

use crate::cloud::doubt::CheckResult;
use crate::cloud::session::answer;
use crate::evidence::{Answer, Question, Status};
use crate::stores::Scopes;

/// Adds an answer under the project's id for each question that had its number.
pub fn with_answers_by_id(
    answers: Vec<Answer>,
    questions: &[&Question],
    ask: impl Fn(&Question) -> CheckResult<Option<Status>>,
) -> Vec<Answer> {
    let scopes: Scopes = answers.iter().filter_map(|answer| answer.status.scope_alias()).cloned().collect();
    let asked: BTreeMap<_, _> = questions.iter().map(|&question| (&question.target, question)).collect();
    let mut statuses: BTreeMap<_, _> = answers.into_iter().map(|answer| (answer.target, answer.status)).collect();
    for by_number in questions {
        let Some(target) = scopes.renamed(&by_number.target) else { continue };
        let status = match asked.get(&target) {
            None => statuses.get(&by_number.target).cloned(),
            Some(by_id) if by_number.versions.iter().all(|version| by_id.versions.contains(version)) => None,
            // A key's answer has only the versions that were asked about, and any other would count as gone.
            Some(&by_id) => {
                let versions: BTreeSet<_> = by_id.versions.iter().chain(&by_number.versions).cloned().collect();
                let both = Question { versions: versions.into_iter().collect(), ..by_id.clone() };
                ask(&both).transpose().map(|status| answer(target.clone(), status).status)
            }
        };
        statuses.extend(status.map(|status| (target, status)));
    }
    statuses.into_iter().map(|(target, status)| Answer { target, status }).collect()
}
