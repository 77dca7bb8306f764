//! What is wrong with the state's own records, whatever the stores hold.

use std::collections::BTreeMap;
use std::hash::BuildHasher;
use std::ops::Range;

use foldhash::HashMap;
use foldhash::fast::RandomState;

use super::case::Case;
use super::choose::Decision;
use super::draft::{Draft, DraftCause};
use super::fault::Kind;
use super::finding::{Choice, Finding, Remedy, Repair, Site};
use super::object_key::ObjectKey;
use crate::config::Declared;
use crate::quote::sh;
use crate::state::provider::ProviderAddress;
use crate::state::{Format, IdSummary, Mode, State};
use crate::stores::{Holder, Role, find_resource_type};
use crate::words::{first_and_others, in_a_row};

/// Any more notes of one sort would bury the rest.
const MOST_NOTES: usize = 10;
/// A type with one of these words in its name manages a part of another resource's object, and shares that object's id.
const PARTS_OF_OBJECTS: &[&str] = &[
    "association",
    "attachment",
    "_iam_",
    "member",
    "policy",
    "policies",
    "_ids",
    "_config",
    "_rotation",
    "_validation",
    "permission",
    "_tag",
    "_label",
    "annotation",
    "_data",
    "_sign",
    "_cert",
    "secret_id",
    "_endpoint",
    "_login",
    "action",
];

pub fn notes(case: Case) -> Vec<String> {
    if case.state.format != Format::Current {
        return Vec::new();
    }
    let sorts = [about_providers(case), about_ids(case.state), about_deposed(case.state)];
    sorts.into_iter().flat_map(|notes| notes.into_iter().take(MOST_NOTES)).collect()
}

/// A deposed object with the id of the current one: to delete the first is to delete both.
pub fn findings(state: &State) -> Vec<Finding> {
    let finding = |instance: usize| {
        let (site, cause) =
            (Site::Held(Holder::Instance(instance)), DraftCause::Named(state.address(instance).to_string()));
        let draft = Draft {
            if_left_alone: "The next apply deletes the deposed object, and so the one that is in use.".to_owned(),
            ..Draft::new(
                site,
                Role::Producer,
                Kind::Malformed,
                cause,
                "its deposed object has the id of the current one",
            )
        };
        let (text, remedy) = ("forget only the deposed object".to_owned(), Remedy::ForgetDeposed);
        let choices = vec![Choice { repair: Repair::Forget, text, harmful: false, remedy }];
        draft.finish(state, Decision { choices, ..Decision::default() })
    };
    deposed(state).filter(|&instance| is_twin_of_current(state, instance)).map(finding).collect()
}

fn deposed(state: &State) -> impl Iterator<Item = usize> + '_ {
    (0..state.instances.len()).filter(|&instance| state.instances[instance].deposed.is_some())
}

fn is_twin_of_current(state: &State, deposed: usize) -> bool {
    let identity = |instance| ObjectKey::of_any(state, instance);
    identity(deposed).is_some_and(|own| state.find(&state.address(deposed)).and_then(identity) == Some(own))
}

fn about_deposed(state: &State) -> Vec<String> {
    let others = deposed(state).filter(|&instance| !is_twin_of_current(state, instance));
    let addresses = Vec::from_iter(others.map(|instance| state.address(instance)));
    let note = |names| {
        format!(
            "A replacement has left a deposed object at {names}. The next apply deletes it, and `tfmend guard` judges that."
        )
    };
    first_and_others(&addresses, "instance").map(note).into_iter().collect()
}

fn about_providers(Case { state, config, .. }: Case) -> Vec<String> {
    let mut users = BTreeMap::<&str, Vec<Range<usize>>>::new();
    let mut first = 0;
    for of_resource in state.instances.chunk_by(|one, next| one.resource == next.resource) {
        users.entry(state.raw_provider(first)).or_default().push(first..first + of_resource.len());
        first += of_resource.len();
    }
    let mut notes = Vec::new();
    for ranges in users.into_values() {
        let first = ranges[0].start;
        let instances = ranges.into_iter().flatten();
        let Some(provider) = ProviderAddress::parse(&state.provider_of(first)) else { continue };
        let named = |instances: Vec<usize>| {
            first_and_others(&Vec::from_iter(instances.into_iter().map(|it| state.address(it))), "instance")
        };
        if provider.source.is_legacy() && state.raw_provider(first).contains('[') {
            let (name, names) = (&provider.source.type_name, named(instances.collect()).unwrap_or_default());
            notes.push(format!(
                "The provider of {names} has an address from Terraform 0.12, so `init` fails. If its source is \
                 hashicorp/{name}, run `tfmend fix --replace-provider=-/{name}=hashicorp/{name} --write`."
            ));
        } else if let Some(config) = config.filter(|config| config.lacks_provider(&provider)) {
            // What is still declared gets its provider from the configuration.
            let is_orphan = |&it: &usize| config.declares(&state.address(it)) == Declared::No;
            let orphans = instances.filter(|&it| state.resource_of(it).mode == Mode::Managed).filter(is_orphan);
            let Some(names) = named(orphans.collect()) else { continue };
            notes.push(format!(
                "Every plan fails, because {names} needs {provider} to be destroyed, and the configuration no longer has \
                 that. Put the provider block back for one apply. To keep the object, use `tfmend fix --forget ADDRESS`."
            ));
        }
    }
    notes
}

fn about_ids(state: &State) -> Vec<String> {
    let (mut notes, mut qualified, hasher) =
        (Vec::new(), Vec::with_capacity(state.instances.len()), RandomState::default());
    for (instance, entry) in state.instances.iter().enumerate() {
        let resource = state.resource_of(instance);
        if resource.mode != Mode::Managed || entry.deposed.is_some() {
            continue;
        }
        match entry.id {
            IdSummary::Empty if find_resource_type(&resource.type_name).is_none() => {
                let address = state.address(instance);
                notes.push(format!(
                    "{address} has an empty id, so no refresh can find its object. Run `tfmend fix --set {} --write` with its id.",
                    sh(&format!("{address}:id=ID"))
                ));
            }
            IdSummary::Qualified(hash) => {
                qualified.push((hasher.hash_one((hash, &resource.type_name)) as u32, instance as u32));
            }
            IdSummary::Empty | IdSummary::Other => {}
        }
    }
    // Only the instances whose type and id seem equal are parsed.
    qualified.sort_unstable();
    let alike = qualified.chunk_by(|one, next| one.0 == next.0).filter(|alike| alike.len() > 1);
    let mut by_object = HashMap::<_, Vec<usize>>::default();
    for instance in alike.flatten().map(|&(_, instance)| instance as usize) {
        let type_name = &state.resource_of(instance).type_name;
        if !PARTS_OF_OBJECTS.iter().any(|part| type_name.contains(part))
            && let Some(object) = ObjectKey::of(state, instance)
        {
            by_object.entry(object).or_default().push(instance);
        }
    }
    let mut shared = Vec::from_iter(by_object.into_values().filter(|instances| instances.len() > 1));
    shared.sort_unstable();
    notes.extend(shared.iter().map(|twins| about_shared_object(state, [twins[0], twins[1]])));
    notes
}

fn about_shared_object(state: &State, twins: [usize; 2]) -> String {
    let twins = twins.map(|instance| state.address(instance).to_string());
    format!(
        "{} manage one object. They overwrite each other, and to destroy one deletes the other's object. Remove the spare \
         block, and before any apply run `tfmend fix --forget {} --write`, or the same for the other.",
        in_a_row(&twins),
        sh(&twins[1])
    )
}
