//! One error placed in a state: the instances that failed, and the object that the error is about.

use super::context::LogContext;
use crate::evidence::log::{ErrorClass, ErrorKind, ErrorPattern, MatchedError, Noun, PrintedChange, Proves, Verb};
use crate::evidence::{Health, Status};
use crate::state::{Address, Mode};
use crate::stores::{Command, Mention, Recovery, Reference, Target, find_resource_type, is_made_of, plain_name};

pub struct PlacedError<'a> {
    pub context: &'a LogContext<'a>,
    pub matched: &'a MatchedError,
    /// There are several instances only where the log gives a block and not an instance.
    pub instances: Vec<usize>,
    /// The object, under the name that it has in this state.
    pub subject: Option<Reference>,
    /// The error itself spells out the subject. Otherwise the subject was inferred from the state.
    pub is_spelled_out: bool,
    /// The instance whose id stands in the error. It need not be the one that failed.
    pub named_instance: Option<usize>,
    pub new_version: Option<NewVersionSeen<'a>>,
    /// The version that a data source asks for.
    pub pinned_version: Option<String>,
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

    pub fn class(&self) -> ErrorClass {
        self.matched.structure.class
    }

    /// An instance that the state lacks can only have been in the middle of its creation.
    pub fn verb(&self) -> Option<Verb> {
        let is_understood = self.class() != ErrorClass::NotUnderstood;
        self.matched.structure.verb.or_else(|| self.absent_address().filter(|_| is_understood).map(|_| Verb::Create))
    }

    /// What the log's plan does to the failed instance.
    pub fn printed_change(&self) -> Option<&'a PrintedChange> {
        self.context.printed_at(self.matched.unit, self.address()?)
    }

    /// Whether the fault lies in the state or its provider, so that no object has a part in it.
    pub fn is_about_the_state(&self) -> bool {
        matches!(self.pattern().kind, ErrorKind::Terraform(kind) if kind.is_about_the_state())
            || (self.matched.is_general() && self.is_bad_content())
    }

    pub fn is_bad_content(&self) -> bool {
        matches!(self.class(), ErrorClass::KeyMismatch | ErrorClass::Unparsable)
    }

    pub fn type_name(&self) -> Option<&'a str> {
        let in_state = || Some(&*self.context.state.resource_of(*self.instances.first()?).type_name);
        self.address().map(|address| &*address.type_name).or_else(in_state)
    }

    /// An argument of the failed block, if it has the form of a name.
    pub fn configured(&self, argument: &str) -> Option<String> {
        let (value, _) = self.context.background.config?.block(self.address()?)?.value_of(argument)?;
        (is_made_of(&value, "/_+=.@-") && !value.starts_with('-')).then_some(value)
    }

    /// The object's name, where no reference gives it: by the error, the state, or the block of a store's type.
    pub fn bare_name(&self) -> Option<String> {
        let (named, state) = (&self.matched.named, self.context.state);
        let vault = named.vault.clone().filter(|_| self.pattern().noun == Some(Noun::Container));
        let in_state = || plain_name(state, self.named_instance.or(self.instances.first().copied())?);
        let in_block = || find_resource_type(self.type_name()?).and_then(|_| self.configured("name"));
        vault.or_else(|| named.name.clone()).or_else(in_state).or_else(in_block)
    }

    /// Whether the failed instance has lost all that could name an object.
    pub fn has_no_id(&self) -> bool {
        let state = self.context.state;
        let is_empty = |&instance: &usize| {
            let attributes = state.attributes(instance);
            let is_name = |name: &str| ["id", "arn", "name"].iter().any(|it| name.rsplit('_').next() == Some(it));
            attributes.member("id").is_some()
                && attributes.members().iter().all(|(name, value)| !is_name(name) || value.is_unset())
        };
        matches!(&self.instances[..], [only] if state.resource_of(*only).mode == Mode::Managed && is_empty(only))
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
        let version =
            subject.version.exact().or(self.matched.named.version.as_deref()).or(self.pinned_version.as_deref());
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
