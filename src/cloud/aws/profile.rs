//! The selected profile in AWS's two settings files, and the endpoints that it and the environment choose.

use std::collections::HashMap;

use ini::{Ini, ParseOption};

use crate::cloud::doubt::{CheckResult, Unanswered};
use crate::cloud::environment::read_secret;
use crate::cloud::http::Endpoint;
use crate::cloud::{Environment, Secret};
use crate::stores::Store;
use crate::stores::aws::Target;

pub struct Profile<'a> {
    pub name: &'a str,
    environment: &'a Environment,
    settings: HashMap<String, Secret>,
    /// By service, from the `services` section that the profile names.
    endpoints: HashMap<String, String>,
}

impl<'a> Profile<'a> {
    pub fn load(environment: &'a Environment) -> Self {
        let name = environment.first(&["AWS_PROFILE", "AWS_DEFAULT_PROFILE"]).map_or("default", |(_, name)| name);
        let read = |variable, default| {
            let text = read_secret(&environment.path(variable).map(Into::into).or(environment.in_home(default))?)?;
            let literal = ParseOption { enabled_quote: false, enabled_escape: false, ..ParseOption::default() };
            Ini::load_from_str_opt(&flattened(&text), literal).ok()
        };
        let config = read("AWS_CONFIG_FILE", ".aws/config").unwrap_or_default();
        let credentials = read("AWS_SHARED_CREDENTIALS_FILE", ".aws/credentials").unwrap_or_default();
        let sections = [
            config.section(Some("default")).filter(|_| name == "default"),
            config.section(Some(format!("profile {name}"))),
            credentials.section(Some(name)),
        ];
        let pairs = sections.into_iter().flatten().flat_map(|section| section.iter());
        let settings: HashMap<_, _> = pairs.map(|(key, value)| (key.to_owned(), Secret::new(value.into()))).collect();
        let services = settings.get("services").and_then(|name| config.section(Some(format!("services {}", **name))));
        let endpoint = |(key, url): (&str, &str)| Some((key.strip_suffix(".endpoint_url")?.to_owned(), url.to_owned()));
        let endpoints = services.into_iter().flat_map(|section| section.iter()).filter_map(endpoint).collect();
        Self { name, environment, settings, endpoints }
    }

    pub fn get(&self, key: &str) -> Option<&str> {
        self.settings.get(key).map(|value| value.as_str()).filter(|value| !value.is_empty())
    }

    /// For a service, by its signing name, in the target's region.
    pub fn endpoint(&self, service: &str, target: &Target) -> CheckResult<Endpoint> {
        let id = service.replace("secretsmanager", "secrets_manager");
        let variable = format!("AWS_ENDPOINT_URL_{}", id.to_ascii_uppercase());
        let in_profile = self.endpoints.get(&id).map(String::as_str).or(self.get("endpoint_url"));
        let chosen = self.environment.first(&[&variable, "AWS_ENDPOINT_URL"]);
        let chosen = chosen.or(in_profile.map(|url| ("the profile's endpoint_url", url)));
        if let Some((setting, url)) = chosen.filter(|_| !self.is_on("ignore_configured_endpoint_urls")) {
            return Endpoint::chosen(Store::Aws, setting, url);
        }
        let suffix = match target.partition() {
            "aws" | "aws-us-gov" => "amazonaws.com",
            "aws-cn" => "amazonaws.com.cn",
            "aws-eusc" => "amazonaws.eu",
            _ => return Err(Unanswered::new("this partition's hosts are not known", format!("set {variable}"))),
        };
        // In GovCloud, the plain hosts of these two are the FIPS ones.
        let is_plain_fips = target.partition() == "aws-us-gov" && matches!(service, "sts" | "ssm");
        let fips = if self.is_on("use_fips_endpoint") && !is_plain_fips { "-fips" } else { "" };
        Endpoint::own(Store::Aws, &format!("{service}{fips}.{}.{suffix}", target.region()))
    }

    fn is_on(&self, key: &str) -> bool {
        let value = self.environment.get(&format!("AWS_{}", key.to_ascii_uppercase())).or(self.get(key));
        value.is_some_and(|value| value.eq_ignore_ascii_case("true"))
    }
}

/// AWS nests settings by indenting them under a key with no value. These become `KEY.SETTING`.
fn flattened(text: &str) -> Secret {
    let mut flat = Secret::new(String::with_capacity(2 * text.len()));
    let mut parent = None;
    for line in text.lines().filter(|line| !line.trim().is_empty() && !line.trim().starts_with(['#', ';'])) {
        let (depth, line) = (line.len() - line.trim_start().len(), line.trim());
        match parent {
            Some((outer, key)) if depth > outer => flat.extend([key, "."]),
            _ => parent = line.strip_suffix('=').filter(|key| !key.contains('=')).map(|key| (depth, key.trim())),
        }
        flat.extend([line, "\n"]);
    }
    flat
}
