//! A Terraform state, kept as its original text and the spans of its parts. Knows no cloud.

pub mod address;
mod bytes;
mod cursor;
mod decode;
mod difference;
mod envelope;
mod escapes;
mod head;
mod id_summary;
mod legacy;
pub mod node;
pub mod provider;
mod relocate;
mod resources;
mod sensitive;
mod splice;

use std::fmt;
use std::hash::BuildHasher;
use std::ops::Range;
use std::sync::{Arc, OnceLock};

use foldhash::fast::RandomState;
use foldhash::{HashMap, HashSet, HashSetExt};

pub use address::{Address, Key, Mode, ModuleStep, Selector};
pub use bytes::any_string_value;
pub use decode::{SIZE_LIMIT, text as decode_text, too_large};
pub use difference::{ObjectChange, ObjectDifference};
pub use envelope::GIVE_THE_STATE;
pub use escapes::without_escapes;
pub use head::StateHead;
pub use id_summary::IdSummary;
pub use node::{Node, Path};
pub use sensitive::{SecretTexts, SensitivePaths};
pub use splice::{StateEdit, go_json};

/// In bytes.
const LONG_DEPENDENCIES: usize = 2048;

use crate::problem::Result;

pub type Span = Range<usize>;

/// Half the size of a `Span`. A state has several for each instance, and its text is far below 4 GiB.
#[derive(Clone, Copy, Debug)]
struct PackedSpan(u32, u32);

impl PackedSpan {
    fn of(span: Span) -> Self {
        Self(span.start as u32, span.end as u32)
    }

    fn get(self) -> Span {
        self.0 as usize..self.1 as usize
    }
}

/// The deepest nesting of arrays and objects that is read.
pub const DEPTH_LIMIT: usize = 512;

/// Terraform's text, untouched. Its `Debug` form shows no value.
pub struct State {
    text: String,
    pub format: Format,
    pub packaging: Packaging,
    pub lineage: String,
    pub serial: u64,
    pub resources: Vec<Resource>,
    /// Every object, deposed ones too, in the file's order.
    pub instances: Vec<Instance>,
    pub outputs: Vec<Output>,
    /// Where entries were passed over because they are no resource or instance, as line numbers.
    pub odd_lines: Vec<usize>,
    serial_span: Option<Span>,
    resources_span: Option<Span>,
    /// Indexes into `resources`, sorted for the first look-up by address.
    by_name: OnceLock<Vec<usize>>,
    /// Indexes into `instances`, sorted by key within each resource.
    by_key: OnceLock<Vec<usize>>,
    /// For each name in any instance's `dependencies`, those instances.
    by_dependency: OnceLock<HashMap<String, Vec<usize>>>,
    /// Filled on first use by whoever knows the stores' own secret attributes too.
    pub secret_texts: OnceLock<SecretTexts>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Format {
    Current,
    /// Formats 1 to 3, translated for reading.
    Legacy(u64),
    /// The output of `terraform show -json`, translated for reading.
    Rendering,
}

/// What had to be taken off to reach the JSON. Writing over such a file would lose it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Packaging {
    Plain,
    ByteOrderMark,
    Gzip,
    SurroundingText,
}

#[derive(Debug)]
pub struct Resource {
    /// This and the type are shared with a resource before it, where they are the same.
    pub module: Arc<[ModuleStep]>,
    pub mode: Mode,
    pub type_name: Arc<str>,
    pub name: Box<str>,
    provider: PackedSpan,
    /// The same text, where it stood first in this run of resources. Reading it there stays in the processor's cache.
    provider_text: PackedSpan,
    span: PackedSpan,
    instances_span: PackedSpan,
}

impl Resource {
    pub fn reads_other_state(&self) -> bool {
        matches!(&*self.type_name, "terraform_remote_state" | "tfe_outputs")
    }
}

#[derive(Debug)]
pub struct Instance {
    /// An index into `State::resources`.
    pub resource: usize,
    pub key: Key,
    pub deposed: Option<Box<str>>,
    pub tainted: bool,
    pub id: IdSummary,
    span: PackedSpan,
    attributes: PackedSpan,
    sensitive_paths: PackedSpan,
    dependencies: PackedSpan,
}

#[derive(Debug)]
pub struct Output {
    pub name: String,
    span: Span,
}

impl State {
    /// Reads a state as it was stored or saved, or says what the bytes are instead.
    pub fn parse(bytes: Vec<u8>) -> Result<Self> {
        let (text, packaging) = decode::text(bytes)?;
        envelope::read(text, packaging)
    }

    /// The same, where no state yet is no error: before a first apply there is none.
    pub fn parse_or_none(bytes: Vec<u8>) -> Result<Self> {
        let (text, packaging) = decode::text(bytes)?;
        envelope::read_or_none(text, packaging)
    }

    /// The whole state, secrets included. For backups and writes only.
    pub fn text(&self) -> &str {
        &self.text
    }

    pub fn reads_other_state(&self) -> bool {
        self.resources.iter().any(|resource| resource.reads_other_state())
    }

    pub fn resource_of(&self, instance: usize) -> &Resource {
        &self.resources[self.instances[instance].resource]
    }

    pub fn address(&self, instance: usize) -> Address {
        let resource = self.resource_of(instance);
        Address {
            module: resource.module.to_vec(),
            mode: resource.mode,
            type_name: resource.type_name.to_string(),
            name: resource.name.to_string(),
            key: self.instances[instance].key.clone(),
        }
    }

    /// Each address once, in the order of `terraform state list`.
    pub fn addresses(&self) -> Vec<Address> {
        let mut addresses: Vec<_> = (0..self.instances.len()).map(|index| self.address(index)).collect();
        addresses.sort_unstable();
        addresses.dedup();
        addresses
    }

    /// The objects at an address: the current one, and any that are deposed.
    pub fn objects_at<'a>(&'a self, address: &'a Address) -> impl Iterator<Item = usize> + 'a {
        let sorted = self.by_name.get_or_init(|| {
            let mut indexes: Vec<_> = (0..self.resources.len()).collect();
            indexes.sort_by_key(|&index| self.resources[index].identity());
            indexes
        });
        let wanted = (&*address.module, address.mode, &*address.type_name, &*address.name);
        let first = sorted.partition_point(|&index| self.resources[index].identity() < wanted);
        let holding = sorted[first..].iter().take_while(|&&index| self.resources[index].holds(address));
        holding.flat_map(|&resource| self.instances_with_key(resource, &address.key))
    }

    fn instances_with_key<'a>(&'a self, resource: usize, key: &'a Key) -> impl Iterator<Item = usize> + 'a {
        let sorted = self.by_key.get_or_init(|| {
            let mut indexes: Vec<_> = (0..self.instances.len()).collect();
            indexes.sort_by_key(|&index| (self.instances[index].resource, &self.instances[index].key));
            indexes
        });
        let own = &sorted[self.instances_of(resource)];
        let first = own.partition_point(|&index| self.instances[index].key < *key);
        own[first..].iter().copied().take_while(move |&index| self.instances[index].key == *key)
    }

    /// The first object that the file holds twice, as a hand merge can leave it.
    pub fn repeated(&self) -> Option<Address> {
        let mut seen = HashSet::with_capacity(self.instances.len());
        // Only hashes are kept, to spare memory; a look-up confirms a hit.
        let hasher = RandomState::default();
        let is_repeat = |&index: &usize| {
            let Instance { key, deposed, .. } = &self.instances[index];
            let is_twin = |other: usize| other != index && self.instances[other].deposed == *deposed;
            !seen.insert(hasher.hash_one((self.resource_of(index).identity(), key, deposed)))
                && self.objects_at(&self.address(index)).any(is_twin)
        };
        (0..self.instances.len()).find(is_repeat).map(|index| self.address(index))
    }

    /// Whether any instance is of this resource, in whichever instance of its module.
    pub fn has_resource(&self, address: &Address) -> bool {
        self.resources.iter().any(|resource| {
            (&*resource.name, &*resource.type_name, resource.mode)
                == (&*address.name, &*address.type_name, address.mode)
                && resource.module.iter().map(|step| &step.name).eq(address.module.iter().map(|step| &step.name))
        })
    }

    /// The current object at an address.
    pub fn find(&self, address: &Address) -> Option<usize> {
        self.objects_at(address).find(|&index| self.instances[index].deposed.is_none())
    }

    pub fn instances_of(&self, resource: usize) -> Range<usize> {
        let start = self.instances.partition_point(|instance| instance.resource < resource);
        start..self.instances.partition_point(|instance| instance.resource <= resource)
    }

    /// The address of its provider configuration. OpenTofu records it with the instance where it has a key.
    pub fn provider_of(&self, instance: usize) -> String {
        let shared = self.node(&self.resource_of(instance).provider.get());
        shared
            .as_str()
            .map(str::to_owned)
            .or_else(|| Some(self.entry(instance).text("provider")?.to_owned()))
            .unwrap_or_default()
    }

    /// The same as JSON text, which is quicker to compare. Empty where the instance records it.
    pub fn raw_provider(&self, instance: usize) -> &str {
        &self.text[self.resource_of(instance).provider_text.get()]
    }

    /// An instance's whole entry: `attributes`, `identity`, `sensitive_attributes` and the rest.
    pub fn entry(&self, instance: usize) -> Node<'_> {
        self.node(&self.instances[instance].span.get())
    }

    pub fn attributes(&self, instance: usize) -> Node<'_> {
        self.node(&self.instances[instance].attributes.get())
    }

    /// An output's `value`, `type` and `sensitive`.
    pub fn output(&self, output: usize) -> Node<'_> {
        self.node(&self.outputs[output].span)
    }

    /// The attributes as JSON text, to search before parsing.
    pub fn raw_attributes(&self, instance: usize) -> &str {
        &self.text[self.instances[instance].attributes.get()]
    }

    pub fn raw_dependencies(&self, instance: usize) -> &str {
        &self.text[self.instances[instance].dependencies.get()]
    }

    /// Terraform before 0.12.14 recorded none, so in such a state their absence says nothing.
    pub fn records_dependencies(&self) -> bool {
        let numbers = self.terraform_version();
        !matches!(self.format, Format::Legacy(_)) && (numbers.is_empty() || numbers[..] >= [0, 12, 14][..])
    }

    fn terraform_version(&self) -> Vec<u64> {
        let head = self.text.get(..self.text.floor_char_boundary(512)).unwrap_or_default();
        let version = head.split_once("\"terraform_version\"").and_then(|(_, rest)| rest.split('"').nth(1));
        version.iter().flat_map(|it| it.split(['.', '-'])).map_while(|it| it.parse().ok()).collect()
    }

    /// Whether Terraform recorded that `instance` is computed from `other`, directly or not.
    pub fn depends_on(&self, instance: usize, other: usize) -> bool {
        self.depends_on_name(instance, &self.address(other).in_configuration())
    }

    pub fn dependencies(&self, instance: usize) -> Vec<String> {
        let dependencies = self.node(&self.instances[instance].dependencies.get());
        dependencies.items().iter().filter_map(Node::as_str).map(str::to_owned).collect()
    }

    pub fn depends_on_name(&self, instance: usize, name: &str) -> bool {
        // Most lists are short, and a scan with few findings should not pay for the index.
        match self.instances[instance].dependencies.get().len() {
            ..LONG_DEPENDENCIES => self.dependencies(instance).iter().any(|dependency| dependency == name),
            _ => self.depending_on(name).binary_search(&instance).is_ok(),
        }
    }

    /// The instances that are computed from this one.
    pub fn dependents(&self, instance: usize) -> Vec<usize> {
        let recorded = self.depending_on(&self.address(instance).in_configuration());
        recorded.iter().copied().filter(|&other| self.can_reach(other, instance)).collect()
    }

    pub fn is_dependent(&self, instance: usize, other: usize) -> bool {
        self.can_reach(instance, other) && self.depends_on(instance, other)
    }

    /// A recorded dependency has no keys, but one instance of a module cannot reach into its twin.
    fn can_reach(&self, instance: usize, other: usize) -> bool {
        let steps = self.resource_of(instance).module.iter().zip(&*self.resource_of(other).module);
        steps.take_while(|(a, b)| a.name == b.name).all(|(a, b)| a.key == b.key)
    }

    /// The instances that record a dependency on the resource of this name, in the state's order.
    pub fn depending_on(&self, name: &str) -> &[usize] {
        let index = self.by_dependency.get_or_init(|| {
            let mut index: HashMap<_, Vec<_>> = HashMap::default();
            for instance in 0..self.instances.len() {
                self.dependencies(instance).into_iter().for_each(|name| index.entry(name).or_default().push(instance));
            }
            index.values_mut().for_each(Vec::dedup);
            index
        });
        index.get(name).map_or(&[], Vec::as_slice)
    }

    fn node(&self, span: &Span) -> Node<'_> {
        Node::parse(&self.text, span.clone())
    }
}

impl Resource {
    fn identity(&self) -> (&[ModuleStep], Mode, &str, &str) {
        (&self.module, self.mode, &self.type_name, &self.name)
    }

    fn holds(&self, address: &Address) -> bool {
        self.identity() == (&address.module, address.mode, &address.type_name, &address.name)
    }
}

impl fmt::Debug for State {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "State({}, serial {}, {} instances)", self.lineage, self.serial, self.instances.len())
    }
}
