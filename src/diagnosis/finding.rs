//! A finding: one instance and one cause, with the repairs open to it. It is the diagnosis's result, in words.

use std::sync::Arc;

use jiff::Timestamp;

use super::fault::{Kind, Stale};
use super::log::Emptying;
use crate::config::Edit;
use crate::evidence::Origin;
use crate::state::{Address, State};
use crate::stores::{Command, Damage, HarmKind, Holder, MASK, Mention, Reference, Role, Target};
use crate::values::SecretText;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Repair {
    Repoint,
    Forget,
    PutBack,
    Adopt,
    Push,
    Rename,
    Set,
    Recover,
    Apply,
    EditConfig,
    None,
}

#[derive(Clone, Debug)]
pub struct Finding {
    pub site: Site,
    pub address: String,
    pub role: Role,
    pub kind: Kind,
    /// `None` where the cause is another resource's id, which `cause_name` then names.
    pub cause: Option<Target>,
    pub cause_name: String,
    /// What happened to the cause, in a few words.
    pub summary: String,
    pub attributes: Vec<Attribute>,
    /// The paths at which it holds an old value of the cause, as they may be shown.
    pub copies: Vec<String>,
    pub evidence: Vec<EvidenceLine>,
    pub if_left_alone: String,
    pub harm: Option<HarmKind>,
    /// How a prediction puts that harm. A plan has words of its own.
    pub damage: Option<Damage>,
    /// The first is recommended. There is always one.
    pub choices: Vec<Choice>,
    /// The ids of the rules that had something to say.
    pub rules: Vec<&'static str>,
    /// What the operator should check, which tfmend cannot.
    pub cautions: Vec<String>,
    pub prevention: Option<String>,
    /// They belong together: make all of them, or none.
    pub edits: Vec<Edit>,
    pub until: Option<Timestamp>,
    /// The instance manages the cause itself, such as the vault. Forgetting it forgets the cause's other producers too.
    pub owns_cause: bool,
    /// Repairing one such producer of a cause does harm unless all of them are repaired.
    pub together: bool,
    /// Why `terraform import` cannot stand in for its repair.
    pub import_fails: Option<&'static str>,
    /// What an import of this instance must import too, with the ids.
    pub parents_to_import: Vec<(Address, String)>,
    /// Its repair could lead to a loss under a configuration that tfmend cannot see.
    pub needs_plan: bool,
    /// Its object is gone, and the instance still holds the value.
    pub holds_last_copy: bool,
    /// For a finding about an expiry date, past or near.
    pub expires_at: Option<Timestamp>,
    /// For a finding about a certificate or a credential that is no object of a store.
    pub renewal: Option<RenewalStep>,
    /// A repoint or a put-back gives the instance another name.
    pub is_part_of_move: bool,
}

/// How an instance gets a new certificate or credential. None of these changes the state.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum RenewalStep {
    Apply,
    /// An apply with `-replace`.
    Replace,
    ByHand,
    /// Another instance's step covers it.
    Follow,
}

/// Where a finding is.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Site {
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
pub struct EvidenceLine {
    pub origin: Origin,
    pub text: String,
}

#[derive(Clone, Debug)]
pub struct Choice {
    pub repair: Repair,
    /// What it does, or for a harmful one, what goes wrong.
    pub text: String,
    pub harmful: bool,
    pub remedy: Remedy,
}

/// What carrying a choice out comes to.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Remedy {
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
    /// For a secret, with the version that its instance then stands for.
    Adopt(Vec<Arc<Adoption>>, Option<Reference>),
    /// All findings of `errored.tfstate` are one repair.
    Push,
    Rename(Address),
    Empty(Emptying),
    /// Only this deposed object, and not the current one beside it.
    ForgetDeposed,
    Run(Vec<Command>),
    Refill(Box<Refill>),
    /// The finding's edits, which tfmend can make.
    Edit,
}

impl Finding {
    pub fn recommended(&self) -> &Choice {
        &self.choices[0]
    }

    /// The index of the choice that is this repair.
    pub fn choice(&self, repair: Repair) -> Option<usize> {
        self.choices.iter().position(|choice| choice.repair == repair)
    }

    pub fn is_pushed(&self) -> bool {
        self.recommended().remedy == Remedy::Push
    }

    pub fn can_be_edited(&self) -> bool {
        !self.edits.is_empty() && self.edits.iter().all(Edit::can_be_made)
    }

    pub fn instance(&self) -> Option<usize> {
        match self.site {
            Site::Held(holder) => holder.instance(),
            Site::Missing(..) => None,
        }
    }

    /// `None` for an output.
    pub fn instance_address(&self, state: &State) -> Option<Address> {
        match &self.site {
            Site::Held(holder) => holder.instance().map(|index| state.address(index)),
            Site::Missing(address, _) => Some(address.clone()),
        }
    }

    /// The cause in full: a reference, or an address.
    pub fn cause_id(&self) -> String {
        self.cause.as_ref().map_or_else(|| self.cause_name.clone(), ToString::to_string)
    }
}

impl Attribute {
    pub(super) fn of(mention: &Mention, stale: Option<&Stale>) -> Self {
        let respell = |stale: &Stale| match mention.shown() {
            Some(text) => stale.respell(&mention.reference, text),
            None => stale.current().map(|_| MASK.to_owned()),
        };
        Self {
            path: mention.shown_path().to_owned(),
            reference: mention.shown().unwrap_or(MASK).to_owned(),
            current: stale.and_then(respell),
        }
    }

    pub(super) fn import_id(id: &str) -> Self {
        Self { path: "id".to_owned(), reference: id.to_owned(), current: None }
    }
}

impl EvidenceLine {
    pub(super) fn new(origin: Origin, text: impl Into<String>) -> Self {
        Self { origin, text: text.into() }
    }
}

impl Remedy {
    pub fn adoptions(&self) -> &[Arc<Adoption>] {
        if let Self::Adopt(adoptions, _) = self { adoptions } else { &[] }
    }

    pub fn changes_state(&self) -> bool {
        !matches!(self, Self::Nothing | Self::Blocked(_) | Self::Run(_) | Self::Refill(_) | Self::Edit)
    }

    /// Whether there is anything to stage.
    pub fn is_work(&self) -> bool {
        !matches!(self, Self::Nothing | Self::Blocked(_))
    }
}

impl Repair {
    pub fn as_str(self) -> &'static str {
        match self {
            Self::Repoint => "repoint",
            Self::Forget => "forget",
            Self::PutBack => "put-back",
            Self::Adopt => "adopt",
            Self::Push => "push",
            Self::Rename => "rename",
            Self::Set => "set",
            Self::Recover => "recover",
            Self::Apply => "apply",
            Self::EditConfig => "edit-config",
            Self::None => "none",
        }
    }
}

/// A generator gets the live value of the secret that it feeds.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Adoption {
    /// Its instance.
    pub generator: usize,
    /// The secret and its live version.
    pub from: Reference,
    /// `None` until that is read. A scan reads no value.
    pub result: Option<SecretText>,
    /// All that the generator feeds and that have another value now.
    pub secrets: Vec<Reference>,
    /// The instances of those that need no repair of their own, and still hold the old result.
    pub settled_secrets: Vec<usize>,
    /// By a secret's instance, where the store has no versions: the revision that was checked.
    pub revisions: Vec<(usize, String)>,
    pub cautions: Vec<String>,
}

/// A value to copy to a successor. This says where the value is, and does not hold it.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Refill {
    pub address: Address,
    pub attribute: &'static str,
    /// Otherwise the value is in the earlier snapshot.
    pub is_in_state: bool,
    pub target: Target,
    /// It reads the value from `VALUE_FILE`.
    pub command: Command,
    /// It prints something if the target has a value by now.
    pub probe: Option<Command>,
}
