//! Whether the next apply updates a copy, and if not, why.

use foldhash::HashMap;

use crate::config::Block;
use crate::diagnosis::case::Case;
use crate::diagnosis::finding::Repair;
use crate::diagnosis::intent::asks_for_version;
use crate::diagnosis::stores::rules_of;
use crate::plan::Action;
use crate::state::{Mode, Node};
use crate::stores::{Holder, Role, Target, Worth, find_valuable};
use crate::values::field_kinds::may_be_named_as_secret;
use crate::values::{OldValue, ValueCopy, holds, is_generator_name, stands_in};

/// Where a copy gets its value from. Of several, the first decides.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
pub enum CopySource {
    /// The entry of `ignore_changes`.
    Ignored(String),
    /// The place in the configuration.
    Typed(String),
    Variable(String),
    /// The copy is meant: a data source asks for that very version.
    PinnedVersion,
    /// The holder itself made the value, or was issued it.
    Itself,
    /// Its address. It still has the old value.
    Generator(String),
    /// The label of the stack that still publishes the old value, if it is in the run.
    OtherStack(Option<String>),
    /// The secret's own resource, which is stale.
    StaleSecret,
    /// Something that has the new value, or gets it in the same apply.
    Current,
    Nothing,
}

/// What in one state can give a copy of one secret its value, by its name in an instance's dependencies.
pub type Suppliers = HashMap<String, CopySource>;

pub fn suppliers(case: Case, secret: &Target, copies: &[(&ValueCopy, &OldValue)]) -> Suppliers {
    let mut suppliers = Suppliers::default();
    let mut add = |instance: usize, source: CopySource| {
        let known = suppliers.entry(case.state.address(instance).in_configuration()).or_insert(source.clone());
        *known = source.min(known.clone());
    };
    let own = case.inventory.naming(secret).filter(|mention| mention.resource_type().is_some());
    let own = HashMap::from_iter(own.filter_map(|mention| Some((mention.holder.instance()?, mention))));
    own.keys().for_each(|&instance| add(instance, CopySource::Current));
    for (copy, old) in copies {
        let Some(instance) = copy.holder.instance() else { continue };
        let (resource, address) = (case.state.resource_of(instance), case.state.address(instance));
        let source = match own.get(&instance) {
            Some(own) if own.role == Role::Producer => CopySource::StaleSecret,
            Some(own) if asks_for_version(case, rules_of(secret.store()).spelling(), own) => CopySource::PinnedVersion,
            _ if resource.reads_other_state() => publisher(case, instance, old),
            _ if is_generator_name(&address.in_configuration()) => CopySource::Generator(address.to_string()),
            _ if resource.mode == Mode::Data || case.inventory.produced_by(instance).is_some() => CopySource::Current,
            _ => continue,
        };
        add(instance, source);
    }
    suppliers
}

/// For a data source that has read the old value from another state's outputs.
fn publisher(case: Case, reader: usize, old: &OldValue) -> CopySource {
    let refreshed = case.evidence.plan().and_then(|plan| plan.refreshed(&case.state.address(reader)));
    if refreshed.is_some_and(|values| !is_in(&values, old)) {
        return CopySource::Current;
    }
    let publishes = |state: &crate::state::State| (0..state.outputs.len()).any(|it| is_in(&state.output(it), old));
    match case.others.iter().find(|(_, state, _)| publishes(state)) {
        Some((label, ..)) => CopySource::OtherStack(Some((*label).to_owned())),
        None if old.state.as_deref() == Some(case.label) && case.others.is_empty() => CopySource::OtherStack(None),
        None => CopySource::Current,
    }
}

fn is_in(values: &Node, old: &OldValue) -> bool {
    stands_in(values, old.text.reveal())
}

pub fn source_of(case: Case, copy: &ValueCopy, old: &OldValue, suppliers: &Suppliers) -> CopySource {
    let address = copy.holder.instance().map(|instance| case.state.address(instance));
    let change = address.as_ref().and_then(|address| case.evidence.plan()?.change_of_recorded(address));
    if change.is_some_and(|change| change.action != Action::Nothing && !is_in(&change.after.node(), old)) {
        return CopySource::Current;
    }
    let by_files = case.block(copy.holder).and_then(|block| by_configuration(&block, copy, old));
    let Holder::Instance(instance) = copy.holder else {
        let passes_on = |source: &&CopySource| **source != CopySource::PinnedVersion;
        return by_files.or_else(|| suppliers.values().filter(passes_on).min().cloned()).unwrap_or(CopySource::Current);
    };
    let type_name = &case.state.resource_of(instance).type_name;
    let dependencies = case.state.dependencies(instance);
    let of_dependency = |name: &String| {
        let is_renewed = is_generator_name(name) || name.contains("terraform_remote_state.");
        suppliers.get(name).cloned().or(is_renewed.then_some(CopySource::Current))
    };
    let is_credential =
        find_valuable(type_name).is_some_and(|it| matches!(it.worth, Worth::Credential(_) | Worth::Key));
    let sources = by_files.into_iter().chain(dependencies.iter().filter_map(of_dependency));
    match sources.chain(is_credential.then_some(CopySource::Itself)).min() {
        // If the planned value still has the old one, nothing supplies the new value.
        Some(CopySource::Current) if change.is_some_and(|change| is_in(&change.after.node(), old)) => {
            CopySource::Nothing
        }
        source => source.unwrap_or(CopySource::Nothing),
    }
}

fn by_configuration(block: &Block, copy: &ValueCopy, old: &OldValue) -> Option<CopySource> {
    if let Some(entry) = block.ignoring(&copy.path) {
        return Some(CopySource::Ignored(entry));
    }
    let argument = copy.path.split(['.', '[']).next().unwrap_or_default();
    let by_variable = by_variable(block, argument, old.text.reveal());
    match (by_variable, block.hard_codes(old.text.reveal())) {
        (Some(source @ CopySource::Variable(_)), _) => Some(source),
        (_, Some(place)) => Some(CopySource::Typed(place.to_string())),
        (source, None) => source,
    }
}

/// The variable that has the old value. Where the files do not give its value, only its name can show it.
pub fn by_variable(block: &Block, argument: &str, old: &str) -> Option<CopySource> {
    let source = |(name, texts): (String, Option<Vec<String>>)| match texts {
        Some(texts) if texts.iter().any(|text| holds(text, old)) => Some(CopySource::Variable(name)),
        _ if !may_be_named_as_secret(std::slice::from_ref(&name)) => None,
        Some(_) => Some(CopySource::Current),
        None => Some(CopySource::Variable(name)),
    };
    block.variables_in(argument).into_iter().filter_map(source).min()
}

impl CopySource {
    /// The repair, what it does, and what happens without it.
    pub fn words(&self) -> (Repair, String, String) {
        let by_hand = |text: String| (Repair::EditConfig, text, "No apply changes it.".to_owned());
        let waiting =
            |text: String, what: String| (Repair::Apply, text, format!("It keeps the old value, because {what}."));
        match self {
            Self::Ignored(entry) => by_hand(format!("remove `{entry}` from its ignore_changes, and apply")),
            Self::Typed(place) => by_hand(format!("replace the old value in {place}, and apply")),
            Self::Variable(name) => by_hand(format!("put the new value in the variable {name}, and apply")),
            Self::Nothing | Self::PinnedVersion => {
                by_hand("give it the new value in the configuration, and apply".to_owned())
            }
            Self::Itself => by_hand("it made the old value: replace it or remove it, and apply".to_owned()),
            Self::Generator(address) => {
                waiting("after the adoption, the next apply updates it".to_owned(), format!("{address} still has that"))
            }
            Self::OtherStack(Some(label)) => waiting(
                format!("repair and apply {label} first; then an apply here updates it"),
                format!("the outputs of {label} still have that"),
            ),
            Self::OtherStack(None) => waiting(
                "repair and apply the other stack first; then an apply here updates it".to_owned(),
                "another stack's outputs may still have that".to_owned(),
            ),
            Self::StaleSecret => waiting(
                "after the repair, the next apply updates it".to_owned(),
                "the secret's own resource still has that".to_owned(),
            ),
            Self::Current => (
                Repair::Apply,
                "the next apply updates it".to_owned(),
                "The next apply gives it the new value.".to_owned(),
            ),
        }
    }
}
