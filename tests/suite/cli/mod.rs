//! The real binary, from its arguments to its files and its exit code.

mod any_error;
mod bad_input;
#[cfg(windows)]
mod barred_reads;
mod certificates;
mod diff;
mod edits;
mod estate;
mod expiry;
mod formats;
mod history;
mod incidents;
#[cfg(unix)]
mod kills;
pub mod live;
#[cfg(unix)]
mod locks;
mod logs;
mod many_states;
mod moved_mount;
mod patch_files;
#[cfg(unix)]
mod planning;
mod providers;
mod report;
mod reports;
mod samples;
mod situations;
#[cfg(unix)]
mod successor;
mod timeline;
mod variables;
mod versionless;
#[cfg(unix)]
mod versions;
mod writing;

use crate::support::*;

/// A rotation that the state itself proves.
fn rotated() -> Desk {
    Desk::of(&[vault(), refreshed(), app("$DB/$V1", SECRET)])
}

fn repaired_text() -> String {
    state_text(8, &[vault(), secret("$V2"), app("$DB/$V1", SECRET)])
}
