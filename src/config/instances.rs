//! Lists the instances that a configuration declares.

use super::evaluate::Evaluator;
use super::scope::Scope;
use super::{Config, Declared};
use crate::state::{Address, Key, Mode, ModuleStep};

/// A module that calls itself has no deepest instance.
const DEPTH_LIMIT: usize = 32;
/// How many instances and module instances are listed before the rest counts as unknown.
const INSTANCE_LIMIT: usize = 200_000;

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct DeclaredInstances {
    pub known: Vec<Address>,
    /// Resources whose keys cannot be told. Each key that is unknown, its own or a module's, is left out.
    pub unknown: Vec<Address>,
    /// Modules that may declare more, as they are not installed or not wholly read. The root's path is empty.
    pub unread_modules: Vec<Vec<ModuleStep>>,
}

impl Config {
    pub fn instances_of(&self, is_wanted_type: &dyn Fn(&str) -> bool) -> DeclaredInstances {
        self.instances_in_mode(Mode::Managed, is_wanted_type)
    }

    pub fn instances_in_mode(&self, mode: Mode, is_wanted_type: &dyn Fn(&str) -> bool) -> DeclaredInstances {
        let mut walk = Walk {
            mode,
            config: self,
            evaluator: Evaluator::new(self),
            is_wanted_type,
            room: INSTANCE_LIMIT,
            found: DeclaredInstances::default(),
        };
        walk.module(Vec::new(), true);
        walk.found
    }

    /// Whether an `import` block has this instance as its target.
    pub fn imports(&self, address: &Address) -> Declared {
        let Some(root) = self.module(&[]) else { return Declared::Unknown };
        let mut answer = if root.is_partial { Declared::Unknown } else { Declared::No };
        for target in &root.import_targets {
            match target.parse::<Address>() {
                Ok(target) if target == *address => return Declared::Yes,
                // Its keys are computed.
                Err(_) if target.contains(&format!("{}.{}", address.type_name, address.name)) => {
                    answer = Declared::Unknown;
                }
                _ => {}
            }
        }
        answer
    }
}

struct Walk<'a> {
    mode: Mode,
    config: &'a Config,
    evaluator: Evaluator<'a>,
    is_wanted_type: &'a dyn Fn(&str) -> bool,
    room: usize,
    found: DeclaredInstances,
}

impl Walk<'_> {
    fn module(&mut self, path: Vec<ModuleStep>, has_known_keys: bool) {
        let scope = Scope::of(self.config, &path).filter(|_| path.len() < DEPTH_LIMIT && self.room > 0);
        let Some(scope) = scope else { return self.found.unread_modules.push(path) };
        self.room -= 1;
        if scope.module.is_partial {
            self.found.unread_modules.push(path.clone());
        }
        for (type_name, name, section) in scope.module.blocks(self.mode).filter(|it| (self.is_wanted_type)(it.0)) {
            let (type_name, name) = (type_name.to_owned(), name.to_owned());
            let resource = Address { module: path.clone(), mode: self.mode, type_name, name, key: Key::None };
            match self.evaluator.keys(&scope, section) {
                Some(keys) if keys.is_empty() || (has_known_keys && keys.len() <= self.room) => {
                    self.room -= keys.len();
                    self.found.known.extend(keys.into_iter().map(|key| Address { key, ..resource.clone() }));
                }
                _ => self.found.unknown.push(resource),
            }
        }
        for (name, call) in &scope.module.calls {
            if !self.is_relevant(&path, name) {
                continue;
            }
            let inner = |key| [&path[..], &[ModuleStep { name: name.as_str().into(), key }]].concat();
            match self.evaluator.keys(&scope, call) {
                Some(keys) if keys.len() <= self.room => {
                    keys.into_iter().for_each(|key| self.module(inner(key), has_known_keys));
                }
                _ => self.module(inner(Key::None), false),
            }
        }
    }

    /// Spares expanding a call whose module holds nothing that is wanted and calls no other.
    fn is_relevant(&self, path: &[ModuleStep], call: &str) -> bool {
        let calls: Vec<_> = path.iter().map(|step| &*step.name).chain([call]).collect();
        self.config.module(&calls).is_none_or(|module| {
            module.is_partial
                || !module.calls.is_empty()
                || module.blocks(self.mode).any(|(type_name, ..)| (self.is_wanted_type)(type_name))
        })
    }
}
