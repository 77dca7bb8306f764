//! How to reach each object as Terraform would. The settings come from the files or the plan, never from a state.

use std::collections::BTreeMap;
use std::fmt;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use foldhash::HashMap;

use super::{Absentees, Evidence, Providers};
use crate::config::ProviderArgument;
use crate::state::{Address, State};
use crate::stores::{Inventory, ProviderName, ProviderSetting, Role, SettingRole, Store, Target};

/// In place of a server or an account that could not be worked out.
const UNKNOWN_PLACE: &str = "unknown";

/// The server or account of each provider configuration, by its name. Empty text stands for the environment's.
pub type ProviderPlaces = BTreeMap<String, String>;

/// What one provider block says. Its `Debug` form shows no value.
#[derive(Clone, Default, PartialEq, Eq, PartialOrd, Ord)]
pub struct Connection {
    /// Of the provider configuration.
    pub name: String,
    /// Whether a configuration or a plan was there to read.
    pub is_read: bool,
    /// Only a plan's JSON gives its arguments, and that can come from anywhere.
    pub is_from_plan_alone: bool,
    /// An argument that chooses the server or the account, and whose value is computed.
    pub unknown_place: Option<&'static str>,
    /// A create does not check that the name is free.
    pub overwrites: bool,
    /// The folder in which Terraform runs, if a setting depends on it.
    pub root: Option<PathBuf>,
    values: BTreeMap<&'static str, String>,
    unknown: Vec<&'static str>,
    /// For each argument that the environment gives too: the variable and its value.
    inherited: BTreeMap<&'static str, (&'static str, String)>,
    place: Vec<String>,
    leaves_environment: bool,
}

#[derive(Debug, Default)]
pub struct Connections {
    by_name: BTreeMap<(Store, ProviderName), Arc<Connection>>,
    /// For each vault, or object in none, whose name is global: the provider of the instance that is closest to it.
    by_object: HashMap<Target, (Role, ProviderName)>,
    unconfigured: Arc<Connection>,
}

impl Connection {
    /// `read` gives `None` where there is nothing to read.
    fn of(
        (store, name): &(Store, ProviderName),
        providers: Providers,
        root: &Path,
        read: impl Fn(&str) -> Option<ProviderArgument>,
    ) -> Self {
        let mut connection = Self { name: name.to_string(), ..Self::default() };
        for setting in store.provider_settings() {
            let inherited = providers.defaults.get(*store, setting.argument);
            connection.inherited.extend(inherited.map(|it| (setting.argument, it.clone())));
            if setting.role == SettingRole::PlaceFile && inherited.is_some_and(|(_, path)| !is_rooted(path)) {
                connection.root = Some(root.to_owned());
            }
            let value = read(setting.argument).inspect(|_| connection.is_read = true);
            // An alias is there to differ from the environment.
            let unread = if name.is_usual() || setting.role != SettingRole::Place {
                ProviderArgument::Absent
            } else {
                ProviderArgument::Unknown
            };
            connection.add(setting, value.unwrap_or(unread), root);
        }
        connection.is_from_plan_alone = providers.config.is_none() && !connection.values.is_empty();
        // Half of the block's credentials and half of the environment's would fit nobody.
        let is_credential = |it: &&ProviderSetting| {
            matches!(it.role, SettingRole::Account | SettingRole::Access) && !it.variables.is_empty()
        };
        let credentials = || store.provider_settings().iter().filter(is_credential);
        if credentials().any(|setting| connection.unknown.contains(&setting.argument)) {
            credentials().for_each(|setting| _ = connection.values.remove(setting.argument));
        }
        connection
    }

    fn add(&mut self, &ProviderSetting { argument, role, .. }: &ProviderSetting, value: ProviderArgument, root: &Path) {
        let value = match value {
            ProviderArgument::Absent => return,
            // A password in an address must not reach a message or a file.
            ProviderArgument::Known(value)
                if !(role == SettingRole::Place && value.contains("://") && value.contains('@')) =>
            {
                value
            }
            _ => {
                self.unknown.push(argument);
                let is_place = matches!(role, SettingRole::Place | SettingRole::PlaceFile | SettingRole::Account);
                return self.unknown_place = self.unknown_place.or(is_place.then_some(argument));
            }
        };
        match role {
            SettingRole::Place => {
                self.place.push(format!("{argument}={}", value.trim_matches('/')));
                self.leaves_environment |= !self.is_inherited(argument, &value);
            }
            SettingRole::PlaceFile => {
                self.root = self.root.take().or((!is_rooted(&value)).then(|| root.to_owned()));
                let path = if is_rooted(&value) { PathBuf::from(&value) } else { root.join(&value) };
                self.place.push(format!("{argument}={}", path.display()));
                self.leaves_environment |= !self.is_inherited(argument, &value);
            }
            SettingRole::Program => self.root = Some(root.to_owned()),
            SettingRole::Account => {
                self.place.push(argument.to_owned());
                self.leaves_environment = true;
            }
            SettingRole::Overwrites => self.overwrites = value == "true",
            SettingRole::Default | SettingRole::Access | SettingRole::File => {}
        }
        let is_relative = role == SettingRole::File && !value.starts_with('~');
        self.values.insert(argument, if is_relative { root.join(value).to_string_lossy().into_owned() } else { value });
    }

    /// As the block gives it. It may be a secret.
    pub fn configured(&self, argument: &str) -> Option<&str> {
        self.values.get(argument).map(String::as_str)
    }

    /// The variable that would give this argument if the block did not, and its value.
    pub fn inherited(&self, argument: &str) -> Option<(&'static str, &str)> {
        self.inherited.get(argument).map(|(variable, value)| (*variable, &**value))
    }

    pub fn is_inherited(&self, argument: &str, value: &str) -> bool {
        self.inherited(argument).is_some_and(|(_, inherited)| inherited.trim_matches('/') == value.trim_matches('/'))
    }

    /// The arguments that are set, and that tfmend cannot work out.
    pub fn unknown(&self) -> &[&'static str] {
        &self.unknown
    }

    /// Whether a message must say which provider configuration it speaks of.
    pub fn is_special(&self) -> bool {
        self.name.contains('.') || !self.place.is_empty() || !self.unknown.is_empty()
    }

    /// Its server or account, in a form that holds no secret.
    pub fn place(&self) -> String {
        if self.unknown_place.is_some() { UNKNOWN_PLACE.to_owned() } else { self.place.join(", ") }
    }

    /// Why its server or account is not known, and how to make it known.
    pub fn doubt(&self) -> (String, String) {
        let Self { name, is_read, unknown_place, .. } = self;
        let argument = unknown_place.and_then(|path| path.split('.').next());
        let (why, next_step) = match argument {
            None => (format!("the check was not made through provider {name}"), "check again with --live"),
            Some(_) if !is_read => (
                format!("the block of provider {name} was not read"),
                "give the Terraform directory, or add --config DIR",
            ),
            Some(argument) => (
                format!("the {argument} of provider {name} is not known"),
                "give its variables with --var-file or --var. A value from a data source or a resource needs a plan",
            ),
        };
        (why, next_step.to_owned())
    }
}

impl fmt::Debug for Connection {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Connection({})", self.name)
    }
}

impl Connections {
    /// `root` is the folder in which Terraform runs.
    pub fn of(state: &State, inventory: &Inventory, absent: &Absentees, providers: Providers, root: &Path) -> Self {
        let mut all = Self::default();
        let mut add = |key: (Store, ProviderName), address: Option<&dyn Fn() -> Address>| {
            all.by_name.entry(key).or_insert_with_key(|key| {
                let address = address.map(|address| address());
                let by_block = |argument: &str| providers.configured(address.as_ref()?, argument);
                let read = |argument: &str| {
                    by_block(argument).or_else(|| providers.configured_by_name(key.0, &key.1, argument))
                };
                Arc::new(Connection::of(key, providers, root, read))
            });
        };
        for (store, instance) in one_of_each_provider(state) {
            add((store, ProviderName::of_instance(store, state, instance)), Some(&|| state.address(instance)));
        }
        let declared = absent.named.iter().chain(&absent.ephemeral).map(|it| (&it.named.target, &it.address));
        let declared: Vec<_> =
            declared.map(|(target, address)| (target, address, providers.name_of(target.store(), address))).collect();
        for (target, address, name) in &declared {
            add((target.store(), name.clone()), Some(&|| (*address).clone()));
        }
        Store::ALL.into_iter().for_each(|store| add((store, ProviderName::usual(store)), None));
        if all.by_name.len() > Store::ALL.len() {
            all.assign(state, inventory);
            for (target, _, name) in declared {
                all.by_object.entry(target.outermost()).or_insert((Role::Consumer, name));
            }
        }
        all
    }

    fn assign(&mut self, state: &State, inventory: &Inventory) {
        for mention in inventory.mentions.iter().filter(|mention| mention.reference.target.is_absolute()) {
            let (store, object) = (mention.reference.target.store(), mention.reference.target.outermost());
            let is_of_store = |&index: &usize| Store::of_type(&state.resource_of(index).type_name) == Some(store);
            let is_closer = self.by_object.get(&object).is_none_or(|(role, _)| mention.role < *role);
            if let Some(instance) = mention.holder.instance().filter(|_| is_closer).filter(is_of_store) {
                self.by_object.insert(object, (mention.role, ProviderName::of_instance(store, state, instance)));
            }
        }
    }

    pub fn of_target(&self, target: &Target) -> &Arc<Connection> {
        let assigned = self.by_object.get(&target.outermost()).filter(|_| target.is_absolute());
        let name = assigned.map_or_else(|| target.provider_name(), |(_, name)| name.clone());
        self.by_name.get(&(target.store(), name)).unwrap_or(&self.unconfigured)
    }

    pub fn of_provider(&self, store: Store, name: ProviderName) -> Option<&Arc<Connection>> {
        self.by_name.get(&(store, name))
    }

    pub fn of_store(&self, store: Store) -> impl Iterator<Item = &Arc<Connection>> {
        self.by_name.iter().filter(move |((other, _), _)| *other == store).map(|(_, connection)| connection)
    }
}

fn is_rooted(path: &str) -> bool {
    path.starts_with('~') || Path::new(path).is_absolute()
}

/// An instance for each way in which the state spells a provider of a store.
fn one_of_each_provider(state: &State) -> impl Iterator<Item = (Store, usize)> {
    let mut seen = foldhash::HashSet::default();
    (0..state.instances.len()).filter_map(move |instance| {
        let (store, spelled) = (Store::of_type(&state.resource_of(instance).type_name)?, state.raw_provider(instance));
        (spelled.is_empty() || seen.insert((store, spelled))).then_some((store, instance))
    })
}

impl Evidence {
    /// The target's provider, unless its answer is known to come from the server or account that Terraform uses.
    pub fn unsure_place(&self, target: &Target) -> Option<&Connection> {
        let places = self.live.as_ref().map(|check| &check.places).or(self.saved.as_ref().map(|saved| &saved.places));
        let (places, connection) = (places.filter(|_| !target.is_absolute())?, self.connections.of_target(target));
        let is_right = match places.get(&connection.name) {
            // Whoever saved the answers may have had the configuration that is missing here.
            Some(asked) if connection.unknown_place.is_some() || !connection.is_read => asked != UNKNOWN_PLACE,
            Some(asked) => *asked == connection.place(),
            None => connection.unknown_place.is_none() && !connection.leaves_environment,
        };
        (!is_right).then_some(connection)
    }
}
