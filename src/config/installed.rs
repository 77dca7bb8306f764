//! Changing what an installed module does, from its call. The next `init` takes back any edit inside the module.

use std::collections::{BTreeSet, HashMap};
use std::ptr;
use std::sync::PoisonError;

use hcl_edit::expr::Expression;

use super::evaluate::Evaluator;
use super::scope::Scope;
use super::section::{Argument, Section};
use super::{Block, Config, Edit, Location, ignore};
use crate::state::{Address, ModuleStep};

/// An input that selects a twin resource, which ignores changes to the value.
#[derive(Clone, Debug)]
pub struct ModuleSwitch {
    /// Such as `ignore_secret_changes = true`.
    pub setting: String,
    pub call: String,
    /// The `moved` blocks come first: alone they fail the plan, while the setting alone would destroy the instances.
    pub edits: Vec<Edit>,
}

/// By the call's and the resource's place in memory, and the arguments to ignore.
pub type KnownSwitches = HashMap<(usize, usize, String), Option<ModuleSwitch>>;

/// A value for one input of one call, which overrules the files.
pub struct TrialInput {
    call: usize,
    name: String,
    argument: Argument,
}

/// The nearest call that stands in a lasting file.
struct LastingCall<'a> {
    config: &'a Config,
    section: &'a Section,
    /// The path of the module that it calls.
    path: &'a [ModuleStep],
}

impl TrialInput {
    pub fn overruling(&self, call: &Section, name: &str) -> Option<&Argument> {
        (self.call == ptr::from_ref(call).addr() && self.name == name).then_some(&self.argument)
    }
}

impl Block<'_> {
    /// What to do at the call, in words, so that the next apply leaves these arguments alone.
    pub fn way_to_ignore(&self, arguments: &[&str], or_new_value: bool) -> String {
        let input = arguments.iter().filter(|_| or_new_value).find_map(|argument| self.input_behind(argument));
        let names = arguments.join(" and ");
        match (self.switch_to_ignore(arguments), input) {
            (Some(ModuleSwitch { setting, call, .. }), _) => {
                format!("set {setting} in {call}, and add a moved block for each instance")
            }
            (None, Some((input, at))) => format!("give the new value to the input {input}, at {at}"),
            (None, None) if or_new_value => {
                format!("give the module the new value, or make the module's source ignore changes to {names}")
            }
            (None, None) => format!("make the module's source ignore changes to {names}"),
        }
    }

    /// The module's own way to ignore these arguments, if it has one.
    pub(super) fn switch_to_ignore(&self, arguments: &[&str]) -> Option<ModuleSwitch> {
        let call = self.lasting_call()?;
        let key = (ptr::from_ref(call.section).addr(), ptr::from_ref(self.section).addr(), arguments.join(" "));
        let known = || call.config.switches.lock().unwrap_or_else(PoisonError::into_inner);
        if let Some(switch) = known().get(&key) {
            return switch.clone();
        }
        let is_twin = |other: &Section| {
            other.labels.first() == self.section.labels.first()
                && arguments.iter().all(|argument| ignore::ignores(other, argument))
        };
        let has_twin = self.scope.module.managed().any(|(.., other)| is_twin(other));
        let switch = has_twin.then(|| call.switch(self.section, &is_twin)).flatten();
        known().insert(key, switch.clone());
        switch
    }

    /// The module's input that gives this argument its value, as `NAME of module.CALL`, and where it is set.
    fn input_behind(&self, argument: &str) -> Option<(String, Location)> {
        let (call, reached) = (self.lasting_call()?, self.reached_from(argument));
        let is_reached = |given: &Argument| reached.iter().any(|other| ptr::eq(*other, given));
        let mut inputs = call.section.arguments.iter().filter(|(name, _)| !["for_each", "count"].contains(&&***name));
        let (name, given) = inputs.find(|(_, given)| is_reached(given))?;
        Some((format!("{name} of {}", call.name()), given.location()))
    }

    /// Whether its `ignore_changes` stands in an installed file that someone has changed since `init`.
    pub fn has_passing_edit(&self) -> bool {
        self.section.lifecycle("ignore_changes").is_some_and(|list| list.source.is_changed_since_init)
    }

    fn lasting_call(&self) -> Option<LastingCall<'_>> {
        let (config, path) = (self.scope.config, &self.scope.path);
        (0..path.len()).rev().find_map(|depth| {
            let section = Scope::of(config, &path[..depth])?.module.calls.get(&*path[depth].name)?;
            (!section.source.installed).then_some(LastingCall { config, section, path: &path[..=depth] })
        })
    }
}

impl LastingCall<'_> {
    fn name(&self) -> String {
        format!("module.{}", self.section.labels.join("."))
    }

    /// Tries each boolean input. It must swap this resource for its twin, and change no other instance.
    fn switch(&self, resource: &Section, is_twin: &dyn Fn(&Section) -> bool) -> Option<ModuleSwitch> {
        let (called, before) = (Scope::of(self.config, self.path)?, self.instances(self.config));
        let section = |address: &Address| self.config.block(address).map(|block| block.section);
        called.module.variables.keys().find_map(|name| {
            let value = !Evaluator::new(self.config).value(&called.variable(name)?).as_bool()?;
            let after = self.instances(&self.trying(name, value));
            let moves = pair_up(before.difference(&after).collect(), after.difference(&before).collect())?;
            let is_swap = |(from, to): &(&Address, &Address)| {
                section(from).is_some_and(|it| ptr::eq(it, resource)) && section(to).is_some_and(is_twin)
            };
            moves.iter().any(is_swap).then(|| ModuleSwitch {
                setting: format!("{name} = {value}"),
                call: self.name(),
                edits: self.edits(name, value, &moves).unwrap_or_default(),
            })
        })
    }

    fn trying(&self, name: &str, value: bool) -> Config {
        let argument =
            Argument { expression: value.into(), offset: None, source: self.section.source.clone(), span: 0..0 };
        let trial = TrialInput { call: ptr::from_ref(self.section).addr(), name: name.to_owned(), argument };
        Config { trial: Some(trial), ..self.config.unevaluated() }
    }

    /// Under every instance of the call.
    fn instances(&self, config: &Config) -> BTreeSet<Address> {
        let names = || self.path.iter().map(|step| &step.name);
        let is_inside =
            |address: &Address| address.module.iter().map(|step| &step.name).take(self.path.len()).eq(names());
        config.instances_of(&|_| true).known.into_iter().filter(is_inside).collect()
    }

    /// `None` where the input is computed, or the call has a form that no line can be added to.
    fn edits(&self, name: &str, value: bool, moves: &[(&Address, &Address)]) -> Option<Vec<Edit>> {
        let setting = match self.section.arguments.get(name) {
            None => ignore::append(self.section, &[&format!("{name} = {value}")])?,
            Some(given) if matches!(given.expression, Expression::Bool(_)) && !given.source.is_json() => {
                Edit::replacing(given.value_location(), &(!value).to_string(), Some(&value.to_string()))
            }
            Some(_) => return None,
        };
        // A `moved` block speaks from the module that it stands in, and holds for each instance of that module.
        let relative = |it: &Address| Address { module: it.module[self.path.len() - 1..].to_vec(), ..it.clone() };
        let moves: BTreeSet<_> = moves.iter().map(|(from, to)| (relative(from), relative(to))).collect();
        let blocks = moves.iter().map(|(from, to)| format!("\nmoved {{\n  from = {from}\n  to   = {to}\n}}"));
        let end = self.section.source.location(self.section.span.end.checked_sub(1)?);
        Some(vec![Edit::inserting(end, blocks.collect::<Vec<_>>().join("\n")), setting])
    }
}

/// Each instance that leaves, with the one of its module, type and key that comes. `None` if any has no partner.
fn pair_up<'a>(leaving: Vec<&'a Address>, coming: Vec<&'a Address>) -> Option<Vec<(&'a Address, &'a Address)>> {
    let place = |address: &'a Address| (&address.module, &address.type_name, &address.key);
    let mut partners: HashMap<_, _> = coming.iter().map(|&address| (place(address), address)).collect();
    let pairs: Option<Vec<_>> = leaving.iter().map(|&from| Some((from, partners.remove(&place(from))?))).collect();
    pairs.filter(|pairs| pairs.len() == coming.len())
}
