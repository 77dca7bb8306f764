//! One error placed in a state: the instances that failed, and the object that the error is about.

use super::context::LogContext;
use crate::evidence::log::{ErrorKind, ErrorPattern, MatchedError, Noun, Proves};
use crate::evidence::{Health, Status};
use crate::state::{Address, Mode};
use crate::stores::{Command, Mention, Recovery, Reference, Target};

pub struct PlacedError<'a> {
    pub context: &'a LogContext<'a>,
    pub matched: &'a MatchedError,
    /// There are several instances only where the log gives a block and not an instance.
    pub instances: Vec<usize>,
    /// The object, under the name that it has in this state.
    pub subject: Option<Reference>,
    /// The error itself spells out the subject. Otherwise the subject was inferred from the state.
    pub is_spelled_out: bool,
    pub new_version: Option<NewVersionSeen<'a>>,
    pub new_id: Option<NewIdSeen<'a>>,
}

/// A version of one object that replaced another during the run.
pub struct NewVersionSeen<'a> {
    pub target: Target,
    pub old: &'a str,
    pub new: &'a str,
}

/// An instance's id that replaced another during the run. Either id may be a secret.
pub struct NewIdSeen<'a> {
    pub owner: usize,
    pub old: &'a str,
    pub new: &'a str,
}

impl<'a> PlacedError<'a> {
    pub fn pattern(&self) -> &'a ErrorPattern<ErrorKind> {
        &self.matched.pattern
    }

    pub fn address(&self) -> Option<&'a Address> {
        self.matched.at.as_ref().map(|at| &at.address)
    }

    /// The address, if it is that of a managed resource which the state lacks.
    pub fn absent_address(&self) -> Option<&'a Address> {
        self.address().filter(|address| self.instances.is_empty() && address.mode == Mode::Managed)
    }

    /// Whether the state has the very instance that failed, and not just others of its block.
    pub fn is_in_state(&self) -> bool {
        let exact = self.matched.at.as_ref().is_some_and(|at| at.exact);
        (exact && !self.instances.is_empty()) || self.held().any(|held| Some(&held.reference.target) == self.target())
    }

    /// The references that the failed instances hold.
    pub fn held(&self) -> impl Iterator<Item = &'a Mention> + Clone {
        self.instances.iter().flat_map(|&instance| self.context.mentions(instance))
    }

    pub fn target(&self) -> Option<&Target> {
        self.subject.as_ref().map(|subject| &subject.target)
    }

    pub fn spelled_out(&self) -> Option<&Target> {
        self.target().filter(|_| self.is_spelled_out)
    }

    /// Whether the error itself spells out an object or a vault that the state names.
    pub fn names_something_here(&self) -> bool {
        self.spelled_out().is_some_and(|target| self.context.has(target) || self.context.has(&target.outermost()))
    }

    /// The subject, or its vault where the error is about the vault.
    pub fn topic(&self) -> Option<Target> {
        let target = self.target()?;
        Some(if self.pattern().noun == Some(Noun::Container) { target.outermost() } else { target.clone() })
    }

    /// What is settled about the topic. An object in a deleted vault has the vault's status.
    pub fn status(&self) -> Option<Status> {
        let topic = self.topic()?;
        let of_vault =
            || self.context.settled(&topic.container()?).filter(|status| !matches!(status, Status::Present(_)));
        self.context.settled(&topic).or_else(of_vault)
    }

    pub fn version(&self) -> Option<&str> {
        let subject = self.subject.as_ref()?;
        let version = subject.version.exact().or(self.matched.named.version.as_deref());
        version.filter(|id| subject.target.accepts_version(id))
    }

    /// What the error itself tells a recover command.
    pub fn recovery(&self) -> Recovery {
        let disabled = matches!(self.pattern().proves, Proves::Disabled | Proves::Version(Health::Disabled));
        Recovery {
            disabled,
            version: self.version().filter(|_| disabled).map(str::to_owned),
            location: self.matched.named.location.as_deref().map(str::to_ascii_lowercase),
            ..Recovery::default()
        }
    }

    /// The commands that recover the topic, or its vault if the vault is what was deleted.
    pub fn recover_commands(&self, recovery: &Recovery) -> Vec<Command> {
        let Some(topic) = self.topic() else { return Vec::new() };
        let is_deleted = |vault: &Target| matches!(self.context.settled(vault), Some(Status::Recoverable { .. }));
        topic.container().filter(is_deleted).unwrap_or(topic).recover(recovery)
    }
}
