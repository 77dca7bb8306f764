//! One test binary, so that the program is linked once.

mod backend;

mod config;

mod cloud;

mod server;

mod logs;
