//! The arguments that a rehearsal passes on to `plan`: only those known not to redirect it.

use std::ffi::OsString;
use std::path::Path;

use crate::backend::Access;
use crate::backend::complaint::excerpt;
use crate::backend::files;
use crate::problem::{Problem, Result};

const WITH_VALUE: [&str; 6] = ["var", "target", "exclude", "replace", "parallelism", "lock-timeout"];
const WITH_FILE: [&str; 3] = ["var-file", "target-file", "exclude-file"];
const SWITCHES: [&str; 6] = ["refresh", "lock", "input", "no-color", "compact-warnings", "concise"];

/// Each option as one `-name=value`, with files by their full path.
pub fn vetted(arguments: &[String], directory: &Path) -> Result<Vec<OsString>> {
    let refuse = |what: String| Problem::new(what, "pass only options such as -var, -var-file, -target and -refresh");
    let mut vetted = Vec::new();
    let mut words = arguments.iter();
    while let Some(word) = words.next() {
        // A stray word is not quoted: it may be the rest of a secret that lost its quotes.
        let option = word.strip_prefix("--").or(word.strip_prefix('-'));
        let option = option.ok_or_else(|| refuse("an argument for the plan is not an option".to_owned()))?;
        let (name, attached) = option.split_once('=').map_or((option, None), |(name, value)| (name, Some(value)));
        let mut value = || {
            let value = attached.or_else(|| words.next().map(String::as_str));
            value.ok_or_else(|| refuse(format!("-{name} needs a value")))
        };
        let mut argument = OsString::from(format!("-{name}="));
        match name {
            _ if SWITCHES.contains(&name) => argument = word.into(),
            _ if WITH_VALUE.contains(&name) => argument.push(value()?),
            _ if WITH_FILE.contains(&name) => argument.push(locate(value()?, directory)?),
            _ => return Err(refuse(format!("a rehearsal does not take -{}", excerpt(name)))),
        }
        vetted.push(argument);
    }
    Ok(vetted)
}

/// What the environment adds to the operator's own plans. It stays out of the arguments, as it can hold a secret.
pub fn inherited(access: &Access, directory: &Path) -> Result<Option<String>> {
    let mut inherited = Vec::new();
    for (name, text) in ["TF_CLI_ARGS", "TF_CLI_ARGS_plan"].map(|name| (name, access.variable(name))) {
        let Some(text) = text else { continue };
        let words = shlex::split(&text).ok_or_else(|| Problem::new("its quotes do not match", "correct or unset it"));
        words.and_then(|words| vetted(&words, directory)).map_err(|problem| problem.about(name))?;
        inherited.push(text);
    }
    Ok((!inherited.is_empty()).then(|| inherited.join(" ")))
}

/// In the state's directory, as Terraform would look, and failing that in the operator's.
fn locate(file: &str, directory: &Path) -> Result<OsString> {
    let found = [directory.join(file), file.into()].into_iter().find(|path| path.exists());
    // Not canonical: Terraform tells JSON from HCL by the name that it is given.
    let found = found.ok_or(std::io::ErrorKind::NotFound.into()).and_then(std::path::absolute);
    found.map(Into::into).map_err(|error| files::unreadable(error).about(excerpt(file)))
}
