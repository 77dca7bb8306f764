//! Secret values: their fields, and where else they stand. Nothing here shows, saves or hashes one.

pub mod field_kinds;
pub mod fields;
