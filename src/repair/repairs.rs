//! What the staged choices come to: a patch, and the commands and advice that go with it.

use std::collections::{BTreeMap, BTreeSet};

use serde_json::Value;

use super::{
    ObjectAddress, Operation, OutputChange, Patch, ResultChange, Set, SnapshotId, Staging, StateChange, replay,
};
use crate::diagnosis::{
    Adoption, Attribute, Case, Choice, Diagnosis, Finding, Kind, LostInstances, Places, Refill, Remedy, Repair, Site,
};
use crate::evidence::Snapshot;
use crate::problem::{Problem, Result};
use crate::state::{Address, Node, State};
use crate::stores::{Command, Holder, Inventory, Reference, Target};

#[derive(Clone, Debug)]
pub struct Repairs {
    pub patch: Patch,
    /// For the operator to run, before anything else.
    pub recover: Vec<Command>,
    /// For a script to run. Nothing else can, as tfmend never changes the cloud.
    pub refills: Vec<Refill>,
    /// Instances that only an import can rebuild, with their ids.
    pub imports: Vec<(Address, String)>,
    /// What goes wrong with each harmful repair that the operator chose.
    pub dangers: Vec<String>,
    /// What else to weigh before saying yes.
    pub cautions: Vec<String>,
    /// After a merge, the file still has an object or a secret that the state lacks.
    pub keeps_pushed_file: bool,
}

impl Repairs {
    pub fn of_patch(patch: Patch) -> Self {
        Self {
            patch,
            recover: Vec::new(),
            refills: Vec::new(),
            imports: Vec::new(),
            dangers: Vec::new(),
            cautions: Vec::new(),
            keeps_pushed_file: false,
        }
    }

    pub fn staged(case: Case, diagnosis: &Diagnosis, staging: &Staging, workspace: Option<&str>) -> Result<Self> {
        require_complete(diagnosis, staging)?;
        let state = case.state;
        let mut repairs = Self::of_patch(Patch::new(state, workspace, Vec::new()));
        if staging.pushes(diagnosis) {
            require_push_alone(diagnosis, staging)?;
            repairs.add_push(case)?;
            return Ok(repairs);
        }
        let removed = staging.forgotten.iter().flat_map(|address| state.objects_at(address)).collect();
        let mut touched = TouchedInstances { removed, ..TouchedInstances::default() };
        for (index, choice) in staging.chosen() {
            let finding = &diagnosis.findings[index];
            repairs.add(case, finding, &finding.choices[choice], &mut touched);
        }
        for instance in staging.untainted.iter().filter_map(|address| state.find(address)) {
            touched
                .repoints
                .entry(instance)
                .or_default()
                .extend(state.instances[instance].tainted.then(Set::untainting));
        }
        let TouchedInstances { removed, recommended_removals, repoints, mut put_backs, moves, adoptions, operations } =
            touched;
        repairs.patch.outputs = moved_outputs(case, diagnosis, &moves);
        let moved = &repairs.patch.moved;
        let changes = &mut repairs.patch.changes;
        if let Some(earlier) = &case.evidence.previous {
            put_backs.extend(staging.restored.iter().filter_map(|address| Some((earlier.state.find(address)?, None))));
            bring_dependencies(case, diagnosis, earlier, &mut put_backs);
            changes.extend(put_backs.into_iter().map(|(instance, to)| StateChange::PutBack {
                object: ObjectAddress::of(&earlier.state, instance),
                snapshot: SnapshotId::of(&earlier.state),
                attributes:
                    to.iter().flat_map(|to| repoint(&earlier.state, &earlier.inventory, instance, to, moved)).collect(),
            }));
        }
        let adoption =
            |(adoption, secrets): (_, Vec<_>)| StateChange::Adopt(ResultChange::of(case, adoption, &secrets));
        changes.extend(adoptions.into_values().map(adoption));
        let kept = repoints.into_iter().filter(|(instance, sets)| !sets.is_empty() && !removed.contains(instance));
        changes.extend(
            kept.map(|(instance, attributes)| StateChange::Repoint { address: state.address(instance), attributes }),
        );
        changes.extend(removed.iter().map(|&instance| StateChange::Forget(ObjectAddress::of(state, instance))));
        repairs.cautions.extend(own_choices(state, &removed, &recommended_removals));
        operations
            .iter()
            .chain(&staging.operations)
            .try_for_each(|operation| repairs.add_operation(case, operation))?;
        keep_first_of_each(&mut repairs.cautions);
        keep_first_of_each(&mut repairs.recover);
        keep_first_of_each(&mut repairs.imports);
        Ok(repairs)
    }

    fn add<'d>(&mut self, case: Case, finding: &'d Finding, choice: &'d Choice, touched: &mut TouchedInstances<'d>) {
        let state = case.state;
        self.add_warnings(finding, choice);
        let is_recommended = finding.recommended().repair == choice.repair;
        if finding.is_part_of_move && matches!(choice.remedy, Remedy::Repoint(_) | Remedy::PutBack(Some(_))) {
            self.patch.moved.extend(finding.instance_address(state));
            touched.moves.extend(&finding.cause);
        }
        match (&choice.remedy, &finding.site, finding.instance()) {
            (Remedy::Refill(refill), ..) => self.refills.push(Refill::clone(refill)),
            (Remedy::Run(commands), ..) => self.recover.extend(commands.iter().cloned()),
            (Remedy::Repoint(to), _, Some(instance)) => {
                let sets = repoint(state, case.inventory, instance, to, &self.patch.moved);
                touched.repoints.entry(instance).or_default().extend(sets);
            }
            (Remedy::Adopt(adoptions, version), _, Some(instance)) => {
                for adoption in adoptions {
                    let (_, secrets) = touched.adoptions.entry(adoption.generator).or_insert((adoption, Vec::new()));
                    secrets.extend(version.as_ref().map(|_| instance));
                    self.cautions.extend(adoption.cautions.iter().cloned());
                }
                let revision = adoptions.iter().flat_map(|it| &it.revisions).find(|(secret, _)| *secret == instance);
                let revision = revision.map(|(_, revision)| &**revision);
                let sets = version.iter().flat_map(|to| take_up(case, instance, to, revision, &self.patch.moved));
                touched.repoints.entry(instance).or_default().extend(sets);
            }
            (Remedy::Rewrite(attributes), _, Some(instance)) => {
                let entry = state.entry(instance);
                let root = if entry.get("attributes").is_object() { "/attributes" } else { "/attributes_flat" };
                rewrite(&entry, root, attributes, touched.repoints.entry(instance).or_default());
            }
            (Remedy::Forget, _, Some(instance)) if finding.kind == Kind::Gone && is_recommended => {
                touched.removed.insert(instance);
                touched.recommended_removals.insert(instance);
                let own = case.inventory.produced_by(instance).filter(|_| state.instances[instance].deposed.is_none());
                self.patch.gone.extend(own.map(|own| (state.address(instance), replay::mark(&own.reference))));
            }
            (Remedy::Forget, _, Some(instance)) => {
                touched.removed.extend(state.objects_at(&state.address(instance)));
                touched.recommended_removals.extend(is_recommended.then_some(instance));
            }
            (Remedy::ForgetDeposed, _, Some(instance)) => {
                touched.removed.insert(instance);
                touched.recommended_removals.insert(instance);
            }
            (Remedy::Rename(to), _, Some(instance)) => {
                self.patch.changes.push(StateChange::Rename { address: state.address(instance), to: to.clone() });
            }
            (Remedy::Empty(it), ..) => {
                touched.operations.push(Operation::Set(
                    it.address.clone(),
                    vec![it.argument.clone()],
                    it.empty.to_owned(),
                ));
            }
            (Remedy::Import(id), Site::Missing(address, _), _) => {
                self.imports.extend(finding.parents_to_import.iter().cloned());
                self.imports.push((address.clone(), id.clone()));
            }
            (Remedy::PutBack(to), Site::Missing(_, Some(instance)), _) => {
                touched.put_backs.insert(*instance, to.as_ref());
            }
            _ => {}
        }
    }

    fn add_warnings(&mut self, finding: &Finding, choice: &Choice) {
        let danger = || format!("HARMFUL: {} {}: {}.", choice.repair.as_str(), finding.address, choice.text);
        self.dangers.extend(choice.harmful.then(danger));
        self.cautions.extend(finding.cautions.iter().map(|caution| format!("{}: {caution}", finding.cause_name)));
    }

    pub fn is_empty(&self) -> bool {
        self.patch.is_empty() && self.recover.is_empty() && self.refills.is_empty() && self.imports.is_empty()
    }
}

/// By their indexes. One instance can have several findings, and gets one change.
#[derive(Default)]
struct TouchedInstances<'d> {
    operations: Vec<Operation>,
    removed: BTreeSet<usize>,
    recommended_removals: BTreeSet<usize>,
    repoints: BTreeMap<usize, Vec<Set>>,
    /// The indexes are the snapshot's.
    put_backs: BTreeMap<usize, Option<&'d Reference>>,
    /// By the generator, with the instances of the secrets that are repaired with it.
    adoptions: BTreeMap<usize, (&'d Adoption, Vec<usize>)>,
    /// The old vaults and secrets.
    moves: BTreeSet<&'d Target>,
}

fn moved_outputs(case: Case, diagnosis: &Diagnosis, moves: &BTreeSet<&Target>) -> Vec<OutputChange> {
    let mut outputs: BTreeMap<usize, Vec<Set>> = BTreeMap::new();
    for finding in diagnosis.findings.iter().filter(|it| it.cause.as_ref().is_some_and(|cause| moves.contains(cause))) {
        if let (Site::Held(holder @ Holder::Output(output)), Repair::Apply | Repair::None) =
            (&finding.site, finding.recommended().repair)
        {
            let places = Places::of(case, *holder).of_attributes(&finding.attributes);
            rewrite(&case.state.output(*output), "", &places, outputs.entry(*output).or_default());
        }
    }
    let change = |(output, values): (usize, _)| OutputChange { name: case.state.outputs[output].name.clone(), values };
    outputs.into_iter().filter(|(_, values)| !values.is_empty()).map(change).collect()
}

fn require_push_alone(diagnosis: &Diagnosis, staging: &Staging) -> Result<()> {
    let of_findings = staging.chosen().filter(|&(index, _)| diagnosis.findings[index].kind == Kind::Unsaved);
    let by_hand = staging.operations.iter().filter(|operation| **operation == Operation::Push);
    if of_findings.count() + by_hand.count() < staging.len() {
        return Err(Problem::new(
            "a push cannot be written together with another repair",
            "write the push alone, and scan again",
        ));
    }
    Ok(())
}

fn require_complete(diagnosis: &Diagnosis, staging: &Staging) -> Result<()> {
    let Some((staged, missing)) = staging.incomplete(diagnosis) else { return Ok(()) };
    let (other, Choice { repair, text, .. }) = (&missing.address, missing.recommended());
    Err(Problem::new(
        format!("repairing {} without {other} lets the next apply destroy or overwrite what is live", staged.address),
        format!(
            "repair {other} first ({}: {text}), or give its address to --repoint, --forget or --put-back",
            repair.as_str()
        ),
    ))
}

/// Terraform records every dependency, direct or not, so one round finds them all.
fn bring_dependencies<'d>(
    case: Case,
    diagnosis: &'d Diagnosis,
    earlier: &Snapshot,
    put_backs: &mut BTreeMap<usize, Option<&'d Reference>>,
) {
    if put_backs.is_empty() {
        return;
    }
    let lost = LostInstances::of(case, earlier);
    let needed: BTreeSet<_> = put_backs.keys().flat_map(|&it| lost.needed_by(&earlier.state, it)).collect();
    // A store's own object may have changed since, so it comes back only as its finding recommends.
    let recommended = |finding: &'d Finding| match (&finding.site, &finding.recommended().remedy) {
        (Site::Missing(_, Some(instance)), Remedy::PutBack(to)) => Some((*instance, to.as_ref())),
        _ => None,
    };
    let recommended: BTreeMap<_, _> = diagnosis.findings.iter().filter_map(recommended).collect();
    for instance in needed {
        let plain = earlier.inventory.produced_by(instance).is_none().then_some(None);
        if let Some(to) = recommended.get(&instance).copied().or(plain) {
            put_backs.entry(instance).or_insert(to);
        }
    }
}

fn keep_first_of_each<T: Ord + Clone>(items: &mut Vec<T>) {
    let mut seen = BTreeSet::new();
    items.retain(|item| seen.insert(item.clone()));
}

/// Labels each removal that tfmend did not recommend, and lists what depends on it.
fn own_choices(state: &State, removed: &BTreeSet<usize>, recommended: &BTreeSet<usize>) -> Vec<String> {
    const MOST_NAMED: usize = 20;
    let chosen: Vec<_> = removed.difference(recommended).copied().collect();
    let label = |&instance: &usize| {
        let dependents = state.dependents(instance).into_iter().filter(|dependent| !removed.contains(dependent));
        let names: Vec<_> = dependents.map(|dependent| state.address(dependent).to_string()).collect();
        let dependents = match names.len() {
            0 => "Nothing depends on it.".to_owned(),
            1..=MOST_NAMED => format!("Its dependents: {}.", names.join(", ")),
            all => format!("Its dependents: {}, and {} more.", names[..MOST_NAMED].join(", "), all - MOST_NAMED),
        };
        format!("Forgetting {} is your choice; the object itself is not deleted. {dependents}", state.address(instance))
    };
    let rest = (chosen.len() > MOST_NAMED)
        .then(|| format!("Forgetting {} more is your choice too.", chosen.len() - MOST_NAMED));
    chosen.iter().take(MOST_NAMED).map(label).chain(rest).collect()
}

/// Sets what the instance has and that differs. Only a required id attribute is added; no `identity` is invented.
fn repoint(
    state: &State,
    inventory: &Inventory,
    instance: usize,
    to: &Reference,
    moved: &BTreeSet<Address>,
) -> Vec<Set> {
    let Some((own, resource_type)) = inventory.produced_by(instance).and_then(|it| Some((it, it.resource_type()?)))
    else {
        return Vec::new();
    };
    let from = moved.contains(&state.address(instance)).then_some(&own.reference);
    let entry = state.entry(instance);
    let is_flat = !entry.get("attributes").is_object();
    let set = |(pointer, new): (String, Value)| {
        let path = if is_flat { pointer.replacen("/attributes/", "/attributes_flat/", 1) } else { pointer };
        let new = if is_flat && new.is_boolean() { new.to_string().into() } else { new };
        let old: Option<Value> = entry.at(&path).and_then(|node| serde_json::from_str(node.reveal()).ok());
        let is_required = resource_type.required_id_attributes.iter().any(|name| path.rsplit('/').next() == Some(name));
        let is_there = old.as_ref().is_some_and(|old| !old.is_null()) || is_required;
        (is_there && old.as_ref() != Some(&new)).then_some(Set { path, at: None, old, new: Some(new) })
    };
    let mut sets: Vec<_> =
        resource_type.assignments(&state.attributes(instance), from, to).into_iter().filter_map(set).collect();
    sets.sort_by_key(|set| set.name() != "id");
    sets
}

/// An instance that gets the live value must stand for the live version too, or a scan would take that value for an old one.
fn take_up(case: Case, instance: usize, to: &Reference, revision: Option<&str>, moved: &BTreeSet<Address>) -> Vec<Set> {
    let resource_type = case.inventory.produced_by(instance).and_then(|own| own.resource_type());
    let pointers = resource_type.map_or(&[][..], |it| it.recorded_version);
    if pointers.is_empty() {
        return repoint(case.state, case.inventory, instance, to, moved);
    }
    let entry = case.state.entry(instance);
    let set = |(pointer, text): (&&str, Option<String>)| {
        let (old, text): (Value, _) = (serde_json::from_str(entry.at(pointer)?.reveal()).ok()?, text?);
        let new = if old.is_number() { text.parse::<u64>().ok()?.into() } else { Value::from(text) };
        (old != new && !old.is_null()).then(|| Set {
            path: (*pointer).to_owned(),
            at: None,
            old: Some(old),
            new: Some(new),
        })
    };
    let texts = [to.version.exact().or(revision).map(str::to_owned), to.existed_at().map(|time| time.to_string())];
    pointers.iter().zip(texts).filter_map(set).collect()
}

/// Adds a set for each reference, at its place in the string as the earlier sets leave it.
fn rewrite(entry: &Node, root: &str, attributes: &[Attribute], sets: &mut Vec<Set>) {
    for Attribute { path, reference, current } in attributes {
        let path = format!("{root}{path}");
        let (Some(text), Some(current)) = (entry.at(&path).and_then(|node| node.as_str()), current) else { continue };
        let earlier = sets.iter().filter(|set| set.path == path);
        let text = earlier.fold(text.to_owned(), |text, set| set.replace_part(&text).unwrap_or(text));
        let at = |(at, _)| Set {
            path: path.clone(),
            at: Some(at),
            old: Some(reference.as_str().into()),
            new: Some(current.as_str().into()),
        };
        sets.extend(text.match_indices(reference.as_str()).map(at).find(|set| set.replace_part(&text).is_some()));
    }
}
