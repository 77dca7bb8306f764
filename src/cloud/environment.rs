//! The variables that a check may read, and that the programs it runs inherit.

use std::collections::BTreeMap;
use std::ffi::{OsStr, OsString};
use std::fmt;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::Duration;

use super::Secret;
use super::doubt::{CheckResult, Unanswered};
use crate::cloud::Store;
use crate::command_log::CommandLog;
use crate::evidence::Connection;
use crate::stores::{ProviderSetting, SettingRole};

#[derive(Clone, Default)]
pub struct Environment {
    variables: Arc<BTreeMap<OsString, OsString>>,
    pub(super) commands: CommandLog,
    /// The provider block whose settings are laid over the variables.
    pub(super) provider: Arc<Connection>,
}

impl Environment {
    pub fn of_process() -> Self {
        // Windows ignores case in names, and spells one of them `Path`.
        let normal = |name: OsString| if cfg!(windows) { name.to_ascii_uppercase() } else { name };
        Self {
            variables: Arc::new(std::env::vars_os().map(|(name, value)| (normal(name), value)).collect()),
            ..Self::default()
        }
    }

    pub fn logging_to(&self, commands: &CommandLog) -> Self {
        Self { commands: commands.clone(), ..self.clone() }
    }

    pub fn with(&self, changes: impl IntoIterator<Item = (impl Into<OsString>, impl Into<OsString>)>) -> Self {
        let mut changed = self.clone();
        Arc::make_mut(&mut changed.variables)
            .extend(changes.into_iter().map(|(name, value)| (name.into(), value.into())));
        changed
    }

    /// As the provider sees it: an argument of its block overrules the variable.
    pub(super) fn through(&self, store: Store, connection: &Arc<Connection>) -> Self {
        let assignment = |setting: &ProviderSetting| {
            let value = connection.configured(setting.argument)?;
            let in_home =
                value.strip_prefix("~/").filter(|_| setting.role == SettingRole::File).and_then(|it| self.in_home(it));
            Some((*setting.variables.first()?, in_home.map_or_else(|| value.into(), PathBuf::into_os_string)))
        };
        Self { provider: connection.clone(), ..self.with(store.provider_settings().iter().filter_map(assignment)) }
    }

    pub(super) fn all(&self) -> impl Iterator<Item = (&OsString, &OsString)> {
        self.variables.iter()
    }

    /// An empty variable counts as unset, as it does for the providers.
    pub(super) fn path(&self, name: &str) -> Option<&Path> {
        self.variables.get(OsStr::new(name)).filter(|value| !value.is_empty()).map(Path::new)
    }

    pub fn get(&self, name: &str) -> Option<&str> {
        self.path(name)?.to_str()
    }

    /// The first of these that is set, and its value.
    pub(super) fn first<'n>(&self, names: &[&'n str]) -> Option<(&'n str, &str)> {
        names.iter().find_map(|&name| Some((name, self.get(name)?)))
    }

    pub(super) fn is_on(&self, name: &str) -> bool {
        self.get(name).is_some_and(|value| ["1", "t", "true"].iter().any(|on| value.eq_ignore_ascii_case(on)))
    }

    pub(super) fn in_home(&self, file: &str) -> Option<PathBuf> {
        Some(self.path("HOME").or(self.path("USERPROFILE"))?.join(file))
    }

    pub(super) fn milliseconds(&self, name: &str, default: u32) -> Duration {
        Duration::from_millis(self.get(name).and_then(|value| value.parse().ok()).unwrap_or(default).into())
    }

    /// The trimmed text of the file that a variable names.
    pub(super) fn file(&self, name: &str) -> CheckResult<Secret> {
        self.path(name)
            .and_then(read_secret)
            .ok_or_else(|| Unanswered::new(format!("cannot read {name}"), format!("point {name} at a readable file")))
    }
}

pub(super) fn read_secret(path: &Path) -> Option<Secret> {
    let text = Secret::new(std::fs::read_to_string(path).ok()?);
    Some(Secret::new(text.trim().to_owned())).filter(|text| !text.is_empty())
}

impl FromIterator<(String, String)> for Environment {
    fn from_iter<I: IntoIterator<Item = (String, String)>>(variables: I) -> Self {
        Self {
            variables: Arc::new(variables.into_iter().map(|(name, value)| (name.into(), value.into())).collect()),
            ..Self::default()
        }
    }
}

impl fmt::Debug for Environment {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_set().entries(self.variables.keys()).finish()
    }
}
