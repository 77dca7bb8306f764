//! A patch file: the repair of one state or of several, with its edits.
//!
//! An edit is never made from the file's text, as a plan would run whatever stands there. tfmend works the edits out
//! again, and goes on only if they are the ones in the file.

use std::collections::BTreeSet;

use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::{Patch, ResultChange};
use crate::problem::Result;
use crate::{document, quote};

const FORMAT_VERSION: u64 = 1;

#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Handover {
    format_version: u64,
    /// Whether the edits were worked out from the cloud's answers.
    pub live: bool,
    /// Each as `OLD=NEW`.
    pub moves: Vec<String>,
    pub stacks: Vec<StackPatch>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct StackPatch {
    /// For the reader. The patch's lineage and workspace say which state it is for.
    pub source: String,
    pub patch: Patch,
    /// The addresses that the edits are for.
    pub edited_for: BTreeSet<String>,
    /// The files, and their changed lines, as a masked diff has them.
    pub edits: Vec<String>,
}

impl Handover {
    pub fn new(live: bool, moves: Vec<String>, stacks: Vec<StackPatch>) -> Self {
        Self { format_version: FORMAT_VERSION, live, moves, stacks }
    }

    pub fn parse(bytes: &[u8]) -> Result<Self> {
        let (noun, next) = ("a patch file", "make it again with `tfmend fix --emit patch`");
        if document::parse::<Value>(bytes, noun, FORMAT_VERSION, next)?.get("stacks").is_some() {
            return document::parse(bytes, noun, FORMAT_VERSION, next);
        }
        let (source, edited_for, edits) = Default::default();
        Ok(Self::new(false, Vec::new(), vec![StackPatch { source, patch: Patch::parse(bytes)?, edited_for, edits }]))
    }

    pub fn has_edits(&self) -> bool {
        self.stacks.iter().any(|stack| !stack.edits.is_empty())
    }

    pub fn adoptions(&self) -> impl Iterator<Item = &ResultChange> {
        self.stacks.iter().flat_map(|stack| stack.patch.adoptions())
    }

    /// One state's changes stand alone, with nothing around them.
    pub fn text(&self) -> String {
        match &self.stacks[..] {
            [only] if only.edits.is_empty() => quote::json(&only.patch),
            _ => quote::json(self),
        }
    }
}

impl StackPatch {
    pub fn is_for(&self, lineage: &str, workspace: Option<&str>) -> bool {
        let workspaces = self.patch.workspace.as_deref().zip(workspace);
        self.patch.lineage == lineage && workspaces.is_none_or(|(theirs, ours)| theirs == ours)
    }

    pub fn is_empty(&self) -> bool {
        self.patch.is_empty() && self.edits.is_empty()
    }
}
