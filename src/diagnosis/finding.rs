//! A finding: one instance and one cause, with the repairs open to it.

use jiff::Timestamp;

use super::Staleness;
use crate::config::Location;
use crate::evidence::Origin;
use crate::state::{Address, State};
use crate::stores::{Command, Damage, Effect, Holder, Reference, Role, Target};

/// Worst first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Kind {
    Replaced,
    Malformed,
    Recoverable,
    Gone,
    Dropped,
    Outdated,
    Unverified,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Repair {
    Repoint,
    Forget,
    PutBack,
    Recover,
    Apply,
    EditConfig,
    None,
}

#[derive(Clone, Debug)]
pub struct Finding {
    pub place: Place,
    pub address: String,
    pub role: Role,
    pub kind: Kind,
    /// `None` where the cause is another resource's id, which `cause_name` then names.
    pub cause: Option<Target>,
    pub cause_name: String,
    /// What happened to the cause, in a few words.
    pub summary: String,
    pub attributes: Vec<Attribute>,
    pub evidence: Vec<Said>,
    pub if_left_alone: String,
    pub harm: Option<Damage>,
    /// The first is recommended. There is always one.
    pub choices: Vec<Choice>,
    /// What the operator should check, which tfmend cannot.
    pub cautions: Vec<String>,
    /// How to keep it from happening again.
    pub cure: Option<String>,
    pub edit: Option<ConfigEdit>,
    pub until: Option<Timestamp>,
    /// It manages the cause itself, so the cause's other producers go where it goes.
    pub leads: bool,
    /// Repointing any such producer of a cause needs all of them repaired.
    pub together: bool,
    /// Why `terraform import` cannot stand in for its repair.
    pub import_fails: Option<&'static str>,

    /// What an import of this one must import too, with the ids.
    pub parents_to_import: Vec<(Address, String)>,
    /// Its repair could lead to a loss under a configuration that tfmend cannot see.
    pub needs_plan: bool,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Place {
    Held(Holder),
    /// Not in the state. The index is of the earlier snapshot's instance, if there is one.
    Missing(Address, Option<usize>),
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Attribute {
    pub path: String,
    pub reference: String,
    pub current: Option<String>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Said {
    pub origin: Origin,
    pub says: String,
}

#[derive(Clone, Debug)]
pub struct Choice {
    pub repair: Repair,
    /// What it does, or for a harmful one, what goes wrong.
    pub text: String,
    pub harmful: bool,
    pub action: Action,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Action {
    Nothing,
    /// It cannot be carried out until this is done.
    Blocked(String),
    Repoint(Reference),
    /// Replaces references inside a consumer's strings.
    Rewrite(Vec<Attribute>),
    Forget,
    /// From the earlier snapshot, and repointed if the object has moved on since.
    PutBack(Option<Reference>),
    /// With no snapshot, only Terraform can rebuild the instance.
    Import(String),
    Run(Vec<Command>),
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct ConfigEdit {
    pub at: Location,
    /// New lines after that line. Otherwise `text` takes the place of `replace`, or of the whole line.
    pub insert: bool,
    pub replace: Option<String>,
    /// `None` where only the operator knows what should stand there.
    pub text: Option<String>,
}

impl Finding {
    pub(super) fn new(place: Place, role: Role, staleness: &Staleness, effect: Effect, state: &State) -> Self {
        Self {
            address: match &place {
                Place::Held(holder) => holder.label(state),
                Place::Missing(address, _) => address.to_string(),
            },
            kind: staleness.kind,
            cause: Some(staleness.cause.clone()),
            cause_name: staleness.cause.short_name(),
            summary: staleness.summary.clone(),
            evidence: vec![staleness.said.clone()],
            if_left_alone: effect.text.to_owned(),
            harm: effect.harm,
            until: staleness.until,
            ..Self::blank(place, role)
        }
    }

    pub(super) fn blank(place: Place, role: Role) -> Self {
        Self {
            place,
            role,
            address: String::new(),
            kind: Kind::Unverified,
            cause: None,
            cause_name: String::new(),
            summary: String::new(),
            attributes: Vec::new(),
            evidence: Vec::new(),
            if_left_alone: String::new(),
            harm: None,
            choices: Vec::new(),
            cautions: Vec::new(),
            cure: None,
            edit: None,
            until: None,
            leads: false,
            together: false,
            import_fails: None,

            parents_to_import: Vec::new(),
            needs_plan: false,
        }
    }

    pub(super) fn offer(&mut self, repair: Repair, text: impl Into<String>, action: Action) {
        self.choices.push(Choice { repair, text: text.into(), harmful: false, action });
    }

    pub(super) fn warn_of(&mut self, repair: Repair, text: impl Into<String>, action: Action) {
        self.choices.push(Choice { repair, text: text.into(), harmful: true, action });
    }

    /// Only a lasting file gets an edit. The next `init` takes back a change to a module that it installed.
    pub(super) fn suggest(&mut self, edit: ConfigEdit) {
        match (&edit.replace, &edit.text) {
_ if edit.at.installed => self.cautions.push(format!(
"{} is in a module that `init` installed. Do not edit it there: change the module's inputs or its source.", edit.at
)),
(Some(old), new) if edit.at.line == 0 => {
let new = new.as_deref().unwrap_or("what should be used now");
self.cautions.push(format!("In {}, replace {old} with {new}", edit.at));
}
_ => self.edit = Some(edit),
}
    }

    pub(super) fn predict(&mut self, effect: Effect) {
        (self.if_left_alone, self.harm) = (effect.text.to_owned(), effect.harm);
    }

    pub(super) fn note(&mut self, origin: Origin, says: impl Into<String>) {
        self.evidence.push(Said { origin, says: says.into() });
    }

    pub fn recommended(&self) -> &Choice {
        &self.choices[0]
    }

    /// The index of the choice that is this repair.
    pub fn choice(&self, repair: Repair) -> Option<usize> {
        self.choices.iter().position(|choice| choice.repair == repair)
    }

    pub fn instance(&self) -> Option<usize> {
        match self.place {
            Place::Held(holder) => holder.instance(),
            Place::Missing(..) => None,
        }
    }

    /// `None` for an output.
    pub fn instance_address(&self, state: &State) -> Option<Address> {
        match &self.place {
            Place::Held(holder) => holder.instance().map(|index| state.address(index)),
            Place::Missing(address, _) => Some(address.clone()),
        }
    }

    /// The cause in full: a reference, or an address.
    pub fn cause_id(&self) -> String {
        self.cause.as_ref().map_or_else(|| self.cause_name.clone(), ToString::to_string)
    }
}

impl Action {
    pub fn changes_state(&self) -> bool {
        !matches!(self, Self::Nothing | Self::Blocked(_) | Self::Run(_))
    }

    /// Whether there is anything to stage.
    pub fn is_work(&self) -> bool {
        !matches!(self, Self::Nothing | Self::Blocked(_))
    }
}

impl Kind {
    pub const ALL: [Self; 7] = [
        Self::Replaced,
        Self::Malformed,
        Self::Recoverable,
        Self::Gone,
        Self::Dropped,
        Self::Outdated,
        Self::Unverified,
    ];

    pub fn as_str(self) -> &'static str {
        match self {
            Self::Replaced => "replaced",
            Self::Malformed => "malformed",
            Self::Recoverable => "recoverable",
            Self::Gone => "gone",
            Self::Dropped => "dropped",
            Self::Outdated => "outdated",
            Self::Unverified => "unverified",
        }
    }
}

impl Repair {
    pub fn as_str(self) -> &'static str {
        match self {
            Self::Repoint => "repoint",
            Self::Forget => "forget",
            Self::PutBack => "put-back",
            Self::Recover => "recover",
            Self::Apply => "apply",
            Self::EditConfig => "edit-config",
            Self::None => "none",
        }
    }
}

impl ConfigEdit {
    pub(super) fn replacing(at: Location, old: &str, new: Option<&str>) -> Self {
        Self { at, insert: false, replace: Some(old.to_owned()), text: new.map(str::to_owned) }
    }
}

impl From<crate::config::Edit> for ConfigEdit {
    fn from(edit: crate::config::Edit) -> Self {
        Self { at: edit.at, insert: edit.insert, replace: None, text: Some(edit.text) }
    }
}
