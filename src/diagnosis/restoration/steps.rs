//! A restoration as data. It says where a value comes from, and never holds one.

use crate::stores::Command;

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Restoration {
    pub steps: Vec<RestoreStep>,
    pub cautions: Vec<String>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum RestoreStep {
    Run(Command),
    /// For a store that can only add a version. `read` prints the value and one line break. The value then passes
    /// through `filters` to the standard input of `write`.
    Copy {
        read: Command,
        filters: Vec<Command>,
        write: Command,
    },
}

/// Versions that a store keeps, and lists only together with their values.
pub struct UndatedVersions {
    /// Oldest first.
    pub ids: Vec<String>,
    /// It prints their dates, and no value.
    pub listing: Command,
}

impl RestoreStep {
    /// Those that go to the store.
    pub fn commands_mut(&mut self) -> Vec<&mut Command> {
        match self {
            Self::Run(command) => vec![command],
            Self::Copy { read, write, .. } => vec![read, write],
        }
    }
}

pub(super) fn words(parts: &[&[&str]]) -> Command {
    parts.concat().into_iter().map(str::to_owned).collect()
}
