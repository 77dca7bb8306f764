//! A value for a root variable that the operator gives on the command line.

use std::fmt;
use std::path::PathBuf;

/// As in Terraform, a later assignment overrules an earlier one.
#[derive(Clone, PartialEq, Eq)]
pub enum Assignment {
    /// From `--var NAME=VALUE`. The value may be a secret.
    Value { name: String, text: String },
    /// From `--var-file`: as the operator typed it, and by its full path.
    File { typed: String, path: PathBuf },
}

impl fmt::Debug for Assignment {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Value { name, .. } => write!(f, "--var {name}"),
            Self::File { typed, .. } => write!(f, "--var-file {typed}"),
        }
    }
}
