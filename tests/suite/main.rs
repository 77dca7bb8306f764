//! One test binary, so that the program is linked once.

mod backend;

mod config;

mod cloud;

mod server;

mod fuzzed;

mod logs;

mod support;

mod demo;

mod diagnosis;

mod repair;

mod exports;

mod cli;

mod run_secrets;

mod schemes;
mod screen;

mod plan;

mod harm;

mod json_syntax;
mod kubernetes;

mod stores;

mod surgery;
mod values;

mod manual;
mod structure;

mod combinations;
