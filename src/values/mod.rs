//! Secret values: their fields, and where else they stand. Nothing here shows, saves or hashes one.

mod copies;
pub mod field_kinds;
pub mod fields;
mod finder;
mod generator;
mod known;
pub mod metadata;
mod old;
mod recognised;
mod spellings;
mod substitution;
mod telling;
mod text;

pub use copies::{ValueCopy, copies_in};
pub use finder::ValueFinder;
pub use generator::{Generator, Generators, is_generator_name};
pub use known::{KnownValue, ValueOwner, known_values, value_of};
pub use old::{OldValue, OldValues};
pub use recognised::{GatheredSecrets, RecognisedSecrets, RunSecrets};
pub use spellings::{holds, stands_in};
pub use substitution::{is_half_replaced, part_in_place_of, substituted};
pub use telling::telling_parts;
pub use text::SecretText;
