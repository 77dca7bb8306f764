//! A directory's other workspaces.

use super::{Route, Source};
use crate::backend::layout::DEFAULT_WORKSPACE;
use crate::backend::{Access, Binary};
use crate::problem::Result;
use crate::state::State;

impl Source {
    pub fn workspaces(&self) -> Result<Vec<String>> {
        match (&self.route, &self.layout) {
            (Route::Backend(backend), _) => backend.workspaces().map_err(|problem| problem.about(self.subject())),
            (_, Some(layout)) if !self.is_copy() => Ok(layout.local_workspaces()),
            _ => Ok(Vec::new()),
        }
    }

    /// One source for each workspace. A source that is no directory has only its own.
    pub fn in_every_workspace(&self) -> Result<Vec<Self>> {
        let names = if self.spec.is_dir() { self.used_workspaces()? } else { Vec::new() };
        if names.iter().all(|name| self.workspace() == Some(name)) {
            return Ok(vec![self.clone()]);
        }
        let open = |name: String| {
            let access = Access { workspace: Some(name), accepts_no_state: true, ..self.given_access.clone() };
            Ok(Self { is_one_of_workspaces: true, ..Self::open(&self.spec, &access)? })
        };
        names.into_iter().map(open).collect()
    }

    /// For a run that reads only this one.
    pub fn warning_of_other_workspaces(&self) -> Option<String> {
        if !self.may_have_workspaces() {
            return None;
        }
        let mut names = match self.used_workspaces() {
            Ok(names) => names,
            Err(problem) => return Some(format!("Other workspaces were not looked for: {}.", problem.what)),
        };
        names.retain(|name| self.workspace() != Some(name));
        let (own, others) = (self.workspace()?, names.join(", "));
        let text = format!("Only the workspace {own} was read, and not {others}. To read all, add --all-workspaces.");
        (!names.is_empty()).then_some(text)
    }

    /// Terragrunt keeps its states apart by folders, and each of its commands is slow.
    pub fn may_have_workspaces(&self) -> bool {
        !self.is_copy() && !matches!(&self.route, Route::Backend(backend) if backend.binary == Binary::Terragrunt)
    }

    /// The default workspace cannot be deleted, so it is there also where the team uses only others.
    pub fn is_unused_workspace(&self, state: &State) -> bool {
        self.is_one_of_workspaces && self.workspace() == Some(DEFAULT_WORKSPACE) && state.instances.is_empty()
    }

    /// Without a default workspace that is seen to have no state.
    fn used_workspaces(&self) -> Result<Vec<String>> {
        let mut names = self.workspaces()?;
        let default_state = self.layout.as_ref().and_then(|layout| layout.local_state(DEFAULT_WORKSPACE));
        if names.len() > 1 && default_state.is_some_and(|file| !file.exists()) {
            names.retain(|name| name != DEFAULT_WORKSPACE);
        }
        Ok(names)
    }
}
