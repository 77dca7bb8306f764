//! A repair as it is previewed, and carrying it out.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use jiff::Timestamp;

use super::Session;
use crate::backend::{self, OtherReader, Receipt, WriteStatus};
use crate::problem::{Problem, Result};
use crate::render::export::{Export, ExportFormat};
use crate::render::file_diff::{FileDiff, relative};
use crate::render::record::WriteAccount;
use crate::render::{Line, Tone, diff};
use crate::repair::{FileChange, ObjectAddress, Preview, Repairs, SnapshotId, Staging, StateChange};
use crate::state::{self, State};
use crate::words::{ago, count};

#[derive(Clone)]
pub struct Review {
    pub session: Session,
    pub repairs: Repairs,
    /// `None` where the state does not change.
    pub preview: Option<Preview>,
    /// The changes to the configuration that are written with it.
    pub files: Vec<FileChange>,
    /// The other stacks and workspaces that read one of those files.
    pub other_readers: Arc<[OtherReader]>,
    /// The history entry that this takes back.
    pub undoes: Option<String>,
    /// It undoes a repair, and not an undo.
    pub(super) removes_repair: bool,
}

#[derive(Clone, Debug)]
pub struct Written {
    /// What happened, and where the backup is.
    pub lines: Vec<Line>,
    /// The command that takes it back.
    pub undo: Option<String>,
    /// Its id in the history. A new file has none.
    pub entry: Option<String>,
}

impl Written {
    pub fn with_way_back(&self) -> Vec<Line> {
        let undo = self.undo.iter().map(|command| Line::plain("To undo it: ").with(Tone::Command, command));
        self.lines.iter().cloned().chain(undo).collect()
    }
}

impl Session {
    pub fn review(&self, staging: &Staging) -> Result<Review> {
        let repairs = Repairs::staged(self.case(), &self.diagnosis, staging, self.loaded.source.workspace())?;
        self.review_of_new(repairs)
    }

    /// For all but an undo.
    pub(super) fn review_of_new(&self, repairs: Repairs) -> Result<Review> {
        self.require_push_first(&repairs.patch)?;
        let snapshot = self.snapshot_for(&repairs.patch);
        self.review_of(repairs, snapshot, None)
    }

    pub(super) fn review_of(
        &self,
        repairs: Repairs,
        snapshot: Option<&State>,
        undoes: Option<String>,
    ) -> Result<Review> {
        let before = &self.loaded.state;
        if before.format == state::Format::Rendering {
            self.loaded.source.writable(before)?;
        }
        let preview = repairs
            .patch
            .apply(before, snapshot)?
            .map(|after| preview(before, Arc::new(after), &repairs, undoes.clone()));
        let (session, files, other_readers) = (self.clone(), Vec::new(), Arc::default());
        Ok(Review { session, repairs, preview, files, other_readers, undoes, removes_repair: false }
            .with_edits_of(self.clone()))
    }
}

#[allow(clippy::expect_used, reason = "a write whose patch is not recorded could not be undone")]
fn preview(before: &Arc<State>, after: Arc<State>, repairs: &Repairs, undoes: Option<String>) -> Preview {
    Preview {
        before: before.clone(),
        after,
        files: Vec::new(),
        summary: repairs.patch.summary(),
        patch: serde_json::to_value(&repairs.patch).expect("a patch has only text as keys"),
        undoes,
        edits_come_last: false,
    }
}

pub fn here() -> PathBuf {
    backend::canonical(Path::new("."))
}

impl Review {
    /// The same changes to the state, with this session's edits.
    pub(super) fn with_edits_of(self, session: Session) -> Self {
        let review = Self { files: session.edits().to_vec(), session, ..self };
        let Session { inputs, loaded, .. } = &review.session;
        let other_readers = inputs.readers.of(&review.edited_files(), &loaded.source, inputs.config.as_deref()).into();
        Self { other_readers, ..review }
    }

    /// The changed files, without those that only another stack's repair changes.
    pub fn own_files(&self) -> Vec<FileChange> {
        let inherited = self.session.loaded.source.inherited_edits();
        let beyond_inherited = |change: &FileChange| match inherited.iter().find(|other| other.path == change.path) {
            Some(other) if other == change => None,
            Some(other) => Some(FileChange { before: other.after.clone(), ..change.clone() }),
            None => Some(change.clone()),
        };
        self.files.iter().filter_map(beyond_inherited).collect()
    }

    /// The changed files, each compared with its text on disk. This list decides which other stacks must be planned.
    pub fn edited_files(&self) -> Vec<FileChange> {
        let inherited = self.session.loaded.source.inherited_edits();
        self.files.iter().filter(|change| !inherited.contains(change)).cloned().collect()
    }

    pub fn diff(&self) -> Vec<diff::DiffRow> {
        diff::rows(&self.repairs)
    }

    pub fn file_diff(&self) -> FileDiff {
        FileDiff::of(&self.own_files(), &self.session.inputs.here())
    }

    pub fn is_empty(&self) -> bool {
        self.repairs.is_empty() && self.files.is_empty()
    }

    /// Whether a write would change the state or a file.
    pub fn has_work(&self) -> bool {
        self.preview.is_some() || !self.repairs.imports.is_empty() || !self.files.is_empty()
    }

    /// Whether this review has anything to write, apart from the edits of another stack's repair.
    pub fn has_own_work(&self) -> bool {
        self.preview.is_some() || !self.repairs.imports.is_empty() || !self.own_files().is_empty()
    }

    /// A warning, where an export cannot hold all of the repairs.
    pub fn left_out_of(&self, format: ExportFormat) -> Option<Line> {
        if format == ExportFormat::Diff {
            return FileDiff::to_apply(&self.own_files(), &self.session.inputs.here()).advice();
        }
        let commands = self.repairs.imports.len() + self.repairs.recover.len() + self.repairs.refills.len();
        let text = format!(
            "A patch file holds no import or recovery, so it lacks {}. Use --emit sh.",
            count(commands, "command")
        );
        (format == ExportFormat::Patch && commands > 0).then(|| Line::new(Tone::Warning, text))
    }

    /// A warning for a write of this review as it is. Only a rehearsal turns imports into changes of the state.
    pub fn imports_left_out(&self) -> Option<Line> {
        let instances = count(self.repairs.imports.len(), "instance");
        let text =
            format!("! A write leaves out {instances} that only an import can rebuild: run the exported script.");
        (!self.repairs.imports.is_empty()).then(|| Line::new(Tone::Warning, text))
    }

    /// The patch has changes, and each is in the state already.
    pub fn is_already_applied(&self) -> bool {
        self.preview.is_none() && self.files.is_empty() && !self.repairs.patch.is_empty()
    }

    /// What to weigh before a yes: the cautions, then the evidence's age, what is assumed, and the backup.
    pub fn checks(&self) -> Vec<Line> {
        self.checks_among(false)
    }

    /// The checks to show. With `has_others`, the line about the serial is left out, as it would repeat for each stack.
    pub fn checks_among(&self, has_others: bool) -> Vec<Line> {
        let session = &self.session;
        let dangers = self.repairs.dangers.iter().map(|text| (Tone::Danger, text));
        let warnings = dangers.chain(self.repairs.cautions.iter().map(|text| (Tone::Warning, text)));
        let mut lines: Vec<_> = warnings.map(|(tone, text)| Line::new(tone, format!("! {text}"))).collect();
        lines.extend(self.reach());
        for statement in &session.evidence.statements {
            lines.push(Line::new(Tone::Warning, format!("! You told tfmend that {statement}")));
        }
        lines.extend(self.imports_left_out().filter(|_| !session.invocation.can_plan));
        if self.preview.is_none() && self.files.is_empty() && (!self.has_work() || !session.invocation.can_plan) {
            return lines;
        }
        let is_undo = self.undoes.is_some();
        lines.extend(match session.evidence.checked() {
            Some((at, _)) => Some(Line::plain(format!("- The cloud was checked {}.", ago(at, Timestamp::now())))),
            None => (!is_undo && session.diagnosis.unchecked > 0)
                .then(|| Line::new(Tone::Warning, "! The cloud was not checked.")),
        });
        if session.loaded.source.writable(session.state()).is_ok() {
            let copy = if session.loaded.source.is_copy() { " This file is a copy: no backend changes." } else { "" };
            let serial = session.state().serial;
            lines.push(Line::plain(match has_others {
                true => "- tfmend writes all of these stacks or none, and only if no state has changed.".to_owned(),
                false => format!("- tfmend writes only if the state is still at serial {serial}.{copy}"),
            }));
            lines.extend(session.inputs.history().ok().map(|history| {
                Line::plain(format!("- tfmend first saves a private backup in {}", history.folder().display()))
            }));
        }
        lines
    }

    pub(super) fn export(&self, format: ExportFormat) -> String {
        // A script runs in another directory. A version from the backend is no file, and keeps its label.
        let label = match (&self.repairs.patch.push, &self.session.loaded.unsaved) {
            (Some(_), Some(unsaved)) => Some(&*unsaved.file),
            _ => self
                .session
                .evidence
                .previous
                .as_ref()
                .map(|it| Path::new(&it.label))
                .filter(|it| *it != Path::new("-")),
        };
        let snapshot = label.map(backend::canonical);
        let export = Export {
            scanned: &self.session.scanned(),
            unedited: self
                .session
                .unedited
                .as_ref()
                .filter(|_| !self.session.edits().is_empty())
                .map(|session| &*session.diagnosis),
            repairs: &self.repairs,
            handover: &|| self.handover(),
            edits: &FileDiff::to_apply(&self.own_files(), &self.session.inputs.here()),
            after: self.preview.as_ref().map(|preview| &*preview.after),
            snapshot: snapshot.as_ref().and_then(|path| path.to_str()),
        };
        export.text(format)
    }

    /// Why this cannot be written back, if so.
    pub fn writable(&self) -> Result<Preview> {
        let state = &self.session.loaded.state;
        let mut preview = match &self.preview {
            None if !self.files.is_empty() => preview(state, state.clone(), &self.repairs, self.undoes.clone()),
            _ => self.patched()?.clone(),
        };
        self.session.loaded.source.writable(state)?;
        backend::require_writable(&self.files)?;
        let is_left_out = |change: &&FileChange| self.undoes.is_none() && backend::is_left_out(&change.path);
        if let Some(change) = self.files.iter().find(is_left_out) {
            return Err(Problem::new(
                "git ignores this file, so a pipeline would get the repaired state without its edit",
                "make the edit by hand, also where the pipeline takes it from. Then run this again",
            )
            .about(relative(&change.path, &self.session.inputs.here()).display()));
        }
        preview.summary.extend(self.files.iter().map(|change| format!("edit {}", change.path.display())));
        Ok(Preview { files: self.files.clone(), edits_come_last: self.removes_repair, ..preview })
    }

    fn patched(&self) -> Result<&Preview> {
        self.preview.as_ref().ok_or_else(|| match self.repairs.imports.is_empty() {
            true => Problem::new("these repairs do not change the state", "run the commands that are shown"),
            false => Problem::new(
                "without an earlier snapshot or a plan, only `terraform import` can put an instance back",
                "export the script with --emit sh, or add --previous FILE",
            ),
        })
    }

    pub(super) fn write(&self, account: Option<WriteAccount>) -> Result<Written> {
        let own = self.own_files();
        let inherited = self.files.iter().filter(|change| own.iter().all(|other| other.path != change.path));
        for FileChange { path, after, .. } in inherited {
            if backend::text_of(path)? != *after {
                let what = "this repair was planned with an edit that the file does not have";
                return Err(Problem::new(what, "run the command again")
                    .about(relative(path, &self.session.inputs.here()).display()));
            }
        }
        Self { files: own, ..self.clone() }.write_with_account(account)
    }

    /// Writes without recording causes, which an undo does not have.
    pub(super) fn write_with_files(&self) -> Result<Written> {
        self.write_with_account(None)
    }

    fn write_with_account(&self, account: Option<WriteAccount>) -> Result<Written> {
        let (session, preview) = (&self.session, self.writable()?);
        let source = &session.loaded.source;
        let serial_of =
            |reader: &OtherReader| reader.source.as_ref().ok()?.read_state().ok().map(|it| (it.lineage, it.serial));
        let history = session.inputs.history()?.with_readers(self.other_readers.iter().filter_map(serial_of).collect());
        let history = history.with_account(account);
        let stale_copy = self.stale_copy_warning();
        let Receipt { entry, backup, serial, warning } = backend::write(source, &history, preview.clone().approve())?;
        let as_undo = if preview.undoes.is_some() { " as an undo" } else { "" };
        let changes = count(preview.summary.len() - self.files.len(), "change");
        let written = preview.changes_state().then(|| format!("Written{as_undo}: {changes}, now at serial {serial}."));
        let edited = self.files.iter().map(|change| {
            format!("Edited{as_undo}: {}", relative(&change.path, &self.session.inputs.here()).display())
        });
        let mut lines: Vec<_> = written.into_iter().chain(edited).map(|text| Line::new(Tone::Good, text)).collect();
        lines.extend(
            (!self.files.is_empty())
                .then(|| Line::new(Tone::Warning, "Commit the edits before a pipeline or a colleague applies.")),
        );
        lines.push(Line::plain(format!("Backup, which holds secrets: {}", backup.display())));
        lines.extend(
            warning
                .or(source.push_hint(session.state()).filter(|_| preview.changes_state()))
                .map(|text| Line::new(Tone::Warning, text)),
        );
        lines.extend(stale_copy.into_iter().chain(self.move_pushed_file()));
        let undo = preview.undoes.is_none().then(|| session.invocation.undo());
        Ok(Written { lines, undo, entry: Some(entry) })
    }

    /// Writes the patched state to a new, private file.
    pub(super) fn write_copy(&self, path: &Path) -> Result<Written> {
        let session = &self.session;
        if session.state().format != state::Format::Current {
            session.loaded.source.writable(session.state())?;
        }
        if !self.files.is_empty() {
            return Err(Problem::new("this repair needs its edits, and a copy of the state has none", "write it"));
        }
        backend::write_new_state(&session.inputs.access, path, self.patched()?.after.text())?;
        let written =
            format!("Written to {}. It is a state, so it holds secrets, and only you can read it.", path.display());
        let push = Line::plain("The source is unchanged. To store the new file, run this in the Terraform directory: ")
            .with(Tone::Command, session.loaded.source.push_command(session.state(), path));
        Ok(Written {
            lines: [Line::new(Tone::Good, written), push].into_iter().chain(self.stale_copy_warning()).collect(),
            undo: None,
            entry: None,
        })
    }

    /// Each write raises a copy's serial, and a push takes a higher serial for the later work.
    fn stale_copy_warning(&self) -> Option<Line> {
        let (source, state) = (&self.session.loaded.source, self.session.state());
        let entries = self.session.inputs.history().ok().filter(|_| source.is_copy())?.entries(source, None).ok()?;
        let own = entries.iter().filter(|entry| entry.status == WriteStatus::Done && entry.lineage == state.lineage);
        let first = own
            .fold(state.serial, |serial, it| if it.serial.checked_add(1) == Some(serial) { it.serial } else { serial });
        let text = format!(
            "This copy was written before, so a push could overwrite a colleague's apply unnoticed. Push only if \
             `state pull` still shows serial {first}."
        );
        (first != state.serial).then(|| Line::new(Tone::Danger, text))
    }

    /// With each import as a put-back from `imported`: the state in which a rehearsal's plan made those imports.
    pub(super) fn with_imported(&self, imported: &State) -> Result<Self> {
        let before = &self.session.loaded.state;
        let missing = || Problem::new("the plan did not import every instance", "export the script with --emit sh");
        let instances: Option<Vec<_>> =
            self.repairs.imports.iter().map(|(address, _)| imported.find(address)).collect();
        let instances = instances.filter(|instances| !instances.is_empty()).ok_or_else(missing)?;
        let patched = self.preview.as_ref().map_or(before, |preview| &preview.after);
        let after = patched.with_copies(imported, &instances)?.edited(&[], before.serial.saturating_add(1))?;
        let mut repairs = Repairs { imports: Vec::new(), ..self.repairs.clone() };
        let snapshot = SnapshotId::of(before);
        repairs.patch.changes.extend(instances.into_iter().map(|instance| StateChange::PutBack {
            object: ObjectAddress::of(imported, instance),
            snapshot: snapshot.clone(),
            attributes: Vec::new(),
        }));
        Ok(Self { preview: Some(preview(before, Arc::new(after), &repairs, None)), repairs, ..self.clone() })
    }
}
