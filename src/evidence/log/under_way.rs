//! The changes that have begun and not ended. An error that gives only a block, or no address, is of one of them.

use std::cmp::Reverse;
use std::collections::{HashMap, HashSet};

use super::address::LoggedAddress;
use super::catalog::ErrorKind;
use super::classes::ErrorClass;
use super::matched::MatchedError;
use super::structure::Verb;
use super::unit::Unit;
use crate::state::{Address, Mode};

/// Each error is held against each unfinished change, which takes too long beyond this number.
const MOST_COMPARED: usize = 500;

/// A unit, with the type and the name of a resource block.
type LoggedBlock = (Unit, String, String);

struct UnfinishedChange {
    verb: Verb,
    /// The instance's id before the change. It may be a secret.
    id: Option<String>,
    has_error: bool,
}

#[derive(Default)]
pub struct UnderWay(HashMap<LoggedBlock, HashMap<Address, UnfinishedChange>>);

impl UnderWay {
    pub fn begin(&mut self, unit: Unit, address: &Address, verb: Verb, id: Option<String>) {
        let change = UnfinishedChange { verb, id, has_error: false };
        self.0.entry(block_of(unit, address)).or_default().insert(address.clone(), change);
    }

    /// Returns the id that the instance had when its change began.
    pub fn finish(&mut self, unit: Unit, address: &Address) -> Option<String> {
        let block = block_of(unit, address);
        let changes = self.0.get_mut(&block)?;
        let change = changes.remove(address)?;
        if changes.is_empty() {
            self.0.remove(&block);
        }
        change.id
    }

    /// Gives the error the address and the verb of the change that failed. `text` is the error's own.
    pub fn place(&mut self, error: &mut MatchedError, text: &str) -> Option<()> {
        let address = match &error.at {
            Some(at) if at.address.mode != Mode::Managed => return None,
            Some(at) if at.exact => at.address.clone(),
            Some(at) => best_fit(self.0.get(&block_of(error.unit, &at.address))?.iter(), text)?,
            None => self.without_address(error, text)?,
        };
        let change = self.0.get_mut(&block_of(error.unit, &address))?.get_mut(&address)?;
        change.has_error = true;
        error.structure.verb = error.structure.verb.filter(|verb| *verb == Verb::Purge).or(Some(change.verb));
        error.at = Some(LoggedAddress { address, exact: true });
        Some(())
    }

    /// Terraform prints no address for a failed destroy, as the instance need not have a block any more.
    fn without_address(&self, error: &MatchedError, text: &str) -> Option<Address> {
        let says_deletion = matches!(error.structure.verb, Some(Verb::Delete | Verb::Purge));
        let is_of_the_run = matches!(error.pattern.kind, ErrorKind::Terraform(_))
            || error.structure.class == ErrorClass::Login
            || ["exit code", "exit status"].iter().any(|words| text.contains(words));
        // An error about a whole vault concerns more than the one instance.
        if !says_deletion && (is_of_the_run || !error.is_general()) {
            return None;
        }
        let changes = self.0.iter().filter(|(block, _)| block.0 == error.unit).flat_map(|(_, changes)| changes);
        let changes: Vec<_> = changes.take(MOST_COMPARED + 1).collect();
        let open = changes.iter().copied().filter(|(_, change)| says_deletion || !change.has_error);
        let candidates = open.filter(|(_, change)| !says_deletion || change.verb == Verb::Delete);
        let address = best_fit(candidates, text).filter(|_| changes.len() <= MOST_COMPARED)?;
        changes.iter().any(|(it, change)| **it == address && change.verb == Verb::Delete).then_some(address)
    }
}

/// The only change, or else the one whose id has more parts in the text than any other's.
fn best_fit<'a>(changes: impl Iterator<Item = (&'a Address, &'a UnfinishedChange)>, text: &str) -> Option<Address> {
    let changes: Vec<_> = changes.take(MOST_COMPARED + 1).collect();
    if changes.len() > MOST_COMPARED {
        return None;
    }
    let words: HashSet<_> = parts(text).collect();
    let fit = |it: &UnfinishedChange| parts(it.id.as_deref().unwrap_or("")).filter(|it| words.contains(it)).count();
    let mut ranked: Vec<_> = changes.into_iter().map(|(address, change)| (Reverse(fit(change)), address)).collect();
    ranked.sort_unstable();
    match ranked[..] {
        [(best, _), (second, _), ..] if best == second => None,
        _ => ranked.first().map(|(_, address)| (*address).clone()),
    }
}

fn parts(text: &str) -> impl Iterator<Item = &str> {
    text.split(|c: char| !c.is_alphanumeric() && !"-_".contains(c)).filter(|part| !part.is_empty())
}

fn block_of(unit: Unit, address: &Address) -> LoggedBlock {
    (unit, address.type_name.clone(), address.name.clone())
}
