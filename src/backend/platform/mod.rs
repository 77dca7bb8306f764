//! The system calls that differ between operating systems.

#[cfg_attr(unix, path = "unix.rs")]
#[cfg_attr(not(unix), path = "portable.rs")]
mod system;
mod termination;

// Its tests run on every system.
#[cfg(all(test, unix))]
#[allow(dead_code, reason = "only the tests call it here")]
mod portable;

pub use system::*;
pub use termination::{Hold, give_up, on_termination};

/// `user@host`, as Terraform names the holder of a lock.
pub fn who() -> String {
    let named = ["USER", "LOGNAME", "USERNAME"].into_iter().find_map(|name| std::env::var(name).ok());
    format!("{}@{}", named.unwrap_or_else(nameless_user), host())
}

/// Only Linux gives huge pages unasked. The setting is passed on to the programs that tfmend runs.
pub fn stop_using_huge_pages() {
    #[cfg(target_os = "linux")]
    let _ = rustix::thread::disable_transparent_huge_pages(true);
}
