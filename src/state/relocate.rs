//! Giving instances other addresses. What depends on them follows, and each instance keeps its other bytes.

use std::borrow::Cow;
use std::collections::{BTreeMap, BTreeSet};

use foldhash::HashMap;

use super::address::module_path;
use super::splice::{Splice, go_json, splice, unfit};
use super::{Address, Key, Mode, Resource, Span, State};
use crate::problem::Result;

/// For each name that `dependencies` lists can have, the names that take its place.
type Successors = HashMap<String, BTreeSet<String>>;

/// A resource that gains or loses an instance, and so is written anew.
struct Rebuilt<'a> {
    /// The resource that gives it its provider.
    model: &'a Resource,
    instances: Vec<((Key, Option<&'a str>), String)>,
}

impl State {
    /// This state with each of these objects at its new address, and the serial given. The addresses must be free.
    pub fn with_addresses(&self, moves: &BTreeMap<usize, Address>, serial: u64) -> Result<Self> {
        let (Some(array), Some(serial_span)) = (self.resources_span.clone(), self.serial_span.clone()) else {
            return Err(unfit("it has no serial, or no list of resources"));
        };
        if !self.odd_lines.is_empty() {
            return Err(unfit("it has an entry that is no resource or instance"));
        }
        let successors = self.successors(moves);
        let destinations = BTreeSet::from_iter(moves.values().map(identity_of));
        let (mut entries, mut rebuilt) = (Vec::new(), BTreeMap::<Address, Rebuilt>::new());
        for (index, resource) in self.resources.iter().enumerate() {
            let instances = self.instances_of(index);
            if moves.range(instances.clone()).next().is_none() && !destinations.contains(&resource.identity()) {
                let splices = Vec::from_iter(instances.filter_map(|it| self.new_dependencies(it, None, &successors)));
                let text = match splices.is_empty() {
                    true => Cow::Borrowed(&self.text[resource.span.get()]),
                    false => splice(&self.text, resource.span.get(), splices)?.into(),
                };
                entries.push((rank(resource.identity()), text));
                continue;
            }
            for instance in instances {
                let address = moves.get(&instance).cloned().unwrap_or_else(|| self.address(instance));
                let place = (address.key.clone(), self.instances[instance].deposed.as_deref());
                let text = self.instance_text(instance, &address, &successors)?;
                let empty = || Rebuilt { model: resource, instances: Vec::new() };
                rebuilt
                    .entry(Address { key: Key::None, ..address })
                    .or_insert_with(empty)
                    .instances
                    .push((place, text));
            }
        }
        let indent = self.space_after(array.start);
        for (address, resource) in &mut rebuilt {
            entries.push((rank(identity_of(address)), self.resource_text(address, resource, indent).into()));
        }
        entries.sort_by(|(one, _), (other, _)| one.cmp(other));
        let with_serial = |span: Span| {
            let own = span.contains(&serial_span.start).then(|| (serial_span.clone(), serial.to_string()));
            splice(&self.text, span, Vec::from_iter(own))
        };
        let mut text = with_serial(0..array.start + 1)?;
        text.reserve(self.text.len() + self.text.len() / 8);
        for (place, (_, entry)) in entries.iter().enumerate() {
            text.extend([if place == 0 { "" } else { "," }, indent, entry]);
        }
        text += &with_serial(self.text[..array.end - 1].trim_end().len()..self.text.len())?;
        Self::parse(text.into_bytes())
    }

    fn successors(&self, moves: &BTreeMap<usize, Address>) -> Successors {
        let mut successors = Successors::default();
        for (&instance, address) in moves {
            let old = self.address(instance).in_configuration();
            successors.entry(old).or_default().insert(address.in_configuration());
        }
        let names = BTreeSet::from_iter(moves.keys().map(|&instance| &*self.resource_of(instance).name));
        let staying = (0..self.instances.len()).filter(|instance| !moves.contains_key(instance));
        for instance in staying.filter(|&instance| names.contains(&*self.resource_of(instance).name)) {
            let name = self.address(instance).in_configuration();
            successors.get_mut(&name).into_iter().for_each(|names| _ = names.insert(name.clone()));
        }
        successors
    }

    fn new_dependencies(&self, instance: usize, address: Option<&Address>, successors: &Successors) -> Option<Splice> {
        let raw = self.raw_dependencies(instance);
        if !raw.contains('\\') && !raw.split('"').any(|name| successors.contains_key(name)) {
            return None;
        }
        let mut names = BTreeSet::new();
        for name in self.dependencies(instance) {
            names.extend(successors.get(&name).cloned().unwrap_or_else(|| [name].into()));
        }
        // Terraform takes a dependency on an instance's own resource for a cycle.
        address.into_iter().for_each(|address| _ = names.remove(&address.in_configuration()));
        let span = self.instances[instance].dependencies.get();
        let (indent, closing) = (self.space_after(span.start), &raw[raw[..raw.len() - 1].trim_end().len()..]);
        let items = Vec::from_iter(names.into_iter().map(|name| format!("{indent}{}", go_json(&name.into()))));
        Some((span, format!("[{}{closing}", items.join(","))))
    }

    fn instance_text(&self, instance: usize, address: &Address, successors: &Successors) -> Result<String> {
        let mut splices = Vec::from_iter(self.new_dependencies(instance, Some(address), successors));
        if self.instances[instance].key != address.key {
            let key = match &address.key {
                Key::None => None,
                Key::Number(number) => Some((*number).into()),
                Key::Text(text) => Some((**text).into()),
            };
            splices.push(self.set(instance, "/index_key", key.as_ref())?);
        }
        splice(&self.text, self.instances[instance].span.get(), splices)
    }

    /// `indent` is the white space before each resource.
    fn resource_text(&self, address: &Address, resource: &mut Rebuilt, indent: &str) -> String {
        let step = if indent.contains('\n') { "  " } else { "" };
        let (gap, quoted) = (&step[..step.len() / 2], |text: &str| go_json(&text.into()));
        resource.instances.sort_by(|(one, _), (other, _)| one.cmp(other));
        let mut members = Vec::new();
        if !address.module.is_empty() {
            members.push(("module", quoted(&module_path(&address.module))));
        }
        members.push(("mode", quoted(if address.mode == Mode::Data { "data" } else { "managed" })));
        members.extend([("type", quoted(&address.type_name)), ("name", quoted(&address.name))]);
        // Terraform 0.12 needs this to read the keys.
        let has_each = self.terraform_version().starts_with(&[0, 12]);
        match resource.instances.first().map(|((key, _), _)| key).filter(|_| has_each) {
            Some(Key::Number(_)) => members.push(("each", quoted("list"))),
            Some(Key::Text(_)) => members.push(("each", quoted("map"))),
            _ => {}
        }
        let provider = &self.text[resource.model.provider.get()];
        members.extend((!provider.is_empty()).then(|| ("provider", provider.to_owned())));
        let instances =
            Vec::from_iter(resource.instances.iter().map(|(_, text)| format!("{indent}{step}{step}{text}")));
        members.push(("instances", format!("[{}{indent}{step}]", instances.join(","))));
        let members = members.into_iter().map(|(name, value)| format!("{indent}{step}\"{name}\":{gap}{value}"));
        format!("{{{}{indent}}}", Vec::from_iter(members).join(","))
    }
}

type ResourceName<'a> = (&'a [super::ModuleStep], Mode, &'a str, &'a str);

fn identity_of(address: &Address) -> ResourceName<'_> {
    (&address.module, address.mode, &address.type_name, &address.name)
}

/// The order in which Terraform writes resources.
pub(super) fn rank((module, mode, type_name, name): ResourceName<'_>) -> (String, Mode, &str, &str) {
    (module_path(module), mode, type_name, name)
}
