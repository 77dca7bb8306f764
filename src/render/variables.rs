//! The operator's `--var` and `--var-file`, as suggested and exported commands repeat them: never with a value.

use std::path::Path;

use crate::config::Assignment;
use crate::quote::{sh, with_slashes};

/// Unquoted, it makes a shell refuse the command. So it cannot become a password by being pasted.
const PLACEHOLDER: &str = "<VALUE>";

const ALWAYS_TAKEN_BY: [&str; 5] = ["plan", "apply", "import", "refresh", "destroy"];

#[derive(Clone, Debug, Default)]
pub struct TypedVariables {
    in_order: Vec<Typed>,
    /// Such as `state pull`, where the backend or the encryption depends on a variable.
    state_commands: &'static [&'static str],
}

#[derive(Clone, Debug)]
enum Typed {
    Value { name: String },
    File { for_tfmend: String, for_terraform: String },
}

impl TypedVariables {
    /// A file inside `directory`, where Terraform runs, is spelled from there.
    pub fn new(assignments: &[Assignment], directory: Option<&Path>, state_commands: &'static [&'static str]) -> Self {
        let typed = |assignment: &Assignment| match assignment {
            Assignment::Value { name, .. } => Typed::Value { name: name.clone() },
            Assignment::File { typed, path } => {
                let within = directory.and_then(|directory| path.strip_prefix(directory).ok());
                let for_terraform = with_slashes(within.unwrap_or(path)).display().to_string();
                // It would be taken for a flag.
                let for_tfmend = if typed.starts_with('-') { format!("./{typed}") } else { typed.clone() };
                Typed::File { for_tfmend, for_terraform }
            }
        };
        Self { in_order: assignments.iter().map(typed).collect(), state_commands }
    }

    /// The variables that were given a value, which a script takes from `TF_VAR_NAME`.
    pub fn names(&self) -> impl Iterator<Item = &str> {
        self.in_order.iter().filter_map(|typed| if let Typed::Value { name } = typed { Some(&**name) } else { None })
    }

    /// As Terraform finds them from its directory.
    pub fn files(&self) -> impl Iterator<Item = &str> {
        self.in_order.iter().filter_map(|typed| match typed {
            Typed::File { for_terraform, .. } => Some(&**for_terraform),
            Typed::Value { .. } => None,
        })
    }

    pub fn are_taken_by(&self, subcommand: &str) -> bool {
        ALWAYS_TAKEN_BY.contains(&subcommand) || self.state_commands.contains(&subcommand)
    }

    /// The `-var-file` options, if this subcommand of Terraform needs them.
    pub fn file_options(&self, subcommand: &str) -> Vec<String> {
        self.files().filter(|_| self.are_taken_by(subcommand)).map(|file| format!("-var-file={file}")).collect()
    }

    /// Quoted for a shell, each after a space.
    pub fn for_terraform(&self, subcommand: &str) -> String {
        let option = |typed: &Typed| match typed {
            Typed::Value { name } => format!(" -var {}={PLACEHOLDER}", sh(name)),
            Typed::File { for_terraform, .. } => format!(" {}", sh(&format!("-var-file={for_terraform}"))),
        };
        self.in_order.iter().filter(|_| self.are_taken_by(subcommand)).map(option).collect()
    }

    /// Quoted for a shell, each after a space.
    pub fn for_tfmend(&self) -> String {
        let flag = |typed: &Typed| match typed {
            Typed::Value { name } => format!(" --var {}={PLACEHOLDER}", sh(name)),
            Typed::File { for_tfmend, .. } => format!(" --var-file {}", sh(for_tfmend)),
        };
        self.in_order.iter().map(flag).collect()
    }
}
