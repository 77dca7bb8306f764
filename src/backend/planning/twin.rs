//! A twin of a Terraform directory, made of links, whose backend is a private folder.

use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::{fs, io};

use super::mirror::Mirror;
use crate::backend::folder::{Folder, LOCK_FILE};
use crate::backend::layout::{DEFAULT_WORKSPACE, Layout, PROVIDER_LOCK_FILE, STATE_FILE};
use crate::backend::{files, platform};
use crate::state::State;
use crate::state::address::hcl_string;

const OVERRIDE_ENDING: &str = "_tfmend_override.tf";
const DATA_FOLDER: &str = ".terraform";
/// With the last two, `terragrunt run --all` could take the twin for a unit.
const LEFT_OUT: [&str; 6] = [
    DATA_FOLDER,
    LOCK_FILE,
    ".terraform.tfstate.lock.info",
    "errored.tfstate",
    "terragrunt.hcl",
    "terragrunt.hcl.json",
];

pub struct Twin {
    root: PathBuf,
    /// The backend's folder.
    states: PathBuf,
    /// Each file that is edited, by its real path, with its new text.
    edited: Vec<(PathBuf, String)>,
    mirror: Option<Mirror>,
    _sibling: Option<Folder>,
}

impl Twin {
    /// So far it holds only its backend block, so `init` has no provider to check and needs no variable.
    pub fn begin(real: &Layout, private: &Folder, edited: Vec<(PathBuf, String)>) -> io::Result<Self> {
        // A mirror keeps the name of each folder on the way, which a configuration can read. It needs links.
        let is_inside = |(path, _): &(PathBuf, String)| files::folder_of(path) == real.root;
        let is_beside = !platform::HAS_LINKS && edited.iter().all(is_inside);
        let sibling = is_beside.then(|| private.beside(&real.root).ok()).flatten();
        let mirror = sibling
            .is_none()
            .then(|| Mirror::begin(&real.root, &edited, &private.path().join("mirror")))
            .transpose()?;
        let root = sibling
            .as_ref()
            .map(|it| it.path().to_owned())
            .or(mirror.as_ref().map(|it| it.place_of(&real.root)))
            .unwrap_or_default();
        let twin = Self { root, states: private.path().join("states"), edited, mirror, _sibling: sibling };
        let [path, folder] =
            [&twin.states.join(STATE_FILE), &twin.states].map(|path| hcl_string(&path.to_string_lossy()));
        let backend = format!(
            "terraform {{\n  backend \"local\" {{\n    path = {path}\n    workspace_dir = {folder}\n  }}\n}}\n"
        );
        fs::write(twin.root.join(last_override_name(&real.root)), backend)?;
        fs::create_dir(twin.root.join(DATA_FOLDER))?;
        Ok(twin)
    }

    pub fn root(&self) -> &Path {
        &self.root
    }

    /// Whether `init` recorded the private backend. Terraform then refuses to use any other here.
    pub fn has_own_backend(&self) -> bool {
        let twin = Layout::with_data(&self.root, self.root.join(DATA_FOLDER));
        let is = |name, path: &Path| twin.setting(name).is_some_and(|value| Path::new(value) == path);
        twin.backend() == "local" && is("workspace_dir", &self.states) && is("path", &self.states.join(STATE_FILE))
    }

    /// Links the configuration, and what the real `init` installed. No `init` may run here after this.
    pub fn fill(&self, real: &Layout) -> io::Result<()> {
        for (path, text) in &self.edited {
            let place = self.place_of_edited(path).ok_or(io::ErrorKind::NotFound)?;
            fs::create_dir_all(files::folder_of(&place))?;
            fs::write(place, text)?;
        }
        if let Some(mirror) = &self.mirror {
            mirror.fill(&real.root, &self.edited)?;
        }
        for entry in fs::read_dir(&real.root)? {
            let entry = entry?;
            let (path, twin) = (entry.path(), self.root.join(entry.file_name()));
            match files::name_of(&path) {
                name if LEFT_OUT.contains(&name) || name.starts_with(STATE_FILE) || twin.exists() => {}
                PROVIDER_LOCK_FILE => fs::write(twin, fs::read(&path)?)?,
                _ => platform::link(
                    &self.mirror.as_ref().map_or(path.clone(), |it| it.target_of(&path, &self.edited)),
                    &twin,
                )?,
            }
        }
        let mut installed = ["modules", "providers"].into_iter().filter(|name| real.data.join(name).is_dir());
        installed.try_for_each(|name| platform::link(&real.data.join(name), &self.root.join(DATA_FOLDER).join(name)))
    }

    /// Makes each named `terraform_remote_state` read this state, from a file in `private`.
    pub fn redirect_remote_states(&self, states: &[(String, Arc<State>)], private: &Folder) -> io::Result<()> {
        let mut blocks = String::new();
        for (number, (name, state)) in states.iter().enumerate() {
            let file = private.path().join(format!("remote-{number}.tfstate"));
            fs::write(&file, state.text())?;
            let [name, path] = [name.as_str(), &file.to_string_lossy()].map(hcl_string);
            let body = format!("  backend = \"local\"\n  workspace = \"default\"\n  config = {{ path = {path} }}\n");
            blocks += &format!("data \"terraform_remote_state\" {name} {{\n{body}}}\n");
        }
        if blocks.is_empty() { Ok(()) } else { fs::write(self.root.join(last_override_name(&self.root)), blocks) }
    }

    /// Where the edited text of this file is. `None` if the file is not edited.
    pub fn place_of_edited(&self, file: &Path) -> Option<PathBuf> {
        let (path, _) = self.edited.iter().find(|(path, _)| *path == files::canonical(file))?;
        Some(self.mirror.as_ref().map_or_else(|| self.root.join(files::name_of(path)), |mirror| mirror.place_of(path)))
    }

    /// A file of that name in the real directory is only linked here, and must not be written through.
    pub fn set_imports(&self, blocks: &str) -> io::Result<()> {
        let file = self.root.join("zz_tfmend_imports.tf");
        let _ = fs::remove_file(&file);
        if blocks.is_empty() { Ok(()) } else { fs::write(file, blocks) }
    }

    /// Leaves the workspace without a state, and gives the file in which its state belongs.
    pub fn empty_backend(&self, workspace: &str) -> io::Result<PathBuf> {
        self.remove_states()?;
        let folder = if workspace == DEFAULT_WORKSPACE { self.states.clone() } else { self.states.join(workspace) };
        platform::create_private_folders(&folder).map(|()| folder.join(STATE_FILE))
    }

    pub fn remove_states(&self) -> io::Result<()> {
        if self.states.exists() { fs::remove_dir_all(&self.states) } else { Ok(()) }
    }
}

/// Override files are read in the order of their names, and the last wins.
fn last_override_name(directory: &Path) -> String {
    let paths = files::list(directory);
    let overrides = paths.iter().map(|path| files::name_of(path)).filter(|name| name.contains("override.t"));
    format!("{}{OVERRIDE_ENDING}", overrides.fold("zz", Ord::max))
}
