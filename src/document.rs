//! Reading the JSON files that tfmend itself wrote, each of which states its format's version.

use serde::de::DeserializeOwned;

use crate::problem::{Problem, Result};

pub const SIZE_LIMIT: u64 = 256 << 20;

pub fn too_large() -> Problem {
    Problem::new("it is larger than the limit of 256 MiB", "check that this is the file that tfmend wrote")
}

/// serde's own messages quote the input, which may be a state given by mistake, so only the place is told.
pub fn parse<T: DeserializeOwned>(bytes: &[u8], what: &str, newest: u64, remedy: &str) -> Result<T> {
    #[derive(serde::Deserialize)]
    struct Head {
        format_version: u64,
    }
    let (text, ..) = encoding_rs::UTF_8.decode(bytes);
    let malformed = |error: serde_json::Error| {
        Problem::new(format!("it is not {what}: see line {}, column {}", error.line(), error.column()), remedy)
    };
    let version = serde_json::from_str::<Head>(&text).map_err(malformed)?.format_version;
    if !(1..=newest).contains(&version) {
        return Err(Problem::new(
            format!("it is {what} of the unknown format {version}"),
            "use the tfmend that wrote it",
        ));
    }
    serde_json::from_str(&text).map_err(malformed)
}
