//! The data sources that read each object, indexed by what depends on them. One secret can have thousands.

use foldhash::HashMap;

use super::case::Case;
use crate::state::ModuleStep;
use crate::stores::{Holder, Mention, Role, Target};

/// With up to this many names, trying each is quicker than reading a consumer's dependencies, which can be thousands.
const FEW_NAMES: usize = 8;

pub struct ReaderIndex(HashMap<Target, ReadersOfObject>);

/// Each list holds indexes of mentions.
#[derive(Default)]
struct ReadersOfObject {
    all: Vec<usize>,
    by_holder: HashMap<Holder, Vec<usize>>,
    /// By the name that a dependency records.
    by_name: HashMap<String, Vec<usize>>,
    by_name_and_module: HashMap<(String, Vec<ModuleStep>), Vec<usize>>,
}

#[derive(Clone, Copy)]
pub struct Readers<'a> {
    case: Case<'a>,
    of_object: Option<&'a ReadersOfObject>,
}

impl ReaderIndex {
    pub fn of(case: Case, is_wanted: impl Fn(&Mention) -> bool) -> Self {
        let mut by_target: HashMap<_, ReadersOfObject> = HashMap::default();
        for (index, reader) in case.inventory.mentions.iter().enumerate() {
            let Some(instance) = reader.holder.instance().filter(|_| reader.role == Role::Reader && is_wanted(reader))
            else {
                continue;
            };
            let address = case.state.address(instance);
            let readers = by_target.entry(reader.reference.target.clone()).or_default();
            readers.all.push(index);
            readers.by_holder.entry(reader.holder).or_default().push(index);
            readers.by_name.entry(address.in_configuration()).or_default().push(index);
            readers.by_name_and_module.entry((address.in_configuration(), address.module)).or_default().push(index);
        }
        Self(by_target)
    }

    pub fn reading<'a>(&'a self, case: Case<'a>, target: &Target) -> Readers<'a> {
        Readers { case, of_object: self.0.get(target) }
    }
}

impl<'a> Readers<'a> {
    pub fn all(self) -> impl Iterator<Item = &'a Mention> {
        self.mentions(Vec::from_iter(self.of_object.map(|readers| &readers.all)))
    }

    pub fn held_by(self, holder: Holder) -> impl Iterator<Item = &'a Mention> {
        self.mentions(Vec::from_iter(self.of_object.and_then(|readers| readers.by_holder.get(&holder))))
    }

    /// The data sources that `holder` is computed from. One instance of a module cannot refer to another instance of
    /// that module.
    pub fn feeding(self, holder: Holder) -> impl Iterator<Item = &'a Mention> {
        let state = self.case.state;
        let Some((readers, instance)) = self.of_object.zip(holder.instance()) else {
            return self.mentions(Vec::from_iter(self.of_object.map(|readers| &readers.all)));
        };
        let names = match readers.by_name.len() {
            ..=FEW_NAMES => {
                readers.by_name.keys().filter(|name| state.depends_on_name(instance, name)).cloned().collect()
            }
            _ => state.dependencies(instance),
        };
        let named = |name: String| {
            let anywhere = readers.by_name.get(&name)?;
            Some(readers.by_name_and_module.get(&(name, state.address(instance).module)).unwrap_or(anywhere))
        };
        self.mentions(names.into_iter().filter_map(named).collect())
    }

    fn mentions(self, lists: Vec<&'a Vec<usize>>) -> impl Iterator<Item = &'a Mention> {
        lists.into_iter().flatten().map(move |&index| &self.case.inventory.mentions[index])
    }
}
