//! A program that prints a credential, as `exec` names it in a provider block or a kubeconfig.

use std::path::{Path, PathBuf};

use serde_json::{Value, json};

use super::access::{Access, Material};
use crate::cloud::doubt::{CheckResult, Unanswered};
use crate::cloud::http::Fields;
use crate::cloud::{Environment, program};
use crate::evidence::Connection;

pub struct Plugin {
    command: String,
    /// Where a command with a slash in it begins.
    folder: PathBuf,
    api_version: String,
    arguments: Vec<String>,
    variables: Vec<(String, String)>,
}

impl Plugin {
    pub fn of_block(block: &Connection) -> Option<Self> {
        let collection = |argument| serde_json::from_str::<Value>(block.configured(argument)?).ok();
        let variables = collection("exec.0.env.*").unwrap_or_default();
        let variables = variables.as_object().into_iter().flatten();
        Some(Self {
            command: block.configured("exec.0.command")?.to_owned(),
            folder: block.root.clone().unwrap_or_default(),
            api_version: block.configured("exec.0.api_version").unwrap_or_default().to_owned(),
            arguments: words(&collection("exec.0.args.*").unwrap_or_default()),
            variables: variables.map(|(name, value)| (name.clone(), word(value))).collect(),
        })
    }

    pub fn of_kubeconfig(exec: &Value, folder: &Path) -> Option<Self> {
        let variables = exec["env"].as_array().into_iter().flatten();
        Some(Self {
            command: exec["command"].as_str()?.to_owned(),
            folder: folder.to_owned(),
            api_version: word(&exec["apiVersion"]),
            arguments: words(&exec["args"]),
            variables: variables.map(|entry| (word(&entry["name"]), word(&entry["value"]))).collect(),
        })
    }

    /// Runs it, and puts its token or its certificate into `access`.
    pub fn sign_in(&self, access: &mut Access, environment: &Environment) -> CheckResult<()> {
        let name = Path::new(&self.command).file_name().unwrap_or_default().to_string_lossy();
        let next_step = format!("install {name} and sign in with it, so that kubectl can reach the cluster");
        let path = match self.command.contains(['/', '\\']) {
            true => std::path::absolute(self.folder.join(&self.command)).ok(),
            false => program::find(&self.command, environment),
        };
        let path = path.ok_or_else(|| Unanswered::new(format!("{name} was not found"), &next_step))?;
        let spec = json!({"interactive": false, "cluster": {"server": access.server}});
        let request = json!({"apiVersion": self.api_version, "kind": "ExecCredential", "spec": spec});
        let environment =
            environment.with(self.variables.clone()).with([("KUBERNETES_EXEC_INFO", request.to_string())]);
        let arguments: Vec<_> = self.arguments.iter().map(String::as_str).collect();
        let printed = program::run_as_configured(&path, &arguments, &environment, &next_step)?;
        let mut credential: Value = serde_json::from_str(&printed).unwrap_or_default();
        let mut take = |field| Some(Material::Text(credential.get_mut("status")?.take_secret(field)?));
        (access.token, access.certificate, access.key) =
            (take("token"), take("clientCertificateData"), take("clientKeyData"));
        if !access.has_fixed_credential() {
            return Err(Unanswered::new(format!("{name} gave no credentials"), next_step));
        }
        Ok(())
    }
}

fn words(list: &Value) -> Vec<String> {
    list.as_array().into_iter().flatten().map(word).collect()
}

/// Terraform turns a number or a flag into text.
fn word(value: &Value) -> String {
    match value {
        Value::String(text) => text.clone(),
        Value::Null => String::new(),
        other => other.to_string(),
    }
}
