//! Fetching what the rulings on a plan looked for and did not have, and judging again.

use std::collections::BTreeMap;
use std::sync::Arc;

use super::{Say, Session, past};
use crate::cloud;
use crate::evidence::{Connection, Evidence, Search, Silence, Status, ValueAnswer, ValueQuestion, Wanted};
use crate::state::Address;
use crate::stores::{Reference, Store, Target, Version};

/// Each answer can raise one more question: an object, its values, the state's past, and an object in that past.
const MOST_ROUNDS: usize = 6;

impl Session {
    /// Fetches what the plan's rulings need, and judges again. Stores and a remote backend are asked only after a live
    /// check.
    pub(super) fn with_further_evidence(mut self, say: Say) -> Self {
        for _ in 0..MOST_ROUNDS {
            let wanted = &self.diagnosis.outlook.wanted;
            // The past comes last, because the values often make it needless.
            let Some(evidence) = self.ask_stores(wanted, say).or_else(|| self.ask_backend(wanted, say)) else { break };
            let (loaded, inputs) = (self.loaded.clone(), self.inputs.clone());
            self = Self {
                unedited: self.unedited,
                unplanned: self.unplanned,
                ..Self::of(inputs, loaded, evidence, &self.others)
            };
        }
        self
    }

    fn ask_stores(&self, wanted: &Wanted, say: Say) -> Option<Evidence> {
        if self.evidence.live.is_none()
            || (wanted.objects.is_empty() && wanted.values.is_empty() && wanted.searches.is_empty())
        {
            return None;
        }
        let mut evidence = self.evidence.clone();
        if !wanted.objects.is_empty() {
            let objects: Vec<_> =
                wanted.objects.iter().map(|(object, address)| (object, self.connection_of(address))).collect();
            evidence.live = self.inputs.check_again(&self.loaded, &self.evidence, &objects, say);
            evidence.further.objects.extend(wanted.objects.iter().map(|(object, _)| object.target.clone()));
        }
        let values = self.read_values(&wanted.values, say);
        evidence.further.values.extend(values.into_iter().map(|(target, answer)| (target, Arc::new(answer))));
        evidence.further.found.extend(self.search(&wanted.searches));
        Some(evidence)
    }

    pub(super) fn read_values(&self, secrets: &[Reference], say: Say) -> BTreeMap<Target, ValueAnswer> {
        let secrets: BTreeMap<_, _> = secrets.iter().map(|secret| (&secret.target, secret.version.exact())).collect();
        if self.inputs.metadata_only {
            return secrets.into_keys().map(|target| (target.clone(), ValueAnswer::TurnedOff)).collect();
        }
        let mut presences = foldhash::HashMap::default();
        for answer in self.evidence.live.iter().flat_map(|check| &check.answers) {
            if let Status::Present(presence) = &answer.status {
                presences.insert(&answer.target, presence);
            }
        }
        let question = |(target, own_version): (&Target, Option<&str>)| ValueQuestion {
            target: target.clone(),
            own_version: own_version.map(str::to_owned),
            presence: presences.get(target).map(|&presence| presence.clone()).unwrap_or_default(),
            connection: self.evidence.connections.of_target(target).clone(),
        };
        let questions: Vec<_> = secrets.into_iter().map(question).collect();
        cloud::read_values(self.inputs.transport(), &questions, &self.inputs.logged_environment(), say)
    }

    /// The searches through one provider share what it lists.
    fn search(&self, searches: &BTreeMap<Address, Search>) -> Vec<(Address, Result<Vec<Target>, Silence>)> {
        let (mut by_provider, mut found) = (BTreeMap::new(), Vec::new());
        for (address, search) in searches {
            let Some(provider) = Store::of_type(&address.type_name).zip(self.connection_of(address)) else {
                found.push((address.clone(), Err(Silence::NotAsked)));
                continue;
            };
            let group = by_provider.entry((provider.0, Arc::as_ptr(provider.1)));
            group.or_insert((provider, Vec::new())).1.push((address.clone(), search));
        }
        let as_in_state = |object| self.loaded.inventory.canonicalize(Reference::new(object, Version::Whole)).target;
        for (provider, group) in by_provider.into_values() {
            let (addresses, searches): (Vec<_>, Vec<_>) = group.into_iter().unzip();
            let answers =
                cloud::search(self.inputs.transport(), provider, &searches, &self.inputs.logged_environment());
            let answers = answers.into_iter().map(|answer| Ok(answer?.into_iter().map(as_in_state).collect()));
            found.extend(addresses.into_iter().zip(answers));
        }
        found
    }

    fn connection_of(&self, address: &Address) -> Option<&Arc<Connection>> {
        let store = Store::of_type(&address.type_name)?;
        self.evidence
            .connections
            .of_provider(store, self.evidence.providers(self.case().config).name_of(store, address))
    }

    fn ask_backend(&self, wanted: &Wanted, say: Say) -> Option<Evidence> {
        let known = self.evidence.further.past.as_deref();
        let is_new = |address| known.is_none_or(|past| !past.watches.contains_key(address));
        if !wanted.watches.keys().any(is_new)
            || (self.evidence.live.is_none() && self.loaded.source.can_list_versions())
        {
            return None;
        }
        // Keep watching the instances of earlier rounds. A ruling that the past has settled stops asking, but still
        // needs the answer.
        let mut watches = known.map(|past| past.watches.clone()).unwrap_or_default();
        watches.extend(wanted.watches.clone());
        let mut evidence = self.evidence.clone();
        evidence.further.past = Some(Arc::new(past::read(&self.loaded, &self.inputs, watches, say)));
        Some(evidence)
    }
}
