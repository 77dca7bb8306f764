//! Decides what the operator should do about one error.

use super::collisions::SelfCollision;
use super::deletions;
use super::general::GeneralRemedy;
use super::placed::PlacedError;
use super::stores::{self, StoreRemedy};
use super::terraform::TerraformRemedy;
use crate::evidence::log::{ErrorClass, ErrorKind, Proves, Verb};
use crate::evidence::{Health, Presence, Status};
use crate::stores::{Command, Target};

/// Errors of one kind with equal remedies share their advice.
#[derive(Clone, PartialEq, Eq, Hash)]
pub enum LogRemedy {
    /// Nothing is known beyond the error, so the usual advice for its kind applies.
    Usual,
    /// The usual advice applies, and these commands carry it out.
    UsualWith(Vec<Command>),
    /// The usual advice applies, and the cloud has confirmed that the object exists.
    Keep,
    ForgetGone,
    Recover(Vec<Command>),
    AlreadyImported,
    Import {
        id: Option<String>,
    },
    /// The object was recovered after the run, and the state lacks the address.
    ImportRecovered,
    AlreadyRecovered,
    AlreadyEnabled,
    UseCurrentVersion(String),
    /// An update, and not a create, was told that the object exists.
    UpdateCollides,
    CollidesWithItself(SelfCollision),
    /// What failed is the destroy of the old object that a replacement has left.
    DestroyDeposed {
        is_in_use: bool,
    },
    General(GeneralRemedy),
    Terraform(TerraformRemedy),
    Store(StoreRemedy),
}

impl LogRemedy {
    pub fn decide(error: &PlacedError) -> Self {
        if deletions::is_of_deposed(error) && error.pattern().proves == Proves::OnlyFailure {
            return Self::DestroyDeposed { is_in_use: error.class() == ErrorClass::InUse };
        }
        let particular = match error.pattern().kind {
            ErrorKind::Terraform(kind) => TerraformRemedy::decide(kind, error).map(Self::Terraform),
            ErrorKind::Store(kind) => StoreRemedy::decide(kind, error).map(Self::Store),
            ErrorKind::General(class) => {
                let is_deleted = error.status().is_some_and(|status| !matches!(status, Status::Present(_)));
                GeneralRemedy::decide(class, error).filter(|_| !is_deleted).map(Self::General)
            }
        };
        particular.unwrap_or_else(|| Self::by_proof(error))
    }

    /// What the cloud or the operator settled overrules the error, which is older.
    fn by_proof(error: &PlacedError) -> Self {
        match (error.pattern().proves, error.status()) {
            (Proves::Nothing | Proves::Change, _) => Self::Usual,
            (_, Some(Status::Gone { .. })) => Self::ForgetGone,
            (_, Some(Status::Recoverable { recovery, .. })) => Self::Recover(error.recover_commands(&recovery)),
            (Proves::Exists, _) if error.verb() == Some(Verb::Update) => Self::UpdateCollides,
            (Proves::Exists, _) if error.is_in_state() => {
                SelfCollision::of(error).map_or(Self::AlreadyImported, Self::CollidesWithItself)
            }
            (Proves::Exists, _) => Self::Import { id: stores::import_id(error) },
            (Proves::Deleted, Some(Status::Present(_))) if error.absent_address().is_some() => Self::ImportRecovered,
            (Proves::Deleted, Some(Status::Present(_))) => Self::AlreadyRecovered,
            (Proves::Disabled | Proves::Version(Health::Disabled), Some(Status::Present(now)))
                if is_usable(error, &now) =>
            {
                Self::AlreadyEnabled
            }
            (Proves::Deleted, _) if error.verb() == Some(Verb::Purge) => Self::Usual,
            (Proves::Deleted | Proves::Disabled | Proves::Version(Health::Disabled), _) => {
                Self::UsualWith(error.recover_commands(&error.recovery()))
            }
            (Proves::Version(_), Some(Status::Present(now))) => {
                now.current().map_or(Self::Usual, |current| Self::UseCurrentVersion(current.id.clone()))
            }
            (Proves::OnlyFailure, Some(Status::Present(_))) => Self::Keep,
            (Proves::OnlyFailure | Proves::Version(_), _) => Self::Usual,
        }
    }

    /// The vault whose contents the operator may forget.
    pub fn may_forget_contents(&self) -> Option<&Target> {
        match self {
            Self::Store(remedy) => remedy.may_forget_contents(),
            _ => None,
        }
    }
}

fn is_usable(error: &PlacedError, now: &Presence) -> bool {
    let read = error.version().or(now.latest.as_deref());
    now.versions.iter().any(|version| Some(&*version.id) == read && version.health == Health::Usable)
}
