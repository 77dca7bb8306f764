//! A value for a root variable that the operator gives on the command line.

use std::fmt;
use std::path::PathBuf;

use crate::problem::{Problem, Result};
use crate::state::address::is_identifier;

/// As in Terraform, a later assignment overrules an earlier one.
#[derive(Clone, PartialEq, Eq)]
pub enum Assignment {
    /// From `--var NAME=VALUE`. The value may be a secret.
    Value { name: String, text: String },
    /// From `--var-file`: as the operator typed it, and by its full path.
    File { typed: String, path: PathBuf },
}

impl Assignment {
    /// Each `-var` and `-var-file` among a command's words, with one dash or two. `locate` gives a file's full path.
    pub fn among(words: &[String], locate: impl Fn(&str) -> PathBuf) -> Vec<Result<Self>> {
        let (mut words, mut found) = (words.iter(), Vec::new());
        while let Some(word) = words.next() {
            let Some(option) = word.strip_prefix("--").or(word.strip_prefix('-')) else { continue };
            let (name, attached) = option.split_once('=').map_or((option, None), |(name, rest)| (name, Some(rest)));
            let mut value = || attached.or_else(|| words.next().map(String::as_str)).unwrap_or_default();
            match name {
                "var" => found.push(Self::of_value(value())),
                "var-file" => {
                    let typed = value();
                    found.push(Ok(Self::File { typed: typed.into(), path: locate(typed) }));
                }
                _ => {}
            }
        }
        found
    }

    /// A malformed one is not quoted, as any part of it may be the secret.
    fn of_value(typed: &str) -> Result<Self> {
        let (name, text) = typed.split_once('=').filter(|(name, _)| is_identifier(name)).ok_or_else(|| {
            Problem::new("a --var does not start with a variable's name and `=`", "write it as --var NAME=VALUE")
        })?;
        Ok(Self::Value { name: name.into(), text: text.into() })
    }
}

impl fmt::Debug for Assignment {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Value { name, .. } => write!(f, "--var {name}"),
            Self::File { typed, .. } => write!(f, "--var-file {typed}"),
        }
    }
}
