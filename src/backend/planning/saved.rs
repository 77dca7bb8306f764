//! The file that `plan -out` saves: a zip that holds the state which was planned.

use std::fs::File;
use std::io::{Read, Seek};
use std::path::Path;

use regex::bytes::Regex;
use zeroize::Zeroizing;
use zip::ZipArchive;

use super::json::MAKE_A_PLAN;
use crate::problem::{Problem, Result};
use crate::state::SIZE_LIMIT;

/// The fields that are read stand first in a state, before any value.
const HEAD_SIZE: u64 = 1024;
const HEAD: &str = r#"^\s*\{\s*"version":\s*4,\s*"terraform_version":\s*"([\w.+-]*)",\s*"serial":\s*(\d+),\s*"lineage":\s*"([^"\\]*)""#;

#[derive(Default)]
pub struct PlannedFrom {
    pub program_version: Option<String>,
    /// Its lineage and serial. A first plan has none.
    pub state: Option<(String, u64)>,
}

pub fn planned_from(file: &Path) -> Option<(String, u64)> {
    origin(File::open(file).ok()?).ok()?.state
}

pub fn refreshed_state(file: &Path) -> Option<Zeroizing<Vec<u8>>> {
    let (mut archive, mut text) = (ZipArchive::new(File::open(file).ok()?).ok()?, Zeroizing::new(Vec::new()));
    archive.by_name("tfstate").ok()?.take(SIZE_LIMIT).read_to_end(&mut text).ok()?;
    Some(text)
}

pub fn origin(zip: impl Read + Seek) -> Result<PlannedFrom> {
    let mut archive = ZipArchive::new(zip).map_err(|_| {
        Problem::new("the saved plan is truncated or damaged", "copy it again, or run `terraform plan -out=tfplan`")
    })?;
    if archive.index_for_name("tfplan").is_none() {
        return Err(Problem::new("it is a zip file, but not a saved plan", MAKE_A_PLAN));
    }
    let mut head = Zeroizing::new(Vec::new());
    if let Ok(state) = archive.by_name("tfstate") {
        let _ = state.take(HEAD_SIZE).read_to_end(&mut head);
    }
    let Some(fields) = Regex::new(HEAD).ok().and_then(|regex| regex.captures(&head)) else {
        return Ok(PlannedFrom::default());
    };
    let [version, serial, lineage] = fields.extract().1.map(|field| String::from_utf8_lossy(field).into_owned());
    Ok(PlannedFrom {
        program_version: Some(version).filter(|version| !version.is_empty()),
        state: Some(lineage).filter(|lineage| !lineage.is_empty()).zip(serial.parse().ok()),
    })
}
