//! Overwriting a locked file so that a kill leaves the old text, the new text, or a marked file.
//!
//! Renaming a new file over it would be simpler, but an apply that waits for the lock would then write to the old one.

use std::fs::File;
use std::io::{self, Read, Seek, SeekFrom, Write};

/// No JSON begins with it, so Terraform refuses a file that is half written.
pub const MARK: u8 = b'!';

const BLOCK: usize = 256 << 10;

/// Whether the file holds exactly these bytes.
pub fn holds(mut file: &File, expected: &[u8]) -> io::Result<bool> {
    if file.metadata()?.len() != expected.len() as u64 {
        return Ok(false);
    }
    file.rewind()?;
    let mut buffer = vec![0; BLOCK];
    for block in expected.chunks(BLOCK) {
        file.read_exact(&mut buffer[..block.len()])?;
        if buffer[..block.len()] != *block {
            return Ok(false);
        }
    }
    Ok(true)
}

pub fn contents(mut file: &File) -> io::Result<Vec<u8>> {
    let mut bytes = Vec::new();
    file.rewind()?;
    file.read_to_end(&mut bytes)?;
    Ok(bytes)
}

/// Claims room with spaces, which JSON ignores, so that a full disk shows before anything is overwritten.
pub fn reserve(file: &File, length: usize) -> io::Result<()> {
    let present = file.metadata()?.len() as usize;
    if length <= present {
        return Ok(());
    }
    put(file, present, &vec![b' '; length - present]).and_then(|()| file.sync_data()).inspect_err(|_| {
        let _ = file.set_len(present as u64);
    })
}

/// Writes `new` into the reserved room, and reads it back. Blocks that equal `old`, the present text, are skipped.
pub fn overwrite(file: &File, old: &[u8], new: &[u8]) -> io::Result<()> {
    let (first, rest) = new.split_first().ok_or(io::ErrorKind::InvalidInput)?;
    let surplus = (file.metadata()?.len() as usize).saturating_sub(new.len());
    put(file, 0, &[MARK])?;
    file.sync_data()?;
    for (at, block) in (1..).step_by(BLOCK).zip(rest.chunks(BLOCK)) {
        if old.get(at..at + block.len()) != Some(block) {
            put(file, at, block)?;
        }
    }
    // Blanked while the mark stands: the old tail must never follow the new text in an unmarked file.
    put(file, new.len(), &vec![b' '; surplus])?;
    file.sync_data()?;
    put(file, 0, &[*first])?;
    file.sync_data()?;
    if surplus > 0 {
        file.set_len(new.len() as u64)?;
        file.sync_data()?;
    }
    if holds(file, new)? { Ok(()) } else { Err(io::Error::other("it reads back differently")) }
}

fn put(mut file: &File, at: usize, bytes: &[u8]) -> io::Result<()> {
    file.seek(SeekFrom::Start(at as u64))?;
    file.write_all(bytes)
}
