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
        if !same_bytes(&buffer[..block.len()], block) {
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
        if !old.get(at..at + block.len()).is_some_and(|present| same_bytes(present, block)) {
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

/// `==` calls the C library, and that of the static build compares one byte at a time. Arrays are compared inline.
fn same_bytes(one: &[u8], other: &[u8]) -> bool {
    let ((one_parts, one_rest), (other_parts, other_rest)) = (one.as_chunks::<32>(), other.as_chunks::<32>());
    one.len() == other.len() && one_rest == other_rest && one_parts.iter().zip(other_parts).all(|(a, b)| a == b)
}

#[cfg(test)]
mod tests {
    use super::same_bytes;

    #[test]
    fn a_difference_is_seen_at_every_place_and_in_the_length() {
        let bytes = [7; 100];
        assert!(same_bytes(&bytes, &[7; 100]));
        for at in 0..bytes.len() {
            let mut changed = bytes;
            changed[at] = 8;
            assert!(!same_bytes(&bytes, &changed) && !same_bytes(&bytes, &bytes[..at]));
        }
    }
}
