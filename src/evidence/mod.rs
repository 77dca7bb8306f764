//! Facts about the objects in a store, and where each comes from.

mod fact;

pub mod log;

pub use fact::{Answer, Check, Health, Origin, Presence, Question, Status, VersionInfo};
