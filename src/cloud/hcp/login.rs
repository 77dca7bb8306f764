//! A host's API and token, from where Terraform itself takes them.

use serde_json::Value;

use crate::cloud::environment::read_secret;
use crate::cloud::http::Fields;
use crate::cloud::{Environment, Secret};

pub struct HostLogin {
    /// From a `host` block in Terraform's own settings, which takes the place of discovery. It ends in a slash.
    pub configured_api: Option<String>,
    pub token: Option<Secret>,
}

impl HostLogin {
    pub fn of(host: &str, environment: &Environment) -> Self {
        let file = |on_windows: &str, in_home: &str| {
            environment.path("APPDATA").map(|it| it.join(on_windows)).or(environment.in_home(in_home))
        };
        let chosen = environment.path("TF_CLI_CONFIG_FILE").map(Into::into);
        let settings = chosen.or_else(|| {
            [".tofurc", ".terraformrc"].into_iter().filter_map(|it| file("terraform.rc", it)).find(|it| it.exists())
        });
        let mut settings: Value =
            settings.and_then(|path| hcl::from_str(&read_secret(&path)?).ok()).unwrap_or_default();
        let variable = format!("TF_TOKEN_{}", host.replace('.', "_"));
        let given = [variable.replace('-', "__"), variable].iter().find_map(|name| environment.get(name));
        let token_in = |settings: &mut Value| settings.get_mut("credentials")?.get_mut(host)?.take_secret("token");
        let saved = || {
            let path = file("terraform.d/credentials.tfrc.json", ".terraform.d/credentials.tfrc.json")?;
            token_in(&mut serde_json::from_str(&read_secret(&path)?).ok()?)
        };
        let token = given.map(|token| Secret::new(token.to_owned())).or_else(|| token_in(&mut settings)).or_else(saved);
        Self { configured_api: api_among(&settings["host"][host]["services"], host), token }
    }
}

/// The API's URL in a host's list of services. It ends in a slash.
pub fn api_among(services: &Value, host: &str) -> Option<String> {
    // The `cloud` block asks for the first, and the `remote` backend for the second.
    let place = services["tfe.v2"].as_str().or(services["tfe.v2.1"].as_str())?;
    let url = match place {
        _ if place.starts_with("//") => format!("https:{place}"),
        _ if place.starts_with('/') => format!("https://{host}{place}"),
        _ => place.to_owned(),
    };
    Some(format!("{}/", url.trim_end_matches('/')))
}
