//! Making a patch file from a repair, and a repair from a patch file.

use std::collections::BTreeSet;
use std::path::Path;

use super::inputs::read;
use super::{Inputs, Review, Session};
use crate::backend;
use crate::diagnosis::Diagnosis;
use crate::document;
use crate::problem::{Problem, Result};
use crate::render::file_diff::FileDiff;
use crate::repair::{Handover, Repairs, StackPatch};
use crate::stores::MASK;

impl Inputs {
    /// Its edits are worked out again, so the evidence that they came from is gathered again too.
    pub fn read_patch_file(&mut self, path: &Path) -> Result<Handover> {
        let handover = read(path, document::SIZE_LIMIT, document::too_large, |bytes| Handover::parse(&bytes))?;
        self.live |= handover.adoptions().next().is_some() && self.saved.is_none();
        if handover.has_edits() {
            self.live |= handover.live && self.saved.is_none();
            self.moves.extend(handover.moves.iter().filter(|it| !self.moves.contains(it)).cloned().collect::<Vec<_>>());
        }
        Ok(handover)
    }
}

impl Session {
    pub fn own_part<'a>(&self, handover: &'a Handover) -> Option<&'a StackPatch> {
        handover.stacks.iter().find(|part| part.is_for(&self.state().lineage, self.loaded.source.workspace()))
    }

    /// Just what a patch file has for this state.
    pub fn review_part(&self, part: &StackPatch) -> Result<Review> {
        let mut patch = part.patch.clone();
        if let Some((theirs, ours)) =
            patch.workspace.as_deref().zip(self.loaded.source.workspace()).filter(|(theirs, ours)| theirs != ours)
        {
            return Err(Problem::new(
                format!("the patch is for the workspace {theirs}, and this is {ours}"),
                format!("add --workspace {theirs}"),
            ));
        }
        patch.require_same_instances(self.state())?;
        self.fill_in_values(&mut patch)?;
        let mut repairs = Repairs::of_patch(patch);
        if repairs.patch.serial != self.state().serial {
            let (then, now) = (repairs.patch.serial, self.state().serial);
            repairs.cautions.push(format!(
                "The patch was made at serial {then}, and the state is at {now}. Only ids and references were compared."
            ));
        }
        let session = self.edited(&|address| part.edited_for.contains(address))?;
        let review = session.review_of_new(repairs)?;
        review.repairs.patch.require_still_gone(self.case(), &self.diagnosis)?;
        review.preview.iter().try_for_each(|preview| review.repairs.patch.require_well_formed(&preview.after))?;
        Ok(review)
    }
}

impl Review {
    pub(super) fn handover(&self) -> Handover {
        let Session { loaded, evidence, inputs, diagnosis, .. } = &self.session;
        let edits = self.changed_lines();
        let mut edited_for = BTreeSet::new();
        if let Some(unedited) = self.session.unedited.as_deref().filter(|_| !edits.is_empty()) {
            edited_for.extend(needing_edits(&unedited.diagnosis).difference(&needing_edits(diagnosis)).cloned());
            edited_for.extend(self.repairs.patch.changes.iter().map(|change| change.address().to_string()));
        }
        let part = StackPatch { source: loaded.source.name(), patch: self.repairs.patch.clone(), edited_for, edits };
        Handover::new(evidence.live.is_some(), inputs.moves.clone(), vec![part])
    }

    /// Fails unless this review's edits are the ones in the patch file.
    pub fn require_edits_of(&self, part: &StackPatch) -> Result<()> {
        let own = self.changed_lines();
        if own.is_empty()
            && self.preview.is_none()
            && let Some(file) = self.file_without_edits(part)
        {
            return Err(Problem::new(
                format!("the state has this repair already, and {file} lacks its edit"),
                "do not apply. Get the commit with that edit, or make the edit that the patch file shows",
            ));
        }
        if own == part.edits || (own.is_empty() && self.has_made(part)) {
            return Ok(());
        }
        Err(Problem::new(
            "the edits that this configuration needs are not those in the patch file",
            "check out the commit that the patch was made at, and give the same evidence and variables. Or make the patch again",
        ))
    }

    /// The first file that has all lines which the patch takes out, and lacks one that it puts in.
    fn file_without_edits<'p>(&self, part: &'p StackPatch) -> Option<&'p str> {
        let directory = self.session.loaded.source.directory()?;
        let words = |line: &str| String::from_iter(line.split_whitespace());
        for lines in part.edits.chunk_by(|_, next| !next.starts_with("--- ")) {
            let Some(name) = lines.get(1).and_then(|line| line.strip_prefix("+++ b/")) else { continue };
            let path = backend::canonical(&directory.join(name));
            // A patch file is not trusted to name a file.
            if !self.session.loaded.paths_read().contains(&path) {
                continue;
            }
            let inherited = self.files.iter().find(|change| change.path == path).map(|change| change.after.clone());
            let text = inherited.or_else(|| backend::text_of(&path).ok())??;
            let present: BTreeSet<_> = text.lines().map(words).collect();
            let has_all = |sign| {
                let signed = lines[2..].iter().filter_map(|line| line.strip_prefix(sign));
                signed.filter(|line| !line.contains(MASK)).all(|line| present.contains(&words(line)))
            };
            if has_all('-') && !has_all('+') {
                return Some(name);
            }
        }
        None
    }

    /// Whether someone has already made the patch's edits: the evidence would show the fault, and no finding asks for
    /// an edit.
    fn has_made(&self, part: &StackPatch) -> bool {
        let diagnosis = &self.session.diagnosis;
        let has_evidence = self.session.evidence.checked().is_some() || !diagnosis.findings.is_empty();
        (has_evidence || self.preview.is_none()) && needing_edits(diagnosis).is_disjoint(&part.edited_for)
    }

    /// Files are named from the stack's directory, so that another checkout gives the same.
    fn changed_lines(&self) -> Vec<String> {
        let directory = self.session.loaded.source.directory().unwrap_or(Path::new("/"));
        let diff = FileDiff::of(&self.own_files(), directory).text;
        diff.lines().filter(|line| line.starts_with(['+', '-'])).map(|line| line.trim_end().to_owned()).collect()
    }
}

fn needing_edits(diagnosis: &Diagnosis) -> BTreeSet<String> {
    let findings = diagnosis.findings.iter().filter(|it| !it.edits.is_empty()).map(|it| it.address.clone());
    let harms = diagnosis.outlook.harms.iter().filter(|it| !it.edits.is_empty()).map(|it| it.address.to_string());
    findings.chain(harms).collect()
}
