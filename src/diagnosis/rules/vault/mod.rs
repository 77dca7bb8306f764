//! The rules that only this store needs.

pub mod outer_namespace;
