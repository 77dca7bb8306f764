//! From stored bytes to text.

use std::io::{self, Read};

use flate2::read::MultiGzDecoder;

use super::{GIVE_THE_STATE, Packaging};
use crate::problem::{Problem, Result};

/// The largest state that is read, before and after decompression.
pub const SIZE_LIMIT: u64 = 1 << 30;

pub fn too_large() -> Problem {
    Problem::new(
        "it is larger than the limit of 1 GiB for a state",
        "check that this is the state; split one that large with `terraform state mv`",
    )
}

pub fn text(bytes: Vec<u8>) -> Result<(String, Packaging)> {
    let (bytes, packaging) = match bytes.as_slice() {
        [0x1f, 0x8b, ..] => (gunzip(&bytes)?, Packaging::Gzip),
        [b'P', b'K', 3, 4, ..] => {
            return Err(Problem::new("it is a zip file, such as a saved plan", GIVE_THE_STATE));
        }
        _ => (bytes, Packaging::Plain),
    };
    let not_text = || {
        Problem::new(
            "it is not UTF-8 text, nor UTF-16 with a byte-order mark",
            "give the Terraform directory, or save the output of `terraform state pull` as UTF-8",
        )
    };
    if encoding_rs::Encoding::for_bom(&bytes).is_none() {
        return Ok((String::from_utf8(bytes).map_err(|_| not_text())?, packaging));
    }
    match encoding_rs::UTF_8.decode(&bytes) {
        (_, _, true) => Err(not_text()),
        (text, ..) => Ok((text.into_owned(), Packaging::ByteOrderMark)),
    }
}

fn gunzip(packed: &[u8]) -> Result<Vec<u8>> {
    let damaged = |error| Problem::new(format!("it is a damaged gzip file: {error}"), "download it again");
    // Measured first, so that a file which expands past the limit takes no memory.
    let size = io::copy(&mut MultiGzDecoder::new(packed).take(SIZE_LIMIT + 1), &mut io::sink()).map_err(damaged)?;
    if size > SIZE_LIMIT {
        return Err(too_large().about("once decompressed"));
    }
    let mut bytes = Vec::with_capacity(size as usize);
    MultiGzDecoder::new(packed).read_to_end(&mut bytes).map_err(damaged)?;
    Ok(bytes)
}
