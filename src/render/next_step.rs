//! A command that tfmend advises, with what it is for. Nothing reads that back from its text.

use std::fmt;

use serde::{Serialize, Serializer};

use super::Invocation;

/// In the order in which they are run.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum StepPurpose {
    /// Another program's command that must come first, such as a recovery or an `init`.
    Prepare,
    /// A tfmend command that changes nothing and checks nothing.
    Show,
    Write,
    /// It also does all that `Write` does.
    EditAndWrite,
    Scan,
    Guard,
    Apply,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct NextStep {
    pub purpose: StepPurpose,
    pub command: String,
}

impl NextStep {
    pub fn new(purpose: StepPurpose, command: String) -> Self {
        Self { purpose, command }
    }

    pub fn preparing(command: String) -> Self {
        Self::new(StepPurpose::Prepare, command)
    }

    pub fn scan(invocation: &Invocation, flags: &[&str]) -> Self {
        Self::new(StepPurpose::Scan, invocation.tfmend("scan", flags))
    }

    pub fn guard(invocation: &Invocation) -> Self {
        Self::new(StepPurpose::Guard, invocation.guard())
    }

    pub fn fix(invocation: &Invocation, flags: &[&str]) -> Self {
        Self::new(StepPurpose::of_fix(flags), invocation.tfmend("fix", flags))
    }

    pub fn is_tfmends(&self) -> bool {
        !matches!(self.purpose, StepPurpose::Prepare | StepPurpose::Apply)
    }

    pub fn is_check(&self) -> bool {
        matches!(self.purpose, StepPurpose::Scan | StepPurpose::Guard)
    }
}

impl StepPurpose {
    pub fn of_fix(flags: &[&str]) -> Self {
        match (flags.contains(&"--write"), flags.contains(&"--edit")) {
            (true, true) => Self::EditAndWrite,
            (true, false) => Self::Write,
            (false, _) => Self::Show,
        }
    }
}

impl fmt::Display for NextStep {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.command)
    }
}

impl Serialize for NextStep {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.serialize_str(&self.command)
    }
}
