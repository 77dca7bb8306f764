//! What a create or an update does that only its own values show, such as a key's policy that denies everyone.

use jiff::Timestamp;

use super::Target;
use crate::state::Node;

/// One instance before and after an apply. For a create, `before` is null.
pub struct Transition<'a> {
    pub type_name: &'a str,
    pub before: &'a Node<'a>,
    pub after: &'a Node<'a>,
    /// It has `true` for each value that is known only after the apply.
    pub unknown: &'a Node<'a>,
    /// The store's object that the instance stands for, or will.
    pub object: Option<&'a Target>,
    pub now: Timestamp,
}

pub enum Hazard {
    /// The key stays, and cannot be used. `how` follows the argument's name in a sentence.
    LockOut { argument: &'static str, how: &'static str },
    /// The same may happen, and the argument is known only after the apply.
    MayLockOut { argument: &'static str },
    /// The same, where the store itself refuses the usual ways to do that.
    UnlikelyToLockOut { argument: &'static str },
    /// It was disabled, or some of its versions were, and this argument lets them be used again.
    ReEnable { argument: &'static str },
    /// This argument has the apply write over another object, if that exists.
    Overwrites { argument: &'static str, other: Target },
    /// The store refuses this update. Both are sentences.
    Refused { why: &'static str, next_step: &'static str },
    /// It is a harm unless this holds, which nothing can show.
    Assumption(&'static str),
    /// It is no harm, and the operator may not expect it.
    Notice(&'static str),
}

impl Transition<'_> {
    pub(super) fn is_unknown(&self, argument: &str) -> bool {
        self.unknown.get(argument).as_plain() == Some("true")
    }

    pub(super) fn changes(&self, argument: &str) -> bool {
        self.is_unknown(argument) || !self.before.get(argument).equals(self.after.get(argument))
    }

    /// Whether the apply sets an argument that was unset, or gives it another value.
    pub(super) fn sets(&self, argument: &str) -> bool {
        self.changes(argument) && !self.after.get(argument).is_unset()
    }

    /// Whether the apply gives the argument this value, and it had another one before.
    pub(super) fn switches_to(&self, argument: &str, value: &str) -> bool {
        !self.before.is_null() && self.changes(argument) && self.after.get(argument).as_plain() == Some(value)
    }

    /// The same, where it had this other value.
    pub(super) fn switches(&self, argument: &str, from: &str, to: &str) -> bool {
        self.before.get(argument).as_plain() == Some(from) && self.switches_to(argument, to)
    }
}
