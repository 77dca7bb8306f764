//! An instance that the configuration declares and the state lacks, while the store has its object.

use foldhash::HashSet;

use super::missing::{self, PutBack};
use crate::diagnosis::classify::status_of_reference;
use crate::diagnosis::fault::{Kind, ReferenceStatus};
use crate::diagnosis::finding::{Attribute, EvidenceLine, Finding, Remedy};
use crate::diagnosis::knowledge::Knowledge;
use crate::diagnosis::situation::{Membership, Producer, Surroundings};
use crate::diagnosis::spelling::ConfiguredIds;
use crate::diagnosis::stores::rules_of;
use crate::evidence::{Absent, Origin, Presence};
use crate::state::Address;
use crate::stores::{Live, Reference, Role, Usage, ValueForm, Version};

/// `explained` are the addresses that a snapshot or a log has already spoken of.
pub fn findings(surroundings: &Surroundings, ids: &ConfiguredIds, explained: &HashSet<Address>) -> Vec<Finding> {
    let case = surroundings.knowledge.case;
    let is_open = |absent: &&Absent| {
        let change = case.evidence.plan().and_then(|plan| plan.change(&absent.address));
        // An instance that writes only some keys is meant to find its secret there.
        let is_part = absent.resource_type.applying.value.as_ref().is_some_and(|it| it.form == ValueForm::PartOfMap);
        !explained.contains(&absent.address)
            && !is_part
            && case.state.find(change.map_or(&absent.address, |change| change.recorded_address())).is_none()
            && case.evidence.unsure_place(&absent.named.target).is_none()
            && !is_managed_elsewhere(surroundings.knowledge, absent)
    };
    let open: Vec<_> = case.evidence.absent.named.iter().filter(is_open).collect();
    let (mut seen, keys) =
        (HashSet::default(), open.iter().map(|absent| (absent.resource_type.name, &absent.named.target)));
    let repeated: HashSet<_> = keys.filter(|key| !seen.insert(*key)).collect();
    let finding =
        |it: &&Absent| finding(surroundings, ids, it, repeated.contains(&(it.resource_type.name, &it.named.target)));
    open.iter().filter_map(finding).collect()
}

/// Whether another address or another state manages the object. This instance is then new, renamed or a second version.
fn is_managed_elsewhere(knowledge: &Knowledge, absent: &Absent) -> bool {
    let (case, reference) = (knowledge.case, absent.reference());
    let newest = knowledge.found(&reference).and_then(Presence::survivor).map(|version| &*version.id);
    let mut inventories = std::iter::once(case.inventory).chain(case.others.iter().map(|(.., inventory)| *inventory));
    inventories.any(|inventory| {
        inventory.naming(&inventory.canonicalize(reference.clone()).target).any(|other| {
            other.role == Role::Producer
                && other.resource_type().is_some_and(|resource_type| resource_type.owns == absent.resource_type.owns)
                && (!absent.resource_type.is_one_version() || other.reference.version.exact() == newest)
        })
    })
}

fn finding(
    surroundings: &Surroundings,
    ids: &ConfiguredIds,
    absent: &Absent,
    is_one_of_several: bool,
) -> Option<Finding> {
    let (knowledge, whole) = (surroundings.knowledge, absent.reference());
    let (case, presence) = (knowledge.case, knowledge.found(&whole));
    let version = presence.and_then(|presence| presence.current().or(presence.survivor())).map(|version| &*version.id);
    let is_empty = |presence: &Presence| {
        version.is_none() && (absent.resource_type.is_one_version() || !presence.versions.is_empty())
    };
    let exact = version.filter(|_| absent.resource_type.applying.value.is_some()).map(|id| Version::Exact(id.into()));
    let reference = &Reference { version: exact.unwrap_or(Version::Whole), ..whole.clone() };
    let status = &match status_of_reference(knowledge, reference, Usage::Pinned) {
        // The configuration has the old name of what has moved, so nothing is there to import.
        ReferenceStatus::Stale(stale)
            if stale.is_part_of_move() && stale.new_place().is_none_or(|it| it.target != whole.target) =>
        {
            return None;
        }
        ReferenceStatus::Stale(stale) if stale.kind() == Kind::Recoverable && stale.lead.origin.is_cloud() => {
            ReferenceStatus::Stale(stale)
        }
        _ => presence
            .filter(|presence| !(absent.resource_type.applying.value.is_some() && is_empty(presence)))
            .map(|_| ReferenceStatus::Healthy)?,
    };
    let producer = Producer {
        gets_live_value: false,
        surroundings,
        store: rules_of(whole.target.store()),
        resource_type: absent.resource_type,
        address: absent.address.clone(),
        membership: Membership::Declared,
        reference,
        stale: status.stale(),
        record: None,
        block: case.config.and_then(|config| config.block(&absent.address)),
    };
    let unique_id = presence.and_then(|presence| presence.unique_id.as_deref()).map(|id| ids.spell(&whole.target, id));
    let argument = |name: &str| producer.block.as_ref()?.value_of(name).map(|(value, _)| value);
    let id = match is_one_of_several {
        true => Err("several instances manage versions of it, and tfmend cannot tell which manages which"),
        false => (absent.resource_type.applying.import_id)(&absent.named, Live { unique_id, version }, &argument),
    };
    let parents = absent
        .parents
        .iter()
        .map(|(parent, _)| format!("it is in {parent}, which is not in the state either; the repair imports both"));
    let evidence =
        ["it is declared, and the state has no instance at this address".to_owned()].into_iter().chain(parents);
    let put_back = PutBack {
        text: "import it",
        attribute: id.as_deref().ok().map(Attribute::import_id),
        remedy: id
            .map_or_else(|why| Remedy::Blocked(format!("{why}. Add an earlier state with --previous")), Remedy::Import),
        evidence: evidence.map(|text| EvidenceLine::new(Origin::Config, text)).collect(),
        status,
    };
    Some(Finding { parents_to_import: absent.parents.clone(), ..missing::finding(&producer, put_back) })
}
