//! Reading, writing and planning, against local files and a script that stands in for Terraform.
#![cfg(unix)]

mod files;
mod history;
mod local;
mod planning;
mod processes;
mod remote;
pub mod shown;
mod sources;
mod variables;

use std::fs;
use std::os::unix::fs::{PermissionsExt, symlink};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use serde_json::json;
use tempfile::TempDir;
use tfmend::backend::{self, Access, History, Receipt, Source, WriteStatus};
use tfmend::problem::{Problem, Result, Touched};
use tfmend::repair::Preview;
use tfmend::state::{State, StateEdit};

pub use processes::wait_for;

const SECRET: &str = "hunter2-4f1c";

/// A Terraform directory `shop`, a home for the history, and the stand-in on the PATH.
struct Site {
    _folder: TempDir,
    root: PathBuf,
    access: Access,
}

impl Site {
    fn empty() -> Self {
        let folder = TempDir::new().unwrap();
        let root = folder.path().canonicalize().unwrap();
        for name in ["shop", "bin", "backend", "backend/runtime"] {
            fs::create_dir(root.join(name)).unwrap();
        }
        for name in ["terraform", "tofu", "terragrunt"] {
            symlink(project("tests/suite/backend/stand-in.sh"), root.join("bin").join(name)).unwrap();
        }
        Self { access: access_at(&root), root, _folder: folder }
    }

    fn local() -> Self {
        let site = Self::empty();
        site.put("shop/main.tf", "resource \"terraform_data\" \"a\" {}\n");
        site.put("shop/terraform.tfstate", &state_text(7, &["a", "b"]));
        site
    }

    fn remote() -> Self {
        let site = Self::empty();
        site.put("shop/main.tf", "terraform {\n  backend \"http\" {}\n}\n");
        site.point_at("http", json!({"password": SECRET}));
        site.put("backend/stored", &state_text(7, &["a", "b"]));
        site
    }

    fn point_at(&self, backend: &str, config: serde_json::Value) {
        let pointer =
            json!({"version": 3, "terraform_version": "1.15.5", "backend": {"type": backend, "config": config}});
        self.put("shop/.terraform/terraform.tfstate", &pointer.to_string());
    }

    fn set(&mut self, name: &str, value: &str) {
        self.access.environment.insert(name.into(), value.into());
    }

    fn path(&self, name: &str) -> PathBuf {
        self.root.join(name)
    }

    fn put(&self, name: &str, text: &str) {
        fs::create_dir_all(self.path(name).parent().unwrap()).unwrap();
        fs::write(self.path(name), text).unwrap();
    }

    fn text(&self, name: &str) -> String {
        fs::read_to_string(self.path(name)).unwrap()
    }

    fn names_in(&self, folder: &str) -> Vec<String> {
        let entries = fs::read_dir(self.path(folder)).unwrap();
        let mut names: Vec<_> = entries.map(|entry| entry.unwrap().file_name().into_string().unwrap()).collect();
        names.sort();
        names
    }

    /// What the stand-in was asked, with `TF_WORKSPACE` in brackets.
    fn log(&self) -> Vec<String> {
        fs::read_to_string(self.path("backend/log")).unwrap_or_default().lines().map(str::to_owned).collect()
    }

    fn open(&self, name: &str) -> Source {
        Source::open(&self.path(name), &self.access).unwrap()
    }

    fn history(&self) -> History {
        History::open(Some(&self.path("home"))).unwrap()
    }

    fn statuses(&self) -> Vec<WriteStatus> {
        self.history().entries(&self.open("shop"), None).unwrap().iter().map(|entry| entry.status).collect()
    }

    fn write(&self, preview: Preview) -> Result<Receipt> {
        backend::write(&self.open("shop"), &self.history(), preview.approve())
    }

    fn forget_first(&self) -> Result<Receipt> {
        self.write(forget_first(&self.open("shop")))
    }
}

fn access_at(root: &Path) -> Access {
    let folders = [("PATH", "bin"), ("BACKEND", "backend"), ("XDG_RUNTIME_DIR", "backend/runtime")];
    let variables = folders.map(|(name, folder)| (name, root.join(folder)));
    let unset = ["TF_WORKSPACE", "TF_DATA_DIR", "TF_CLI_ARGS", "TF_CLI_ARGS_plan"].map(|name| (name, PathBuf::new()));
    let environment = variables.into_iter().chain(unset).map(|(name, value)| (name.into(), value.into())).collect();
    Access { environment, ..Access::default() }
}

fn project(path: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join(path)
}

fn state_text(serial: u64, names: &[&str]) -> String {
    let resource = |name: &&str| {
        format!(
            r#"
    {{"mode": "managed", "type": "terraform_data", "name": "{name}", "instances": [
      {{"schema_version": 0, "attributes": {{"id": "{name}-1", "input": "{SECRET}"}}}}
    ]}}"#
        )
    };
    let resources = names.iter().map(resource).collect::<Vec<_>>().join(",");
    format!(
        "{{\n  \"version\": 4,\n  \"serial\": {serial},\n  \"lineage\": \"line-1\",\n  \"outputs\": {{}},\n  \
         \"resources\": [{resources}\n  ]\n}}\n"
    )
}

fn preview(before: State, edit: StateEdit) -> Preview {
    let after = Arc::new(before.edited(&[edit], before.serial + 1).unwrap());
    Preview {
        before: Arc::new(before),
        after,
        files: Vec::new(),
        summary: vec!["one change".into()],
        patch: json!({"n": 1}),
        undoes: None,
        edits_come_last: false,
    }
}

fn forget_first(source: &Source) -> Preview {
    preview(source.read().unwrap(), StateEdit::Remove { instance: 0 })
}

fn mode(path: &Path) -> u32 {
    fs::metadata(path).unwrap().permissions().mode() & 0o777
}

#[track_caller]
fn assert_problem<T: std::fmt::Debug>(result: Result<T>, touched: Touched, phrases: &[&str]) -> Problem {
    let problem = result.unwrap_err();
    let text = problem.to_string();
    assert_eq!(problem.touched, touched, "{text}");
    assert!(phrases.iter().all(|phrase| text.contains(phrase)) && !text.contains(SECRET), "{text}");
    problem
}
