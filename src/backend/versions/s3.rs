//! The versions and the lock of a state in an S3 bucket, through `aws`.

use std::fs;

use super::tool::{Stop, Tool};
use super::{StoredVersion, VersionStore};
use crate::backend::layout::Layout;
use crate::backend::lock::LockHolder;
use crate::backend::{Source, files};
use crate::problem::Result;
use crate::quote::sh;

const CREDENTIALS: [(&str, &str, &str); 3] = [
    ("AWS_ACCESS_KEY_ID", "access_key", "AccessKeyId"),
    ("AWS_SECRET_ACCESS_KEY", "secret_key", "SecretAccessKey"),
    ("AWS_SESSION_TOKEN", "token", "SessionToken"),
];

pub struct S3Bucket<'a> {
    tool: Tool<'a>,
    name: String,
    key: String,
}

impl<'a> S3Bucket<'a> {
    pub fn of(source: &'a Source, layout: &'a Layout) -> Result<Self> {
        Self::through(signed_in(source, layout, None)?, source, layout)
    }

    fn through(mut tool: Tool<'a>, source: &Source, layout: &Layout) -> Result<Self> {
        let prefix = layout.setting("workspace_key_prefix").unwrap_or("env:");
        let folder = source.named_workspace().map_or_else(String::new, |name| format!("{prefix}/{name}/"));
        let (name, key) = (tool.required("bucket")?, folder + &tool.required("key")?);
        let setting = if layout.setting("endpoints/s3").is_some() { "endpoints/s3" } else { "endpoint" };
        tool.pass_as_option("endpoint-url", setting, &["AWS_S3_ENDPOINT"]);
        tool.options.push(format!("--bucket={name}"));
        Ok(Self { tool, name, key })
    }

    /// `which` are the options that name it.
    fn object(&self, which: &[&str]) -> Result<Vec<u8>> {
        // The empty query keeps the object's metadata from following its content.
        let into = |file: &str| {
            self.tool.run(&[&["s3api", "get-object"], which, &["--query=''", "--output=text", file]].concat())
        };
        if cfg!(unix) {
            return into("/dev/stdout");
        }
        let folder = tempfile::tempdir().map_err(files::unreadable)?;
        let file = folder.path().join("object");
        into(&file.to_string_lossy()).and_then(|_| fs::read(file).map_err(files::unreadable))
    }
}

/// With the backend's credentials, region and role.
fn signed_in<'a>(source: &'a Source, layout: &'a Layout, stop: Option<Stop<'a>>) -> Result<Tool<'a>> {
    let mut tool = Tool::new("aws", source, layout);
    tool.stop = stop;
    tool.variables.push(("AWS_PAGER", String::new()));
    CREDENTIALS.iter().for_each(|(variable, setting, _)| tool.pass_as_variable(variable, setting, &[]));
    tool.pass_as_variable("AWS_ENDPOINT_URL_STS", "endpoints/sts", &[]);
    tool.pass_as_option("region", "region", &[]);
    tool.pass_as_option("profile", "profile", &[]);
    if let Some(role) = layout.setting("assume_role/role_arn").or(layout.setting("role_arn")) {
        let mut asked = vec![format!("--role-arn={role}"), "--role-session-name=tfmend".to_owned()];
        asked.extend(layout.setting("assume_role/external_id").map(|id| format!("--external-id={id}")));
        let words = ["sts", "assume-role", "--output=json"].into_iter().chain(asked.iter().map(String::as_str));
        let reply = tool.json(&words.collect::<Vec<_>>())?;
        let given =
            |(variable, _, field): (_, &str, &str)| Some((variable, reply["Credentials"][field].as_str()?.to_owned()));
        tool.variables.extend(CREDENTIALS.into_iter().filter_map(given));
        tool.options.retain(|option| !option.starts_with("--profile"));
    }
    Ok(tool)
}

/// From the lock file beside the state, or else from the DynamoDB table. A backend can use both.
pub fn lock_holder(source: &Source, layout: &Layout, stop: Stop) -> Option<LockHolder> {
    let (has_file, table) = (layout.is_on("use_lockfile"), layout.setting("dynamodb_table"));
    if !has_file && table.is_none() {
        return None;
    }
    let mut tool = signed_in(source, layout, Some(stop)).ok()?;
    let bucket = S3Bucket::through(tool.clone(), source, layout).ok()?;
    if has_file && let Ok(text) = bucket.object(&[&format!("--key={}.tflock", bucket.key)]) {
        return Some(LockHolder::parse(&text));
    }
    let setting =
        if layout.setting("endpoints/dynamodb").is_some() { "endpoints/dynamodb" } else { "dynamodb_endpoint" };
    tool.pass_as_option("endpoint-url", setting, &["AWS_DYNAMODB_ENDPOINT"]);
    let key = serde_json::json!({"LockID": {"S": format!("{}/{}", bucket.name, bucket.key)}});
    let (table, key) = (format!("--table-name={}", table?), format!("--key={key}"));
    let reply = tool.json(&["dynamodb", "get-item", &table, &key, "--consistent-read", "--output=json"]).ok()?;
    Some(LockHolder::parse(reply.get("Item")?["Info"]["S"].as_str().unwrap_or_default().as_bytes()))
}

impl VersionStore for S3Bucket<'_> {
    fn list(&self) -> Result<Vec<StoredVersion>> {
        let reply =
            self.tool.json(&["s3api", "list-object-versions", &format!("--prefix={}", self.key), "--output=json"])?;
        let rows = reply["Versions"].as_array().into_iter().flatten().filter(|row| row["Key"] == *self.key);
        let version = |row: &serde_json::Value| {
            let at = row["LastModified"].as_str().and_then(|time| time.parse().ok());
            Some(StoredVersion { id: row["VersionId"].as_str()?.to_owned(), at, serial: None })
        };
        Ok(rows.filter_map(version).collect())
    }

    fn fetch(&self, id: &str) -> Result<Vec<u8>> {
        self.object(&[&format!("--key={}", self.key), &format!("--version-id={id}")])
    }

    fn how_to_turn_on(&self) -> String {
        format!(
            "run `aws s3api put-bucket-versioning --bucket {} --versioning-configuration Status=Enabled`",
            sh(&self.name)
        )
    }
}
