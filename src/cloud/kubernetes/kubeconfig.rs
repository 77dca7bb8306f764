//! Reading kubeconfig files. Where several define a name, the first one counts.

use std::path::{Path, PathBuf};

use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use serde_json::Value;

use super::access::{Access, Material};
use super::plugin::Plugin;
use crate::cloud::Secret;
use crate::cloud::doubt::{CheckResult, Unanswered};
use crate::cloud::environment::read_secret;

/// Each file's contents, with the folder at which its relative paths begin.
pub struct Kubeconfig(Vec<(Value, PathBuf)>);

/// What is chosen in place of the files' own choice.
#[derive(Clone, Copy, Default)]
pub struct Choice<'a> {
    pub context: Option<&'a str>,
    pub cluster: Option<&'a str>,
    pub user: Option<&'a str>,
}

impl Kubeconfig {
    /// Among several files, one that does not exist is passed over.
    pub fn read(paths: &[PathBuf]) -> CheckResult<Self> {
        let mut files = Vec::new();
        for path in paths.iter().filter(|path| paths.len() == 1 || path.exists()) {
            let unusable = |why| Unanswered::new(why, format!("check the file {}", path.display()));
            let text = read_secret(path).ok_or_else(|| unusable("cannot read the kubeconfig"))?;
            // The parser's own message quotes the file, which holds credentials.
            let contents = serde_saphyr::from_str(&text).map_err(|_| unusable("the kubeconfig is not valid YAML"))?;
            files.push((contents, path.parent().unwrap_or(Path::new("")).to_owned()));
        }
        Ok(Self(files))
    }

    /// Its server is empty where the files choose no cluster.
    pub fn access(&self, choice: Choice) -> CheckResult<Access> {
        let name = choice.context.or_else(|| self.current_context());
        let context = self.entry("context", name).map(|(context, _)| context);
        if let (Some(name), None) = (choice.context, context) {
            let next_step = format!("add the context {name} to the kubeconfig, or give Terraform's own kubeconfig");
            return Err(Unanswered::new("the kubeconfig has no such context", next_step));
        }
        let source = name.map_or("the kubeconfig's user".to_owned(), |name| format!("context {name}"));
        let mut access = Access { source, ..Access::default() };
        if let Some((cluster, folder)) = self.entry("cluster", choice.cluster.or_else(|| text(context?, "cluster"))) {
            access.server = text(cluster, "server").unwrap_or_default().to_owned();
            access.authority = material(cluster, "certificate-authority", folder)?;
            access.skips_verification = cluster["insecure-skip-tls-verify"] == true;
            access.proxy = secret(cluster, "proxy-url");
        }
        if let Some((user, folder)) = self.entry("user", choice.user.or_else(|| text(context?, "user"))) {
            let token = secret(user, "token").or_else(|| secret(&user["auth-provider"]["config"], "id-token"));
            access.token = text(user, "tokenFile").map(|file| Material::File(folder.join(file)));
            access.token = token.map(Material::Text).or(access.token);
            access.username_and_password = secret(user, "username").zip(secret(user, "password"));
            access.certificate = material(user, "client-certificate", folder)?;
            access.key = material(user, "client-key", folder)?;
            access.plugin = Plugin::of_kubeconfig(&user["exec"], folder);
            access.impersonated = text(user, "as").map(str::to_owned);
        }
        Ok(access)
    }

    /// The names of all contexts, the current one first.
    pub fn contexts(&self) -> impl Iterator<Item = &str> {
        let listed = self.0.iter().flat_map(|(file, _)| file["contexts"].as_array()).flatten();
        self.current_context().into_iter().chain(listed.filter_map(|context| text(context, "name")))
    }

    fn current_context(&self) -> Option<&str> {
        self.0.iter().find_map(|(file, _)| text(file, "current-context"))
    }

    /// `kind` is `context`, `cluster` or `user`.
    fn entry(&self, kind: &str, name: Option<&str>) -> Option<(&Value, &Path)> {
        let name = name?;
        self.0.iter().find_map(|(file, folder)| {
            let entry = file[format!("{kind}s")].as_array()?.iter().find(|entry| entry["name"] == name)?;
            Some((&entry[kind], &**folder))
        })
    }
}

fn text<'v>(entry: &'v Value, name: &str) -> Option<&'v str> {
    entry[name].as_str().filter(|text| !text.is_empty())
}

fn secret(entry: &Value, name: &str) -> Option<Secret> {
    text(entry, name).map(|text| Secret::new(text.to_owned()))
}

/// `NAME-data` has it in base64, and `NAME` is its file.
fn material(entry: &Value, name: &str, folder: &Path) -> CheckResult<Option<Material>> {
    let Some(encoded) = text(entry, &format!("{name}-data")) else {
        return Ok(text(entry, name).map(|file| Material::File(folder.join(file))));
    };
    let encoded = Secret::new(encoded.split_whitespace().collect());
    match STANDARD.decode(&*encoded).ok().and_then(|bytes| String::from_utf8(bytes).ok()) {
        Some(pem) => Ok(Some(Material::Text(Secret::new(pem)))),
        None => Err(Unanswered::new("the kubeconfig is damaged", format!("correct its {name}-data"))),
    }
}
