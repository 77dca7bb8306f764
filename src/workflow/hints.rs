//! Noticing that something has left the state, and pointing out an earlier snapshot that has it.

use std::collections::BTreeSet;
use std::path::Path;

use super::inputs::read_snapshot;
use super::{Inputs, Loaded};
use crate::config::Declared;
use crate::diagnosis::{Diagnosis, Kind, Site};
use crate::evidence::Evidence;
use crate::harm::HarmCause;
use crate::quote::{sh, with_slashes};
use crate::repair::StateChange;
use crate::state::{Address, Mode};
use crate::stores::{Role, find_resource_type};

/// Up to this size, backups are looked into even when nothing seems to be missing.
const SMALL_STATE: usize = 1 << 20;
const MOST_TRIED: usize = 4;

pub struct Hint {
    pub text: String,
    /// A snapshot that has an instance whose absence the cloud, a log or a plan has shown to matter.
    pub needed_file: Option<String>,
}

pub fn earlier_snapshot(inputs: &Inputs, loaded: &Loaded, evidence: &Evidence, diagnosis: &Diagnosis) -> Option<Hint> {
    let Loaded { source, state, inventory, .. } = loaded;
    let (mut needed, absent) = (needed(diagnosis), absent_producers(loaded, diagnosis));
    // A plan also creates an instance that its own refresh has dropped. The state still has that one, so it needs no
    // snapshot.
    needed.retain(|address| state.find(address).is_none());
    if needed.is_empty() && absent.is_empty() && (evidence.previous.is_some() || state.text().len() > SMALL_STATE) {
        return None;
    }
    let entries = inputs.past_writes(loaded);
    let changes = entries.iter().filter_map(|entry| entry.patch().ok()).flat_map(|patch| patch.changes);
    let forgotten = changes.filter(|change| matches!(change, StateChange::Forget(_)));
    let forgotten: BTreeSet<_> = forgotten.map(|change| change.address().in_configuration()).collect();
    let is_wanted = |address: &Address| !forgotten.contains(&address.in_configuration());
    let missing = needed.first().map(|&address| address.clone()).or_else(|| absent.into_iter().find(is_wanted));
    let plain = |text| Hint { text, needed_file: None };
    if let Some(given) = &evidence.previous {
        let lacks = missing.filter(|address| {
            given.objection(state).is_none()
                && given.departed(state, inventory).is_empty()
                && !given.state.has_resource(address)
        })?;
        return Some(plain(format!("{} lacks {lacks} too. {}", given.label, source.how_to_get_earlier_version())));
    }
    let neighbours = missing.iter().flat_map(|_| source.neighbouring_states()).take(MOST_TRIED);
    let own = entries.iter().take(MOST_TRIED).map(|entry| entry.backup.clone());
    let mut paths = source.earlier_snapshots().into_iter().take(MOST_TRIED).chain(own).chain(neighbours);
    let in_general = || {
        let why = match needed.is_empty() {
            false => "An earlier version of the state is safer than an import.".to_owned(),
            true => format!(
                "{} is not in the state, though an instance there is computed from it. If it was dropped by mistake, \
                 the next apply fails.",
                missing.as_ref()?
            ),
        };
        Some(plain(format!("{why} {}", source.how_to_get_earlier_version())))
    };
    paths.find_map(|path| point_out(&path, loaded, &needed, is_wanted)).or_else(in_general)
}

/// The instances whose objects are live though they have left the state, and the generators that a plan makes again.
fn needed(diagnosis: &Diagnosis) -> Vec<&Address> {
    let missing = diagnosis.findings.iter().filter_map(|finding| match &finding.site {
        Site::Missing(address, None) if finding.role == Role::Producer => Some(address),
        _ => None,
    });
    let generators = diagnosis.outlook.harms.iter().filter_map(|harm| match &harm.cause {
        HarmCause::LostGenerator(generator) => Some(generator),
        HarmCause::Abandoned { .. } => Some(&harm.address),
        _ => None,
    });
    missing.chain(generators).collect()
}

/// The hint for one snapshot, if it has a wanted instance that the state lacks.
fn point_out(path: &Path, loaded: &Loaded, needed: &[&Address], is_wanted: impl Fn(&Address) -> bool) -> Option<Hint> {
    let here = crate::backend::canonical(Path::new("."));
    let path = &with_slashes(path.strip_prefix(&here).unwrap_or(path));
    let snapshot = read_snapshot(path).ok().filter(|snapshot| snapshot.objection(&loaded.state).is_none())?;
    let departed = snapshot.departed(&loaded.state, &loaded.inventory).into_iter().map(|(_, address, _)| address);
    let is_declared =
        |address: &Address| loaded.config.as_ref().is_none_or(|config| config.declares(address) != Declared::No);
    let held = needed.iter().find(|address| snapshot.state.find(address).is_some() && is_wanted(address));
    let first = held.map(|&address| address.clone()).or_else(|| departed.filter(is_declared).find(is_wanted))?;
    let file = sh(&snapshot.label);
    Some(Hint {
        text: format!("An earlier version has {first}, which this state lacks. If by mistake, add --previous {file}"),
        needed_file: held.map(|_| snapshot.label.clone()),
    })
}

/// The resources that a consumer was computed from and that are no longer in the state, unless their object is gone.
fn absent_producers(Loaded { state, inventory, config, .. }: &Loaded, diagnosis: &Diagnosis) -> BTreeSet<Address> {
    let is_gone = |&index: &usize| diagnosis.statuses[index].stale().is_some_and(|stale| stale.kind() == Kind::Gone);
    let is_orphaned = |indexes: &&Vec<usize>| {
        !indexes.iter().any(|index| inventory.mentions[*index].role != Role::Consumer || is_gone(index))
    };
    let orphans = inventory.objects().values().filter(is_orphaned).flatten().map(|&index| &inventory.mentions[index]);
    let sources = orphans.flat_map(|mention| {
        let names = mention.holder.instance().map(|instance| state.dependencies(instance)).unwrap_or_default();
        let makes_it = |address: &Address| {
            find_resource_type(&address.type_name)
                .is_some_and(|resource_type| resource_type.makes(&mention.reference.target))
        };
        names
            .into_iter()
            .filter_map(|name| name.parse().ok())
            .filter(move |address: &Address| address.mode == Mode::Managed && makes_it(address))
    });
    let is_declared =
        |address: &Address| config.as_ref().is_none_or(|config| config.has_block(address) != Declared::No);
    sources
        .collect::<BTreeSet<_>>()
        .into_iter()
        .filter(|address| !state.has_resource(address) && is_declared(address))
        .collect()
}
