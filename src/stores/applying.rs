//! What a provider does to a store when it carries out a plan, as measured in the lab.

use std::collections::BTreeMap;

use base64::Engine;
use base64::engine::general_purpose::STANDARD;

use super::Target;
use crate::state::Node;
use crate::stores::resource_type::keeps_protection;

/// What an apply can do to a vault, secret, certificate or key that is live or recoverable. Worst first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum HarmKind {
    Destroy,
    Overwrite,
    ReEnable,
    LockOut,
    Unmanage,
}

/// An argument of an instance that is yet to be created, where it is known. It may be a secret.
pub type ArgumentLookup<'a> = &'a dyn Fn(&str) -> Option<String>;

pub struct Applying {
    /// Whether deleting it loses something. An access policy or an alias can simply be created again.
    pub is_precious: bool,
    /// A container that often holds no secret, so the store is asked what its delete takes along.
    pub is_often_empty: bool,
    /// The argument, and its value, by which a delete only takes it out of the state.
    pub abandons: Option<(&'static str, &'static str)>,
    /// For a type that can write anywhere: whether these values configure the server, and hold no secret.
    pub is_setting: Option<fn(&Node) -> bool>,
    /// The object that a new instance will stand for. `None` where the store chooses the name.
    pub names: fn(ArgumentLookup) -> Option<Named>,
    /// No argument names it, so an object that leaves the state is not found again.
    pub is_named_by_store: bool,
    /// It can get another name with all that it holds, and then seems to be deleted.
    pub can_move: bool,
    /// The arguments that say which vault or secret it belongs to.
    pub parents: &'static [&'static str],
    /// A create needs no answer from the store, which the same apply often sets up. At worst, that create fails.
    pub creates_unasked: bool,
    pub over_live: Collision,
    pub over_deleted: Collision,
    /// The provider's switch for recovering a deleted object. Where it is off, a create over one fails.
    pub recovery_switch: Option<&'static str>,
    /// The id that imports the live object, or why an import would do harm.
    pub import_id: fn(&Named, Live, ArgumentLookup) -> Result<String, &'static str>,
    pub value: Option<Writing>,
    /// The argument that enables and disables it, and its value when it is enabled.
    pub switch: Option<(&'static str, &'static str)>,
    /// It has no such argument, and any update enables its newest version.
    pub enables_on_update: bool,
    /// The list argument, and the label in it, that make a version the current one.
    pub current_label: Option<(&'static str, &'static str)>,
    /// The arguments that choose which version or key a name leads to.
    pub pointers: &'static [&'static str],
    /// The arguments whose change issues a new version, where no argument is the value itself.
    pub renewed_by: &'static [&'static str],
    /// Where, as a JSON pointer, the provider labels an object that it has created itself.
    pub creator_label: Option<&'static str>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Named {
    pub target: Target,
    /// How other instances refer to it, in the configuration's own capitals.
    pub id: String,
}

/// What the store says of the live object.
#[derive(Clone, Copy)]
pub struct Live<'a> {
    pub unique_id: Option<&'a str>,
    pub version: Option<&'a str>,
}

/// What a create does where the name is taken.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Collision {
    Fails,
    Overwrites,
    /// It overwrites where this argument is true, and else fails.
    OverwritesIf(&'static str),
    /// The provider restores the deleted object, and leaves its contents as they were.
    Recovers,
}

/// How a type holds, reads and writes a secret's value.
pub struct Writing {
    pub form: ValueForm,
    pub arguments: &'static [&'static str],
    pub write_only: &'static str,
    /// The argument whose change sends a write-only value.
    pub write_only_version: &'static str,
    /// The same, for a type that has two write-only arguments.
    pub second_write_only_version: Option<&'static str>,
    pub reads: ReadsBack,
    /// For an instance whose own attributes show that it reads otherwise.
    pub reads_otherwise: fn(values: &Node) -> Option<ReadsBack>,
    pub sends: Sends,
    /// How the id of every version that the provider's newer releases make begins.
    pub own_version_prefix: Option<&'static str>,
    /// Whether this is the name under which the store records the instance's own writes.
    pub is_own_writer: fn(values: &Node, writer: &str) -> bool,
    /// The value as the store gives it back, from the text of one of `arguments`, or of one key in it.
    pub as_stored: fn(values: &Node, argument: &str, text: &str) -> String,
    /// Whether the refresh found the newest version deleted, and has put the store's report of that in the value's place.
    pub has_read_deletion: fn(values: &Node) -> bool,
    /// Whether the instance declares its value to be no secret.
    pub is_plain: fn(values: &Node) -> bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ValueForm {
    /// One of the arguments gives the whole value.
    Text,
    /// Each argument is a map, and the value is one JSON object with the keys of them all.
    Map,
    /// The same, and the secret's other keys belong to others.
    PartOfMap,
}

/// Which value a refresh puts in the state.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ReadsBack {
    Newest,
    OwnVersion,
    /// Some of the provider's releases read it, and others keep the state's value for ever.
    DependsOnRelease,
    /// The state keeps the value that Terraform wrote.
    Nothing,
}

/// Which updates send the value.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Sends {
    WhenItChanges,
    /// Any update sends it again, but for one that changes only these arguments.
    UnlessOnly(&'static [&'static str]),
}

pub(super) const NO_ID: &str = "the cloud did not give its id";

impl Applying {
    /// Whether a delete leaves the value in the store, and readable.
    pub fn is_abandoned(&self, values: &Node) -> bool {
        self.abandons.is_some_and(|(argument, value)| values.get(argument).as_plain() == Some(value))
    }

    /// The usual rules: the store chooses the name, and the instance holds no value.
    pub const USUAL: Self = Self {
        is_precious: true,
        is_often_empty: false,
        abandons: None,
        is_setting: None,
        names: |_| None,
        is_named_by_store: false,
        can_move: false,
        parents: &[],
        creates_unasked: false,
        over_live: Collision::Fails,
        over_deleted: Collision::Fails,
        recovery_switch: None,
        import_id: |named, _, arguments| keeps_protection(arguments).map(|()| named.id.clone()),
        value: None,
        switch: None,
        enables_on_update: false,
        current_label: None,
        pointers: &[],
        renewed_by: &[],
        creator_label: None,
    };

    pub const REPLACEABLE: Self = Self { is_precious: false, ..Self::USUAL };
}

impl Writing {
    pub const USUAL: Self = Self {
        form: ValueForm::Text,
        arguments: &["value"],
        write_only: "value_wo",
        write_only_version: "value_wo_version",
        second_write_only_version: None,
        reads: ReadsBack::Newest,
        reads_otherwise: |_| None,
        sends: Sends::WhenItChanges,
        own_version_prefix: None,
        is_own_writer: |_, _| false,
        as_stored: |_, _, text| text.to_owned(),
        has_read_deletion: |_| false,
        is_plain: |_| false,
    };

    pub fn reads_in(&self, values: &Node) -> ReadsBack {
        (self.reads_otherwise)(values).unwrap_or(self.reads)
    }

    /// The value in an instance's attributes, as the store gives it back. It is a secret.
    pub fn value_in(&self, values: &Node) -> Option<String> {
        if self.form == ValueForm::Text {
            let stored = |argument: &&str| Some((self.as_stored)(values, argument, values.text(argument)?));
            return self.arguments.iter().find_map(stored);
        }
        // Beside a write-only map, the provider leaves the other arguments as they once were.
        if self.is_write_only(values) {
            return None;
        }
        let mut keys = BTreeMap::new();
        for argument in self.arguments {
            for (key, text) in values.get(argument).members() {
                keys.insert(&**key, (self.as_stored)(values, argument, text.as_plain().unwrap_or_default()));
            }
        }
        serde_json::to_string(&keys).ok().filter(|_| !keys.is_empty())
    }

    pub fn write_only_versions(&self) -> impl Iterator<Item = &'static str> {
        [self.write_only_version].into_iter().chain(self.second_write_only_version)
    }

    pub fn is_write_only(&self, values: &Node) -> bool {
        self.write_only_versions().any(|version| !matches!(values.get(version).as_plain(), None | Some("" | "0")))
    }
}

/// What base64 stands for. Bytes that are no text stay in base64, and are compared in that form.
pub fn text_of_base64(encoded: &str) -> String {
    let decoded = STANDARD.decode(encoded).ok().and_then(|bytes| String::from_utf8(bytes).ok());
    decoded.unwrap_or_else(|| encoded.to_owned())
}

impl Collision {
    /// With `OverwritesIf` decided. An argument that is not known may be true.
    pub fn given(self, is_false: impl Fn(&str) -> bool) -> Self {
        match self {
            Self::OverwritesIf(argument) if is_false(argument) => Self::Fails,
            Self::OverwritesIf(_) => Self::Overwrites,
            other => other,
        }
    }
}

impl HarmKind {
    pub fn as_str(self) -> &'static str {
        match self {
            Self::Destroy => "destroy",
            Self::Overwrite => "overwrite",
            Self::ReEnable => "re-enable",
            Self::LockOut => "lock-out",
            Self::Unmanage => "unmanage",
        }
    }
}
