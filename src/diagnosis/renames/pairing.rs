//! Which instance that is no longer declared is which one that is not yet in the state.
//!
//! Two instances of a type are a pair if no name or place of their objects differs, and they alone share one of these:
//! - the object's own name or path;
//! - the resource's name and keys, with equal arguments or beside a pair of the first sort;
//! - the module and key, with equal arguments, if something depends on the instance or the two names share a word.

use std::collections::BTreeSet;
use std::hash::Hash;

use foldhash::{HashMap, HashSet};

use crate::config::{Config, Declared};
use crate::diagnosis::case::Case;
use crate::plan::{Action, Plan, Reason};
use crate::state::{Address, Key, Mode, ModuleStep, Node};

/// The arguments that say which object an instance is, in the order in which they are tried.
const OWN_NAMES: &[&str] = &["name", "path", "bucket", "identifier", "secret_id", "function_name", "filename"];
/// The endings of the arguments that say where it is.
const PLACES: &[&str] =
    &["_name", "_id", "_identifier", "mount", "backend", "namespace", "project", "region", "secret"];

#[derive(Default)]
pub struct Pairing {
    pub pairs: Vec<Pair>,
    /// The addresses that are no longer declared, and have no partner.
    pub left_over: Vec<Address>,
    pub newcomers: HashSet<Address>,
}

pub struct Pair {
    pub instance: usize,
    /// Its address after the `moved` blocks that are there already.
    pub from: Address,
    pub to: Address,
    pub likeness: Likeness,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Likeness {
    OtherName,
    /// Its name cannot be worked out without a plan.
    UnknownName,
    OtherArguments,
    /// None of its arguments can be compared.
    Unknown,
    SameArguments,
    SameName,
}

struct Matcher<'a> {
    case: Case<'a>,
    orphans: Vec<(usize, Address)>,
    newcomers: Vec<Address>,
    pairs: Vec<Pair>,
    /// An old and a new instance of a module that may name different objects, and so may not be one.
    unlike_modules: HashSet<(Vec<ModuleStep>, Vec<ModuleStep>)>,
}

impl Likeness {
    pub fn words(self) -> &'static str {
        match self {
            Self::SameName => "the same name",
            Self::SameArguments => "no known argument that differs",
            _ => "the same resource name, in a module that matches",
        }
    }
}

impl Pairing {
    pub fn of(case: Case) -> Self {
        let (mut orphans, mut newcomers) = match (case.evidence.plan().filter(|plan| !plan.is_errored), case.config) {
            (Some(plan), _) => by_plan(case, plan),
            (None, Some(config)) => by_configuration(case, config),
            (None, None) => Default::default(),
        };
        if let Some(config) = case.config {
            orphans.retain(|(_, address)| !config.removes(address));
            // A block that leads there would close a circle of moves.
            newcomers.retain(|address| config.after_moves(address) == *address);
        }
        if orphans.is_empty() || newcomers.is_empty() {
            return Self::default();
        }
        let mut matcher = Matcher { case, orphans, newcomers, pairs: Vec::new(), unlike_modules: HashSet::default() };
        matcher.match_by_names();
        matcher.match_by(|it| (it.name.clone(), keys_of(it)));
        matcher.match_by(|it| (it.module.clone(), it.key.clone()));
        matcher.match_companions();
        let Matcher { orphans, newcomers, pairs, unlike_modules, .. } = matcher;
        let modules = |pair: &Pair| (pair.from.module.clone(), pair.to.module.clone());
        let proven = HashSet::from_iter(pairs.iter().filter(|it| it.likeness == Likeness::SameName).map(modules));
        let is_meant = |pair: &Pair| match pair.likeness {
            Likeness::SameName => true,
            _ if pair.from.name != pair.to.name => pair.likeness == Likeness::SameArguments && is_related(case, pair),
            _ if proven.contains(&modules(pair)) => true,
            Likeness::Unknown if pair.from.module == pair.to.module => false,
            _ => !unlike_modules.contains(&modules(pair)),
        };
        let (mut pairs, refuted): (Vec<_>, Vec<_>) = pairs.into_iter().partition(is_meant);
        pairs.sort_by_key(|pair| pair.instance);
        let left_over = orphans.into_iter().map(|(_, address)| address).chain(refuted.iter().map(|it| it.from.clone()));
        Self {
            left_over: left_over.collect(),
            newcomers: newcomers.into_iter().chain(refuted.into_iter().map(|pair| pair.to)).collect(),
            pairs,
        }
    }
}

fn by_plan(case: Case, plan: &Plan) -> (Vec<(usize, Address)>, Vec<Address>) {
    let (mut orphans, mut newcomers) = (Vec::new(), Vec::new());
    for change in plan.changes.iter().filter(|it| it.address.mode == Mode::Managed && !it.is_deposed) {
        let recorded = || case.state.find(change.recorded_address());
        if change.action == Action::Delete && change.reason == Reason::NotDeclared {
            orphans.extend(recorded().map(|instance| (instance, change.address.clone())));
        } else if change.action == Action::Create && recorded().is_none() {
            newcomers.push(change.address.clone());
        }
    }
    (orphans, newcomers)
}

fn by_configuration(case: Case, config: &Config) -> (Vec<(usize, Address)>, Vec<Address>) {
    let (state, mut orphans) = (case.state, Vec::new());
    let is_orphan = |&instance: &usize| config.declares(&state.address(instance)) == Declared::No;
    for (index, _) in state.resources.iter().enumerate().filter(|(_, resource)| resource.mode == Mode::Managed) {
        let current = state.instances_of(index).filter(|&it| state.instances[it].deposed.is_none());
        orphans.extend(current.filter(is_orphan).map(|it| (it, config.after_moves(&state.address(it)))));
    }
    if orphans.is_empty() {
        return Default::default();
    }
    let types = BTreeSet::from_iter(orphans.iter().map(|(_, address)| &*address.type_name));
    let of_those_types = (0..state.instances.len()).filter(|&it| types.contains(&*state.resource_of(it).type_name));
    let taken = HashSet::from_iter(of_those_types.map(|instance| config.after_moves(&state.address(instance))));
    let mut newcomers = config.instances_of(&|type_name| types.contains(type_name)).known;
    newcomers.retain(|address| !taken.contains(address) && config.imports(address) == Declared::No);
    (orphans, newcomers)
}

/// Those of its modules, and its own.
fn keys_of(address: &Address) -> Vec<Key> {
    let all = address.module.iter().map(|step| &step.key).chain([&address.key]);
    all.filter(|key| **key != Key::None).cloned().collect()
}

impl Matcher<'_> {
    fn match_by_names(&mut self) {
        let case = self.case;
        let recorded = |instance: usize, _: &Address| {
            let values = case.state.attributes(instance);
            OWN_NAMES.iter().find_map(|name| Some(values.text(name).filter(|it| !it.is_empty())?.to_owned()))
        };
        self.match_unique(recorded, |address| OWN_NAMES.iter().find_map(|name| planned_text(case, address, name)));
    }

    fn match_by<K: Hash + Eq>(&mut self, key: impl Fn(&Address) -> K) {
        self.match_unique(|_, address| Some(key(address)), |address| Some(key(address)));
    }

    /// A generator has no name. It goes where an instance of the same module and key has gone.
    fn match_companions(&mut self) {
        let mut places = HashMap::default();
        for Pair { from, to, .. } in &self.pairs {
            let place = Some((to.module.clone(), to.key.clone()));
            let known = places.entry((from.module.clone(), from.key.clone())).or_insert(place.clone());
            if *known != place {
                *known = None;
            }
        }
        let expected = |_, it: &Address| {
            let (module, key) = places.get(&(it.module.clone(), it.key.clone()))?.clone()?;
            Some((module, key, it.name.clone()))
        };
        self.match_unique(expected, |it| Some((it.module.clone(), it.key.clone(), it.name.clone())));
    }

    /// Pairs those of one type that share a key with no third one.
    fn match_unique<K: Hash + Eq>(
        &mut self,
        of_orphan: impl Fn(usize, &Address) -> Option<K>,
        of_newcomer: impl Fn(&Address) -> Option<K>,
    ) {
        let mut groups = HashMap::<_, (Vec<usize>, Vec<usize>)>::default();
        for (index, (instance, address)) in self.orphans.iter().enumerate() {
            let key = of_orphan(*instance, address).map(|key| (address.type_name.clone(), key));
            key.into_iter().for_each(|key| groups.entry(key).or_default().0.push(index));
        }
        for (index, address) in self.newcomers.iter().enumerate() {
            let key = of_newcomer(address).map(|key| (address.type_name.clone(), key));
            key.into_iter().for_each(|key| groups.entry(key).or_default().1.push(index));
        }
        let (mut paired, mut taken) = (HashSet::default(), HashSet::default());
        for (orphans, newcomers) in groups.into_values() {
            let (&[orphan], &[newcomer]) = (&orphans[..], &newcomers[..]) else { continue };
            let ((instance, from), to) = (self.orphans[orphan].clone(), self.newcomers[newcomer].clone());
            match likeness(self.case, instance, &to) {
                Likeness::OtherName => _ = self.unlike_modules.insert((from.module, to.module)),
                Likeness::OtherArguments | Likeness::Unknown if from.name != to.name => {}
                likeness => {
                    if matches!(likeness, Likeness::UnknownName | Likeness::OtherArguments) {
                        self.unlike_modules.insert((from.module.clone(), to.module.clone()));
                    }
                    paired.insert(instance);
                    taken.insert(to.clone());
                    self.pairs.push(Pair { instance, from, to, likeness });
                }
            }
        }
        self.orphans.retain(|(instance, _)| !paired.contains(instance));
        self.newcomers.retain(|address| !taken.contains(address));
    }
}

fn planned_text(case: Case, address: &Address, argument: &str) -> Option<String> {
    match case.evidence.plan().and_then(|plan| plan.change(address)) {
        Some(change) => change.after.node().get(argument).as_plain().map(str::to_owned),
        None => case.config?.block(address)?.text_of(argument, &|_, _| None),
    }
    .filter(|text| !text.is_empty())
}

fn likeness(case: Case, instance: usize, to: &Address) -> Likeness {
    let (values, mut found) = (case.state.attributes(instance), Vec::new());
    let planned = case.evidence.plan().and_then(|plan| plan.change(to));
    let after = planned.map(|change| change.after.node());
    let block = case.config.filter(|_| planned.is_none()).and_then(|config| config.block(to));
    for (argument, held) in values.members().iter().filter(|(_, held)| !held.is_unset()) {
        let is_same = match (&after, &block) {
            (Some(_), _) if planned.is_some_and(|change| change.has_unknown_part(argument)) => None,
            (Some(after), _) => Some(after.get(argument)).filter(|it| !it.is_null()).map(|it| is_alike(held, it)),
            (None, Some(block)) => {
                let texts = held.as_plain().zip(block.text_of(argument, &|_, _| None));
                texts.map(|(held, text)| held == text)
            }
            (None, None) => None,
        };
        let is_own_name = OWN_NAMES.contains(&&**argument);
        match is_same {
            Some(false) if is_own_name || PLACES.iter().any(|it| argument.ends_with(it)) => return Likeness::OtherName,
            Some(false) => found.push(Likeness::OtherArguments),
            Some(true) => found.push(if is_own_name { Likeness::SameName } else { Likeness::SameArguments }),
            None if is_own_name && block.as_ref().is_some_and(|it| it.sets(argument)) => {
                found.push(Likeness::UnknownName)
            }
            None => {}
        }
    }
    let by_weight = [Likeness::SameName, Likeness::UnknownName, Likeness::OtherArguments, Likeness::SameArguments];
    by_weight.into_iter().find(|likeness| found.contains(likeness)).unwrap_or(Likeness::Unknown)
}

/// Whether the two instances are linked by more than equal arguments, which any two passwords of one length have. They
/// are if a dependent of the old one remains, or if their names share a word.
fn is_related(case: Case, Pair { instance, from, to, .. }: &Pair) -> bool {
    let shares_word = from
        .name
        .split(['_', '-'])
        .any(|word| !word.is_empty() && to.name.split(['_', '-']).any(|other| other == word));
    shares_word || !case.state.dependents(*instance).is_empty()
}

/// A state has a value of no fixed type together with its type, and a plan does not.
fn is_alike(held: &Node, planned: &Node) -> bool {
    held.equals(planned) || (held.member("type").is_some() && held.get("value").equals(planned))
}
