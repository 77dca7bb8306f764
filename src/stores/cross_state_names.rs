//! What several states know together: the other names of each object, and the bare names that they manage.

use foldhash::HashMap;

use super::bare_names::BareNames;
use super::{Inventory, Role, Scopes, Target};

pub struct CrossStateNames {
    pub(super) aliases: HashMap<Target, Target>,
    pub(super) bare_names: BareNames,
    pub(super) scopes: Scopes,
}

impl CrossStateNames {
    /// Leaves out whatever two states claim differently, such as one path on two servers.
    pub fn of(inventories: &[&Inventory]) -> Self {
        let mut aliases: HashMap<&Target, Option<&Target>> = HashMap::default();
        let mut managers: HashMap<&Target, usize> = HashMap::default();
        let mut scopes = Scopes::default();
        for inventory in inventories {
            scopes.merge(inventory.scopes());
            for (alias, target) in inventory.aliases() {
                aliases.entry(alias).or_insert(Some(target)).take_if(|other| *other != target);
            }
            let secrets = inventory.objects().keys().filter(|target| target.bare_name().is_some());
            for secret in secrets.filter(|secret| inventory.naming(secret).any(|it| it.role == Role::Producer)) {
                *managers.entry(secret).or_default() += 1;
            }
        }
        let agreed = aliases.into_iter().filter_map(|(alias, target)| Some((alias.clone(), target?.clone())));
        let secrets = managers.into_iter().filter(|&(_, count)| count == 1).map(|(secret, _)| (secret, None));
        Self { aliases: agreed.collect(), bare_names: BareNames::of(secrets), scopes }
    }
}
