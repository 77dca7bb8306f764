//! Running a cloud's own CLI with the backend's settings.

use std::path::PathBuf;
use std::sync::Arc;

use serde_json::Value;

use crate::backend::folder::{Folder, unprepared};
use crate::backend::layout::Layout;
use crate::backend::platform::Hold;
use crate::backend::program::Program;
use crate::backend::{Binary, Source, files};
use crate::problem::{Problem, Result};
use crate::quote::sh_command;

/// Says when a program is to be ended.
pub type Stop<'a> = &'a (dyn Fn() -> bool + Sync);

#[derive(Clone)]
pub struct Tool<'a> {
    source: &'a Source,
    layout: &'a Layout,
    name: &'static str,
    /// They end every command.
    pub options: Vec<String>,
    /// Credentials go here, where other users of the machine cannot see them.
    pub variables: Vec<(&'static str, String)>,
    /// With it, the program cannot ask on the terminal either.
    pub stop: Option<Stop<'a>>,
    private: Option<Arc<SecretFiles>>,
}

/// For the secrets that a CLI takes only as an argument or from a file.
struct SecretFiles {
    folder: Folder,
    /// Dropped last, so that Ctrl-C takes effect only once the folder is removed.
    hold: Hold,
}

impl<'a> Tool<'a> {
    pub fn new(name: &'static str, source: &'a Source, layout: &'a Layout) -> Self {
        Self { source, layout, name, options: Vec::new(), variables: Vec::new(), stop: None, private: None }
    }

    /// A setting of the backend, or else the first of the variables from which Terraform would take it.
    pub fn setting(&self, name: &str, variables: &[&str]) -> Option<String> {
        let from_environment = || variables.iter().find_map(|variable| self.source.access.variable(variable));
        self.layout.setting(name).map(str::to_owned).or_else(from_environment)
    }

    pub fn list(&self, name: &str) -> Vec<&'a str> {
        self.layout.recorded(name).as_array().into_iter().flatten().filter_map(Value::as_str).collect()
    }

    /// A path as Terraform reads it: from the home folder after `~/`, and otherwise from the root module.
    pub fn path(&self, text: &str) -> PathBuf {
        let home = self.source.access.variable("HOME").or_else(|| self.source.access.variable("USERPROFILE"));
        match (text.strip_prefix("~/"), home) {
            (Some(within), Some(home)) => PathBuf::from(home).join(within),
            _ => files::canonical(&self.layout.root).join(text),
        }
    }

    /// A path in a private folder, which is removed with the last clone of this tool.
    pub fn private_path(&mut self, name: &str) -> Result<PathBuf> {
        let private = match self.private.take() {
            Some(private) => private,
            None => Arc::new(SecretFiles { hold: Hold::begin(), folder: Folder::private(&self.source.access)? }),
        };
        Ok(self.private.insert(private).folder.path().join(name))
    }

    /// Returns the file's path.
    pub fn private_file(&mut self, name: &str, secret: &[u8]) -> Result<String> {
        let path = self.private_path(name)?;
        files::create(&path, secret).map_err(unprepared)?;
        Ok(path.to_string_lossy().into_owned())
    }

    pub fn required(&self, name: &str) -> Result<String> {
        self.setting(name, &[])
            .ok_or_else(|| Problem::new(format!("the backend's {name} is not known"), "run `terraform init`"))
    }

    pub fn pass_as_option(&mut self, option: &str, setting: &str, variables: &[&str]) {
        self.options.extend(self.setting(setting, variables).map(|value| format!("--{option}={value}")));
    }

    pub fn pass_as_variable(&mut self, variable: &'static str, setting: &str, variables: &[&str]) {
        self.variables.extend(self.setting(setting, variables).map(|value| (variable, value)));
    }

    /// The CLI's errors are not shown, as they can quote a credential.
    pub fn run(&self, arguments: &[&str]) -> Result<Vec<u8>> {
        if self.private.as_ref().is_some_and(|private| private.hold.is_signal_waiting()) {
            return Err(Problem::new("reading the backend was cancelled", "start it again when you are ready"));
        }
        let arguments: Vec<_> = arguments.iter().copied().chain(self.options.iter().map(String::as_str)).collect();
        let file =
            if cfg!(windows) && self.name != "aws" { format!("{}.cmd", self.name) } else { self.name.to_owned() };
        let program = Program::named(&file, Binary::Terraform, &self.source.access, &self.layout.root, &arguments);
        let program = self.variables.iter().fold(program, |program, (name, value)| program.variable(name, Some(value)));
        let program = self.stop.into_iter().fold(program, |program, stop| program.shielded_until(stop));
        let by_hand = "or download a version yourself and give that file with --previous";
        let finished = program.run().map_err(|problem| Problem::new(problem.what, format!("install it, {by_hand}")))?;
        if finished.succeeded {
            return Ok(finished.output);
        }
        let command = sh_command(&[&[self.name], &arguments[..]].concat());
        // The private files are gone by the time that the operator reads this.
        let check = match self.private {
            Some(_) => "check that the backend's credentials and key may read earlier versions",
            None => "run that command to see why",
        };
        Err(Problem::new(format!("`{command}` failed"), format!("{check}, {by_hand}")))
    }

    /// Null where it prints nothing, as for an empty list.
    pub fn json(&self, arguments: &[&str]) -> Result<Value> {
        match self.run(arguments)?.trim_ascii() {
            [] => Ok(Value::Null),
            text => serde_json::from_slice(text)
                .map_err(|_| Problem::new(format!("`{}` did not print JSON", self.name), "check that program")),
        }
    }
}
