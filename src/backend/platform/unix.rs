//! Linux, macOS and the BSDs.

use std::fs::{self, DirBuilder, File, Permissions};
use std::os::unix::fs::{DirBuilderExt, FileExt, MetadataExt, PermissionsExt};
use std::os::unix::process::CommandExt;
use std::path::Path;
use std::process::{self, Child, Command, Stdio};
use std::{io, thread};

use rustix::fs::{Access, FlockOperation};
use rustix::io::Errno;
use rustix::process::{FlockType, Pid, Signal, WaitId, WaitIdOptions};
use signal_hook::consts::{SIGHUP, SIGINT, SIGQUIT, SIGTERM, SIGTTIN, SIGTTOU, SIGXFSZ};
use signal_hook::iterator::Signals;

/// Takes Terraform's own lock, `F_SETLK`; `flock` would exclude nothing. False if another process has it.
pub fn try_lock(file: &File) -> io::Result<bool> {
    match rustix::fs::fcntl_lock(file, FlockOperation::NonBlockingLockExclusive) {
        Ok(()) => Ok(true),
        Err(Errno::AGAIN | Errno::ACCESS) => Ok(false),
        Err(error) => Err(error.into()),
    }
}

/// A lock here never keeps a reader out.
pub fn is_barred_by_another(_: &io::Error) -> bool {
    false
}

/// Only asks, and takes no lock.
pub fn is_locked_by_another(file: &File) -> bool {
    rustix::process::fcntl_getlk(file, &FlockType::WriteLock.into()).is_ok_and(|holder| holder.is_some())
}

pub fn read_at(file: &File, buffer: &mut [u8], offset: u64) -> io::Result<()> {
    file.read_exact_at(buffer, offset)
}

pub fn names_file(path: &Path, file: &File) -> io::Result<bool> {
    let (named, open) = (fs::metadata(path)?, file.metadata()?);
    Ok((named.dev(), named.ino()) == (open.dev(), open.ino()))
}

/// Whether the path stands for something already open, which is no file to write back to.
pub fn is_descriptor(path: &Path) -> bool {
    path.starts_with("/dev/fd") || path == "/dev/stdin"
}

/// Where standard input is a regular file.
pub fn size_of_input() -> Option<u64> {
    fs::metadata("/dev/stdin").ok().filter(fs::Metadata::is_file).map(|metadata| metadata.len())
}

pub fn may_write(path: &Path) -> bool {
    rustix::fs::access(path, Access::WRITE_OK).is_ok()
}

pub fn create_private_folders(path: &Path) -> io::Result<()> {
    DirBuilder::new().recursive(true).mode(0o700).create(path)
}

pub fn make_private(folder: &Path) -> io::Result<()> {
    fs::set_permissions(folder, Permissions::from_mode(0o700))
}

/// Only root may give a file away, and only then can it differ.
pub fn give_same_owner(file: &File, model: &fs::Metadata) {
    let _ = std::os::unix::fs::fchown(file, Some(model.uid()), Some(model.gid()));
}

/// Fails on a file system that runs no programs.
pub fn make_runnable(file: &Path) -> io::Result<()> {
    fs::set_permissions(file, Permissions::from_mode(0o700))?;
    Ok(rustix::fs::access(file, Access::EXEC_OK)?)
}

/// Not a link to one, and not another user's.
pub fn is_own_folder(path: &Path) -> bool {
    fs::symlink_metadata(path).is_ok_and(|found| found.is_dir() && found.uid() == rustix::process::geteuid().as_raw())
}

/// Makes a new name in the folder survive a power cut, where the file system offers that.
pub fn sync_folder(path: &Path) -> io::Result<()> {
    match File::open(path).and_then(|folder| folder.sync_all()) {
        Err(error) if matches!(Errno::from_io_error(&error), Some(Errno::INVAL | Errno::NOTSUP | Errno::ACCESS)) => {
            Ok(())
        }
        outcome => outcome,
    }
}

pub const HAS_LINKS: bool = true;

pub fn link(target: &Path, name: &Path) -> io::Result<()> {
    std::os::unix::fs::symlink(target, name)
}

/// Keeps the terminal's Ctrl-C and hang-up from the program, by a process group of its own.
pub fn shield(command: &mut Command) {
    command.process_group(0);
}

/// Whether a shielded program has stopped for good, because it tried to use the terminal.
pub fn waits_for_terminal(child: &Child) -> bool {
    let options = WaitIdOptions::STOPPED | WaitIdOptions::NOHANG | WaitIdOptions::NOWAIT;
    let status = rustix::process::waitid(WaitId::Pid(Pid::from_child(child)), options);
    matches!(status.ok().flatten().and_then(|status| status.stopping_signal()), Some(SIGTTIN | SIGTTOU))
}

/// Ends a shielded program and its providers.
pub fn kill_shielded(child: &mut Child) {
    let _ = rustix::process::kill_process_group(Pid::from_child(child), Signal::KILL);
}

/// Ends a program if tfmend is killed, and a shielded program's providers too.
///
/// It is a shell that waits for the end of a pipe which only tfmend holds open.
pub struct Watchdog(Option<Child>);

impl Watchdog {
    pub fn over(child: &Child, is_shielded: bool) -> Self {
        let (group, ending) = match is_shielded {
            true => (Pid::from_child(child).as_raw_pid(), "kill -s KILL 0".to_owned()),
            // It shares its group with the operator's other programs. Terragrunt passes only the first signal on.
            false => (0, format!("kill -s TERM {0} && sleep 1 && kill -s KILL {0}", child.id())),
        };
        let mut shell = Command::new("/bin/sh");
        shell.args(["-c", &format!("trap '' HUP TTIN TTOU; read -r _; {ending}")]).env_clear();
        shell.stdin(Stdio::piped()).stdout(Stdio::null()).stderr(Stdio::null());
        Self(shell.process_group(group).spawn().ok())
    }
}

impl Drop for Watchdog {
    fn drop(&mut self) {
        if let Some(shell) = &mut self.0 {
            let _ = shell.kill().and_then(|()| shell.wait());
        }
    }
}

/// Stops the whole job as Ctrl-Z does, a `cargo run` around it too, and returns when it is continued.
pub fn suspend() {
    let _ = rustix::process::kill_current_process_group(Signal::TSTP);
}

pub(super) fn catch_termination(deliver: fn(i32)) {
    // With SIGXFSZ caught, a write past `ulimit -f` fails as on a full disk, instead of ending the process.
    if let Ok(mut signals) = Signals::new([SIGHUP, SIGINT, SIGQUIT, SIGTERM, SIGXFSZ]) {
        thread::spawn(move || signals.forever().filter(|&signal| signal != SIGXFSZ).for_each(deliver));
    }
}

pub(super) fn is_hang_up(signal: i32) -> bool {
    signal == SIGHUP
}

pub(super) fn end_by(signal: i32) {
    let _ = signal_hook::low_level::emulate_default_handler(signal);
    process::exit(128 + signal);
}

pub(super) fn nameless_user() -> String {
    format!("uid{}", rustix::process::getuid().as_raw())
}

pub(super) fn host() -> String {
    rustix::system::uname().nodename().to_string_lossy().into_owned()
}
