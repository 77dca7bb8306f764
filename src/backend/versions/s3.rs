//! The versions and the lock of a state in an S3 bucket, through `aws`.

use std::fs;

use base64::prelude::{BASE64_STANDARD, Engine};
use zeroize::Zeroizing;

use super::s3_sign_in::signed_in;
use super::tool::{Stop, Tool};
use super::{StoredVersion, VersionStore};
use crate::backend::layout::Layout;
use crate::backend::lock::LockHolder;
use crate::backend::{Source, files};
use crate::problem::{Problem, Result};
use crate::quote::sh;

pub struct S3Bucket<'a> {
    tool: Tool<'a>,
    name: String,
    key: String,
    /// The file that holds the backend's own encryption key.
    customer_key: Option<String>,
}

impl<'a> S3Bucket<'a> {
    pub fn of(source: &'a Source, layout: &'a Layout) -> Result<Self> {
        Self::through(signed_in(source, layout, None)?, source, layout)
    }

    fn through(mut tool: Tool<'a>, source: &Source, layout: &Layout) -> Result<Self> {
        let (name, mut key) = (tool.required("bucket")?, tool.required("key")?);
        if let Some(workspace) = source.named_workspace() {
            key = joined(&[layout.recorded("workspace_key_prefix").as_str().unwrap_or("env:"), workspace, &key]);
        }
        let setting = if layout.setting("endpoints/s3").is_some() { "endpoints/s3" } else { "endpoint" };
        tool.pass_as_option("endpoint-url", setting, &["AWS_ENDPOINT_URL_S3", "AWS_S3_ENDPOINT"]);
        tool.options.push(format!("--bucket={name}"));
        let customer_key = customer_key_file(&mut tool, layout)?;
        Ok(Self { tool, name, key, customer_key })
    }

    /// `which` are the options that name it.
    fn object(&self, which: &[&str]) -> Result<Vec<u8>> {
        let Some(file) = &self.customer_key else { return self.download(which) };
        let key = format!("--sse-customer-key=fileb://{file}");
        // S3 refuses a key for a version that was stored before the backend had one.
        self.download(&[which, &["--sse-customer-algorithm=AES256", &key]].concat())
            .or_else(|problem| self.download(which).map_err(|_| problem))
    }

    fn download(&self, which: &[&str]) -> Result<Vec<u8>> {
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

/// Terraform joins a workspace's key as a path, which drops empty parts and `.`, and resolves `..`.
fn joined(pieces: &[&str]) -> String {
    let mut parts = Vec::new();
    for part in pieces.iter().flat_map(|piece| piece.split('/')) {
        match part {
            "" | "." => {}
            ".." if parts.last().is_some_and(|last| *last != "..") => drop(parts.pop()),
            _ => parts.push(part),
        }
    }
    parts.join("/")
}

/// Terraform uses the key only with `encrypt`.
fn customer_key_file(tool: &mut Tool, layout: &Layout) -> Result<Option<String>> {
    let encoded = tool.setting("sse_customer_key", &["AWS_SSE_CUSTOMER_KEY"]).map(Zeroizing::new);
    let Some(encoded) = encoded.filter(|_| layout.is_on("encrypt")) else { return Ok(None) };
    let key = BASE64_STANDARD.decode(&*encoded).map(Zeroizing::new).map_err(|_| {
        Problem::new("the backend's sse_customer_key is not base64", "check it, or AWS_SSE_CUSTOMER_KEY")
    })?;
    tool.private_file("customer-key", &key).map(Some)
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
    tool.pass_as_option("endpoint-url", setting, &["AWS_ENDPOINT_URL_DYNAMODB", "AWS_DYNAMODB_ENDPOINT"]);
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
