//! Where states live.
