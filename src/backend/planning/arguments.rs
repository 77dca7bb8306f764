//! The options of a plan: only those known not to redirect it, and what they mean for its result.

use std::path::{Path, PathBuf};

use super::RawPlan;
use super::planner::Purpose;
use crate::backend::complaint::excerpt;
use crate::backend::{Access, files};
use crate::config::Assignment;
use crate::problem::{Problem, Result};

const WITH_VALUE: [&str; 6] = ["var", "target", "exclude", "replace", "parallelism", "lock-timeout"];
const WITH_FILE: [&str; 3] = ["var-file", "target-file", "exclude-file"];
const SWITCHES: [&str; 6] = ["refresh", "lock", "input", "no-color", "compact-warnings", "concise"];
/// Terraform reads these in this order, and then its command line.
const INHERITED_FROM: [&str; 2] = ["TF_CLI_ARGS_plan", "TF_CLI_ARGS"];

/// It has no `Debug`, as a `-var` can hold a secret.
#[derive(Clone)]
pub struct PlanOption {
    pub name: String,
    value: Option<String>,
    /// For a file, whose value is its full path.
    typed: Option<String>,
}

pub struct PlanOptions {
    /// What the environment adds to the operator's own plans.
    pub inherited: Vec<PlanOption>,
    /// From tfmend's command line.
    pub given: Vec<PlanOption>,
}

impl PlanOptions {
    /// Only `--var` and `--var-file`.
    pub fn assigned(access: &Access) -> Self {
        Self { inherited: Vec::new(), given: access.variables.iter().map(PlanOption::from).collect() }
    }

    /// A file is looked for in each of `folders`, and then where the operator is.
    pub fn vetted(access: &Access, purpose: Purpose, folders: &[&Path]) -> Result<Self> {
        let mut arguments = Self::assigned(access);
        for name in INHERITED_FROM {
            let Some(text) = access.variable(name) else { continue };
            let words =
                shlex::split(&text).ok_or_else(|| Problem::new("its quotes do not match", "correct or unset it"));
            let vetted = words.and_then(|words| vet(&words, purpose, folders));
            arguments.inherited.extend(vetted.map_err(|problem| problem.about(name))?);
        }
        arguments.given.extend(vet(&access.plan_arguments, purpose, folders)?);
        Ok(arguments)
    }

    /// Has the plan read another file in the place of each `-var-file` that `other` knows.
    pub fn redirect_files(&mut self, other: impl Fn(&Path) -> Option<PathBuf>) {
        for option in self.inherited.iter_mut().chain(&mut self.given).filter(|option| option.name == "var-file") {
            let redirected = option.value.as_deref().and_then(|file| other(Path::new(file)));
            option.value = redirected.map(|path| path.to_string_lossy().into_owned()).or(option.value.take());
        }
    }

    pub fn all(&self) -> impl Iterator<Item = &PlanOption> {
        self.inherited.iter().chain(&self.given)
    }

    /// What OpenTofu needs in every command, for its encryption and its modules' sources.
    pub fn variables(&self) -> impl Iterator<Item = &PlanOption> {
        self.all().filter(|argument| matches!(&*argument.name, "var" | "var-file"))
    }
}

impl PlanOption {
    pub fn target(address: &str) -> Self {
        Self { name: "target".to_owned(), value: Some(address.to_owned()), typed: None }
    }

    /// With its value, which for a `-var` can be a secret.
    pub fn word(&self) -> String {
        self.value.as_ref().map_or_else(|| format!("-{}", self.name), |value| format!("-{}={value}", self.name))
    }
}

impl From<&Assignment> for PlanOption {
    fn from(assignment: &Assignment) -> Self {
        let (name, value, typed) = match assignment {
            Assignment::Value { name, text } => ("var", format!("{name}={text}"), None),
            Assignment::File { typed, path } => ("var-file", path.to_string_lossy().into_owned(), Some(typed.clone())),
        };
        Self { name: name.to_owned(), value: Some(value), typed }
    }
}

/// As the text of a `TF_CLI_ARGS_…` variable, which other users cannot read as they can a process's arguments.
pub fn as_variable<'a>(arguments: impl IntoIterator<Item = &'a PlanOption>) -> String {
    let quoted = |PlanOption { name, value, .. }: &PlanOption| match value {
        // Terraform's reader and a shell agree on single quotes, but not on backslashes.
        Some(value) => format!("'-{name}={}'", value.replace('\'', r#"'"'"'"#)),
        None => format!("-{name}"),
    };
    arguments.into_iter().map(quoted).collect::<Vec<_>>().join(" ")
}

/// Reads options that tfmend has no say in. A word that is no option gets an empty name.
pub fn parse(words: &[String]) -> Vec<PlanOption> {
    let mut arguments = Vec::new();
    let mut words = words.iter();
    while let Some(word) = words.next() {
        let option = word.strip_prefix("--").or(word.strip_prefix('-')).unwrap_or_default();
        let (name, value) = match option.split_once('=') {
            Some((name, value)) => (name, Some(value.to_owned())),
            None if WITH_VALUE.contains(&option) || WITH_FILE.contains(&option) => (option, words.next().cloned()),
            None => (option, None),
        };
        arguments.push(PlanOption { name: name.to_owned(), value, typed: None });
    }
    arguments
}

fn vet(words: &[String], purpose: Purpose, folders: &[&Path]) -> Result<Vec<PlanOption>> {
    let refuse =
        |what: String| Err(Problem::new(what, "pass only options such as -var, -var-file, -target and -refresh"));
    let vet = |argument: PlanOption| match (&*argument.name, &argument.value) {
        // A stray word is not quoted: it may be the rest of a secret that lost its quotes.
        ("", _) => refuse("an argument for the plan is not an option".to_owned()),
        (name, _) if SWITCHES.contains(&name) => Ok(argument),
        ("destroy", _) if purpose == Purpose::AsItIs => Ok(argument),
        ("destroy", _) => refuse("a rehearsal does not take -destroy".to_owned()),
        ("refresh-only", _) => refuse("a plan with -refresh-only does not show what the next apply does".to_owned()),
        (name, Some(_)) if WITH_VALUE.contains(&name) => Ok(argument),
        (name, Some(file)) if WITH_FILE.contains(&name) => {
            let path = locate(file, folders)?.to_string_lossy().into_owned();
            Ok(PlanOption { name: name.to_owned(), value: Some(path), typed: Some(file.clone()) })
        }
        (name, None) if WITH_VALUE.contains(&name) || WITH_FILE.contains(&name) => {
            refuse(format!("-{name} needs a value"))
        }
        (name, _) => refuse(format!("tfmend's plan does not take -{}", excerpt(name))),
    };
    parse(words).into_iter().map(vet).collect()
}

fn locate(file: &str, folders: &[&Path]) -> Result<PathBuf> {
    let found = folders.iter().map(|folder| folder.join(file)).chain([file.into()]).find(|path| path.exists());
    // Not canonical: Terraform tells JSON from HCL by the name that it is given.
    let found = found.ok_or(std::io::ErrorKind::NotFound.into()).and_then(std::path::absolute);
    found.map_err(|error| files::unreadable(error).about(excerpt(file)))
}

/// A plan that so far says only how it was made, in `directory` and with these arguments.
pub fn describe<'a>(directory: &Path, arguments: impl IntoIterator<Item = &'a PlanOption>) -> RawPlan {
    let mut plan = RawPlan { variable_files: automatic_variable_files(directory), ..RawPlan::default() };
    for PlanOption { name, value, typed } in arguments {
        match (&**name, value.as_deref()) {
            ("var-file", Some(path)) => plan.variable_files.push(typed.as_deref().unwrap_or(path).to_owned()),
            ("target" | "exclude" | "target-file" | "exclude-file", _) => plan.is_targeted = true,
            // The spellings of false in Go. The last -refresh counts.
            ("refresh", value) => {
                plan.skips_refresh = matches!(value, Some("0" | "f" | "F" | "false" | "False" | "FALSE"));
            }
            _ => {}
        }
    }
    plan
}

fn automatic_variable_files(directory: &Path) -> Vec<String> {
    let paths = files::list(directory);
    let names = || paths.iter().map(|path| files::name_of(path));
    let first = names().filter(|name| matches!(*name, "terraform.tfvars" | "terraform.tfvars.json"));
    let then = names().filter(|name| name.ends_with(".auto.tfvars") || name.ends_with(".auto.tfvars.json"));
    first.chain(then).map(str::to_owned).collect()
}
