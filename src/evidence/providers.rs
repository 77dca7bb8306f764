//! Where an instance's provider looks for objects, and whether tfmend's own requests go to the same place.

use std::collections::BTreeMap;

use crate::config::{Config, ProviderArgument};
use crate::plan::Plan;
use crate::state::Address;
use crate::stores::{ProviderSetting, Store, Target};

/// What the environment gives for each of the stores' provider settings.
#[derive(Clone, Debug, Default)]
pub struct ProviderDefaults(BTreeMap<(Store, &'static str), String>);

#[derive(Clone, Copy)]
pub struct Providers<'a> {
    pub config: Option<&'a Config>,
    pub plan: Option<&'a Plan>,
    pub defaults: &'a ProviderDefaults,
}

/// A provider setting by which Terraform reaches another server or account than tfmend asked.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Redirection {
    pub argument: &'static str,
    /// The variable that points tfmend at the same place, if there is one.
    pub variable: Option<&'static str>,
    /// Otherwise the setting is computed, and may be the same place.
    pub is_certain: bool,
}

impl ProviderDefaults {
    pub fn of(variable: impl Fn(&str) -> Option<String>) -> Self {
        let settings = Store::ALL.iter().flat_map(|&store| store.provider_settings().iter().map(move |it| (store, it)));
        let default = |(store, setting): (Store, &ProviderSetting)| {
            Some(((store, setting.argument), setting.variables.iter().find_map(|name| variable(name))?))
        };
        Self(settings.filter_map(default).collect())
    }
}

impl Providers<'_> {
    /// What the provider uses for an argument, such as `region`, that the instance does not set itself.
    pub fn default_argument(&self, address: &Address, argument: &str) -> Option<String> {
        let store = Store::of_type(&address.type_name)?;
        let setting = store.provider_settings().iter().find(|it| it.argument == argument && !it.redirects)?;
        match self.configured(address, argument) {
            Some(ProviderArgument::Known(value)) => Some(value),
            Some(ProviderArgument::Unknown) => None,
            Some(ProviderArgument::Absent) | None => self.defaults.0.get(&(store, setting.argument)).cloned(),
        }
    }

    pub fn redirection(&self, address: &Address, target: &Target) -> Option<Redirection> {
        let store = target.store();
        let settings = store.provider_settings().iter().filter(|it| it.redirects && !target.is_absolute());
        settings.into_iter().find_map(|setting| {
            let asked = self.defaults.0.get(&(store, setting.argument)).map_or("", String::as_str);
            let is_certain = match self.configured(address, setting.argument)? {
                ProviderArgument::Absent => return None,
                ProviderArgument::Known(value) if value.trim_matches('/') == asked.trim_matches('/') => return None,
                ProviderArgument::Known(_) => true,
                ProviderArgument::Unknown => false,
            };
            Some(Redirection { argument: setting.argument, variable: setting.variables.first().copied(), is_certain })
        })
    }

    /// The plan knows whether the argument is set. Only the files show how its value is put together.
    fn configured(&self, address: &Address, argument: &str) -> Option<ProviderArgument> {
        let in_files = || Some(self.config?.block(address)?.provider_argument(argument));
        match self.plan.map(|plan| plan.provider_argument(address, argument)) {
            None => in_files(),
            Some(ProviderArgument::Absent) => Some(ProviderArgument::Absent),
            in_plan => in_files().filter(|value| matches!(value, ProviderArgument::Known(_))).or(in_plan),
        }
    }
}
