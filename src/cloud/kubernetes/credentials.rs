//! The cluster and the credential, found as the provider finds them. A credential goes only to the server that it was
//! configured for.

use std::path::{Path, PathBuf};

use super::access::{Access, Material};
use super::kubeconfig::{Choice, Kubeconfig};
use super::plugin::Plugin;
use crate::cloud::doubt::{CheckResult, Unanswered};
use crate::cloud::{Environment, Secret};

const SERVICE_ACCOUNT: &str = "/var/run/secrets/kubernetes.io/serviceaccount";
const SET_PATH: &str = "set KUBE_CONFIG_PATH to the kubeconfig that Terraform uses";

/// It sends no request and runs no program.
pub fn find(environment: &Environment) -> CheckResult<Access> {
    let block = &environment.provider;
    let choice = Choice {
        context: environment.get("KUBE_CTX"),
        cluster: environment.get("KUBE_CTX_CLUSTER"),
        user: environment.get("KUBE_CTX_AUTH_INFO"),
    };
    let paths = provider_files(environment);
    let mut access = if paths.is_empty() { Access::default() } else { Kubeconfig::read(&paths)?.access(choice)? };
    let host = environment.get("KUBE_HOST").map(|host| with_scheme(host, environment));
    if block.is_from_plan_alone {
        let own_file = block.inherited("config_path").map(|(_, path)| PathBuf::from(path));
        return operators_own(&host.unwrap_or(access.server), Vec::from_iter(own_file), environment);
    }
    if block.unknown_place.is_some() {
        // The block's credentials are for a server that is not known. A `uid` can still prove the kubeconfig's own.
        let (why, next_step) = block.doubt();
        return if access.server.is_empty() { Err(Unanswered::new(why, next_step)) } else { Ok(access) };
    }
    if !block.unknown().is_empty() {
        let server = host.unwrap_or(access.server);
        return operators_own(&server, paths, environment);
    }
    access.server = host.unwrap_or(access.server);
    if access.server.is_empty() {
        access = in_cluster(environment).ok_or_else(|| Unanswered::new("no cluster is configured", SET_PATH))?;
    }
    overrule(&mut access, environment);
    Ok(access)
}

/// The provider reads neither `KUBECONFIG` nor `~/.kube/config` by itself.
fn provider_files(environment: &Environment) -> Vec<PathBuf> {
    let block = &environment.provider;
    let listed: Vec<PathBuf> = match (environment.path("KUBE_CONFIG_PATH"), block.configured("config_paths.*")) {
        (Some(path), _) => vec![path.to_owned()],
        (None, Some(list)) => serde_json::from_str(list).unwrap_or_default(),
        (None, None) => environment.path("KUBE_CONFIG_PATHS").into_iter().flat_map(std::env::split_paths).collect(),
    };
    let in_home = |path: &Path| environment.in_home(path.strip_prefix("~").ok()?.to_str()?);
    let root = block.root.as_deref().unwrap_or(Path::new(""));
    listed.iter().map(|path| in_home(path).unwrap_or_else(|| root.join(path))).collect()
}

/// The provider takes an address without a scheme for plain HTTP, unless it is given a certificate.
fn with_scheme(host: &str, environment: &Environment) -> String {
    if host.contains("://") {
        return host.to_owned();
    }
    let is_computed = !environment.provider.unknown().is_empty();
    let has_certificate = environment.first(&["KUBE_CLUSTER_CA_CERT_DATA", "KUBE_CLIENT_CERT_DATA"]).is_some();
    let is_secure = is_computed || (has_certificate && !environment.is_on("KUBE_INSECURE"));
    format!("{}://{host}", if is_secure { "https" } else { "http" })
}

/// Where the block's credential is computed, a context of the operator's own for the very same server stands in.
fn operators_own(server: &str, mut paths: Vec<PathBuf>, environment: &Environment) -> CheckResult<Access> {
    match environment.path("KUBECONFIG") {
        Some(list) => paths.extend(std::env::split_paths(list)),
        None => paths.extend(environment.in_home(".kube/config")),
    }
    paths.retain(|path| path.is_file());
    let files = Kubeconfig::read(&paths)?;
    let plain = |address: &str| address.trim_end_matches('/').trim_end_matches(":443").to_ascii_lowercase();
    for context in environment.get("KUBE_CTX").into_iter().chain(files.contexts()) {
        if let Ok(access) = files.access(Choice { context: Some(context), ..Choice::default() })
            && !server.is_empty()
            && plain(&access.server) == plain(server)
        {
            return Ok(access);
        }
    }
    let next_step =
        "add a context for this cluster to your kubeconfig. tfmend takes no credential from a state or a plan";
    Err(Unanswered::new("the provider's credential is not known", next_step))
}

/// Without the block, nothing shows that Terraform means the cluster that tfmend happens to run in.
fn in_cluster(environment: &Environment) -> Option<Access> {
    let (host, port) = (environment.get("KUBERNETES_SERVICE_HOST")?, environment.get("KUBERNETES_SERVICE_PORT")?);
    let folder = Path::new(SERVICE_ACCOUNT);
    if !environment.provider.is_read || !folder.join("token").is_file() {
        return None;
    }
    Some(Access {
        source: "this pod's service account".to_owned(),
        server: if host.contains(':') { format!("https://[{host}]:{port}") } else { format!("https://{host}:{port}") },
        authority: Some(Material::File(folder.join("ca.crt"))),
        token: Some(Material::File(folder.join("token"))),
        ..Access::default()
    })
}

/// The block's arguments and their variables overrule the kubeconfig, one by one.
fn overrule(access: &mut Access, environment: &Environment) {
    let secret = |name| environment.get(name).map(|text| Secret::new(text.trim().to_owned()));
    let material = |name| secret(name).map(Material::Text);
    let plugin = Plugin::of_block(&environment.provider);
    let has_credential = environment.first(&["KUBE_TOKEN", "KUBE_CLIENT_CERT_DATA", "KUBE_USER"]).is_some();
    if has_credential || plugin.is_some() {
        access.source = "the provider's credential".to_owned();
    } else if access.source.is_empty() {
        access.source = "an anonymous user".to_owned();
    }
    access.skips_verification |= environment.is_on("KUBE_INSECURE");
    access.authority = material("KUBE_CLUSTER_CA_CERT_DATA").or(access.authority.take());
    access.proxy = access.proxy.take().or(secret("KUBE_PROXY_URL"));
    access.token = material("KUBE_TOKEN").or(access.token.take());
    access.certificate = material("KUBE_CLIENT_CERT_DATA").or(access.certificate.take());
    access.key = material("KUBE_CLIENT_KEY_DATA").or(access.key.take());
    access.username_and_password =
        secret("KUBE_USER").zip(secret("KUBE_PASSWORD")).or(access.username_and_password.take());
    access.plugin = plugin.or(access.plugin.take());
}
