//! Taking a write back: a new, previewed write of the inverse patch, so that later work is kept.

use std::cmp::Reverse;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use foldhash::HashSet;
use rayon::prelude::*;

use super::inputs::read_earlier;
use super::{Inputs, Loaded, Review, Session, shared_edits};
use crate::backend::{self, Access, Entry, Source, WriteStatus};
use crate::problem::{Problem, Result};
use crate::render::{Line, Tone};
use crate::repair::{FileChange, Repairs, StateChange};
use crate::words::date;

pub enum Undo {
    Nothing,
    /// The write made only edits, and other stacks may need them. It has a sentence for each.
    OnlyKeptEdits(Vec<String>),
    /// A write was cut short, and its backup can go back whole with `History::restore`.
    Restore(Box<Entry>),
    Inverse(Box<Entry>, Box<Review>),
}

impl Undo {
    /// For the entry named, or else the newest write that still stands.
    /// The entries in `together` are undone in the same run.
    pub fn prepare(source: &Source, inputs: Arc<Inputs>, wanted: Option<&str>, together: &[String]) -> Result<Self> {
        let history = inputs.history_so_far()?;
        if let Some(entry) = history.interrupted(source) {
            return Ok(Self::Restore(Box::new(entry)));
        }
        let loaded = Loaded::read(source.clone(), &inputs).map_err(|problem| match source.is_half_written() {
            true => Problem {
                next: format!(
                    "this history, {}, has no backup of it. Run `tfmend undo` as the user and with the TFMEND_HOME \
                     that made the write, or restore terraform.tfstate.backup",
                    history.folder().display()
                ),
                ..problem
            },
            false => problem,
        })?;
        let entries = history.entries(source, Some(&loaded.state.lineage))?;
        if let Some(id) = wanted.filter(|id| entries.iter().all(|entry| entry.id != *id)) {
            return Err(Problem::new(format!("this state's history has no entry {id}"), "see `tfmend history`"));
        }
        let session = Session::diagnosed(inputs, loaded, Default::default());
        // A write that was killed can have made its edits, and not changed the state.
        let has_edits = |entry: &Entry| {
            entry
                .files()
                .unwrap_or_default()
                .iter()
                .any(|it| backend::text_of(&it.path).is_ok_and(|text| text == it.after))
        };
        let is_newest = |entry: &Entry| entries.first().is_some_and(|newest| newest.id == entry.id);
        let has_left_traces = |entry: &Entry| {
            matches!(entry.status, WriteStatus::Done | WriteStatus::Pending) || (is_newest(entry) && has_edits(entry))
        };
        let is_wanted =
            |entry: &&Entry| wanted.map_or(entry.undoes.is_none() && !is_undone(&entries, entry), |id| entry.id == id);
        for entry in entries.iter().filter(|entry| has_left_traces(entry)).filter(is_wanted) {
            let (review, kept) = inverse(&session, entry, together).map_err(|problem| Problem {
                what: format!("the write of {} cannot be undone: {}", date(entry.at), problem.what),
                next: format!("take what you need by hand from its backup, {}", entry.backup.display()),
                ..problem
            })?;
            // A write of unknown outcome that left no trace never happened.
            if review.has_work() {
                return Ok(Self::Inverse(Box::new(entry.clone()), Box::new(review)));
            } else if entry.status == WriteStatus::Done {
                return Ok(if kept.is_empty() { Self::Nothing } else { Self::OnlyKeptEdits(kept) });
            }
        }
        Ok(Self::Nothing)
    }
}

impl Review {
    /// Undoes this review's write straight after it was made. Its edits are always taken back, as nothing can rely on
    /// them yet.
    pub(super) fn take_back(&self, entry: &str) -> Result<()> {
        let before = self.session.state();
        let inverse = Repairs::of_patch(self.repairs.patch.inverse(before));
        let review = self.session.reloaded()?.review_of(inverse, Some(before), Some(entry.to_owned()))?;
        let reversed = |it: FileChange| FileChange { before: it.after, after: it.before, ..it };
        let files = self.own_files().into_iter().map(reversed).collect();
        Self { files, removes_repair: true, ..review }.write_with_files().map(drop)
    }
}

/// An undo can be undone in its turn. The entries are newest first, so what undoes one stands before it.
pub(super) fn is_undone(entries: &[Entry], entry: &Entry) -> bool {
    let later = &entries[..entries.iter().position(|other| other.id == entry.id).unwrap_or_default()];
    let undoes_it = |other: &&Entry| other.status == WriteStatus::Done && other.undoes.as_ref() == Some(&entry.id);
    later.iter().filter(undoes_it).any(|undo| !is_undone(later, undo))
}

/// The review that undoes this entry, and a sentence for each edit that must stay.
fn inverse(session: &Session, entry: &Entry, together: &[String]) -> Result<(Review, Vec<String>)> {
    let patch = entry.patch()?;
    let backup = read_earlier(&entry.backup, &session.loaded)?.state;
    if patch.replacement().is_some() && entry.stored_serial.is_some_and(|serial| serial != session.state().serial) {
        return Err(crate::repair::push::changed_since());
    }
    let inverse = patch.inverse(&backup);
    // An address that an apply has filled again holds a new object, even under the same id.
    let is_taken = |change: &&StateChange| matches!(change, StateChange::PutBack { object, .. } if object.find(session.state()).is_some());
    if let Some(change) = inverse.changes.iter().find(is_taken).filter(|_| entry.status == WriteStatus::Done) {
        return Err(Problem::new(format!("{} is in the state again", change.address()), ""));
    }
    let mut repairs = Repairs::of_patch(inverse);
    repairs.cautions.push(match patch.push {
        Some(_) => "After the undo, the state again lacks what the pushed file has. Keep that file, and do not apply.",
        None => "After the undo, what was repaired is wrong again, so run `tfmend guard` before you apply. This does not undo an apply.",
    }.to_owned());
    if let Some(checkout) = entry.other_checkout().filter(|_| entry.files().is_ok_and(|files| !files.is_empty())) {
        let checkout = checkout.display();
        repairs.cautions.push(format!("The edits were made in {checkout}. This undo changes only this checkout."));
    }
    let (files, kept) = shared_edits::taken_back(session, entry, together)?;
    repairs.cautions.extend(kept.clone());
    repairs.cautions.extend(shared_edits::made_by_others(session, entry, together)?);
    let other_readers = session.inputs.readers.of(&files, &session.loaded.source, None).into();
    let removes_repair = makes_repair(&session.inputs.history_so_far()?.all_entries()?, entry);
    let review = session.review_of(repairs, Some(&backup), Some(entry.id.clone()))?;
    Ok((Review { files, other_readers, removes_repair, ..review }, kept))
}

/// Whether it is a repair, or the undo of an undo.
fn makes_repair(entries: &[Entry], entry: &Entry) -> bool {
    let Some(id) = &entry.undoes else { return true };
    entries.iter().find(|other| other.id == *id && other.at < entry.at).is_some_and(|it| !makes_repair(entries, it))
}

pub(super) fn stands(entries: &[Entry], entry: &Entry) -> bool {
    matches!(entry.status, WriteStatus::Done | WriteStatus::Pending)
        && entry.undoes.is_none()
        && !is_undone(entries, entry)
}

/// The source itself or, for a folder with stacks below it, each of their states.
pub fn sources_with_history(spec: &Path, inputs: &Inputs) -> Result<Vec<Source>> {
    let specs = [spec.to_owned()];
    let opened = backend::open_all(&specs, &backend::find_stacks(&specs, &inputs.access), &inputs.access);
    if opened.len() == 1 {
        let sources = opened.into_iter().map(|(_, source)| source).collect::<Result<Vec<_>>>()?;
        return Ok(workspaces_of_one_repair(&specs, &sources[0], inputs).unwrap_or(sources));
    }
    for problem in opened.iter().filter_map(|(_, source)| source.as_ref().err()) {
        inputs.access.notices.tell(&format!("Not looked at: {}.", problem.what));
    }
    Ok(opened.into_iter().filter_map(|(_, source)| source.ok()).collect())
}

/// The stack's workspaces, if one repair has written several of them and the operator has not named one.
fn workspaces_of_one_repair(specs: &[PathBuf], selected: &Source, inputs: &Inputs) -> Option<Vec<Source>> {
    let history = inputs.history().ok().filter(|_| inputs.access.workspace.is_none())?.read_now().ok()?;
    let own = history.entries(selected, None).ok()?;
    let repairs: HashSet<_> = own.iter().filter_map(|entry| entry.repair.as_ref()).collect();
    let is_of_other = |entry: &Entry| {
        entry.repair.as_ref().is_some_and(|it| repairs.contains(it)) && own.iter().all(|it| it.id != entry.id)
    };
    history.all_entries().ok()?.iter().find(|entry| is_of_other(entry))?;
    let access = Access { all_workspaces: true, ..inputs.access.clone() };
    let all = Vec::from_iter(backend::open_all(specs, specs, &access).into_iter().filter_map(|(_, it)| it.ok()));
    let has_part = |source: &Source| history.entries(source, None).is_ok_and(|it| it.iter().any(is_of_other));
    all.iter().any(has_part).then_some(all)
}

/// Each state's entries, with its source. The lineage adds what other checkouts wrote.
pub fn entries_by_source<'a>(sources: &'a [Source], inputs: &Inputs) -> Result<Vec<(&'a Source, Vec<Entry>)>> {
    let history = inputs.history()?.read_now()?;
    let own = |source: &'a Source| {
        let lineage = source.read_state().ok().map(|state| state.lineage);
        Ok((source, history.entries(source, lineage.as_deref())?))
    };
    sources.par_iter().map(own).collect()
}

/// The standing writes of the repair that the entry named belongs to, or else of the newest. Newest first.
pub fn writes_of_repair<'a>(
    sources: &'a [Source],
    inputs: &Inputs,
    wanted: Option<&str>,
) -> Result<Vec<(&'a Source, Entry)>> {
    let mut writes = Vec::new();
    for (source, entries) in entries_by_source(sources, inputs)? {
        writes.extend(entries.iter().filter(|entry| stands(&entries, entry)).map(|entry| (source, entry.clone())));
    }
    writes.sort_by_key(|(_, entry)| Reverse(entry.at));
    let Some((_, chosen)) = writes.iter().find(|(_, entry)| wanted.is_none_or(|id| entry.id == id)).cloned() else {
        let unknown = |id| Problem::new(format!("no write with the entry {id} stands here"), "see `tfmend history`");
        return wanted.map_or(Ok(Vec::new()), |id| Err(unknown(id)));
    };
    writes.retain(|(_, entry)| entry.id == chosen.id || (entry.repair.is_some() && entry.repair == chosen.repair));
    Ok(writes)
}

/// When, who, what, and where its backup is.
pub fn describe_entry(entry: &Entry) -> Vec<Line> {
    let (tone, status) = match entry.status {
        WriteStatus::Done if entry.undoes.is_some() => (Tone::Good, "undo"),
        WriteStatus::Done => (Tone::Good, "written"),
        WriteStatus::Pending => (Tone::Warning, "interrupted, or under way"),
        WriteStatus::Failed => (Tone::Muted, "failed; the state was not touched"),
        WriteStatus::Restored => (Tone::Muted, "interrupted, and restored"),
    };
    let head =
        Line::new(Tone::Heading, date(entry.at)).with(Tone::Plain, format!("  {}  ", entry.who)).with(tone, status);
    let mut lines = vec![head];
    lines.extend(entry.summary.iter().map(|change| Line::plain(change).indented(2)));
    lines.push(Line::new(Tone::Muted, format!("entry {}, from serial {}", entry.id, entry.serial)).indented(2));
    lines.push(Line::new(Tone::Muted, format!("backup {}", entry.backup.display())).indented(2));
    lines
}
