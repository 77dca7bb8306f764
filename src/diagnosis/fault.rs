//! What is wrong with a reference, as data. `wording` puts it into English.

use jiff::Timestamp;

use crate::evidence::{Origin, VersionInfo};
use crate::stores::{Recovery, Reference, Target};

#[derive(Clone, Debug)]
pub enum ReferenceStatus {
    /// Nothing speaks against the reference, but the cloud was not asked.
    Unchecked,
    Healthy,
    /// The reference looks stale, and is right.
    Exempt(Exemption),
    Stale(Box<Stale>),
}

/// A stale reference. Independent faults stand side by side: a secret can be re-created and disabled at once.
#[derive(Clone, Debug)]
pub struct Stale {
    /// The fault that must be dealt with first.
    pub lead: ProvenFault,
    pub other_faults: Vec<ProvenFault>,
    /// The object or vault under which the finding is listed.
    pub cause: Target,
    pub successor: Successor,
    /// The vault has moved, and the cloud lists this very version there, so the value is the same.
    pub has_same_value: bool,
}

/// What the reference should name instead.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Successor {
    Known(Reference),
    /// There is a newer version or another object, and the evidence does not say which.
    Unknown,
    None,
}

#[derive(Clone, Debug)]
pub struct ProvenFault {
    pub fault: Fault,
    /// The object or the vault that has the fault.
    pub subject: Target,
    pub origin: Origin,
    /// The instance or the log's error that shows it, where the origin is a state or a log.
    pub source_label: String,
}

#[derive(Clone, Debug)]
pub enum Fault {
    NewerVersion {
        held: String,
        is_held_disabled: bool,
        current: Option<VersionInfo>,
    },
    /// In a store without versions: another client has written the value since the state last saw the object.
    WrittenOutside {
        writer: String,
        at: Option<Timestamp>,
    },
    /// No usable version follows the expired one, or data depends on exactly this version.
    Expired {
        version: String,
        at: Option<Timestamp>,
    },
    /// `survivor` is an earlier, rotated version that can be made the latest again.
    VersionLost {
        version: String,
        is_pruned: bool,
        current: Option<String>,
        survivor: Option<String>,
    },
    /// Soft-deleted, scheduled for deletion or disabled: the whole object, or the version in `recovery`.
    Recoverable {
        recovery: Recovery,
        until: Option<Timestamp>,
        is_version: bool,
        is_namesake: bool,
    },
    Purged {
        proof: String,
    },
    /// The name belongs to another object now.
    Recreated {
        id: Option<String>,
        created: Option<Timestamp>,
        place: Option<String>,
    },
    /// The object never had this version, so it was re-created.
    RecreatedWithout {
        version: String,
    },
    RecreatedEmpty,
    /// The subject lives under the name `to` now.
    Moved {
        to: Target,
        is_old_gone: bool,
    },
    /// The subject has a successor, and that has nothing at `to`. With `exists`, it has the name but not the value.
    NotInSuccessor {
        to: Box<Reference>,
        exists: bool,
    },
    Malformed(&'static str),
    Unverified(Unverified),
}

#[derive(Clone, Debug)]
pub enum Unverified {
    Unanswered {
        why: String,
        next_step: String,
    },
    /// The successor cannot take the place of the old object yet.
    Successor {
        why: String,
        next_step: String,
    },
    /// The newest versions were made in the same second.
    TiedVersions,
    NoSuchLabel(String),
    /// Two records give different ids, and nothing shows which is the later.
    ConflictingIds,
}

/// Worst first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub enum Kind {
    Unsaved,
    Replaced,
    Malformed,
    Recoverable,
    Gone,
    Renamed,
    Dropped,
    Outdated,
    Unverified,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Exemption {
    Deposed,
    DisabledByTerraform,
    DisabledByConfiguration,
    ManagedBesideCurrent,
    AskedForByDataSource,
    ReadAgain,
    OnlyDataSourceDiffers,
    DataDependsOnVersion,
    PathInPolicy,
    VersionIgnored,
    NoVersionYet,
    ProducerDropped,
}

impl Stale {
    pub fn new(lead: ProvenFault, successor: Successor) -> Self {
        Self { cause: lead.subject.clone(), lead, other_faults: Vec::new(), successor, has_same_value: false }
    }

    pub fn faults(&self) -> impl Iterator<Item = &ProvenFault> {
        std::iter::once(&self.lead).chain(&self.other_faults)
    }

    pub fn kind(&self) -> Kind {
        self.lead.fault.kind()
    }

    pub fn current(&self) -> Option<&Reference> {
        if let Successor::Known(reference) = &self.successor { Some(reference) } else { None }
    }

    /// `text`, which spells `held`, spelling the successor in the same way.
    pub fn respell(&self, held: &Reference, text: &str) -> Option<String> {
        self.current().map(|to| if self.is_moved() { held.respell_moved(text, to) } else { held.respell(text, to) })
    }

    pub fn is_moved(&self) -> bool {
        matches!(self.lead.fault, Fault::Moved { .. })
    }

    /// After a move, where the object is or belongs.
    pub fn new_place(&self) -> Option<&Reference> {
        match &self.lead.fault {
            Fault::Moved { .. } => self.current(),
            Fault::NotInSuccessor { to, .. } => Some(to),
            _ => None,
        }
    }

    /// Whether a move takes the object along, however that has turned out.
    pub fn is_part_of_move(&self) -> bool {
        matches!(
            self.lead.fault,
            Fault::Moved { .. } | Fault::NotInSuccessor { .. } | Fault::Unverified(Unverified::Successor { .. })
        )
    }

    /// Whether a whole object is permanently deleted, and nothing has taken its place.
    pub fn is_lost(&self) -> bool {
        self.kind() == Kind::Gone && !self.is_about_version() && self.current().is_none()
    }

    /// Whether the object is there, and only the version is at fault.
    pub fn is_about_version(&self) -> bool {
        match self.lead.fault {
            Fault::NewerVersion { .. }
            | Fault::Expired { .. }
            | Fault::VersionLost { .. }
            | Fault::RecreatedWithout { .. } => true,
            Fault::Recoverable { is_version, .. } => is_version,
            _ => false,
        }
    }

    pub fn recovery(&self) -> Option<&Recovery> {
        if let Fault::Recoverable { recovery, .. } = &self.lead.fault { Some(recovery) } else { None }
    }

    pub fn until(&self) -> Option<Timestamp> {
        if let Fault::Recoverable { until, .. } = self.lead.fault { until } else { None }
    }

    /// Whether the object or its vault was re-created, whatever else has happened to it.
    pub fn is_recreated(&self) -> bool {
        self.faults().any(|proven| proven.fault.kind() == Kind::Replaced)
    }
}

impl From<Stale> for ReferenceStatus {
    fn from(stale: Stale) -> Self {
        Self::Stale(Box::new(stale))
    }
}

impl ReferenceStatus {
    pub fn stale(&self) -> Option<&Stale> {
        if let Self::Stale(stale) = self { Some(stale) } else { None }
    }
}

impl Successor {
    /// For a fault that proves that there is one.
    pub fn or_unknown(reference: Option<Reference>) -> Self {
        reference.map_or(Self::Unknown, Self::Known)
    }
}

impl Fault {
    pub fn kind(&self) -> Kind {
        match self {
            Self::NewerVersion { .. } | Self::WrittenOutside { .. } | Self::Expired { .. } => Kind::Outdated,
            Self::VersionLost { .. } | Self::Purged { .. } | Self::RecreatedEmpty | Self::NotInSuccessor { .. } => {
                Kind::Gone
            }
            Self::Recoverable { .. } => Kind::Recoverable,
            Self::Recreated { .. } | Self::RecreatedWithout { .. } | Self::Moved { .. } => Kind::Replaced,
            Self::Malformed(_) => Kind::Malformed,
            Self::Unverified(_) => Kind::Unverified,
        }
    }
}

impl Kind {
    pub const ALL: [Self; 9] = [
        Self::Unsaved,
        Self::Replaced,
        Self::Malformed,
        Self::Recoverable,
        Self::Gone,
        Self::Renamed,
        Self::Dropped,
        Self::Outdated,
        Self::Unverified,
    ];

    pub fn as_str(self) -> &'static str {
        match self {
            Self::Unsaved => "unsaved",
            Self::Renamed => "renamed",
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
