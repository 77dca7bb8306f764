//! Systems without Unix's calls. Files are as private as their folder, and no signal is held back.

use std::fs::{self, File, TryLockError};
use std::io::{Read, Seek};
use std::path::Path;
use std::process::{self, Child, Command};
use std::{env, io};

use same_file::Handle;

/// On Windows this is `LockFileEx`, as Terraform's lock is.
pub fn try_lock(file: &File) -> io::Result<bool> {
    match file.try_lock() {
        Ok(()) => Ok(true),
        Err(TryLockError::WouldBlock) => Ok(false),
        Err(TryLockError::Error(error)) => Err(error),
    }
}

/// Whether Windows refused to open or read a file because another program holds it, as Terraform does while it runs.
pub fn is_barred_by_another(error: &io::Error) -> bool {
    const SHARING_VIOLATION: i32 = 32;
    const LOCK_VIOLATION: i32 = 33;
    matches!(error.raw_os_error(), Some(SHARING_VIOLATION | LOCK_VIOLATION))
}

pub fn is_locked_by_another(mut file: &File) -> bool {
    file.read(&mut [0]).is_err_and(|error| is_barred_by_another(&error))
}

pub fn read_at(mut file: &File, buffer: &mut [u8], offset: u64) -> io::Result<()> {
    static POSITION: std::sync::Mutex<()> = std::sync::Mutex::new(());
    let _turn = POSITION.lock();
    file.seek(io::SeekFrom::Start(offset))?;
    file.read_exact(buffer)
}

/// Compares the volume and the file's number on it. Times prove nothing: NTFS hands them on with a name.
pub fn names_file(path: &Path, file: &File) -> io::Result<bool> {
    Ok(Handle::from_path(path)? == Handle::from_file(file.try_clone()?)?)
}

pub fn is_descriptor(_: &Path) -> bool {
    false
}

pub fn size_of_input() -> Option<u64> {
    None
}

pub fn may_write(path: &Path) -> bool {
    fs::metadata(path).is_ok_and(|metadata| !metadata.permissions().readonly())
}

pub fn create_private_folders(path: &Path) -> io::Result<()> {
    fs::create_dir_all(path)
}

pub fn make_private(_: &Path) -> io::Result<()> {
    Ok(())
}

pub fn give_same_owner(_: &File, _: &fs::Metadata) {}

pub fn make_runnable(_: &Path) -> io::Result<()> {
    Err(io::ErrorKind::Unsupported.into())
}

pub fn is_own_folder(path: &Path) -> bool {
    fs::symlink_metadata(path).is_ok_and(|found| found.is_dir())
}

pub fn sync_folder(_: &Path) -> io::Result<()> {
    Ok(())
}

pub const HAS_LINKS: bool = false;

/// Copies, since a symbolic link needs a privilege there.
pub fn link(target: &Path, name: &Path) -> io::Result<()> {
    if !target.is_dir() {
        return fs::copy(target, name).map(drop);
    }
    fs::create_dir(name)?;
    fs::read_dir(target)?
        .try_for_each(|entry| entry.and_then(|entry| link(&entry.path(), &name.join(entry.file_name()))))
}

pub fn shield(_: &mut Command) {}

pub fn waits_for_terminal(_: &Child) -> bool {
    false
}

pub fn kill_shielded(child: &mut Child) {
    let _ = child.kill();
}

pub struct Watchdog;

impl Watchdog {
    pub fn over(_: &Child, _: bool) -> Self {
        Self
    }
}

pub fn suspend() {}

pub(super) fn catch_termination(_: fn(i32)) {}

pub(super) fn is_hang_up(_: i32) -> bool {
    false
}

pub(super) fn end_by(signal: i32) {
    process::exit(128 + signal);
}

pub(super) fn nameless_user() -> String {
    "unknown".to_owned()
}

pub(super) fn host() -> String {
    env::var("COMPUTERNAME").unwrap_or_else(|_| "unknown".to_owned())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_locked_file_is_read_through_its_own_handle_and_refuses_a_second_lock() -> io::Result<()> {
        let folder = tempfile::tempdir()?;
        let path = folder.path().join("state");
        fs::write(&path, "0123456789")?;
        let (first, second, mut part) = (File::open(&path)?, File::open(&path)?, [0; 3]);
        assert_eq!((try_lock(&first)?, try_lock(&second)?), (true, false));
        read_at(&first, &mut part, 4)?;
        assert_eq!(&part, b"456");
        assert!(read_at(&first, &mut part, 8).is_err() && names_file(&path, &first)?);
        assert!(!try_lock(&second)?);
        drop(first);
        assert!(try_lock(&second)?);
        Ok(())
    }

    #[test]
    fn a_file_that_takes_over_a_name_and_its_times_is_another_file() -> io::Result<()> {
        let folder = tempfile::tempdir()?;
        let path = folder.path().join("state");
        // NTFS hands the time of creation on to a file that takes a name within 15 seconds.
        let create = || {
            let times = fs::FileTimes::new().set_modified(std::time::UNIX_EPOCH);
            #[cfg(windows)]
            let times = std::os::windows::fs::FileTimesExt::set_created(times, std::time::UNIX_EPOCH);
            let file = File::create_new(&path)?;
            file.set_times(times).map(|()| file)
        };
        let old = create()?;
        fs::rename(&path, folder.path().join("old"))?;
        let new = create()?;
        assert_eq!((names_file(&path, &old)?, names_file(&path, &new)?), (false, true));
        Ok(())
    }

    #[test]
    fn a_link_is_a_whole_copy_that_leaves_the_original_alone() -> io::Result<()> {
        let folder = tempfile::tempdir()?;
        let [original, copy] = ["original", "copy"].map(|name| folder.path().join(name));
        create_private_folders(&original.join("modules"))?;
        fs::write(original.join("modules/main.tf"), "old")?;
        link(&original, &copy)?;
        assert!(is_own_folder(&copy) && fs::read_to_string(copy.join("modules/main.tf"))? == "old");
        fs::write(copy.join("modules/main.tf"), "new")?;
        assert_eq!(fs::read_to_string(original.join("modules/main.tf"))?, "old");
        Ok(())
    }

    #[test]
    fn a_read_only_file_may_not_be_written() -> io::Result<()> {
        let file = tempfile::NamedTempFile::new()?;
        assert!(may_write(file.path()));
        let mut permissions = file.as_file().metadata()?.permissions();
        permissions.set_readonly(true);
        fs::set_permissions(&file, permissions)?;
        assert!(!may_write(file.path()) && !may_write(&file.path().join("absent")));
        Ok(())
    }
}
