//! Where a consumer's reference comes from, and so whether an apply will change it.

use std::cell::OnceCell;
use std::collections::{HashMap, HashSet};

use super::judge::kept::asks_for_version;
use super::typed::Spelling;
use super::{Case, Kind, Staleness};
use crate::config::{Declared, Location};
use crate::state::{Address, Key, Mode};
use crate::stores::{Class, Mention, Owns, Role, Store, Target, resource_type};

pub struct Supply<'a> {
    case: Case<'a>,
    /// The objects with a producer that is gone, which the next apply makes again.
    remade: HashSet<&'a Target>,
    records_dependencies: OnceCell<bool>,
    /// As `dependencies` spells them, and whether their instances have keys.
    resources: OnceCell<HashMap<String, bool>>,
}

impl<'a> Supply<'a> {
    pub fn of(case: Case<'a>, remade: HashSet<&'a Target>) -> Self {
        Self { case, remade, records_dependencies: OnceCell::new(), resources: OnceCell::new() }
    }

    /// Whether a producer, a data source or a corrected configuration will give it a reference that works.
    pub fn is_supplied(&self, mention: &Mention, staleness: &Staleness) -> bool {
        let case = self.case;
        let reference = &mention.reference;
        let can_supply = |other: &&Mention| match (other.role, other.row()) {
            _ if other.holder == mention.holder || case.is_deposed(other) => false,
            (Role::Producer, Some(row)) => {
                row.owns == Owns::Version
                    || (row.owns == Owns::Object && !(staleness.version_only && reference.version.exact().is_some()))
            }
            (Role::Reader, _) => {
                (staleness.current.is_some() || staleness.kind == Kind::Outdated) && !asks_for_version(case, other)
            }
            _ => false,
        };
        // It follows the newest version already, so only a newer one cures it.
        if staleness.version_only && reference.version.exact().is_none() && !self.remade.contains(&staleness.cause) {
            return self.awaits_creation(mention, staleness);
        }
        let mut suppliers = case.inventory.naming(&reference.target).filter(can_supply);
        // What is made again under its name cures every reference that holds only the name.
        let is_only_name = reference.version.exact().is_none()
            && (reference.target.store() != Store::Aws
                || (reference.incarnation.is_none() && reference.target.class() != Class::Key));
        if staleness.kind == Kind::Gone && is_only_name && suppliers.clone().any(|other| other.role == Role::Producer) {
            return true;
        }
        // An ARM id is computed from the vault's as often as from the object's.
        let vault = reference
            .target
            .container()
            .filter(|_| staleness.kind == Kind::Replaced && reference.version.exact().is_none());
        let of_vault = || {
            vault
                .iter()
                .flat_map(|vault| case.inventory.naming(vault))
                .filter(can_supply)
                .any(|other| case.feeds(other, mention.holder))
        };
        // Terraform records no dependencies for a data source that it reads during the plan.
        let is_computed_data = mention.role == Role::Reader && mention.row().is_none();
        let fed = (is_computed_data && staleness.current.is_some())
            || suppliers
                .any(|other| is_computed_data || case.feeds(other, mention.holder) || !self.records_dependencies())
            || of_vault()
            || (staleness.kind == Kind::Gone && self.awaits_creation(mention, staleness));
        let is_typed = |spelling: Option<Spelling>| spelling.and_then(|it| it.in_block(case, mention)).is_some();
        (fed || is_typed(Spelling::current(mention, staleness)))
            && !is_typed(Spelling::stale(mention, staleness))
            && ignored_at(case, mention).is_none()
    }

    /// Whether it is computed from a producer that has been forgotten or dropped, which the next apply makes again.
    fn awaits_creation(&self, mention: &Mention, staleness: &Staleness) -> bool {
        let (Case { state, config, .. }, target) = (self.case, &mention.reference.target);
        let is_computed = || {
            config
                .is_some_and(|config| Spelling::stale(mention, staleness).and_then(|it| it.anywhere(config)).is_none())
        };
        // An output records no dependencies; what is not typed in must be computed.
        let Some(instance) = mention.holder.instance() else { return is_computed() };
        let has_keys = self.resources.get_or_init(|| {
            let entry = |address: Address| {
                let mut keys = address.module.iter().map(|step| &step.key).chain([&address.key]);
                (address.in_configuration(), keys.any(|key| *key != Key::None))
            };
            (0..state.instances.len()).map(|index| entry(state.address(index))).collect()
        });
        // Dependencies name no keys, so one instance of a `for_each` can be absent beside its siblings.
        let has_no_other_source = || self.case.inventory.naming(target).all(|other| other.role == Role::Consumer);
        let is_absent_producer = |name: &String| {
            let Ok(address) = name.parse::<Address>() else { return false };
            let makes_it = resource_type(&address.type_name).is_some_and(|row| row.makes(target));
            address.mode == Mode::Managed
                && makes_it
                && has_keys.get(name).is_none_or(|&keyed| keyed && is_computed() && has_no_other_source())
                && config.is_none_or(|config| config.has_block(&address) != Declared::No)
        };
        state.dependencies(instance).iter().any(is_absent_producer)
    }

    /// Terraform before 0.12.14 recorded none, so there their absence says nothing.
    fn records_dependencies(&self) -> bool {
        let state = self.case.state;
        *self
            .records_dependencies
            .get_or_init(|| (0..state.instances.len()).any(|index| state.raw_dependencies(index).len() > 2))
    }
}

pub fn ignored_at(case: Case, mention: &Mention) -> Option<(Location, String)> {
    let block = case.block(mention.holder)?;
    Some((block.location(), block.ignoring(&mention.path)?))
}
