//! Adding entries to a stack's `.tfmend-allow`.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::inputs::read_allowances;
use super::{Loaded, Session};
use crate::evidence::{ALLOWANCES_FILE, Allowance};
use crate::problem::{Problem, Result};
use crate::{backend, document, state};

impl Session {
    /// With these `ADDRESS@MARK` entries in the stack's file, which is returned too. The same plan is judged again.
    pub fn allowing(&self, entries: &[String]) -> Result<(Self, PathBuf)> {
        let Some(directory) = self.inputs.config.as_deref().or(self.loaded.source.directory()) else {
            return Err(Problem::new(
                format!("this state has no Terraform directory, so there is no place for {ALLOWANCES_FILE}"),
                "open the directory instead, or give the entry with --allow",
            ));
        };
        let path = directory.join(ALLOWANCES_FILE);
        append(&path, entries).map_err(|problem| problem.about(path.display()))?;
        Ok((self.with_allowances(&read_allowances(Some(directory))?), path))
    }

    fn with_allowances(&self, allowances: &Arc<[Allowance]>) -> Self {
        let same = self.loaded.with_inventory(self.loaded.inventory.clone());
        let loaded = Arc::new(Loaded { allowances: Ok(allowances.clone()), ..same });
        let unedited = self.unedited.as_ref().map(|session| Arc::new(session.with_allowances(allowances)));
        Self { unedited, unplanned: self.unplanned.clone(), ..self.rediagnosed(loaded, self.evidence.clone()) }
    }
}

fn append(path: &Path, entries: &[String]) -> Result<()> {
    let mut bytes = Vec::new();
    if path.symlink_metadata().is_ok() {
        bytes = backend::read_limited(path, document::SIZE_LIMIT, document::too_large)?;
    }
    let (text, packaging) = state::decode_text(bytes.clone())?;
    if packaging == state::Packaging::Gzip {
        return Err(Problem::new("it is compressed, so tfmend cannot add to it", "save it as plain text"));
    }
    let mut present = foldhash::HashSet::from_iter(Allowance::parse_file(&text)?.iter().map(ToString::to_string));
    let line_end = if text.contains("\r\n") { "\r\n" } else { "\n" };
    let mut added = String::new();
    for entry in entries {
        let allowance @ Allowance::Marked { .. } = Allowance::parse(entry)? else {
            return Err(Problem::new("an entry without a mark would never lapse", "give it as ADDRESS@MARK"));
        };
        if present.insert(allowance.to_string()) {
            added += &format!("{allowance}{line_end}");
        }
    }
    if added.is_empty() {
        return Ok(());
    }
    if !text.is_empty() && !text.ends_with('\n') {
        added.insert_str(0, line_end);
    }
    match bytes[..] {
        [0xff, 0xfe, ..] => bytes.extend(added.encode_utf16().flat_map(u16::to_le_bytes)),
        [0xfe, 0xff, ..] => bytes.extend(added.encode_utf16().flat_map(u16::to_be_bytes)),
        _ => bytes.extend(added.bytes()),
    }
    backend::write_shared(path, &bytes)
}
