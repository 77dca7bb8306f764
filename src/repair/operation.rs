//! What the operator asks for by hand, with or without a finding.

use super::{Repairs, SetByHand, StateChange, rename};
use crate::config::{Declared, Move};
use crate::diagnosis::Case;
use crate::problem::{Problem, Result};
use crate::state::provider::ProviderSource;
use crate::state::{Address, Mode, Selector};

const IMPORTED_BY_VALUE: [&str; 2] = ["random_password", "random_bytes"];

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Operation {
    /// The file is read with the state.
    Push,
    Rename(Move),
    Import(Address, String),
    /// With the steps of the attribute's path, and the value as it was typed.
    Set(Address, Vec<String>, String),
    ReplaceProvider(ProviderSource, ProviderSource),
}

impl Operation {
    /// An id or a file belongs to one state, while a name or a provider can change in all.
    pub fn is_for_one_state(&self) -> bool {
        matches!(self, Self::Push | Self::Import(..) | Self::Set(..))
    }

    /// `name` is its flag without the dashes. No error repeats the text, which may have a secret.
    pub fn parse(name: &str, text: &str) -> Result<Self> {
        let text = text.trim_start();
        let (parsed, form, example) = match name {
            "rename" => (renaming(text), "OLD=NEW", "module.team=module.squad"),
            "import" => (importing(text), "ADDRESS=ID", "example_role.app=role-id"),
            "set" => (setting(text), "ADDRESS:PATH=VALUE", "example_role.app:tags.team=shop"),
            "replace-provider" => (replacing(text), "OLD=NEW", "mycorp/random=hashicorp/random"),
            _ => {
                return Err(Problem::new(
                    "tfmend has no such change",
                    "begin with rename, import, set or replace-provider",
                ));
            }
        };
        parsed.ok_or_else(|| {
            Problem::new(
                format!("the text after {name} is not {form}"),
                format!("write it like {example}. In a shell, put it in single quotes"),
            )
        })
    }
}

/// A key can have an equals sign too.
fn renaming(text: &str) -> Option<Operation> {
    let ends = |(at, _)| Some(Move { from: text[..at].parse().ok()?, to: text[at + 1..].parse().ok()? });
    text.match_indices('=').find_map(ends).map(Operation::Rename)
}

fn importing(text: &str) -> Option<Operation> {
    let (Selector::Resource(address), rest) = Selector::parse_prefix(text)? else { return None };
    let id = rest.trim_start().strip_prefix('=')?.trim();
    (!id.is_empty()).then(|| Operation::Import(address, id.to_owned()))
}

fn setting(text: &str) -> Option<Operation> {
    let (Selector::Resource(address), rest) = Selector::parse_prefix(text)? else { return None };
    let (mut rest, mut steps) = (rest.strip_prefix(':')?, Vec::new());
    while steps.is_empty() || !rest.starts_with('=') {
        let (step, after) = match rest.strip_prefix('[') {
            Some(inside) => {
                let (key, after) = inside.split_once(']')?;
                (serde_json::from_str(key).unwrap_or_else(|_| key.to_owned()), after)
            }
            None => {
                let name = if steps.is_empty() { rest } else { rest.strip_prefix('.')? };
                let (name, after) = name.split_at(name.find(['.', '[', '='])?);
                (Some(name).filter(|name| !name.is_empty())?.to_owned(), after)
            }
        };
        steps.push(step);
        rest = after;
    }
    Some(Operation::Set(address, steps, rest[1..].to_owned()))
}

fn replacing(text: &str) -> Option<Operation> {
    let (old, new) = text.split_once('=')?;
    Some(Operation::ReplaceProvider(ProviderSource::parse(old)?, ProviderSource::parse(new)?))
}

impl Repairs {
    pub(super) fn add_operation(&mut self, case: Case, operation: &Operation) -> Result<()> {
        let (state, changes) = (case.state, &mut self.patch.changes);
        match operation {
            Operation::Push => {}
            Operation::Rename(moving) => changes.extend(rename::renames(state, moving)?),
            Operation::ReplaceProvider(old, new) => changes.extend(rename::provider_changes(state, old, new)?),
            Operation::Set(address, steps, typed) => {
                let change = SetByHand::of(state, address, steps, typed)?;
                if let Err(why) = change.edit(state, None) {
                    let next = "change a secret in the configuration or in its store";
                    return Err(Problem::new(format!("cannot set {} of {address}: {why}", change.name()), next));
                }
                changes.push(StateChange::Set(change));
            }
            Operation::Import(address, id) => {
                let is_forgotten =
                    changes.iter().any(|it| matches!(it, StateChange::Forget(object) if object.address == *address));
                let (why, next) = match address.mode {
                    Mode::Managed if IMPORTED_BY_VALUE.contains(&&*address.type_name) => (
                        "its id is the secret itself, and a command line keeps no secret",
                        "use an import block with a sensitive variable, or --adopt",
                    ),
                    Mode::Managed if state.find(address).is_some() && !is_forgotten => {
                        ("that address is taken", "to replace what is there, add --forget with the same address")
                    }
                    Mode::Managed if case.declares(address) == Declared::No => (
                        "the configuration does not declare it",
                        "check the address, or write its resource block first",
                    ),
                    Mode::Managed => {
                        self.imports.push((address.clone(), id.clone()));
                        return Ok(());
                    }
                    _ => ("only a resource can be imported", "check the address"),
                };
                return Err(Problem::new(format!("cannot import {address}: {why}"), next));
            }
        }
        Ok(())
    }
}
