//! An instance that an earlier snapshot has.

use super::missing::{self, FOLLOWS, PutBack};
use crate::config::Declared;
use crate::diagnosis::case::Case;
use crate::diagnosis::classify::status_of_reference;
use crate::diagnosis::fault::{Kind, ReferenceStatus, Stale};
use crate::diagnosis::finding::{Attribute, EvidenceLine, Finding, Remedy};
use crate::diagnosis::intent::{is_current_managed, is_disabled_on_purpose, is_retired};
use crate::diagnosis::log::Missing;
use crate::diagnosis::situation::{Membership, Producer, Record, Surroundings};
use crate::diagnosis::spelling::ConfiguredIds;
use crate::diagnosis::stores::rules_of;
use crate::evidence::{Origin, Snapshot};
use crate::state::{Address, Mode};
use crate::stores::{Mention, NewVersion, ResourceType};

pub struct Departure<'a> {
    pub snapshot: &'a Snapshot,
    pub instance: usize,
    pub mention: &'a Mention,
    pub logged: Option<&'a Missing>,
    /// A log shows that Terraform destroyed it.
    pub was_destroyed: bool,
}

/// Why an instance that has left the state does not come back.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum StaysOut {
    NotDeclared,
    AddressTaken,
    DestroyedByTerraform,
    BeingReplaced,
    OldVersionGone,
    ObjectGone,
}

pub fn finding(surroundings: &Surroundings, ids: &ConfiguredIds, departure: &Departure) -> Result<Finding, StaysOut> {
    let Departure { snapshot, instance, mention, logged, .. } = *departure;
    let (knowledge, address) = (surroundings.knowledge, snapshot.state.address(instance));
    let (case, resource_type) = (knowledge.case, mention.resource_type().unwrap_or(&ResourceType::USUAL));
    require_wanted(case, &address, departure)?;
    let (record, reference) = (
        Record { case: case.as_of(snapshot), instance, mention },
        &case.inventory.canonicalize(mention.reference.clone()),
    );
    let status = ids.respelled(reference.unique_id.as_deref(), status_of_reference(knowledge, reference, FOLLOWS));
    let status = &missing::with_log(unless_kept(case, record, status)?, reference, logged);
    let producer = Producer {
        gets_live_value: false,
        surroundings,
        store: rules_of(reference.target.store()),
        resource_type,
        block: case.config.and_then(|config| config.block(&address)),
        address,
        membership: Membership::InSnapshot { is_logged: logged.is_some() },
        reference,
        stale: status.stale(),
        record: Some(record),
    };
    if missing::is_gone(status) {
        return missing::refill(&producer).ok_or(StaysOut::ObjectGone);
    }
    let follows = |stale: &&Stale| stale.is_moved() || resource_type.new_version == NewVersion::Repoint;
    let in_snapshot =
        EvidenceLine::new(Origin::Previous, format!("{} has it, and this state does not", snapshot.label));
    let put_back = PutBack {
        text: "copy the instance from the earlier state",
        remedy: Remedy::PutBack(status.stale().filter(follows).and_then(Stale::current).cloned()),
        attribute: Some(Attribute::of(mention, status.stale())),
        evidence: [in_snapshot].into_iter().chain(logged.map(|it| EvidenceLine::new(Origin::Log, &it.says))).collect(),
        status,
    };
    Ok(missing::finding(&producer, put_back))
}

fn require_wanted(case: Case, address: &Address, departure: &Departure) -> Result<(), StaysOut> {
    if case.declares(address) == Declared::No {
        Err(StaysOut::NotDeclared)
    } else if case.config.is_some_and(|config| case.state.find(&config.after_moves(address)).is_some()) {
        Err(StaysOut::AddressTaken)
    } else if departure.logged.is_none() && departure.was_destroyed {
        Err(StaysOut::DestroyedByTerraform)
    } else if departure.logged.is_none() && was_being_replaced(case, departure) {
        Err(StaysOut::BeingReplaced)
    } else {
        Ok(())
    }
}

/// A version that was kept beside the current one goes back as it was: two instances must never name one version.
fn unless_kept(case: Case, earlier: Record, status: ReferenceStatus) -> Result<ReferenceStatus, StaysOut> {
    let Some(stale) = status.stale() else { return Ok(status) };
    // A re-created secret counts its versions afresh, so its numbers say nothing of the earlier secret's instances.
    let is_managed = |case| !stale.is_recreated() && is_current_managed(case, stale);
    let stays_behind = is_retired(earlier.case, earlier.mention) || is_managed(case) || is_managed(earlier.case);
    let was_disabled =
        stale.recovery().is_some_and(|it| it.disabled) && is_disabled_on_purpose(earlier.case, earlier.mention);
    match stale.kind() {
        Kind::Outdated if stays_behind => Ok(ReferenceStatus::Healthy),
        Kind::Gone | Kind::Replaced if stays_behind => Err(StaysOut::OldVersionGone),
        Kind::Recoverable if was_disabled && !stale.is_recreated() => Ok(ReferenceStatus::Healthy),
        _ => Ok(status),
    }
}

/// Where a version is immutable, a new value replaces it, and a failed apply can stop between the two steps.
fn was_being_replaced(case: Case, Departure { snapshot, instance, mention, .. }: &Departure) -> bool {
    let earlier = &snapshot.state;
    let has_new_id = |other: usize| {
        let now = case.state.find(&earlier.address(other)).filter(|_| snapshot.inventory.produced_by(other).is_none());
        now.is_some_and(|now| case.state.attributes(now).text("id") != earlier.attributes(other).text("id"))
    };
    let sources = earlier.dependencies(*instance).into_iter().filter_map(|name| name.parse::<Address>().ok());
    let mut sources = sources.filter(|source| source.mode == Mode::Managed).filter_map(|source| earlier.find(&source));
    mention.resource_type().is_some_and(ResourceType::is_one_version) && sources.any(has_new_id)
}

impl StaysOut {
    pub fn reason(self) -> &'static str {
        match self {
            Self::NotDeclared => "the configuration no longer declares it, so the next apply would destroy it",
            Self::AddressTaken => "another instance has the address that the configuration now gives it",
            Self::DestroyedByTerraform => "the log shows that Terraform destroyed it",
            Self::BeingReplaced => {
                "what its value is computed from has changed, so Terraform was replacing it; the next apply adds it"
            }
            Self::OldVersionGone => {
                "that old version is gone; remove it from the configuration, or the next apply adds its value as the newest version"
            }
            Self::ObjectGone => "its object is gone",
        }
    }
}
