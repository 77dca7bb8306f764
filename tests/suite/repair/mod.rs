//! Choosing repairs, and what a patch does to a state.

mod properties;
mod selection;
