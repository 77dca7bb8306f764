//! The variables that the operator's own plan would see, and how they reach the state commands.

use std::collections::BTreeMap;
use std::env;
use std::io::ErrorKind;
use std::path::{self, Path, PathBuf};

use super::Access;
use super::complaint::excerpt;
use super::files::{self, Disk};
use crate::config::{self, Assignment, Variables};
use crate::problem::{Problem, Result};

impl Access {
    /// Finds each `--var-file` that the operator's directory lacks in the source's.
    pub(super) fn locate_variable_files(&mut self, directory: Option<&Path>) -> Result<()> {
        let has_values = self.variables.iter().any(|it| matches!(it, Assignment::Value { .. }));
        let declared = directory
            .filter(|_| self.is_among_others && has_values)
            .and_then(|it| config::declared_variables(it, &Disk));
        let mut located = Vec::new();
        for assignment in std::mem::take(&mut self.variables) {
            let (typed, path) = match &assignment {
                Assignment::Value { name, .. } if declared.as_ref().is_some_and(|it| !it.contains(name)) => continue,
                Assignment::Value { .. } => {
                    located.push(assignment);
                    continue;
                }
                Assignment::File { typed, path } => (typed.clone(), path.clone()),
            };
            let beside_source = directory.map(|directory| directory.join(&typed));
            let problem = match [path].into_iter().chain(beside_source).find(|path| path.exists()) {
                None if self.is_among_others => continue,
                None => files::unreadable(ErrorKind::NotFound.into()),
                // tfmend and Terraform both read it, and a pipe can be read only once.
                Some(found) if !found.is_file() => Problem::new("it is not an ordinary file", "give a .tfvars file"),
                Some(path) => {
                    located.push(Assignment::File { typed, path });
                    continue;
                }
            };
            return Err(problem.about(format!("--var-file {}", excerpt(&typed))));
        }
        self.variables = located;
        Ok(())
    }

    /// For several stacks. Each file of variables must be found for at least one of them.
    pub fn among(&self, stacks: &[PathBuf]) -> Result<Self> {
        for assignment in &self.variables {
            if let Assignment::File { typed, path } = assignment
                && !path.exists()
                && !stacks.iter().any(|stack| stack.join(typed).exists())
            {
                return Err(
                    files::unreadable(ErrorKind::NotFound.into()).about(format!("--var-file {}", excerpt(typed)))
                );
            }
        }
        Ok(Self { is_among_others: true, ..self.clone() })
    }

    /// What was typed on tfmend's command line: its own flags, and then those after `--`.
    pub fn typed_assignments(&self, directory: &Path) -> Vec<Assignment> {
        [self.variables.clone(), among_options(&self.plan_arguments, directory)].concat()
    }

    /// Terraform puts `TF_CLI_ARGS_plan` first, then `TF_CLI_ARGS`, and then its own arguments.
    pub(super) fn root_variables(&self, directory: &Path) -> Variables {
        let inherited = ["TF_CLI_ARGS_plan", "TF_CLI_ARGS"].into_iter().filter_map(|name| self.variable(name));
        let inherited = inherited.filter_map(|text| shlex::split(&text));
        let inherited = inherited.flat_map(|words| among_options(&words, directory));
        let environment: BTreeMap<_, _> = (env::vars_os().chain(self.environment.clone()))
            .filter_map(|(name, text)| {
                Some((name.to_str()?.strip_prefix("TF_VAR_")?.to_owned(), text.to_string_lossy().into_owned()))
            })
            .collect();
        Variables { environment, assignments: inherited.chain(self.typed_assignments(directory)).collect() }
    }
}

/// A malformed option is passed over here. A plan refuses it, and says why.
fn among_options(words: &[String], directory: &Path) -> Vec<Assignment> {
    let locate = |typed: &str| {
        let own = directory.join(typed);
        path::absolute(typed).ok().filter(|other| !own.exists() && other.exists()).unwrap_or(own)
    };
    Assignment::among(words, locate).into_iter().flatten().collect()
}

/// A value for a `TF_CLI_ARGS_` variable, which keeps secrets out of a process's arguments.
pub(super) fn as_options(assignments: &[Assignment]) -> String {
    let option = |assignment: &Assignment| match assignment {
        Assignment::Value { name, text } => format!("-var={name}={text}"),
        Assignment::File { path, .. } => format!("-var-file={}", path.display()),
    };
    // Not `quote::sh`, which is for people and spells a line break out.
    let quoted = assignments.iter().map(option).map(|option| format!("'{}'", option.replace('\'', r"'\''")));
    quoted.collect::<Vec<_>>().join(" ")
}
