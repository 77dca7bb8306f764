//! Gathering an incident's record from the history and from a scan.

use std::path::{Path, PathBuf};

use jiff::Timestamp;

use super::undo::is_undone;
use super::{Inputs, MultiStateScan, here, sources_with_history};
use crate::backend::{Entry, WriteStatus};
use crate::problem::Result;
use crate::render::file_diff::{FileDiff, relative};
use crate::render::record::{IncidentRecord, RecordedWrite, WriteStanding};

/// `scan` is of `specs`. The writes to a state that it could not read are told too.
pub fn incident_record<'a>(
    specs: &[PathBuf],
    inputs: &Inputs,
    scan: &'a Result<&MultiStateScan>,
    since: Option<Timestamp>,
) -> Result<IncidentRecord<'a>> {
    let read = scan.iter().flat_map(|scan| &scan.sessions);
    let mut sources = Vec::from_iter(read.map(|it| (it.loaded.source.clone(), Some(&*it.state().lineage))));
    if !scan.as_ref().is_ok_and(|scan| scan.unreadable.is_empty()) {
        let opened = specs.iter().filter_map(|spec| sources_with_history(spec, inputs).ok());
        sources.extend(opened.flatten().map(|source| (source, None)));
    }
    let (history, mut writes) = (inputs.history()?.read_now()?, Vec::<RecordedWrite>::new());
    for (source, lineage) in sources {
        let entries = history.entries(&source, lineage)?;
        for entry in entries.iter().filter(|entry| since.is_none_or(|since| entry.at >= since)) {
            if writes.iter().all(|write| write.entry != entry.id) {
                writes.push(recorded_write(source.name(), entry, &entries));
            }
        }
    }
    writes.sort_by_key(|write| write.at);
    let scan = scan.as_ref().map(|scan| scan.report()).map_err(|it| format!("{}. Next: {}.", it.what, it.next));
    Ok(IncidentRecord { at: Timestamp::now(), since, writes, scan })
}

fn recorded_write(stack: String, entry: &Entry, entries: &[Entry]) -> RecordedWrite {
    let standing = match entry.status {
        WriteStatus::Failed => WriteStanding::Failed,
        WriteStatus::Restored => WriteStanding::Restored,
        _ if is_undone(entries, entry) => WriteStanding::Undone,
        WriteStatus::Pending => WriteStanding::Unknown,
        WriteStatus::Done => WriteStanding::Stands,
    };
    let here = here();
    let edited = entry.summary.iter().filter_map(|line| line.strip_prefix("edit "));
    RecordedWrite {
        entry: entry.id.clone(),
        stack,
        at: entry.at,
        who: entry.who.clone(),
        standing,
        undoes: entry.undoes.clone(),
        serial: entry.serial,
        stored_serial: entry.stored_serial,
        changes: entry.summary.iter().filter(|line| !line.starts_with("edit ")).cloned().collect(),
        edited_files: edited.map(|path| relative(Path::new(path), &here).display().to_string()).collect(),
        edits: entry.files().ok().filter(|files| !files.is_empty()).map(|files| FileDiff::of(&files, &here)),
        account: entry.account.clone(),
    }
}
