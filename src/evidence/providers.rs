//! Which provider configuration an instance uses, and what that says: by the files, the plan or the environment.

use std::collections::BTreeMap;

use crate::config::{Config, ProviderArgument};
use crate::plan::Plan;
use crate::state::{Address, Key, ModuleStep};
use crate::stores::{ProviderName, ProviderSetting, SettingRole, Store, Target, find_resource_type};

/// For each provider setting that is no secret: the variable that gives it, and the value.
#[derive(Clone, Debug, Default)]
pub struct ProviderDefaults(BTreeMap<(Store, &'static str), (&'static str, String)>);

#[derive(Clone, Copy)]
pub struct Providers<'a> {
    pub config: Option<&'a Config>,
    pub plan: Option<&'a Plan>,
    pub defaults: &'a ProviderDefaults,
}

impl ProviderDefaults {
    pub fn of(variable: impl Fn(&str) -> Option<String>) -> Self {
        let settings = Store::ALL.iter().flat_map(|&store| store.provider_settings().iter().map(move |it| (store, it)));
        let default = |(store, setting): (Store, &ProviderSetting)| {
            Some(((store, setting.argument), setting.variables.iter().find_map(|&name| Some((name, variable(name)?)))?))
        };
        Self(settings.filter(|(_, setting)| setting.is_plain()).filter_map(default).collect())
    }

    pub fn get(&self, store: Store, argument: &'static str) -> Option<&(&'static str, String)> {
        self.0.get(&(store, argument))
    }
}

impl Providers<'_> {
    /// What the provider uses for an argument, such as `region`, that the instance does not set itself.
    pub fn default_argument(&self, address: &Address, argument: &str) -> Option<String> {
        let store = Store::of_type(&address.type_name)?;
        if let Some(value) = store.implied_argument(argument) {
            return Some(value.to_owned());
        }
        let setting =
            store.provider_settings().iter().find(|it| it.argument == argument && it.role == SettingRole::Default)?;
        match self.configured(address, argument) {
            Some(ProviderArgument::Known(value)) => Some(value),
            Some(ProviderArgument::Unknown) => None,
            Some(ProviderArgument::Absent) | None => Some(self.defaults.get(store, setting.argument)?.1.clone()),
        }
    }

    pub fn name_of(&self, store: Store, address: &Address) -> ProviderName {
        let in_plan = self.plan.and_then(|plan| plan.provider(store, address));
        in_plan.or_else(|| self.config?.block(address)?.provider(store)).unwrap_or_else(|| ProviderName::usual(store))
    }

    /// What a name in this instance means to its provider.
    pub fn through(&self, address: &Address, target: Target) -> Target {
        if target.is_absolute() { target } else { target.clone().through(&self.name_of(target.store(), address)) }
    }

    /// Whether the instance's provider has this switch, which is on by default, turned off. `None` where that is not known.
    pub fn is_switched_off(&self, address: &Address, switch: &str) -> Option<bool> {
        match self.configured(address, switch)? {
            ProviderArgument::Known(value) => Some(value == "false"),
            ProviderArgument::Absent => Some(false),
            ProviderArgument::Unknown => None,
        }
    }

    /// Only the files show how a value is put together, and they alone show a `dynamic` block.
    pub(super) fn configured(&self, address: &Address, argument: &str) -> Option<ProviderArgument> {
        // The result can be shown, so it is never a credential, and never comes from a secret.
        let from_plan = |other: &Address, attribute: &str| {
            let mut settings = Store::of_type(&address.type_name)?.provider_settings().iter();
            let is_shown = settings.any(|it| it.argument == argument && it.is_plain())
                && find_resource_type(&other.type_name).is_none();
            self.plan.filter(|_| is_shown)?.attribute_at_apply(other, attribute)
        };
        let block = self.config.and_then(|config| config.block(address));
        let in_files = block.map(|block| block.provider_argument_given(argument, &from_plan));
        let mut settings = Store::of_type(&address.type_name).into_iter().flat_map(|store| store.provider_settings());
        let role = settings.find(|it| it.argument == argument).map(|it| it.role);
        if role == Some(SettingRole::Program) {
            // A plan's JSON can come from anywhere, so it never chooses a program to run.
            let is_absent = || self.plan?.provider_argument(address, argument).map(|it| it == ProviderArgument::Absent);
            let unread = |is_absent| if is_absent { ProviderArgument::Absent } else { ProviderArgument::Unknown };
            return in_files.or_else(|| is_absent().map(unread));
        }
        match (in_files, self.plan.and_then(|plan| plan.provider_argument(address, argument))) {
            (known @ Some(ProviderArgument::Known(_)), _) | (known, None) => known,
            (Some(ProviderArgument::Unknown), Some(ProviderArgument::Absent)) if argument.contains('.') => {
                Some(ProviderArgument::Unknown)
            }
            (Some(ProviderArgument::Absent), Some(ProviderArgument::Unknown)) => Some(ProviderArgument::Absent),
            // The plan is of other files than these, and must not send a credential elsewhere.
            (Some(ProviderArgument::Absent), Some(ProviderArgument::Known(_)))
                if matches!(role, Some(SettingRole::Place | SettingRole::PlaceFile | SettingRole::Access)) =>
            {
                Some(ProviderArgument::Unknown)
            }
            (_, in_plan) => in_plan,
        }
    }

    /// For a provider whose instances have no block.
    pub(super) fn configured_by_name(
        &self,
        store: Store,
        name: &ProviderName,
        argument: &str,
    ) -> Option<ProviderArgument> {
        let (modules, alias) = name.parts();
        let path: Vec<_> = modules.into_iter().map(|name| ModuleStep { name: name.into(), key: Key::None }).collect();
        Some(self.config?.provider_argument(&path, store.provider(), alias, argument))
    }
}
