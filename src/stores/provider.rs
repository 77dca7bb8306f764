//! Provider configurations. A name that is not global, such as a Vault path, means another object under each.

use std::fmt;
use std::sync::Arc;

use foldhash::HashMap;

use super::{Mention, Store, Target};
use crate::state::{Mode, Node, State};

/// How many resources of one provider are asked for their account.
const MOST_WITNESSES: usize = 50;

/// Reads the account from an instance's whole entry.
pub type AccountReader = fn(entry: &Node) -> Option<String>;

/// A provider configuration, spelled as in `vault`, `vault.eu` and `module.db.vault`.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct ProviderName(Arc<String>);

pub struct ProviderSetting {
    /// A path, as in `assume_role.0.role_arn`. One that ends in `.*` gives a whole list or map, as JSON.
    pub argument: &'static str,
    /// Where the provider looks if the argument is not set. The argument overrules the first.
    pub variables: &'static [&'static str],
    pub role: SettingRole,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum SettingRole {
    /// It is no secret, and leaves the server and the account as they are.
    Default,
    /// It chooses the server or the account.
    Place,
    /// It names files that choose the server. A relative path begins at the root module.
    PlaceFile,
    /// A part of a command that gives a credential, and runs in the root module.
    Program,
    /// A credential that chooses the account too.
    Account,
    /// Any other credential, or a way to connect.
    Access,
    /// The same, as a path from the root module.
    File,
    /// If true, a create does not check that the name is free.
    Overwrites,
}

/// Gives each name that is not global the provider and the account that it belongs to.
pub struct Locator<'a> {
    state: &'a State,
    accounts: HashMap<ProviderName, Option<String>>,
}

impl ProviderSetting {
    pub const fn new(role: SettingRole, argument: &'static str, variables: &'static [&'static str]) -> Self {
        Self { argument, variables, role }
    }

    /// Whether it is no secret, and helps to decide which objects the provider reaches.
    pub fn is_plain(&self) -> bool {
        matches!(self.role, SettingRole::Default | SettingRole::Place | SettingRole::PlaceFile)
    }
}

impl ProviderName {
    pub fn new<'m>(store: Store, modules: impl IntoIterator<Item = &'m str>, alias: Option<&str>) -> Self {
        let words = modules.into_iter().flat_map(|name| ["module", name]).chain([store.provider()]).chain(alias);
        Self(Arc::new(words.collect::<Vec<_>>().join(".")))
    }

    pub fn usual(store: Store) -> Self {
        Self::new(store, [], None)
    }

    pub fn of_instance(store: Store, state: &State, instance: usize) -> Self {
        Self::of_address(store, &state.provider_of(instance))
    }

    /// A state or a plan spells it `module.db.provider["HOST/NAMESPACE/vault"].eu`, and an old state `provider.vault.eu`.
    pub fn of_address(store: Store, address: &str) -> Self {
        let (modules, rest) = after_modules(address);
        let alias = match rest.split_once("\"]") {
            Some((_, alias)) => alias.strip_prefix('.'),
            None => rest.splitn(3, '.').nth(2),
        };
        Self::new(store, modules, alias)
    }

    pub fn is_usual(&self) -> bool {
        !self.0.contains('.')
    }

    /// The module calls that lead to its block, and its alias without a key.
    pub fn parts(&self) -> (Vec<&str>, Option<&str>) {
        let (modules, rest) = after_modules(&self.0);
        (modules, rest.split_once('.').and_then(|(_, alias)| alias.split('[').next()))
    }
}

fn after_modules(mut text: &str) -> (Vec<&str>, &str) {
    let mut modules = Vec::new();
    while let Some((name, rest)) = text.strip_prefix("module.").and_then(|rest| rest.split_once('.')) {
        modules.push(name);
        text = rest;
    }
    (modules, text)
}

impl fmt::Display for ProviderName {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.0)
    }
}

impl Target {
    /// For a name that is not global: the provider configuration under which it means this object.
    pub fn provider_name(&self) -> ProviderName {
        self.provider().cloned().unwrap_or_else(|| ProviderName::usual(self.store()))
    }

    /// What this name means to that provider configuration.
    pub fn through(self, provider: &ProviderName) -> Self {
        self.located(Some(provider).filter(|name| !name.is_usual()), None).unwrap_or(self)
    }
}

impl<'a> Locator<'a> {
    pub fn new(state: &'a State) -> Self {
        Self { state, accounts: HashMap::default() }
    }

    pub(super) fn locate_all(&mut self, mentions: &mut [Mention]) {
        let mut providers = HashMap::default();
        for mention in mentions.iter_mut().filter(|mention| !mention.reference.target.is_absolute()) {
            let (state, store) = (self.state, mention.reference.target.store());
            let is_of_store = |&index: &usize| Store::of_type(&state.resource_of(index).type_name) == Some(store);
            if let Some(instance) = mention.holder.instance().filter(is_of_store) {
                let own = store.account_reader().and_then(|read| read(&state.entry(instance)));
                let read_provider = || ProviderName::of_instance(store, state, instance);
                let provider = match state.raw_provider(instance) {
                    "" => read_provider(),
                    spelled => providers.entry((store, spelled)).or_insert_with(read_provider).clone(),
                };
                let target = self.locate(&mention.reference.target, &provider, own);
                let is_respelled = target.is_absolute() && *mention.text == mention.reference.to_string();
                mention.reference.target = target;
                if is_respelled {
                    mention.text = mention.reference.to_string().into();
                }
            }
        }
    }

    /// Without an account of its own, it is in the one that the provider's other resources are in.
    pub fn locate(&mut self, target: &Target, provider: &ProviderName, account: Option<String>) -> Target {
        let account = account.or_else(|| self.account_of(target.store(), provider));
        let in_account = account.and_then(|account| target.located(None, Some(&account)));
        in_account.unwrap_or_else(|| target.clone().through(provider))
    }

    fn account_of(&mut self, store: Store, provider: &ProviderName) -> Option<String> {
        let (state, read) = (self.state, store.account_reader()?);
        let agreed = || {
            let is_of_store = |&index: &usize| {
                state.resources[index].mode == Mode::Managed
                    && Store::of_type(&state.resources[index].type_name) == Some(store)
            };
            let instances =
                (0..state.resources.len()).filter(is_of_store).filter_map(|it| state.instances_of(it).next());
            let own = instances.filter(|&instance| ProviderName::of_instance(store, state, instance) == *provider);
            let mut accounts = own.filter_map(|instance| read(&state.entry(instance))).take(MOST_WITNESSES);
            accounts.next().filter(|first| accounts.all(|account| account == *first))
        };
        self.accounts.entry(provider.clone()).or_insert_with(agreed).clone()
    }
}
