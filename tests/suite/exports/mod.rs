//! Scripts, import blocks and runbooks.

mod commands;
mod hostile;
#[cfg(unix)]
mod script;
