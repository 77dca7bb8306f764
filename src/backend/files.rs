//! Reading a file within a limit, and saving a private one.

use std::fs::{self, File};
use std::io::{self, ErrorKind, Read, Seek, SeekFrom, Write};
use std::path::{Path, PathBuf};

use rayon::prelude::*;
use tempfile::NamedTempFile;

use super::{lock, memory, platform};
use crate::problem::{Problem, Result};
use crate::{config, state};

const READ_SHARE: usize = 2 << 20;

/// Reads a file, a pipe, or standard input for `-`. The caller names it in the problem.
pub fn read_limited(path: &Path, limit: u64, too_large: fn() -> Problem) -> Result<Vec<u8>> {
    let finish = |mut bytes: Vec<u8>, input: &mut dyn Read| {
        input.take(limit.saturating_add(1) - bytes.len() as u64).read_to_end(&mut bytes).map_err(unreadable)?;
        memory::spare_beside(&bytes);
        if bytes.len() as u64 > limit { Err(too_large()) } else { Ok(bytes) }
    };
    if path == Path::new("-") {
        let is_too_large = platform::size_of_input() > Some(limit);
        return if is_too_large { Err(too_large()) } else { finish(Vec::new(), &mut io::stdin().lock()) };
    }
    let mut file = File::open(path).map_err(unreadable)?;
    let bytes = match file.metadata().map_or(0, |metadata| if metadata.is_file() { metadata.len() } else { 0 }) {
        size if size > limit => Err(too_large()),
        size if size <= READ_SHARE as u64 => finish(Vec::with_capacity(size as usize), &mut file),
        size => read_on_every_core(&file, size).map_err(unreadable).and_then(|bytes| finish(bytes, &mut file)),
    };
    lock::close(file);
    bytes
}

pub fn read_state(path: &Path) -> Result<Vec<u8>> {
    read_limited(path, state::SIZE_LIMIT, state::too_large)
}

/// Leaves the file's position at `size`, in case it has grown since.
fn read_on_every_core(mut file: &File, size: u64) -> io::Result<Vec<u8>> {
    let mut bytes = vec![0; size as usize];
    let shares = bytes.par_chunks_mut(READ_SHARE).enumerate();
    shares.try_for_each(|(index, share)| platform::read_at(file, share, (index * READ_SHARE) as u64))?;
    file.seek(SeekFrom::Start(size))?;
    Ok(bytes)
}

/// The first bytes of a regular file, or none.
pub fn head(path: &Path) -> Vec<u8> {
    let mut bytes = Vec::new();
    if path.is_file()
        && let Ok(file) = File::open(path)
    {
        let _ = (&file).take(16 << 10).read_to_end(&mut bytes);
        lock::close(file);
    }
    bytes
}

pub fn unreadable(error: io::Error) -> Problem {
    if platform::is_barred_by_another(&error) {
        let problem = Problem::new("another program has locked it", "wait for that program, or end it");
        return Problem { is_transient: true, ..problem };
    }
    match error.kind() {
        ErrorKind::NotFound => Problem::new("there is no such file or directory", "check the path"),
        ErrorKind::IsADirectory => Problem::new("it is a directory", "give a file"),
        _ => Problem::new(format!("it cannot be read: {error}"), "check the path and its permissions"),
    }
}

/// Saves a private file, whole or not at all, and never over an existing one.
pub fn write_new(path: &Path, text: &str) -> Result<()> {
    require_file_name(path)?;
    create(path, text.as_bytes()).map_err(|error| unwritable(error).about(path.display()))
}

pub fn require_file_name(path: &Path) -> Result<()> {
    if path == Path::new("-") {
        return Err(Problem::new("`-` is no file, and this is never sent to standard output", "give a file's name"));
    }
    Ok(())
}

/// The same over an existing file, which stays if this fails.
pub fn write_over(path: &Path, text: &str) -> Result<()> {
    replace(path, text.as_bytes()).map_err(|error| unwritable(error).about(path.display()))
}

/// Saves a file that the team shares, whole or not at all. It keeps its permissions, and a link to it stays a link.
pub fn write_shared(path: &Path, bytes: &[u8]) -> Result<()> {
    let write = || {
        let _hold = platform::Hold::begin();
        // This refuses a read-only file, and gives a new one the usual permissions.
        let permissions = File::options().append(true).create(true).open(path)?.metadata()?.permissions();
        let path = canonical(path);
        let file = draft(&path, bytes)?;
        file.as_file().set_permissions(permissions)?;
        file.persist(&path)?;
        platform::sync_folder(folder_of(&path))
    };
    write().map_err(unwritable)
}

pub fn unwritable(error: io::Error) -> Problem {
    match error.kind() {
        ErrorKind::AlreadyExists => Problem::new("it already exists", "choose another name, or remove that file"),
        ErrorKind::NotFound => Problem::new("its folder does not exist", "create the folder, or choose another"),
        _ => Problem::new(format!("it cannot be written: {error}"), "check the folder's permissions and free space"),
    }
}

pub fn create(path: &Path, bytes: &[u8]) -> io::Result<()> {
    let _hold = platform::Hold::begin();
    draft(path, bytes)?.persist_noclobber(path)?;
    platform::sync_folder(folder_of(path))
}

pub fn replace(path: &Path, bytes: &[u8]) -> io::Result<()> {
    let _hold = platform::Hold::begin();
    draft(path, bytes)?.persist(path)?;
    platform::sync_folder(folder_of(path))
}

pub const DRAFT_PREFIX: &str = ".tfmend-";

pub fn draft(path: &Path, bytes: &[u8]) -> io::Result<NamedTempFile> {
    let file = NamedTempFile::with_prefix_in(DRAFT_PREFIX, folder_of(path))?;
    file.as_file().write_all(bytes)?;
    file.as_file().sync_all()?;
    Ok(file)
}

pub fn folder_of(path: &Path) -> &Path {
    path.parent().filter(|parent| !parent.as_os_str().is_empty()).unwrap_or(Path::new("."))
}

pub fn name_of(path: &Path) -> &str {
    path.file_name().and_then(|name| name.to_str()).unwrap_or_default()
}

/// Without symbolic links, where it exists. On Windows it has no `\\?\` in front, which other programs refuse.
pub fn canonical(path: &Path) -> PathBuf {
    dunce::canonicalize(path).or_else(|_| std::path::absolute(path)).unwrap_or_else(|_| path.to_owned())
}

/// A folder's entries in order; none if it cannot be read.
pub fn list(folder: &Path) -> Vec<PathBuf> {
    let mut paths: Vec<_> = fs::read_dir(folder).into_iter().flatten().flatten().map(|entry| entry.path()).collect();
    paths.sort();
    paths
}

/// The real file system, for reading a configuration.
pub struct Disk;

pub fn modified(path: &Path) -> Option<std::time::SystemTime> {
    fs::metadata(path).and_then(|metadata| metadata.modified()).ok()
}

impl config::Files for Disk {
    fn list(&self, dir: &Path) -> Vec<PathBuf> {
        list(dir)
    }

    fn read(&self, file: &Path) -> Option<Vec<u8>> {
        let is_ordinary = fs::metadata(file).is_ok_and(|metadata| metadata.is_file() && metadata.len() <= 64 << 20);
        is_ordinary.then(|| fs::read(file).ok())?
    }
}

/// In order, and a folder's with a slash. Hidden files are listed only after a typed dot.
pub fn paths_starting_with(typed: &str) -> Vec<String> {
    let (folder, start) = typed.split_at(typed.rfind(std::path::is_separator).map_or(0, |at| at + 1));
    let completed = |path: std::path::PathBuf| {
        let name = path.file_name()?.to_str().filter(|name| name.starts_with(start))?;
        let slash = if path.is_dir() { "/" } else { "" };
        (!name.starts_with('.') || !start.is_empty()).then(|| format!("{folder}{name}{slash}"))
    };
    let mut paths: Vec<_> = list(&Path::new(".").join(folder)).into_iter().filter_map(completed).collect();
    paths.sort();
    paths
}
