//! Scripts, import blocks and runbooks.

mod commands;
mod hostile;
mod runbook;
#[cfg(unix)]
mod script;
