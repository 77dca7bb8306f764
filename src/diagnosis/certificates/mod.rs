//! Certificates and credentials that are revoked, or that end by a date which the state records.

mod advice;
mod ending;
mod notes;
mod report;

pub use report::findings_and_notes;
