//! A rule judges one outcome for one instance. Every rule runs on every outcome, and the worst objection decides.

use super::finding::EvidenceLine;
use super::situation::{Consumer, Producer};
use crate::config::Edit;
use crate::evidence::Origin;
use crate::stores::{Effect, Reference};

pub struct Rule {
    /// Shown in the JSON, so it never changes.
    pub id: &'static str,
    /// What goes wrong without the rule, and what the rule does about it. It becomes `docs/rules.md`.
    pub reason: &'static str,
    pub check: RuleCheck,
}

pub enum RuleCheck {
    Producer(fn(&Producer, Outcome) -> Option<Objection>),
    Consumer(fn(&Consumer, Outcome) -> Option<Objection>),
}

/// What the state would hold afterwards. A repoint, a put-back and an import all end in `Holds`, so no rule can guard
/// one of them and miss another.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Outcome<'a> {
    /// Nothing is repaired before the next apply.
    AsItIs,
    /// The instance stands for this. `None` where the evidence does not say which version or object that is.
    Holds(Option<&'a Reference>),
    Absent,
    /// The object is restored in the store, and the state stays as it is.
    Recovered,
    /// An apply gives the instance whatever its configuration leads to.
    Applied,
}

/// Mildest first. A repair is recommended only if nothing is worse than `Caution`.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub enum Severity {
    #[default]
    Caution,
    /// The repair is offered, and the operator must choose it.
    Discouraged,
    /// The repair cannot be carried out yet.
    Blocked,
    Harmful,
}

#[derive(Default)]
pub struct Objection {
    pub severity: Severity,
    /// What goes wrong; or for `Blocked`, what is missing.
    pub says: String,
    /// What removes the objection.
    pub first: Option<Prerequisite>,
    /// For `AsItIs`: what the next apply does.
    pub effect: Option<Effect>,
    pub caution: Option<String>,
    pub evidence: Option<EvidenceLine>,
    /// The rule cannot see the part of the configuration that decides, so only a plan can clear the repair.
    pub needs_plan: bool,
}

pub enum Prerequisite {
    /// Adding these arguments to `ignore_changes`; or, where that serves as well, configuring the live value.
    Ignore {
        arguments: Vec<&'static str>,
        or_new_value: bool,
    },
    Edit {
        text: String,
        edits: Vec<Edit>,
    },
    /// Something outside the configuration.
    Step(String),
}

impl Objection {
    pub fn caution(text: impl Into<String>) -> Self {
        Self::default().with_caution(text)
    }

    pub fn predicts(effect: Effect) -> Self {
        Self { effect: Some(effect), ..Self::default() }
    }

    pub fn discouraged(says: impl Into<String>) -> Self {
        Self { severity: Severity::Discouraged, says: says.into(), ..Self::default() }
    }

    pub fn blocked(needs: impl Into<String>) -> Self {
        Self { severity: Severity::Blocked, says: needs.into(), ..Self::default() }
    }

    pub fn harmful(says: impl Into<String>) -> Self {
        Self { severity: Severity::Harmful, says: says.into(), ..Self::default() }
    }

    pub fn after(self, first: Prerequisite) -> Self {
        Self { first: Some(first), ..self }
    }

    pub fn after_step(self, step: impl Into<String>) -> Self {
        self.after(Prerequisite::Step(step.into()))
    }

    pub fn after_edits(self, text: impl Into<String>, edits: impl IntoIterator<Item = Edit>) -> Self {
        self.after(Prerequisite::Edit { text: text.into(), edits: edits.into_iter().collect() })
    }

    pub fn with_caution(self, text: impl Into<String>) -> Self {
        Self { caution: Some(text.into()), ..self }
    }

    pub fn because(self, origin: Origin, text: impl Into<String>) -> Self {
        Self { evidence: Some(EvidenceLine::new(origin, text)), ..self }
    }

    pub fn needing_plan(self) -> Self {
        Self { needs_plan: true, ..self }
    }
}
