//! A twin of a Terraform directory, made of links, whose backend is a private temporary folder.

use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::{fs, io};

use tempfile::TempDir;

use crate::backend::layout::{DEFAULT_WORKSPACE, Layout, PROVIDER_LOCK_FILE, STATE_FILE};
use crate::backend::{files, platform};
use crate::problem::{Problem, Result};
use crate::state::address::hcl_string;

/// Override files are read in the order of their names, and the last wins.
const OVERRIDE_FILE: &str = "zz_tfmend_override.tf";

/// Both folders are removed when it is dropped.
pub struct Scratch {
    twin: TempDir,
    /// Holds the states and the plan, and so secrets.
    store: TempDir,
}

impl Scratch {
    /// A sibling of the directory, so that `../` paths resolve.
    pub fn beside(real: &Layout) -> Result<Self> {
        let create = || {
            let twin = TempDir::with_prefix_in(files::DRAFT_PREFIX, files::folder_of(&real.root))?;
            let scratch = Self { twin, store: TempDir::with_prefix("tfmend-")? };
            platform::create_private_folders(&scratch.private())?;
            scratch.fill(real).map(|()| scratch)
        };
        create().map_err(unprepared)
    }

    pub fn root(&self) -> &Path {
        self.twin.path()
    }

    pub fn plan_file(&self) -> PathBuf {
        self.private().join("plan")
    }

    pub fn plan_option(&self) -> OsString {
        option("-out=", &self.plan_file())
    }

    /// Keeps `init` from downloading anything, also where no provider is installed.
    pub fn providers_option(&self, real: &Layout) -> OsString {
        let installed = real.data.join("providers");
        option("-plugin-dir=", &if installed.is_dir() { installed } else { self.private() })
    }

    /// Leaves the workspace without a state, so that any can be pushed.
    pub fn empty_backend(&self, workspace: &str) -> Result<()> {
        let states = self.states();
        let emptied = if states.exists() { fs::remove_dir_all(&states) } else { Ok(()) };
        let folder = if workspace == DEFAULT_WORKSPACE { states } else { states.join(workspace) };
        emptied.and_then(|()| platform::create_private_folders(&folder)).map_err(unprepared)
    }

    /// Proves that the override took, before anything is pushed.
    pub fn require_own_backend(&self) -> Result<()> {
        let twin = Layout::with_data(self.root(), self.root().join(".terraform"));
        let is = |name, path: PathBuf| twin.setting(name).is_some_and(|value| Path::new(value) == path);
        if twin.backend() == "local" && is("workspace_dir", self.states()) && is("path", self.states().join(STATE_FILE))
        {
            return Ok(());
        }
        Err(Problem::new(
            "the scratch directory did not take a backend of its own",
            format!("rename any override file that sets the backend, so that it sorts before {OVERRIDE_FILE}"),
        ))
    }

    fn private(&self) -> PathBuf {
        self.store.path().join("private")
    }

    fn states(&self) -> PathBuf {
        self.private().join("states")
    }

    fn fill(&self, real: &Layout) -> io::Result<()> {
        for entry in fs::read_dir(&real.root)? {
            let entry = entry?;
            let (path, twin) = (entry.path(), self.root().join(entry.file_name()));
            match files::name_of(&path) {
                ".terraform" | ".terraform.tfstate.lock.info" | "errored.tfstate" | OVERRIDE_FILE => {}
                name if name.starts_with(STATE_FILE) => {}
                // `init` may rewrite it.
                PROVIDER_LOCK_FILE => fs::write(twin, fs::read(&path)?)?,
                _ => platform::link(&path, &twin)?,
            }
        }
        let (modules, data) = (real.data.join("modules"), self.root().join(".terraform"));
        platform::create_private_folders(&data)?;
        if modules.is_dir() {
            copy_tree(&modules, &data.join("modules"))?;
        }
        let [path, folder] =
            [self.states().join(STATE_FILE), self.states()].map(|path| hcl_string(&path.to_string_lossy()));
        let backend = format!(
            "terraform {{\n  backend \"local\" {{\n    path = {path}\n    workspace_dir = {folder}\n  }}\n}}\n"
        );
        fs::write(self.root().join(OVERRIDE_FILE), backend)
    }
}

fn copy_tree(from: &Path, to: &Path) -> io::Result<()> {
    fs::create_dir(to)?;
    for entry in fs::read_dir(from)? {
        let entry = entry?;
        let (path, copy, kind) = (entry.path(), to.join(entry.file_name()), entry.file_type()?);
        match entry.file_name() {
            name if name == ".git" => {}
            _ if kind.is_dir() => copy_tree(&path, &copy)?,
            _ if kind.is_file() => drop(fs::copy(&path, &copy)?),
            _ => platform::link(&path, &copy)?,
        }
    }
    Ok(())
}

fn option(name: &str, path: &Path) -> OsString {
    [name.as_ref(), path.as_os_str()].into_iter().collect()
}

fn unprepared(error: io::Error) -> Problem {
    Problem::new(
        format!("the rehearsal's scratch directory could not be made: {error}"),
        "make the folder above the Terraform directory writable, and check the free space",
    )
}
