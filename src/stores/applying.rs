//! What a provider does to a store when it carries out a plan, as measured in the lab.

use super::Target;
use crate::state::Node;
use crate::stores::resource_type::keeps_protection;

/// What an apply can do to a vault, secret, certificate or key that is live or recoverable. Worst first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum HarmKind {
    Destroy,
    Overwrite,
    ReEnable,
    Unmanage,
}

/// An argument of an instance that is yet to be created, where it is known. It may be a secret.
pub type ArgumentLookup<'a> = &'a dyn Fn(&str) -> Option<String>;

pub struct Applying {
    /// Whether deleting it loses something. An access policy or an alias can simply be created again.
    pub is_precious: bool,
    /// The argument, and its value, by which a delete only takes it out of the state.
    pub abandons: Option<(&'static str, &'static str)>,
    /// For a type that can write anywhere: whether these values configure the server, and hold no secret.
    pub is_setting: Option<fn(&Node) -> bool>,
    /// The object that a new instance will stand for. `None` where the store chooses the name.
    pub names: fn(ArgumentLookup) -> Option<Named>,
    /// The arguments that say which vault or secret it belongs to.
    pub parents: &'static [&'static str],
    pub over_live: Collision,
    pub over_deleted: Collision,
    /// The id that imports the live object, or why an import would do harm.
    pub import_id: fn(&Named, Live, ArgumentLookup) -> Result<String, &'static str>,
    pub value: Option<Writing>,
    /// The argument that enables and disables it, and its value when it is enabled.
    pub switch: Option<(&'static str, &'static str)>,
    /// It has no such argument, and any update enables its newest version.
    pub enables_on_update: bool,
    /// The list argument, and the label in it, that make a version the current one.
    pub current_label: Option<(&'static str, &'static str)>,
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

/// How a type writes a secret's value.
pub struct Writing {
    pub arguments: &'static [&'static str],
    /// The argument whose change sends a write-only value.
    pub write_only_version: &'static str,
    pub reads: ReadsBack,
    /// Any update sends the value again, also one that changes only a tag.
    pub on_every_update: bool,
    /// How the id of every version that the provider makes begins, where the provider chooses ids.
    pub own_version_prefix: Option<&'static str>,
}

/// Which value a refresh puts in the state.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ReadsBack {
    Newest,
    OwnVersion,
    /// Its own version's value at an import. Some of the provider's releases then keep the state's value for ever.
    OwnVersionAtImport,
    Nothing,
}

pub(super) const NO_ID: &str = "the cloud did not give its id";

impl Applying {
    /// Whether a delete leaves the value in the store, and readable.
    pub fn is_abandoned(&self, values: &Node) -> bool {
        self.abandons.is_some_and(|(argument, value)| values.text(argument) == Some(value))
    }

    /// The usual rules: the store chooses the name, and the instance holds no value.
    pub const USUAL: Self = Self {
        is_precious: true,
        abandons: None,
        is_setting: None,
        names: |_| None,
        parents: &[],
        over_live: Collision::Fails,
        over_deleted: Collision::Fails,
        import_id: |named, _, arguments| keeps_protection(arguments).map(|()| named.id.clone()),
        value: None,
        switch: None,
        enables_on_update: false,
        current_label: None,
    };

    pub const REPLACEABLE: Self = Self { is_precious: false, ..Self::USUAL };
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
            Self::Unmanage => "unmanage",
        }
    }
}
