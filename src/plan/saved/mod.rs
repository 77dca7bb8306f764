//! A plan from the file that `plan -out` saves.
//!
//! `show -json` starts every provider again, and can take half as long as the plan. But the file's format is private.
//! So it is read only for a range of releases whose ends were compared with their `show -json`, and only where it
//! agrees with the listing, whose format is documented. Any doubt gives `None`, and then `show -json` is asked.

mod archive;
mod change;
mod message;
mod value;

use std::ops::RangeInclusive;

use foldhash::HashMap;
use prost::Message;
use rayon::prelude::*;
use serde_json::{Map, Value};

use super::configuration::Configuration;
use super::listing::Release;
use super::{Action, Change, Drift, Plan, PlanListing, Refreshed};
use crate::config::Options;
use crate::state::{Address, Mode, State};
use crate::stores::{ProviderName, Store};
use archive::Archive;
use message::{InstanceMessage, PlanMessage};

const FORMAT_VERSION: u64 = 3;
/// Of major version 1. Before a range grows, record that release with `tests/lab/record-plan`.
const TERRAFORM_MINOR_VERSIONS: RangeInclusive<u32> = 5..=15;
const OPENTOFU_MINOR_VERSIONS: RangeInclusive<u32> = 9..=11;

impl Plan {
    /// `listing` is what the program printed when it saved `file`.
    pub fn of_saved(file: &[u8], listing: &PlanListing) -> Option<Self> {
        let release = listing.release.as_ref().filter(|release| is_known(release))?;
        let mut archive = Archive::open(file)?;
        let saved = PlanMessage::decode(&*archive.member("tfplan")?).ok()?;
        if saved.format_version != FORMAT_VERSION || saved.is_errored || !saved.deferred_changes.is_empty() {
            return None;
        }
        let workspace = saved.backend.as_ref()?.workspace.clone();
        let tofu = matches!(release, Release::OpenTofu(_));
        let files = archive.configuration(&Options { tofu, workspace, ..Options::default() })?;
        let given = saved.variables.iter().map(|(name, packed)| Some((name.clone(), value::unpack(packed)?.known)));
        let variables = files.with_defaults(given.collect::<Option<Map<_, _>>>()?)?;
        let drift = changes(&saved.drift)?.into_iter().filter(|it| !it.is_deposed && it.action != Action::Nothing);
        let drift = drift.map(|it| (it.address, Drift { is_dropped: it.action == Action::Delete, before: it.before }));
        let mut plan = Self {
            is_complete: saved.targets.is_empty() && saved.exclusions.is_empty(),
            references: files.references().into_iter().collect(),
            configuration: Configuration::Saved(Box::new(files.with_real_variables(&variables))),
            variables,
            drift: drift.collect(),
            refreshed: refreshed(&State::parse_or_none(archive.member("tfstate")?).ok()?)?,
            ..Self::default()
        };
        changes(&saved.changes)?.into_iter().for_each(|change| plan.push(change));
        (plan.agrees_with(listing) && saved.changes.iter().all(|it| plan.agrees_on_provider(it))).then_some(plan)
    }

    fn agrees_with(&self, listing: &PlanListing) -> bool {
        let saved = self.changes.iter().map(|change| (&change.address, change.action));
        let listed = listing.changes.iter().map(|change| (&change.address, change.action));
        self.totals() == listing.totals && tally(saved) == tally(listed)
    }

    /// Whether tfmend's reading of the files leads to the provider configuration that the program used.
    fn agrees_on_provider(&self, saved: &InstanceMessage) -> bool {
        let Ok(address) = saved.address.parse::<Address>() else { return false };
        let is_undeclared = || self.declares(&address) != Some(true);
        Store::of_type(&address.type_name).is_none_or(|store| match self.provider(store, &address) {
            Some(provider) => provider == ProviderName::of_address(store, &saved.provider),
            None => address.mode != Mode::Managed || is_undeclared(),
        })
    }
}

fn is_known(release: &Release) -> bool {
    let (version, known) = match release {
        Release::Terraform(version) => (version, TERRAFORM_MINOR_VERSIONS),
        Release::OpenTofu(version) => (version, OPENTOFU_MINOR_VERSIONS),
    };
    let minor = version.strip_prefix("1.").and_then(|rest| rest.split('.').next()?.parse().ok());
    minor.is_some_and(|minor| known.contains(&minor))
}

/// In the order of `show -json`. The file has them in the order in which they were planned.
fn changes(saved: &[InstanceMessage]) -> Option<Vec<Change>> {
    let mut changes: Vec<_> = saved.par_iter().map(change::read).collect::<Option<_>>()?;
    // A data source is deleted only from the state, and neither the listing nor `show -json` has that.
    changes.retain(|change| !(change.address.mode == Mode::Data && change.action == Action::Delete));
    changes.sort_by(|one, other| (&one.address, one.is_deposed).cmp(&(&other.address, other.is_deposed)));
    Some(changes)
}

fn refreshed(state: &State) -> Option<HashMap<Address, Refreshed>> {
    let read = |instance| {
        let mut attributes: Value = serde_json::from_str(state.raw_attributes(instance)).ok()?;
        attributes.as_object_mut()?.values_mut().for_each(value::unwrap_dynamic);
        let schema_version = state.entry(instance).get("schema_version").as_plain()?.parse().ok()?;
        Some((state.address(instance), Refreshed { schema_version, values: change::as_values(&attributes)? }))
    };
    let current = (0..state.instances.len()).into_par_iter().filter(|&index| state.instances[index].deposed.is_none());
    current.map(read).collect()
}

/// How often each instance has each action. An instance with a deposed object can be deleted twice.
fn tally<'a>(changes: impl Iterator<Item = (&'a Address, Action)>) -> HashMap<(&'a Address, Action), usize> {
    let mut counts = HashMap::default();
    changes.filter(|(_, action)| *action != Action::Nothing).for_each(|change| *counts.entry(change).or_default() += 1);
    counts
}
