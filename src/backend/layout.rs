//! What a Terraform directory's own files say of its backend, its workspace and its program.

use std::path::{Path, PathBuf};
use std::{fmt, fs};

use serde_json::Value;

use super::files::{self, Disk};
use super::{Access, Binary};
use crate::config;

pub const DEFAULT_WORKSPACE: &str = "default";
pub const STATE_FILE: &str = "terraform.tfstate";
pub const WORKSPACES_FOLDER: &str = "terraform.tfstate.d";
pub const PROVIDER_LOCK_FILE: &str = ".terraform.lock.hcl";

const STORAGE_SETTINGS: [&str; 15] = [
    "address",
    "bucket",
    "conn_str",
    "container_name",
    "hostname",
    "key",
    "namespace",
    "organization",
    "path",
    "prefix",
    "schema_name",
    "secret_suffix",
    "storage_account_name",
    "workspace_key_prefix",
    "workspaces",
];

pub struct Layout {
    pub root: PathBuf,
    /// `.terraform`, or where `TF_DATA_DIR` says.
    pub data: PathBuf,
    /// The program that Terragrunt runs here, if this is its working directory.
    pub terragrunt_runs: Option<String>,
    /// The backend that `init` recorded, or else the one declared.
    backend: Option<String>,
    /// What `init` recorded. It can hold credentials.
    pointer: Value,
}

impl Layout {
    pub fn read(root: &Path, access: &Access) -> Self {
        Self::with_data(root, Self::data_of(root, access))
    }

    pub fn data_of(root: &Path, access: &Access) -> PathBuf {
        root.join(access.variable("TF_DATA_DIR").as_deref().unwrap_or(".terraform"))
    }

    pub fn with_data(root: &Path, data: PathBuf) -> Self {
        let pointer = fs::read(data.join(STATE_FILE)).ok().and_then(|bytes| serde_json::from_slice(&bytes).ok());
        let pointer: Value = pointer.unwrap_or_default();
        let recorded = pointer["backend"]["type"].as_str().or(pointer["state_store"]["type"].as_str());
        let recorded = recorded.filter(|kind| !kind.is_empty()).map(str::to_owned);
        let backend = recorded.or_else(|| config::declared_backend(root, &Disk));
        Self { root: root.to_owned(), data, terragrunt_runs: None, backend, pointer }
    }

    pub fn backend(&self) -> &str {
        self.backend.as_deref().unwrap_or("local")
    }

    pub fn declares_backend(&self) -> bool {
        self.backend.is_some()
    }

    pub fn is_hcp(&self) -> bool {
        matches!(self.backend(), "cloud" | "remote")
    }

    /// Whether a backend is declared whose settings `init` has not recorded.
    pub fn awaits_init(&self) -> bool {
        self.backend.is_some() && self.pointer.is_null()
    }

    /// One of the backend's settings; `a/b` is one inside a block. It may be a credential.
    pub fn setting(&self, name: &str) -> Option<&str> {
        self.recorded(name).as_str().filter(|value| !value.is_empty())
    }

    /// The same for a setting that is a list or a block, or that may be empty. Null if it is not set.
    pub fn recorded(&self, name: &str) -> &Value {
        self.pointer["backend"]["config"].pointer(&format!("/{name}")).unwrap_or(&Value::Null)
    }

    pub fn is_on(&self, name: &str) -> bool {
        self.pointer["backend"]["config"][name] == true
    }

    /// The settings that say where the state is stored, if any were recorded. A URL among them can hold a credential.
    pub fn storage(&self) -> Option<String> {
        let recorded = |name: &&str| Some(&self.pointer["backend"]["config"][*name]).filter(|value| !value.is_null());
        let settings: Vec<_> = STORAGE_SETTINGS.iter().filter_map(recorded).map(Value::to_string).collect();
        (!settings.is_empty()).then(|| format!("{} {}", self.backend(), settings.join(" ")))
    }

    pub fn selected_workspace(&self) -> String {
        let name = fs::read_to_string(self.data.join("environment")).unwrap_or_default();
        Some(name.trim()).filter(|name| !name.is_empty()).unwrap_or(DEFAULT_WORKSPACE).to_owned()
    }

    /// Where a local backend keeps a workspace's state, whether or not there is one.
    pub fn local_state(&self, workspace: &str) -> Option<PathBuf> {
        (self.backend() == "local").then(|| match workspace {
            DEFAULT_WORKSPACE => self.root.join(self.setting("path").unwrap_or(STATE_FILE)),
            _ => self.workspaces_folder().join(workspace).join(STATE_FILE),
        })
    }

    pub fn local_workspaces(&self) -> Vec<String> {
        let folders = files::list(&self.workspaces_folder());
        let named = folders.iter().filter(|path| path.is_dir()).map(|path| files::name_of(path));
        [DEFAULT_WORKSPACE].into_iter().chain(named).map(str::to_owned).collect()
    }

    fn workspaces_folder(&self) -> PathBuf {
        self.root.join(self.setting("workspace_dir").unwrap_or(WORKSPACES_FOLDER))
    }

    pub fn has_configuration(&self) -> bool {
        self.has_file_ending(&[".tf", ".tf.json", ".tofu", ".tofu.json"])
    }

    /// The cache holds a copy of the unit's file, but is a plain Terraform directory.
    pub fn is_terragrunt_unit(&self) -> bool {
        ["terragrunt.hcl", "terragrunt.hcl.json"].iter().any(|name| self.root.join(name).is_file())
            && !self.root.iter().any(|folder| folder == ".terragrunt-cache")
    }

    /// What a unit's own file gives as its `source`, as it is spelled.
    pub fn terragrunt_source(&self) -> Option<String> {
        let text = fs::read_to_string(self.root.join("terragrunt.hcl")).ok()?;
        let value =
            |line: &str| Some(line.trim().strip_prefix("source")?.trim_start().strip_prefix('=')?.trim().to_owned());
        text.lines().find_map(value)
    }

    /// That source's folder, if it is on this disk. A computed beginning is taken for a folder above the unit.
    pub fn terragrunt_module(&self) -> Option<PathBuf> {
        let source = self.terragrunt_source()?;
        let path = source.strip_prefix('"')?.rsplit_once('"')?.0;
        match path.rsplit_once('}') {
            None => Some(self.root.join(path)).filter(|folder| folder.is_dir()),
            Some((_, rest)) => {
                self.root.ancestors().map(|it| it.join(rest.trim_start_matches('/'))).find(|it| it.is_dir())
            }
        }
    }

    /// The program that the files name beyond doubt. Trying the wrong one would do harm.
    pub fn owner(&self) -> Option<Binary> {
        let head = files::head(&self.root.join(PROVIDER_LOCK_FILE));
        let head = String::from_utf8_lossy(&head);
        let first_line = head.lines().next().unwrap_or_default();
        if first_line.contains("\"tofu init\"") {
            Some(Binary::Tofu)
        } else if first_line.contains("\"terraform init\"") || self.pointer.get("terraform_version").is_some() {
            Some(Binary::Terraform)
        } else {
            self.has_file_ending(&[".tofu", ".tofu.json"]).then_some(Binary::Tofu)
        }
    }

    /// OpenTofu writes this form of the pointer, and so did older versions of Terraform.
    pub fn has_tofu_pointer(&self) -> bool {
        self.pointer.get("modules").is_some()
    }

    fn has_file_ending(&self, endings: &[&str]) -> bool {
        files::list(&self.root).iter().any(|path| endings.iter().any(|ending| files::name_of(path).ends_with(ending)))
    }
}

impl fmt::Debug for Layout {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Layout({}, {} backend)", self.root.display(), self.backend())
    }
}
