//! Where an expression stands, and so which argument a name in it leads to.

use std::collections::BTreeSet;
use std::path::Path;

use super::Config;
use super::module::Module;
use super::section::{Argument, Section};
use crate::state::{Key, ModuleStep};

#[derive(Clone)]
pub struct Scope<'a> {
    pub config: &'a Config,
    pub module: &'a Module,
    pub path: Vec<ModuleStep>,
    /// The resource or module call that `each` and `count` belong to.
    pub section: Option<&'a Section>,
    pub key: Key,
}

pub type Definition<'a> = (Scope<'a>, &'a Argument);

impl Config {
    /// The module that these calls lead to, if it was read.
    pub(super) fn module(&self, calls: &[&str]) -> Option<&Module> {
        calls.iter().enumerate().try_fold(&**self.modules.get(Path::new(""))?, |caller, (depth, name)| {
            let call = caller.calls.get(*name)?;
            let module = match self.installed.get(&calls[..=depth].join(".")) {
                Some(folder) => self.modules.get(folder),
                None => self.modules.get(&caller.local_source(call)?),
            };
            module.map(|it| &**it)
        })
    }

    /// The calls that lead to no module that was read, each with whether its source is a relative path.
    pub(super) fn missing_modules(&self) -> Vec<(Vec<&str>, bool)> {
        let (mut waiting, mut seen, mut missing) = (vec![Vec::new()], BTreeSet::new(), Vec::new());
        while let Some(calls) = waiting.pop() {
            let Some(caller) = self.module(&calls).filter(|module| seen.insert(&module.dir)) else { continue };
            for (name, call) in &caller.calls {
                let calls = [&calls[..], &[name.as_str()]].concat();
                match self.module(&calls) {
                    Some(_) => waiting.push(calls),
                    None => missing.push((calls, caller.local_source(call).is_some())),
                }
            }
        }
        missing
    }
}

impl<'a> Scope<'a> {
    pub fn of(config: &'a Config, path: &[ModuleStep]) -> Option<Self> {
        let module = config.module(&path.iter().map(|step| &*step.name).collect::<Vec<_>>())?;
        Some(Self { config, module, path: path.to_vec(), section: None, key: Key::None })
    }

    pub fn inside(&self, section: &'a Section, key: Key) -> Self {
        Self { section: Some(section), key, ..self.clone() }
    }

    pub fn outside(&self) -> Self {
        Self { section: None, key: Key::None, ..self.clone() }
    }

    pub fn local(&self, name: &str) -> Option<Definition<'a>> {
        Some((self.outside(), self.module.locals.get(name)?))
    }

    pub fn output(&self, call: &str, key: Key, name: &str) -> Option<Definition<'a>> {
        let called = Self::of(self.config, &[&self.path[..], &[ModuleStep { name: call.into(), key }]].concat())?;
        let value = called.module.outputs.get(name)?.arguments.get("value")?;
        Some((called, value))
    }

    pub fn for_each(&self) -> Option<Definition<'a>> {
        Some((self.outside(), self.section?.arguments.get("for_each")?))
    }

    pub fn default(&self, variable: &str) -> Option<Definition<'a>> {
        Some((self.outside(), self.module.variables.get(variable)?.arguments.get("default")?))
    }

    /// The module argument or tfvars line that sets a variable, or else its default.
    pub fn variable(&self, name: &str) -> Option<Definition<'a>> {
        let given = match self.path.split_last() {
            None => self.config.root_values.given.get(name).map(|argument| (self.outside(), argument)),
            Some((step, callers)) => {
                let caller = Self::of(self.config, callers)?;
                let call = caller.module.calls.get(&*step.name)?;
                let trial = self.config.trial.as_ref().and_then(|trial| trial.overruling(call, name));
                trial.or(call.arguments.get(name)).map(|argument| (caller.inside(call, step.key.clone()), argument))
            }
        };
        given.or_else(|| self.default(name))
    }

    /// What a `-var-file` could set the variable to instead.
    pub fn alternatives(&self, variable: &str) -> Vec<Definition<'a>> {
        let files = self.config.root_values.optional.iter().filter(|_| self.path.is_empty());
        files.filter_map(|file| Some((self.outside(), file.get(variable)?))).collect()
    }
}
