//! A check asks in rounds: through each object's own provider, then through the others, and then a second time about
//! whatever seems to be deleted.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use jiff::Timestamp;
use rayon::prelude::*;

use super::registry::api_of;
use super::session::{Asker, Tally, on_threads};
use super::{Environment, StoreAnswers, Transport, http};
use crate::evidence::{Answer, Check, Connection, ProviderPlaces, Question, Status, places_of};
use crate::stores::{Store, Target};

/// Requests at a time to one host. A vault's request budget is shared with production.
const WIDTH: usize = 16;
/// That keeps two hosts at their limit.
const THREADS: usize = 2 * WIDTH;

/// The answers before the wait. What they call gone may only be on its way to or from the list of deleted objects.
pub struct FirstLook {
    at: Timestamp,
    places: ProviderPlaces,
    /// Each with the connection that answered it.
    questions: Vec<Question>,
    statuses: BTreeMap<Target, Status>,
    identities: BTreeMap<Store, BTreeSet<String>>,
}

struct Rounds<'a> {
    asker: Asker<'a>,
    say: &'a (dyn Fn(&str) + Sync),
    look: &'a mut FirstLook,
}

/// Asks the stores. `say` is told how far the check is.
pub fn check(questions: &[Question], environment: &Environment, say: &(dyn Fn(&str) + Sync)) -> Check {
    check_through(None, questions, environment, say)
}

pub fn check_through(
    transport: Option<&dyn Transport>,
    questions: &[Question],
    environment: &Environment,
    say: &(dyn Fn(&str) + Sync),
) -> Check {
    FirstLook::take(transport, questions, environment, say).with_second(transport, environment, say)
}

impl FirstLook {
    pub fn take(
        transport: Option<&dyn Transport>,
        questions: &[Question],
        environment: &Environment,
        say: &(dyn Fn(&str) + Sync),
    ) -> Self {
        let (at, places, (statuses, identities)) = (Timestamp::now(), places_of(questions), Default::default());
        let mut look = Self { at, places, questions: questions.to_vec(), statuses, identities };
        let mut rounds = Rounds { asker: Asker { transport, environment, width: WIDTH }, say, look: &mut look };
        on_threads(THREADS, || rounds.look_first());
        look
    }

    pub fn needs_second(&self) -> bool {
        !self.seemingly_gone().is_empty()
    }

    /// Waits, and asks again about what seems to be gone.
    pub fn with_second(
        mut self,
        transport: Option<&dyn Transport>,
        environment: &Environment,
        say: &(dyn Fn(&str) + Sync),
    ) -> Check {
        if self.needs_second() {
            let mut rounds = Rounds { asker: Asker { transport, environment, width: WIDTH }, say, look: &mut self };
            on_threads(THREADS, || rounds.look_again());
        }
        self.as_check()
    }

    pub fn as_check(&self) -> Check {
        let targets = self.questions.iter().map(|question| &question.target);
        let joined = |all: &BTreeSet<String>| Vec::from_iter(all.iter().cloned()).join(", ");
        Check {
            at: self.at,
            places: self.places.clone(),
            passed_over: targets.filter(|target| !self.statuses.contains_key(target)).cloned().collect(),
            identities: self.identities.iter().map(|(&store, all)| (store, joined(all))).collect(),
            answers: self.statuses.clone().into_iter().map(|(target, status)| Answer { target, status }).collect(),
        }
    }

    fn seemingly_gone(&self) -> BTreeSet<Target> {
        let is_gone = |question: &&Question| {
            question.held_by.is_some() && matches!(self.statuses.get(&question.target), Some(Status::Gone { .. }))
        };
        self.questions.iter().filter(is_gone).map(|question| question.target.clone()).collect()
    }
}

impl Rounds<'_> {
    fn look_first(&mut self) {
        self.look.statuses = self.ask(self.look.questions.clone());
        let most = self.look.questions.iter().map(|question| question.other_connections.len()).max();
        (0..most.unwrap_or(0)).for_each(|turn| self.try_other_connection(turn));
    }

    /// A policy in one account can have a secret of another, which only that account's provider may ask about.
    fn try_other_connection(&mut self, turn: usize) {
        let is_open = |target: &Target| matches!(self.look.statuses.get(target), Some(Status::Unknown { .. }));
        let through_other = |question: &Question| {
            let connection = question.other_connections.get(turn).filter(|_| is_open(&question.target))?.clone();
            Some(Question { connection, ..question.clone() })
        };
        let mut answered = self.ask(self.look.questions.iter().filter_map(through_other).collect());
        answered.retain(|_, status| !matches!(status, Status::Unknown { .. }));
        for question in &mut self.look.questions {
            let has_answer =
                answered.contains_key(&question.target) || answered.contains_key(&question.target.outermost());
            if let Some(other) = question.other_connections.get(turn).filter(|_| has_answer) {
                question.connection = other.clone();
            }
        }
        self.look.statuses.extend(answered);
    }

    /// While a deletion or a recovery is under way, the object is in neither list.
    fn look_again(&mut self) {
        let gone = self.look.seemingly_gone();
        let Some(seconds) = gone.iter().map(|target| api_of(target.store()).settling_seconds(target)).max() else {
            return;
        };
        for left in (1..=seconds).rev() {
            (self.say)(&format!("Waiting {left} s for a second look, because a deletion or a recovery takes time"));
            std::thread::sleep(http::second(self.asker.environment));
        }
        let containers: BTreeSet<_> = gone.iter().filter_map(|target| target.container()).collect();
        let is_in_doubt = |target: &Target| gone.contains(target) || gone.contains(&target.outermost());
        let is_needed = |it: &&Question| is_in_doubt(&it.target) || containers.contains(&it.target);
        let second = self.ask(self.look.questions.iter().filter(is_needed).cloned().collect());
        // An answer under another name, such as a project's id, is replaced too.
        let was_gone = |target: &Target| matches!(self.look.statuses.get(target), None | Some(Status::Gone { .. }));
        let second: Vec<_> = second.into_iter().filter(|(target, _)| was_gone(target)).collect();
        self.look.statuses.extend(second);
    }

    fn ask(&mut self, mut questions: Vec<Question>) -> BTreeMap<Target, Status> {
        let group = |question: &Question| (question.target.store(), Arc::clone(&question.connection));
        questions.sort_by(|a, b| (group(a), &a.target).cmp(&(group(b), &b.target)));
        let (tally, groups) = (
            Tally::new(self.say, "Checking the cloud", questions.len()),
            Vec::from_iter(questions.chunk_by(|a, b| group(a) == group(b))),
        );
        let results: Vec<_> = groups.par_iter().with_max_len(1).map(|group| self.ask_group(group, &tally)).collect();
        let mut statuses = BTreeMap::new();
        for (group, (identity, answers)) in groups.iter().zip(results) {
            if let Some(identity) = identity {
                self.look.identities.entry(group[0].target.store()).or_default().insert(identity);
            }
            for Answer { target, status } in answers {
                // A reply can tell of an object that another group was asked about.
                if group.binary_search_by(|it| it.target.cmp(&target)).is_ok() || !statuses.contains_key(&target) {
                    statuses.insert(target, status);
                }
            }
        }
        statuses
    }

    /// The questions are all for one store and one connection, and there is at least one.
    fn ask_group(&self, questions: &[Question], tally: &Tally) -> (Option<String>, Vec<Answer>) {
        let (store, connection) = (questions[0].target.store(), &questions[0].connection);
        let (api, questions) = (api_of(store), Vec::from_iter(questions));
        let (identity, mut answers) =
            self.asker.through(store, connection, tally, |session| match api.check(session, &questions) {
                Ok(StoreAnswers { identity, answers }) => (Some(identity), answers),
                Err(doubt) => {
                    (api.identity_hint(session.environment), session.answer_each(&questions, |_| Err(doubt.clone())))
                }
            });
        let asker = describe_asker(identity.as_deref(), connection);
        answers.iter_mut().for_each(|answer| answer.status.name_asker(asker.as_deref()));
        (identity, answers)
    }
}

fn describe_asker(identity: Option<&str>, connection: &Connection) -> Option<String> {
    let provider = connection.is_special().then(|| format!("for provider {}", connection.name));
    let parts = Vec::from_iter(identity.map(|identity| format!("as {identity}")).into_iter().chain(provider));
    (!parts.is_empty()).then(|| parts.join(", "))
}
