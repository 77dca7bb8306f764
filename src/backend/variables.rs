//! The variables that the operator's own plan would see, and how they reach the state commands.

use std::collections::BTreeMap;
use std::env;
use std::io::ErrorKind;
use std::path::{self, Path};

use super::Access;
use super::complaint::excerpt;
use super::files;
use crate::config::{Assignment, Variables};
use crate::problem::{Problem, Result};

impl Access {
    /// Finds each `--var-file` that the operator's directory lacks in the source's.
    pub(super) fn locate_variable_files(&mut self, directory: Option<&Path>) -> Result<()> {
        for assignment in &mut self.variables {
            let Assignment::File { typed, path } = assignment else { continue };
            let beside_source = directory.map(|directory| directory.join(&*typed));
            let problem = match [path.clone()].into_iter().chain(beside_source).find(|path| path.exists()) {
                None => files::unreadable(ErrorKind::NotFound.into()),
                // tfmend and Terraform both read it, and a pipe can be read only once.
                Some(found) if !found.is_file() => Problem::new("it is not an ordinary file", "give a .tfvars file"),
                Some(found) => {
                    *path = found;
                    continue;
                }
            };
            return Err(problem.about(format!("--var-file {}", excerpt(typed))));
        }
        Ok(())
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
