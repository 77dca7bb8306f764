//! The row that describes a resource type which manages, or reads, something in a store.

use serde_json::Value;

use super::{Applying, ArgumentLookup, HarmKind, ReadsBack, Reference, Store, Target, Writing};
use crate::state::Node;

/// New values, by JSON pointer into the instance's entry.
pub type Assignments = Vec<(String, Value)>;

pub const WRITE_ONLY: &str =
    "its value is write-only: an import would store the secret in the state and plan to replace it";

pub struct ResourceType {
    pub name: &'static str,
    pub owns: Owns,
    /// The attributes that name the object. They are safe to show, and only they are ever repointed.
    pub id_attributes: &'static [&'static str],
    /// The arguments that an import does not record. Setting them afterwards would write the value too.
    pub lost_by_import: &'static [&'static str],
    /// The id attributes that a repoint adds where the instance lacks them. It adds no other attribute.
    pub required_id_attributes: &'static [&'static str],
    /// Whether an instance could be the producer of this object.
    pub(super) can_make: fn(target: &Target) -> bool,
    /// An instance is one immutable version, and a new value replaces the instance.
    pub(super) one_version: bool,
    pub new_version: NewVersion,
    /// Where a refresh takes up the newest version: the JSON pointers of its id and of its time in an instance.
    pub recorded_version: &'static [&'static str],
    pub effects: &'static Effects,
    pub applying: &'static Applying,
    pub read: fn(attributes: &Node) -> Option<Claim>,
    pub repoint: fn(attributes: &Node, to: &Reference) -> Assignments,
    /// The import id, or why an import would do harm.
    pub import: fn(attributes: &Node) -> Result<String, &'static str>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Owns {
    Object,
    Version,
    /// Something that hangs off the object and goes with it, such as an access policy.
    Attachment,
}

/// How an instance comes to name a version that was added outside Terraform.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum NewVersion {
    Repoint,
    Refresh,
}

/// What an instance says of its object.
#[derive(Clone, Debug)]
pub struct Claim {
    pub reference: Reference,
    pub condition: Condition,
    /// Other targets that are the same object.
    pub aliases: Vec<Target>,
    /// The regions in which to look if it is missing, with a space between them.
    pub location: Option<Box<str>>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Condition {
    Fine,
    /// A refresh saw a newer version, and may have recorded which.
    Superseded(Option<Box<str>>),
    /// It holds a label of its own, so it is not meant to be current.
    NotMeantToBeCurrent,
    /// The configuration can ask for this, with the argument named.
    Disabled(&'static str),
    Unusable {
        version: Box<str>,
        how: Unusable,
    },
    Malformed(&'static str),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Unusable {
    Disabled,
    /// From this time on, if one is recorded.
    Deleted(Option<jiff::Timestamp>),
    Destroyed,
}

/// What the next apply does, as measured with the real provider.
pub struct Effects {
    pub outdated: Effect,
    /// Outdated, where the configuration enforces the value.
    pub enforced: Effect,
    pub recoverable: Effect,
    pub disabled: Effect,
    pub gone: Effect,
    /// Its version is gone, and a usable one follows it.
    pub destroyed_with_successor: Effect,
    pub replaced: Effect,
    pub dropped: Effect,
    /// After forgetting it while it is alive or recoverable.
    pub forgotten: &'static str,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Effect {
    pub text: &'static str,
    pub harm: Option<Damage>,
}

/// A harm that is predicted without a plan.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Damage {
    pub kind: HarmKind,
    verb: &'static str,
    noun: &'static str,
    /// What follows the noun, with its own space or comma.
    ending: &'static str,
}

impl Damage {
    pub const fn new(kind: HarmKind, verb: &'static str, noun: &'static str, ending: &'static str) -> Self {
        Self { kind, verb, noun, ending }
    }

    /// Completes "it would …".
    pub fn phrase(self, number: usize) -> String {
        format!("{} {}{}", self.verb, crate::words::count(number, self.noun), self.ending)
    }
}

impl Effect {
    pub const ROLLS_BACK: Damage = Damage::new(HarmKind::Overwrite, "roll", "live secret", " back to an old value");
    pub const PURGES: Damage = Damage::new(HarmKind::Destroy, "delete and purge", "live secret", "");
    pub const DESTROYS_TAINTED: Damage = Damage::new(HarmKind::Destroy, "destroy", "tainted object", "");

    pub const OVERWRITES: Self =
        Self::harmful(Self::ROLLS_BACK, "The next apply writes the configured value over the live one.");

    pub const fn plain(text: &'static str) -> Self {
        Self { text, harm: None }
    }

    pub const fn harmful(harm: Damage, text: &'static str) -> Self {
        Self { text, harm: Some(harm) }
    }
}

impl Effects {
    /// What holds for most types; each store overrides what it has measured.
    pub const USUAL: Self = Self {
        outdated: Effect::plain("The plan is clean, and whatever uses it stays on the old version."),
        enforced: Effect::harmful(
            Effect::ROLLS_BACK,
            "The next apply writes the configured value over the rotated one.",
        ),
        recoverable: Effect::plain("Terraform treats it as deleted, and tries to create it again."),
        disabled: Effect::plain("Whatever uses it keeps failing until it is enabled."),
        gone: Effect::plain("The refresh drops it, and the apply creates it again from the configuration."),
        destroyed_with_successor: Effect::harmful(
            Effect::ROLLS_BACK,
            "The refresh drops it, and the apply adds the configured value as the newest version.",
        ),
        replaced: Effect::plain("The state keeps the old object's id, and the apply may fail: the name is taken."),
        dropped: Effect::plain("The next apply tries to create it, and fails: it already exists."),
        forgotten: "it stays live but unmanaged, and the next apply stops at \"already exists\"",
    };
}

impl Claim {
    pub fn new(reference: Reference) -> Self {
        Self { reference, condition: Condition::Fine, aliases: Vec::new(), location: None }
    }
}

impl ResourceType {
    /// Whether an instance could be the producer of this object.
    pub fn makes(&self, target: &Target) -> bool {
        (self.can_make)(target)
    }

    /// `None` for what only hangs off a vault.
    pub fn store(&self) -> Option<Store> {
        Store::ALL.into_iter().find(|store| store.types().iter().any(|resource_type| resource_type.name == self.name))
    }

    /// Whether an instance is one immutable version, so that a new value replaces the instance.
    pub fn is_one_version(&self) -> bool {
        self.one_version
    }

    /// Whether deleting an instance with these values destroys its one version. On AWS, a delete takes only its labels.
    pub fn destroys_version(&self, values: &Node) -> bool {
        self.one_version && self.applying.current_label.is_none() && !self.applying.is_abandoned(values)
    }

    /// How it writes its value, if a refresh can read another value than the configuration gives.
    pub fn enforced_value(&self) -> Option<&'static Writing> {
        self.applying.value.as_ref().filter(|writing| writing.reads != ReadsBack::Nothing)
    }

    /// The usual row: it owns an object that never moves, and is imported by its `id`.
    pub const USUAL: Self = Self {
        name: "",
        owns: Owns::Object,
        id_attributes: &["id"],
        recorded_version: &[],
        lost_by_import: &[],
        required_id_attributes: &[],
        can_make: |_| false,
        one_version: false,
        new_version: NewVersion::Repoint,
        effects: &Effects::USUAL,
        applying: &Applying::USUAL,
        read: |_| None,
        repoint: |_, _| Vec::new(),
        import: import_by_id,
    };
}

impl std::fmt::Debug for ResourceType {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.write_str(self.name)
    }
}

pub fn find_resource_type(name: &str) -> Option<&'static ResourceType> {
    Store::of_type(name)?.types().iter().find(|resource_type| resource_type.name == name)
}

/// The `id` by which others will refer to an instance that is yet to be created, where its arguments decide that.
pub fn id_of_new(type_name: &str, arguments: ArgumentLookup) -> Option<String> {
    match find_resource_type(type_name) {
        Some(resource_type) => (resource_type.applying.names)(arguments).map(|named| named.id),
        None => Store::of_type(type_name)?.id_of_new_parent(type_name, arguments),
    }
}

/// The row by which an instance of this type would be repointed, if it names something in a store.
pub fn repointable_type(name: &str) -> Option<&'static ResourceType> {
    find_resource_type(name).or_else(|| attachment(name))
}

/// The row by which a plan's change to an instance of this type is judged.
pub fn judged_type(name: &str) -> Option<&'static ResourceType> {
    let is_judged = |row: &&ResourceType| row.applying.is_precious || row.applying.value.is_some();
    find_resource_type(name).or_else(|| attachment(name).filter(is_judged))
}

pub(super) fn attachment(type_name: &str) -> Option<&'static ResourceType> {
    Store::ALL.into_iter().find_map(|store| store.attachment(type_name))
}

pub(super) fn import_by_id(attributes: &Node) -> Result<String, &'static str> {
    let marked = |(name, value): &(_, Node)| {
        let name: &str = AsRef::as_ref(name);
        match value.as_plain() {
            Some(flag) if name.starts_with("has_") && name.ends_with("_wo") => flag == "true",
            Some(version) => name.ends_with("_wo_version") && !matches!(version, "0" | ""),
            None => false,
        }
    };
    if attributes.members().iter().any(marked) {
        return Err(WRITE_ONLY);
    }
    keeps_protection(&|name| attributes.get(name).as_plain().map(str::to_owned))?;
    attributes.text("id").map(str::to_owned).ok_or("it has no id")
}

/// These arguments are stored only in the state, so an import gives them their defaults.
pub(super) fn keeps_protection(arguments: ArgumentLookup) -> Result<(), &'static str> {
    if arguments("deletion_policy").is_some_and(|policy| !matches!(&*policy, "" | "DELETE")) {
        Err("an import would reset its deletion_policy to DELETE")
    } else if arguments("deletion_protection").is_some_and(|flag| flag == "true") {
        Err("an import would turn its deletion_protection off")
    } else {
        Ok(())
    }
}

pub(super) fn attribute(name: &str, value: impl Into<Value>) -> (String, Value) {
    (format!("/attributes/{name}"), value.into())
}

pub(super) fn identity(name: &str, value: impl Into<Value>) -> (String, Value) {
    (format!("/identity/{name}"), value.into())
}
