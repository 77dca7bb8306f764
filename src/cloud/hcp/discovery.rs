//! Asking a host where its API is, as Terraform does. The answer cannot send the token to another host.

use ureq::http::Uri;

use super::login::api_among;
use crate::cloud::http::Reply;
use crate::problem::{Problem, Result};

pub const DOCUMENT: &str = "/.well-known/terraform.json";

pub fn usual_api(host: &str) -> String {
    format!("https://{host}/api/v2/")
}

/// The API's URL, which ends in a slash. `served_at` is the document's own URL, after any redirect.
pub fn api_in(document: &Reply, served_at: &str, host: &str) -> Result<String> {
    if ![200, 404].contains(&document.status) {
        let what = format!("{host} answered {} when asked where its API is", document.status);
        return Err(Problem::new(what, format!("check that https://{host}{DOCUMENT} can be read")));
    }
    let server = served_at.split('/').nth(2).unwrap_or_default();
    let Some(api) = api_among(&document.json(), server) else { return Ok(usual_api(host)) };
    path_on(host, &api).map(|path| format!("https://{host}{path}")).ok_or_else(|| {
        Problem::new(
            format!("{host} says that its API is on another host, and tfmend sends the token to no other"),
            format!(
                "read https://{host}{DOCUMENT}. If you trust it, put its services into Terraform's CLI configuration \
                 file, as `host \"{host}\" {{ services = {{ … }} }}`"
            ),
        )
    })
}

/// The path of a URL that is on this host, over HTTPS.
fn path_on(host: &str, url: &str) -> Option<String> {
    let url: Uri = url.parse().ok()?;
    let plain = |authority: &str| authority.trim_end_matches(":443").to_ascii_lowercase();
    let is_on_host = url.scheme_str() == Some("https") && plain(url.authority()?.as_str()) == plain(host);
    is_on_host.then(|| url.path().to_owned())
}
