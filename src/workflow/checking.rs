//! Asking the cloud about all that the states, their configurations and the evidence name.

use std::collections::{BTreeMap, HashMap, HashSet};
use std::path::Path;
use std::sync::Arc;

use super::inputs::read_saved;
use super::{Inputs, Loaded, Say, SecondLooks, former_names};
use crate::cloud::{Environment, Transport};
use crate::diagnosis::log::{Background, conclude};
use crate::evidence::{Check, Connection, Evidence, Question, Questions, Saved, Status, places_of};
use crate::problem::Result;
use crate::stores::expiring::Issued;
use crate::stores::{Reference, Role, Target, Version};
use crate::{backend, cloud, quote};

type StateWithEvidence<'a> = (&'a Loaded, &'a Evidence);

impl Inputs {
    /// Gives each state its check, and saves the answers if wanted. With `looks`, it does not wait for the second look.
    pub(super) fn check(
        &self,
        states: &[StateWithEvidence],
        looks: Option<&SecondLooks>,
        say: Say,
    ) -> (Vec<Arc<Check>>, Result<()>) {
        // States can share their answers only if a path or a bare name means the same to them.
        let mut groups: BTreeMap<_, Vec<usize>> = BTreeMap::new();
        for (index, state) in states.iter().enumerate() {
            let mut places = if states.len() > 1 { places_of(&questions(&[*state])) } else { BTreeMap::new() };
            places.retain(|_, place| !place.is_empty());
            groups.entry(places).or_default().push(index);
        }
        // Saved evidence is used without the run that made it, so it must have had its second look.
        let looks = looks.filter(|_| self.save_to.is_none());
        let mut checks = vec![Arc::<Check>::default(); states.len()];
        for group in groups.into_values() {
            let check = self.check_together(&Vec::from_iter(group.iter().map(|&index| states[index])), looks, say);
            group.into_iter().for_each(|index| checks[index] = check.clone());
        }
        let saving = self.save_to.iter().try_for_each(|path| save(path, &saved(states, &checks)));
        (checks, saving)
    }

    fn check_together(&self, states: &[StateWithEvidence], looks: Option<&SecondLooks>, say: Say) -> Arc<Check> {
        let mut questions = questions(states);
        former_names::add_ids(self, states.iter().map(|(loaded, _)| *loaded), &mut questions);
        let first = Arc::new(match looks {
            Some(looks) => self.ask_and_look_again_later(looks, &questions, say),
            None => self.ask(&questions, say),
        });
        if first.answers.iter().all(|answer| matches!(answer.status, Status::Present(_))) {
            return first;
        }
        // The first answers can reveal new names, as after a move, and those need questions of their own.
        let evidence: Vec<_> =
            states.iter().map(|(_, it)| Evidence { live: Some(first.clone()), ..(*it).clone() }).collect();
        self.extended(first, &Vec::from_iter(states.iter().map(|(loaded, _)| *loaded).zip(&evidence)), say)
    }

    /// The live check so far, with the answers about what a plan or an edit has named since.
    pub(super) fn check_more(&self, loaded: &Loaded, evidence: &Evidence, say: Say) -> Option<Arc<Check>> {
        let (check, has_news) =
            (evidence.live.clone()?, evidence.planned.is_some() || !loaded.source.edits().is_empty());
        Some(if has_news { self.extended(check, &[(loaded, evidence)], say) } else { check })
    }

    fn extended(&self, check: Arc<Check>, states: &[StateWithEvidence], say: Say) -> Arc<Check> {
        let mut questions = questions(states);
        let check = check.without_misplaced(&places_of(&questions)).map_or(check, Arc::new);
        let asked: HashSet<_> = check.answers.iter().map(|answer| &answer.target).chain(&check.passed_over).collect();
        let new = questions.iter().map(|question| &question.target).filter(|target| !asked.contains(target));
        let wanted: HashSet<_> = new.flat_map(|target| [target.clone(), target.outermost()]).collect();
        questions.retain(|question| wanted.contains(&question.target));
        if questions.is_empty() { check.clone() } else { Arc::new(check.extended(self.ask(&questions, say))) }
    }

    /// The live check with fresh answers about these objects. One with a global name is asked through the given provider.
    pub(super) fn check_again(
        &self,
        loaded: &Loaded,
        evidence: &Evidence,
        objects: &[(&Reference, Option<&Arc<Connection>>)],
        say: Say,
    ) -> Option<Arc<Check>> {
        let (mut check, mut own, mut all) =
            (evidence.live.as_deref()?.clone(), questions_of(loaded, evidence), Questions::default());
        objects.iter().for_each(|(object, _)| own.add(object, &loaded.inventory));
        all.merge(own, &loaded.inventory, &evidence.connections);
        let asked: HashSet<_> = objects.iter().map(|(object, _)| &object.target).collect();
        let providers: HashMap<_, _> =
            objects.iter().map(|(object, provider)| (object.target.outermost(), *provider)).collect();
        let mut questions = all.finish();
        questions.retain(|question| asked.contains(&question.target) || providers.contains_key(&question.target));
        for question in
            questions.iter_mut().filter(|question| question.target.is_absolute() && question.held_by.is_none())
        {
            if let Some(Some(provider)) = providers.get(&question.target.outermost()) {
                question.connection = Arc::clone(provider);
            }
        }
        check.answers.retain(|answer| !asked.contains(&answer.target));
        Some(Arc::new(check.extended(self.ask(&questions, say))))
    }

    /// A fresh answer about one object, with every version and its date. `None` unless the check was live.
    pub(super) fn ask_for_all_versions(
        &self,
        loaded: &Loaded,
        evidence: &Evidence,
        target: &Target,
        say: Say,
    ) -> Option<Status> {
        evidence.live.as_ref()?;
        let mut questions = questions(&[(loaded, evidence)]);
        questions.retain(|question| target.is_within(&question.target));
        questions.iter_mut().for_each(|question| question.wants_all_versions = true);
        self.ask(&questions, say).answers.into_iter().find(|answer| answer.target == *target).map(|it| it.status)
    }

    fn ask(&self, questions: &[Question], say: Say) -> Check {
        cloud::check_through(self.transport(), questions, &self.logged_environment(), say)
    }

    pub(super) fn transport(&self) -> Option<&dyn Transport> {
        self.transport.as_deref().map(|transport| transport as _)
    }

    pub(super) fn logged_environment(&self) -> Environment {
        self.environment.logging_to(&self.access.commands)
    }
}

fn questions(states: &[StateWithEvidence]) -> Vec<Question> {
    let mut all = Questions::default();
    for (loaded, evidence) in states {
        all.merge(questions_of(loaded, evidence), &loaded.inventory, &evidence.connections);
    }
    all.finish()
}

/// All that was asked for this state and its plan, with the containers.
pub(super) fn objects_of(loaded: &Loaded, evidence: &Evidence) -> HashSet<Target> {
    let asked = questions(&[(loaded, evidence)]).into_iter().map(|question| question.target);
    let further = evidence.further.objects.iter().chain(evidence.further.values.keys()).cloned();
    asked.chain(further).flat_map(|target| [target.outermost(), target]).collect()
}

fn questions_of(loaded: &Loaded, evidence: &Evidence) -> Questions {
    let mut questions = Questions::default();
    let (state, inventory) = (&*loaded.state, &loaded.inventory);
    questions.add_all(inventory);
    for record in Issued::all_in(state).into_iter().filter_map(|issued| issued.record) {
        questions.add(&Reference::new(record, Version::Whole), inventory);
    }
    if let Some(snapshot) = evidence.snapshot_of(state) {
        for (.., mention) in snapshot.departed(state, inventory) {
            questions.add(&inventory.canonicalize(mention.reference.clone()), &snapshot.inventory);
        }
    }
    let inventories: Vec<_> =
        [inventory].into_iter().chain(evidence.snapshot_of(state).map(|it| &it.inventory)).collect();
    for relocation in evidence.relocations_in(&inventories) {
        let objects =
            inventories.iter().flat_map(|it| it.objects().keys()).filter(|it| relocation.place_of(it).is_some());
        for reference in objects.flat_map(|it| [it, &relocation.from]).filter_map(|it| relocation.question_for(it)) {
            questions.add(&inventory.canonicalize(reference), inventory);
        }
    }
    for (_, new) in evidence.renamed_by_configuration(state, inventory, loaded.config.as_deref()) {
        questions.add(&Reference::new(new, Version::Whole), inventory);
    }
    let expected = |address: &_| evidence.expects(state, loaded.config.as_deref(), address);
    let background = Background { expected: &expected, config: loaded.config.as_deref(), ..Background::default() };
    for logged in evidence.all_logs().map(|log| conclude(log, state, inventory, background)) {
        let failed = logged.failed.into_iter().filter_map(|it| Some(Reference::new(it.target?, Version::Whole)));
        logged
            .missing
            .into_iter()
            .filter_map(|it| it.reference)
            .chain(failed)
            .for_each(|it| questions.add(&it, inventory));
    }
    evidence.absent.named.iter().for_each(|absent| questions.add_declared(&absent.reference(), inventory));
    evidence
        .absent
        .ephemeral
        .iter()
        .for_each(|reader| questions.add_held(&reader.reference(), Role::Reader, inventory));
    questions
}

fn saved(states: &[StateWithEvidence], checks: &[Arc<Check>]) -> Saved {
    let with_check = |((_, evidence), check): (&StateWithEvidence, &Arc<Check>)| Evidence {
        live: Some(check.clone()),
        ..(*evidence).clone()
    };
    let (evidence, mut distinct): (Vec<_>, _) = (states.iter().zip(checks).map(with_check).collect(), checks.to_vec());
    distinct.dedup_by(|a, b| Arc::ptr_eq(a, b));
    let whole =
        distinct.into_iter().map(Arc::unwrap_or_clone).reduce(|all, check| all.extended(check)).unwrap_or_default();
    let states: Vec<_> = states.iter().map(|(loaded, _)| *loaded).zip(&evidence).collect();
    Saved::of(&whole, &questions(&states), &Vec::from_iter(states.iter().map(|(loaded, _)| &*loaded.state)))
}

/// Replaces earlier evidence, and no other kind of file.
fn save(path: &Path, saved: &Saved) -> Result<()> {
    let is_evidence = path != Path::new("-") && path.is_file() && read_saved(path).is_ok();
    let write = if is_evidence { backend::write_over } else { backend::write_new };
    write(path, &quote::json(saved))
}
