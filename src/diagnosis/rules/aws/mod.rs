//! The rules that only this store needs.

pub mod current_label;
