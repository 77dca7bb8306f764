//! Giving `aws` the identity and the connection that the `s3` backend has.

use std::fs;
use std::path::PathBuf;

use zeroize::Zeroizing;

use super::tool::{Stop, Tool};
use crate::backend::Source;
use crate::backend::layout::Layout;
use crate::problem::{Problem, Result};

/// Each one's variable, its setting, and its field in a reply of STS.
const CREDENTIALS: [(&str, &str, &str); 3] = [
    ("AWS_ACCESS_KEY_ID", "access_key", "AccessKeyId"),
    ("AWS_SECRET_ACCESS_KEY", "secret_key", "SecretAccessKey"),
    ("AWS_SESSION_TOKEN", "token", "SessionToken"),
];
/// Settings that the CLI takes from a variable. Its proxies are read in lower case first.
const CONNECTION: [(&str, &str); 6] = [
    ("AWS_ENDPOINT_URL_STS", "sts_endpoint"),
    ("AWS_ENDPOINT_URL_STS", "endpoints/sts"),
    ("AWS_CA_BUNDLE", "custom_ca_bundle"),
    ("http_proxy", "http_proxy"),
    ("https_proxy", "https_proxy"),
    ("no_proxy", "no_proxy"),
];
const WEB_IDENTITY: &str = "assume_role_with_web_identity";

pub fn signed_in<'a>(source: &'a Source, layout: &'a Layout, stop: Option<Stop<'a>>) -> Result<Tool<'a>> {
    let mut tool = Tool::new("aws", source, layout);
    tool.stop = stop;
    tool.variables.push(("AWS_PAGER", String::new()));
    for (variable, setting) in CONNECTION {
        tool.pass_as_variable(variable, setting, &[]);
    }
    tool.pass_as_option("region", "region", &[]);
    pass_shared_files(&mut tool);
    if layout.setting("access_key").is_some() {
        // A session token from the environment would not fit these keys.
        let given = |(variable, setting, _)| (variable, layout.setting(setting).unwrap_or_default().to_owned());
        tool.variables.extend(CREDENTIALS.map(given));
    } else {
        tool.pass_as_option("profile", "profile", &[]);
    }
    if layout.recorded(WEB_IDENTITY).is_object() {
        assume_role_with_web_identity(&mut tool)?;
    }
    // Before Terraform 1.6, a role's settings were not in a block.
    let block = if layout.setting("assume_role/role_arn").is_some() { "assume_role/" } else { "" };
    let of_role = |name: &str| layout.setting(&format!("{block}{name}"));
    if let Some(role) = of_role("role_arn") {
        let mut options = role_options(role, of_role("session_name"));
        options.extend(of_role("external_id").map(|id| format!("--external-id={id}")));
        options.extend(of_role("source_identity").map(|name| format!("--source-identity={name}")));
        take_credentials(&mut tool, "assume-role", &options)?;
    }
    Ok(tool)
}

/// The backend takes lists of files, and the CLI one of each: the last that has the profile.
fn pass_shared_files(tool: &mut Tool) {
    let profile = tool.setting("profile", &["AWS_PROFILE"]).unwrap_or_else(|| "default".to_owned());
    let headings = [format!("[{profile}]"), format!("[profile {profile}]")];
    let has_profile = |file: &&PathBuf| {
        let text = Zeroizing::new(fs::read_to_string(file).unwrap_or_default());
        text.lines().any(|line| headings.iter().any(|heading| line.trim_start().starts_with(heading)))
    };
    tool.pass_as_variable("AWS_SHARED_CREDENTIALS_FILE", "shared_credentials_file", &[]);
    for (variable, setting) in
        [("AWS_SHARED_CREDENTIALS_FILE", "shared_credentials_files"), ("AWS_CONFIG_FILE", "shared_config_files")]
    {
        let files: Vec<_> = tool.list(setting).into_iter().map(|file| tool.path(file)).collect();
        if let Some(file) = files.iter().rfind(has_profile).or(files.last()) {
            tool.variables.push((variable, file.to_string_lossy().into_owned()));
        }
    }
}

fn assume_role_with_web_identity(tool: &mut Tool) -> Result<()> {
    let given = |name: &str, variable| tool.setting(&format!("{WEB_IDENTITY}/{name}"), &[variable]);
    let lacks =
        |what: &str| Problem::new(format!("the backend's {WEB_IDENTITY} has no {what}"), "run `terraform init`");
    let role = given("role_arn", "AWS_ROLE_ARN").ok_or_else(|| lacks("role_arn"))?;
    let mut options = role_options(&role, given("session_name", "AWS_ROLE_SESSION_NAME").as_deref());
    let token = given("web_identity_token", "AWS_WEB_IDENTITY_TOKEN").map(Zeroizing::new);
    let file = match (token, given("web_identity_token_file", "AWS_WEB_IDENTITY_TOKEN_FILE")) {
        (Some(token), _) => tool.private_file("web-identity-token", token.as_bytes())?,
        (None, Some(file)) => tool.path(&file).to_string_lossy().into_owned(),
        (None, None) => return Err(lacks("token")),
    };
    options.push(format!("--web-identity-token=file://{file}"));
    take_credentials(tool, "assume-role-with-web-identity", &options)
}

/// A role's trust policy can require the session's name.
fn role_options(role: &str, session: Option<&str>) -> Vec<String> {
    vec![format!("--role-arn={role}"), format!("--role-session-name={}", session.unwrap_or("tfmend"))]
}

fn take_credentials(tool: &mut Tool, operation: &str, options: &[String]) -> Result<()> {
    let words = ["sts", operation, "--output=json"].into_iter().chain(options.iter().map(String::as_str));
    let reply = tool.json(&words.collect::<Vec<_>>())?;
    for (variable, _, field) in CREDENTIALS {
        let Some(value) = reply["Credentials"][field].as_str() else {
            return Err(Problem::new(format!("`aws sts {operation}` gave no credentials"), "check the backend's role"));
        };
        tool.variables.push((variable, value.to_owned()));
    }
    // The option would overrule those variables.
    tool.options.retain(|option| !option.starts_with("--profile"));
    Ok(())
}
