//! The inside of the `tfmend` program, shared with its tests and benchmarks. It offers no API.
//!
//! Each module imports only from those above it; `docs/architecture.md` has the map.
#![doc(hidden)]
#![cfg_attr(not(test), deny(clippy::unwrap_used, clippy::expect_used, clippy::panic))]

pub mod problem;

pub mod document;

pub mod state;

pub mod words;

pub mod quote;

pub mod stores;

pub mod config;

pub mod plan;

pub mod values;

pub mod evidence;

pub mod harm;

pub mod diagnosis;

pub mod repair;

pub mod render;

pub mod command_log;

pub mod cloud;

pub mod backend;

pub mod workflow;

pub mod settings;

pub mod tui;

pub mod cli;
