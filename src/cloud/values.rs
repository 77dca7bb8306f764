//! Reading the values of the secrets that a ruling or an adoption needs. Nothing else in tfmend reads a value from a store.

use std::collections::BTreeMap;
use std::sync::OnceLock;

use rayon::prelude::*;

use super::doubt::Unanswered;
use super::registry::api_of;
use super::session::{Asker, Tally, on_threads};
use super::{Environment, Secret, Transport};
use crate::evidence::{
    Health, Presence, StoredValue, Unreadable, ValueAnswer, ValueHistory, ValueQuestion, VersionInfo,
};
use crate::stores::Target;

/// Requests at a time to one host. It is more than a check's, because `MOST_READS` keeps the burst short.
const WIDTH: usize = 64;
const THREADS_PER_SECRET: usize = 8;
/// For all secrets of one provider together. A Key Vault serves 4,000 in ten seconds, and production needs its share.
const MOST_READS: usize = 2500;
/// Of one secret's newest versions.
const FEWEST_VERSIONS: usize = 3;
const MOST_VERSIONS: usize = 32;

pub enum ValueError {
    Unreadable(Unreadable),
    Refused(Unanswered),
    Failed(Unanswered),
}

pub type ValueResult<T> = Result<T, ValueError>;

/// One secret to read, and how many of its newest versions.
#[derive(Clone, Copy)]
pub struct ValueOrder<'a> {
    pub asked: &'a ValueQuestion,
    most_versions: usize,
}

pub fn read_values(
    transport: Option<&dyn Transport>,
    questions: &[ValueQuestion],
    environment: &Environment,
    say: &(dyn Fn(&str) + Sync),
) -> BTreeMap<Target, ValueAnswer> {
    let mut groups: BTreeMap<_, Vec<_>> = BTreeMap::new();
    for question in questions {
        groups.entry((question.target.store(), &question.connection)).or_default().push(question);
    }
    let tally = Tally::new(say, "Reading secrets to compare their values", questions.len());
    let asker = Asker { transport, environment, width: WIDTH };
    let read_group = |((store, connection), group): (_, Vec<&ValueQuestion>)| {
        let most_versions = (MOST_READS / group.len()).clamp(FEWEST_VERSIONS, MOST_VERSIONS);
        let orders: Vec<_> = group.iter().map(|asked| ValueOrder { asked, most_versions }).collect();
        let answers = asker.through(store, connection, &tally, |session| api_of(store).values(session, &orders));
        let answers = answers.unwrap_or_else(|doubt| orders.iter().map(|_| failed(doubt.clone())).collect());
        Vec::from_iter(group.iter().map(|question| question.target.clone()).zip(answers))
    };
    // Starting all the threads would take longer than reading one secret.
    let threads = (THREADS_PER_SECRET * questions.len()).clamp(1, WIDTH);
    on_threads(threads, || groups.into_par_iter().flat_map_iter(read_group).collect())
}

/// In parallel, and in the order of `orders`.
pub fn read_each(
    tally: &Tally,
    orders: &[ValueOrder],
    read: impl Fn(ValueOrder) -> ValueResult<ValueHistory> + Sync,
) -> Vec<ValueAnswer> {
    let answer = |order: &ValueOrder| {
        let outcome = read(*order);
        tally.add(1);
        match outcome {
            Ok(history) => ValueAnswer::Read(history),
            Err(ValueError::Refused(Unanswered { why, next_step, .. })) => ValueAnswer::Refused { why, next_step },
            Err(ValueError::Failed(doubt)) => failed(doubt),
            Err(ValueError::Unreadable(_)) => failed(Unanswered::new("it was deleted while being read", "check again")),
        }
    };
    orders.par_iter().with_max_len(1).map(answer).collect()
}

fn failed(Unanswered { why, next_step, .. }: Unanswered) -> ValueAnswer {
    ValueAnswer::Failed { why, next_step }
}

impl ValueOrder<'_> {
    pub fn with_all_versions(self) -> Self {
        Self { most_versions: usize::MAX, ..self }
    }

    /// Reads the newest versions, the first one, and the one that the instance stands for.
    pub fn history(
        self,
        presence: &Presence,
        read: impl Fn(&str) -> ValueResult<Secret> + Sync,
    ) -> ValueResult<ValueHistory> {
        if !presence.versions.iter().all(|version| self.asked.target.accepts_version(&version.id)) {
            return Err(Unanswered::malformed().into());
        }
        let survivor = presence.survivor();
        // A role that may not read values is refused once, and not for each version.
        let live = survivor.map(|version| stored(version, &read)).transpose()?;
        let is_earlier = |version: &&VersionInfo| survivor.is_none_or(|live| live.id != version.id);
        let earlier: Vec<_> = presence.versions.iter().rev().filter(is_earlier).collect();
        let is_chosen = |(index, version): &(usize, &&VersionInfo)| {
            index + 1 < self.most_versions
                || index + 1 == earlier.len()
                || self.asked.own_version.as_ref() == Some(&version.id)
        };
        let chosen: Vec<_> = earlier.iter().enumerate().filter(is_chosen).map(|(_, version)| *version).collect();
        let refusal = OnceLock::new();
        let read_earlier = |version: &&VersionInfo| match stored(version, &read) {
            Err(ValueError::Refused(Unanswered { why, next_step, .. })) => {
                refusal.get_or_init(|| (why, next_step));
                stored(version, &|_| Err(ValueError::Unreadable(Unreadable::Refused)))
            }
            outcome => outcome,
        };
        let values = chosen.par_iter().with_max_len(1).map(read_earlier).collect::<ValueResult<Vec<_>>>()?;
        Ok(ValueHistory { live, earlier: values, skipped: earlier.len() - chosen.len(), refusal: refusal.into_inner() })
    }
}

fn stored(version: &VersionInfo, read: &dyn Fn(&str) -> ValueResult<Secret>) -> ValueResult<StoredValue> {
    let content = match version.health {
        Health::Disabled => Err(Unreadable::Disabled),
        Health::Deleted => Err(Unreadable::Deleted),
        Health::Destroyed => Err(Unreadable::Destroyed),
        _ => match read(&version.id) {
            Ok(text) => Ok(text),
            Err(ValueError::Unreadable(why)) => Err(why),
            Err(ValueError::Failed(doubt)) => {
                return Err(Unanswered { why: format!("version {}: {}", version.id, doubt.why), ..doubt }.into());
            }
            Err(refusal) => return Err(refusal),
        },
    };
    Ok(StoredValue { version: Some(version.id.clone()), created: version.created, content })
}

/// How many versions a store that numbers them from 1 no longer keeps.
pub fn versions_before(presence: &Presence) -> usize {
    let first = presence.versions.first().and_then(|version| version.id.parse::<usize>().ok());
    first.map_or(0, |number| number.saturating_sub(1))
}

impl From<Unanswered> for ValueError {
    fn from(doubt: Unanswered) -> Self {
        if doubt.is_denial { Self::Refused(doubt) } else { Self::Failed(doubt) }
    }
}
