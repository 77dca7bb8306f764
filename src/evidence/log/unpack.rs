//! From a stored log to its text. What cannot be read is refused, as it would otherwise seem to hold no error.

use std::borrow::Cow;
use std::io::{self, Cursor, Read};

use flate2::read::MultiGzDecoder;
use memchr::memmem;
use zip::ZipArchive;

use crate::problem::{Problem, Result};

pub const SIZE_LIMIT: u64 = 512 << 20;

pub fn too_large() -> Problem {
    Problem::new(
        format!("the log is larger than {} MiB", SIZE_LIMIT >> 20),
        "give only its end, where the errors are: tail -n 5000 FILE | tfmend scan --log -",
    )
}

pub fn text(bytes: &[u8]) -> Result<Cow<'_, str>> {
    match bytes {
        [0x1f, 0x8b, ..] => Ok(decoded(&expanded(MultiGzDecoder::new(bytes), SIZE_LIMIT)?)?.into_owned().into()),
        [b'P', b'K', 3, 4, ..] => unzipped(bytes).map(Cow::Owned),
        _ => decoded(bytes),
    }
}

/// A pipeline's archive has a file for each job or step.
fn unzipped(bytes: &[u8]) -> Result<String> {
    let (mut archive, mut text) =
        (ZipArchive::new(Cursor::new(bytes)).map_err(|it| damaged(it.into()))?, String::new());
    if archive.index_for_name("tfplan").is_some() {
        return Err(Problem::new("it is a saved plan, and no log", "give it with --plan"));
    }
    for index in 0..archive.len() {
        let file = archive.by_index(index).map_err(|it| damaged(it.into()))?;
        let name = String::from_utf8_lossy(file.name_raw()).into_owned();
        // macOS keeps each file's attributes in such an entry.
        if name.starts_with("__MACOSX/") || name.ends_with(".DS_Store") {
            continue;
        }
        let bytes = expanded(file, SIZE_LIMIT.saturating_sub(text.len() as u64))?;
        text += &decoded(&bytes).map_err(|problem| problem.about(format!("its entry {name}")))?;
        text += "\n";
    }
    Ok(text)
}

fn expanded(packed: impl Read, limit: u64) -> Result<Vec<u8>> {
    let mut bytes = Vec::new();
    packed.take(limit + 1).read_to_end(&mut bytes).map_err(damaged)?;
    if bytes.len() as u64 > limit { Err(too_large()) } else { Ok(bytes) }
}

fn damaged(error: io::Error) -> Problem {
    Problem::new(
        format!("it is compressed, and cannot be unpacked: {error}"),
        "download it again, or unpack it yourself",
    )
}

fn decoded(bytes: &[u8]) -> Result<Cow<'_, str>> {
    // A byte-order mark overrules the encoding, which covers PowerShell's UTF-16.
    let (text, encoding, _) = encoding_rs::UTF_8.decode(bytes);
    let unread: &[u8] = if encoding == encoding_rs::UTF_8 { b"r\0r\0o\0r" } else { b"Error" };
    if memmem::find(bytes, unread).is_some() {
        let what = "it is UTF-16 without a byte-order mark, or it mixes UTF-16 and UTF-8";
        return Err(Problem::new(what, "save the log of one run as UTF-8"));
    }
    let head = || text.chars().take(4096);
    if head().filter(|letter| matches!(letter, '\0' | '\u{fffd}')).count() * 5 > head().count() {
        return Err(Problem::new("it is not text in UTF-8, nor a gzip or zip file", "unpack it, or save it as UTF-8"));
    }
    Ok(text)
}
