//! Encrypting and decrypting a state with the configuration's own keys, by OpenTofu in a scratch directory.

use std::sync::LazyLock;

use super::rehearsal::Rehearsal;
use crate::backend::write::same_content;
use crate::backend::{Cancel, Source};
use crate::problem::{Problem, Result};
use crate::state::{State, StateHead};

static NEVER_CANCELLED: LazyLock<Cancel> = LazyLock::new(Cancel::default);

pub struct Cipher<'a>(Rehearsal<'a>);

impl<'a> Cipher<'a> {
    pub fn of(source: &'a Source, current: &State) -> Result<Self> {
        Rehearsal::prepare(source, current, &|_| (), &NEVER_CANCELLED).map(Self)
    }

    /// The result is decrypted again and compared, as it may become the only copy.
    pub fn encrypt(&self, state: &State) -> Result<Vec<u8>> {
        // A push raises the serial by one.
        let stored = self.0.as_stored(&state.edited(&[], state.serial.saturating_sub(1))?)?;
        match self.decrypt(&stored)? {
            back if back.serial == state.serial.max(1) && same_content(state, &back) => Ok(stored),
            _ => Err(Problem::new(
                "OpenTofu changed the state while it encrypted it",
                "use the OpenTofu version that wrote the state",
            )),
        }
    }

    pub fn decrypt(&self, stored: &[u8]) -> Result<State> {
        self.0.as_pulled(stored).and_then(State::parse)
    }
}

impl Source {
    /// A backup or an earlier version of `current`, which may be encrypted as that is.
    pub fn parse_earlier(&self, bytes: Vec<u8>, current: &State) -> Result<State> {
        match StateHead::of(&bytes).is_encrypted() && self.is_encrypted() {
            true => Cipher::of(self, current)?.decrypt(&bytes),
            false => State::parse(bytes),
        }
    }
}
