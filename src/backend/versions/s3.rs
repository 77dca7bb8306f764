//! The versions of a state in an S3 bucket, through `aws`.

use std::fs;

use super::tool::Tool;
use super::{StoredVersion, VersionStore};
use crate::backend::layout::Layout;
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
        let mut tool = Tool::new("aws", source, layout);
        let prefix = layout.setting("workspace_key_prefix").unwrap_or("env:");
        let folder = source.named_workspace().map_or_else(String::new, |name| format!("{prefix}/{name}/"));
        let (name, key) = (tool.required("bucket")?, folder + &tool.required("key")?);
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
            let given = |(variable, _, field): (_, &str, &str)| {
                Some((variable, reply["Credentials"][field].as_str()?.to_owned()))
            };
            tool.variables.extend(CREDENTIALS.into_iter().filter_map(given));
            tool.options.retain(|option| !option.starts_with("--profile"));
        }
        let setting = if layout.setting("endpoints/s3").is_some() { "endpoints/s3" } else { "endpoint" };
        tool.pass_as_option("endpoint-url", setting, &["AWS_S3_ENDPOINT"]);
        tool.options.push(format!("--bucket={name}"));
        Ok(Self { tool, name, key })
    }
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
        let (key, version) = (format!("--key={}", self.key), format!("--version-id={id}"));
        // The empty query keeps the object's metadata from following the state.
        let into =
            |file: &str| self.tool.run(&["s3api", "get-object", &key, &version, "--query=''", "--output=text", file]);
        if cfg!(unix) {
            return into("/dev/stdout");
        }
        let folder = tempfile::tempdir().map_err(files::unreadable)?;
        let file = folder.path().join("version");
        into(&file.to_string_lossy()).and_then(|_| fs::read(file).map_err(files::unreadable))
    }

    fn how_to_turn_on(&self) -> String {
        format!(
            "run `aws s3api put-bucket-versioning --bucket {} --versioning-configuration Status=Enabled`",
            sh(&self.name)
        )
    }
}
