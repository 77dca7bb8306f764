//! Where a consumer's reference comes from, and so whether an apply will change it.

use std::cell::{Cell, OnceCell};

use foldhash::{HashMap, HashSet};

use super::case::Case;
use super::fault::{Fault, Kind, Stale};
use super::hard_coded::WrittenReference;
use super::intent::asks_for_version;
use super::old_name;
use super::readers::ReaderIndex;
use super::store_rules::StoreRules;
use super::stores::rules_of;
use crate::config::Declared;
use crate::state::{Address, Key, Mode, Node};
use crate::stores::{Mention, Owns, Role, Target, find_resource_type, id_of_new};

/// One data source can get its vault from another. This limits how far that is followed, in case they form a cycle.
const PARENT_LIMIT: usize = 3;

pub struct Supply<'a> {
    case: Case<'a>,
    /// The objects with a producer that is gone, which the next apply creates again.
    recreated: HashSet<&'a Target>,
    /// The state's resources as `dependencies` spell them, and whether each one's instances have keys.
    resources: OnceCell<HashMap<String, bool>>,
    readers: OnceCell<ReaderIndex>,
}

/// The other stack whose apply creates the object again, if this holder needs only the object's name and no version or
/// id.
pub fn awaited_stack(case: Case, mention: &Mention, stale: &Stale) -> Option<String> {
    let (reference, store) = (&mention.reference, rules_of(mention.reference.target.store()));
    let needs_only_name = || match (mention.role, mention.resource_type()) {
        (Role::Reader, Some(_)) => !asks_for_version(case, store.spelling(), mention),
        _ => reference.version.exact().is_none() && store.is_name_enough(reference),
    };
    if !stale.is_lost() || !needs_only_name() {
        return None;
    }
    case.other_maker(&reference.target)
}

/// For a data source that may take a moved container's name from another stack: that stack, while one of its outputs
/// still has the old name.
pub fn stack_with_old_name(case: Case, reader: &Mention, stale: &Stale) -> Option<String> {
    let Fault::Moved { to, .. } = &stale.lead.fault else { return None };
    if reader.role != Role::Reader || reader.resource_type().is_none() {
        return None;
    }
    let (label, state, _) = case.others.iter().find(|(.., inventory)| inventory.producing(to).next().is_some())?;
    let old_name = stale.cause.short_name();
    let has_old_name = |values: Node| {
        let mut is_found = false;
        values.leaves(&mut |_, leaf, _| is_found |= leaf.as_str() == Some(&old_name));
        is_found
    };
    let has_read_it = |instance| {
        case.state.resource_of(instance).reads_other_state() && has_old_name(case.state.attributes(instance))
    };
    let is_passed_on = (0..state.outputs.len()).any(|output| has_old_name(state.output(output)))
        && (0..case.state.instances.len()).any(has_read_it)
        && old_name::edits_of_reader(case, reader, stale).is_empty();
    is_passed_on.then(|| (*label).to_owned())
}

impl<'a> Supply<'a> {
    pub fn of(case: Case<'a>, recreated: HashSet<&'a Target>) -> Self {
        Self { case, recreated, resources: OnceCell::new(), readers: OnceCell::new() }
    }

    /// Whether a producer, a data source, another state or a corrected configuration gives it a reference that works.
    pub fn is_supplied(&self, mention: &Mention, stale: &Stale, store: &dyn StoreRules) -> bool {
        let (case, reference) = (self.case, &mention.reference);
        if case.reads_other_state(mention.holder)
            || self.reads_what_will_exist(mention, stale)
            || awaited_stack(case, mention, stale).is_some()
            || stack_with_old_name(case, mention, stale).is_some()
        {
            return true;
        }
        // A reference without a version already gets the newest one. So only the creation of a new version cures it.
        if stale.is_about_version() && reference.version.exact().is_none() && !self.recreated.contains(&stale.cause) {
            return self.awaits_creation(mention, stale, store);
        }
        let can_supply = |other: &&Mention| self.can_supply(other, mention, stale, store);
        // After a move, the supplier has the successor's name already.
        let successor = stale.current().map(|it| &it.target).filter(|it| **it != reference.target);
        // Terraform records no dependencies for a data source that it reads during the plan.
        let is_computed_data = mention.role == Role::Reader && mention.resource_type().is_none();
        let takes_any = is_computed_data || !case.state.records_dependencies();
        let candidates = |target: &Target, takes_any: bool| {
            let readers = self.readers.get_or_init(|| ReaderIndex::of(case, |_| true)).reading(case, target);
            let any = takes_any.then(|| readers.all()).into_iter().flatten();
            case.inventory.producing(target).chain(any).chain(readers.feeding(mention.holder))
        };
        let objects = [Some(&reference.target), successor].into_iter().flatten();
        let mut suppliers = objects.clone().flat_map(|target| candidates(target, takes_any)).filter(can_supply);
        let holds_only_name = reference.version.exact().is_none() && store.is_name_enough(reference);
        if stale.kind() == Kind::Gone
            && holds_only_name
            && objects.flat_map(|it| case.inventory.producing(it)).any(|it| can_supply(&it))
        {
            return true;
        }
        // A configuration often builds an object's id from its vault's id, so the vault's producer can supply it too.
        let vault = reference
            .target
            .container()
            .filter(|_| stale.kind() == Kind::Replaced && reference.version.exact().is_none());
        let mut of_vault = vault.iter().flat_map(|vault| candidates(vault, false)).filter(can_supply);
        (is_computed_data && stale.current().is_some())
            || suppliers.any(|other| takes_any || case.feeds(other, mention.holder))
            || of_vault.any(|other| case.feeds(other, mention.holder))
            || (stale.kind() == Kind::Gone && self.awaits_creation(mention, stale, store))
            || WrittenReference::current(mention, stale, store)
                .is_some_and(|written| written.in_block(case, mention).is_some())
            || (stale.is_about_version()
                && stale.current().is_some()
                && WrittenReference::is_versionless_in_block(case, mention, store))
    }

    fn can_supply(&self, supplier: &Mention, consumer: &Mention, stale: &Stale, store: &dyn StoreRules) -> bool {
        let case = self.case;
        let needs_version = stale.is_about_version() && consumer.reference.version.exact().is_some();
        let has_successor = stale.current().is_some() || matches!(stale.lead.fault, Fault::NewerVersion { .. });
        match (supplier.role, supplier.resource_type()) {
            _ if supplier.holder == consumer.holder || case.is_deposed(supplier) => false,
            (Role::Producer, Some(resource_type)) => {
                resource_type.owns == Owns::Version || (resource_type.owns == Owns::Object && !needs_version)
            }
            (Role::Reader, _)
                if case.reads_other_state(supplier.holder)
                    || self.reads_what_will_exist(supplier, stale)
                    || awaited_stack(case, supplier, stale).is_some() =>
            {
                true
            }
            (Role::Reader, _) => has_successor && !asks_for_version(case, store.spelling(), supplier),
            _ => false,
        }
    }

    /// Whether a store's data source now reads another object, or waits for the producer that creates this one again.
    fn reads_what_will_exist(&self, reader: &Mention, stale: &Stale) -> bool {
        let address = reader.holder.instance().map(|instance| self.case.state.address(instance));
        let Some((address, resource_type)) =
            address.zip(reader.resource_type()).filter(|_| reader.role == Role::Reader && stale.kind() == Kind::Gone)
        else {
            return false;
        };
        let waits = Cell::new(false);
        let named = (resource_type.applying.names)(&|argument| {
            self.configured(&address, argument, PARENT_LIMIT, reader, &waits)
        });
        // Spellings that leave a part open, such as the account, differ from the state's only in that part.
        waits.get() || named.is_some_and(|named| named.target.short_name() != reader.reference.target.short_name())
    }

    /// An argument's value by the configuration alone, because the state has only what the last plan read. This also
    /// records whether the argument refers to a producer.
    fn configured(
        &self,
        address: &Address,
        argument: &str,
        parents_left: usize,
        reader: &Mention,
        waits: &Cell<bool>,
    ) -> Option<String> {
        let case = self.case;
        let resolve = |other: &Address, attribute: &str| {
            let is_maker = find_resource_type(&other.type_name)
                .is_some_and(|resource_type| resource_type.makes(&reader.reference.target));
            let is_pending = || {
                case.state.find(other).is_none()
                    || self.recreated.contains(&reader.reference.target)
                    || self.recreated.contains(&reader.reference.target.outermost())
            };
            waits.set(waits.get() || (other.mode == Mode::Managed && is_maker && is_pending()));
            let parents_left = parents_left.checked_sub(1).filter(|_| attribute == "id")?;
            id_of_new(&other.type_name, &|argument| self.configured(other, argument, parents_left, reader, waits))
        };
        let block = case.config?.block(address)?;
        match block.is_null(argument) {
            true => case.evidence.providers(case.config).default_argument(address, argument),
            false => block.text_of(argument, &resolve),
        }
    }

    /// Whether it is computed from a producer that has been forgotten or dropped, which the next apply creates again.
    fn awaits_creation(&self, mention: &Mention, stale: &Stale, store: &dyn StoreRules) -> bool {
        let (Case { state, config, inventory, .. }, target) = (self.case, &mention.reference.target);
        let is_computed = || {
            config.is_some_and(|config| {
                WrittenReference::stale(mention, stale, store).and_then(|it| it.anywhere(config)).is_none()
            })
        };
        // An output records no dependencies; what is not hard-coded must be computed.
        let Some(instance) = mention.holder.instance() else { return is_computed() };
        let has_keys = self.resources.get_or_init(|| {
            let entry = |address: Address| {
                let mut keys = address.module.iter().map(|step| &step.key).chain([&address.key]);
                (address.in_configuration(), keys.any(|key| *key != Key::None))
            };
            (0..state.instances.len()).map(|index| entry(state.address(index))).collect()
        });
        // Dependencies name no keys, so one instance of a `for_each` can be absent beside its siblings.
        let has_no_other_source = || inventory.naming(target).all(|other| other.role == Role::Consumer);
        let is_absent_producer = |name: &String| {
            let Ok(address) = name.parse::<Address>() else { return false };
            address.mode == Mode::Managed
                && find_resource_type(&address.type_name).is_some_and(|resource_type| resource_type.makes(target))
                && has_keys.get(name).is_none_or(|&keyed| keyed && is_computed() && has_no_other_source())
                && config.is_none_or(|config| config.has_block(&address) != Declared::No)
        };
        state.dependencies(instance).iter().any(is_absent_producer)
    }
}
