//! The variables that the operator's own plan would see, and how they reach the state commands.

use std::collections::BTreeMap;
use std::env;
use std::io::ErrorKind;
use std::path::{self, Path, PathBuf};

use super::Access;
use super::complaint::excerpt;
use super::files::{self, Disk};
use super::layout::DEFAULT_WORKSPACE;
use crate::config::{self, Assignment, Variables};
use crate::problem::{Problem, Result};

/// In the name of a file of variables, it stands for each workspace's name.
const WORKSPACE_MARK: &str = "{workspace}";

impl Access {
    /// For a stack that the operator did not name. Of the variables, only each workspace's own file can be meant for it.
    pub fn for_other_stack(&self) -> Self {
        let is_of_workspace =
            |it: &&Assignment| matches!(it, Assignment::File { typed, .. } if typed.contains(WORKSPACE_MARK));
        Self {
            binary: None,
            workspace: None,
            variables: self.variables.iter().filter(is_of_workspace).cloned().collect(),
            plan_arguments: Vec::new(),
            accepts_no_state: true,
            is_among_others: true,
            ..self.clone()
        }
    }

    /// Puts the workspace's name into each file's. Returns a file that this workspace should have, and lacks.
    pub(super) fn name_workspace_in_files(&mut self, directory: Option<&Path>, workspace: &str) -> Option<String> {
        let mut missing = None;
        for word in &mut self.plan_arguments {
            *word = word.replace(WORKSPACE_MARK, workspace);
        }
        for assignment in &mut self.variables {
            let Assignment::File { typed, path } = assignment else { continue };
            if !typed.contains(WORKSPACE_MARK) {
                continue;
            }
            *typed = typed.replace(WORKSPACE_MARK, workspace);
            *path = path.to_string_lossy().replace(WORKSPACE_MARK, workspace).into();
            if !path.exists() && !directory.is_some_and(|directory| directory.join(&*typed).exists()) {
                missing = Some(typed.clone());
            }
        }
        let has_variables = |directory| config::declared_variables(directory, &Disk).is_none_or(|it| !it.is_empty());
        missing.filter(|_| workspace != DEFAULT_WORKSPACE && directory.is_some_and(has_variables))
    }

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
                && !typed.contains(WORKSPACE_MARK)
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
