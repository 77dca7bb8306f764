//! Reading a configuration, from files kept in memory.

mod bad_input;
mod declares;
mod dependents;
mod edits;
mod feeds;
mod files;
mod instances;
mod moves;
mod providers;
mod syntax;
mod values;
mod variables;

use std::path::{Path, PathBuf};

use tfmend::config::{self, Block, Config, Declared, Files, Options, Reading};

const ROOT: &str = "project/live";

struct Folder(Vec<(PathBuf, Vec<u8>)>);

impl Folder {
    fn of(files: &[(&str, &str)]) -> Self {
        Self(files.iter().map(|(name, text)| (Path::new(ROOT).join(name), text.as_bytes().into())).collect())
    }

    fn reading(&self, options: &Options) -> Reading {
        config::read(Path::new(ROOT), options, self)
    }
}

impl Files for Folder {
    fn list(&self, dir: &Path) -> Vec<PathBuf> {
        self.0.iter().filter_map(|(path, _)| Some(dir.join(path.strip_prefix(dir).ok()?.iter().next()?))).collect()
    }

    fn read(&self, file: &Path) -> Option<Vec<u8>> {
        self.0.iter().find(|(path, _)| path == file).map(|(_, bytes)| bytes.clone())
    }
}

fn reading(files: &[(&str, &str)]) -> Reading {
    Folder::of(files).reading(&Options::default())
}

#[track_caller]
fn read(files: &[(&str, &str)]) -> Config {
    let Reading { config, warnings } = reading(files);
    assert_eq!(warnings, [""; 0], "{files:?}");
    config.unwrap()
}

fn block<'a>(config: &'a Config, address: &str) -> Block<'a> {
    config.block(&address.parse().unwrap()).unwrap()
}

fn declares(config: &Config, address: &str) -> Declared {
    config.declares(&address.parse().unwrap())
}

fn typed_in(config: &Config, needle: &str) -> Vec<String> {
    config.typed_in(needle).map(|at| at.to_string().replace('\\', "/")).collect()
}

/// As "value at file:line".
fn value_of(config: &Config, address: &str, argument: &str) -> Option<String> {
    let (value, at) = block(config, address).value_of(argument)?;
    Some(format!("{value} at {}", at.to_string().replace('\\', "/")))
}

/// The value of an expression that stands beside these declarations.
fn evaluate(declarations: &str, expression: &str) -> Option<String> {
    let config = read(&[("main.tf", &format!("{declarations}\nresource \"t\" \"r\" {{\n  x = {expression}\n}}\n"))]);
    block(&config, "t.r").value_of("x").map(|(value, _)| value)
}
