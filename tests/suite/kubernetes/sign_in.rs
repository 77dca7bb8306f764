//! Which cluster is asked, and with which credential.

use super::*;
use crate::support::plan;

const KUBECONFIG: &str = "
current-context: other
contexts:
- {name: other, context: {cluster: other, user: other}}
- {name: shop, context: {cluster: shop, user: shop}}
clusters:
- name: other
  cluster:
    server: https://other.cluster.test
- name: shop
  cluster:
    server: https://shop.cluster.test
users:
- {name: other, user: {token: other-credential}}
- {name: shop, user: {tokenFile: token}}
";

fn desk_with(block: &str, server: &Server) -> Desk {
    let desk = Desk::of(&[secret("$PASSWORD")]).connected(server);
    let resource = "resource \"kubernetes_secret_v1\" \"db\" {}";
    desk.put("main.tf", format!("provider \"kubernetes\" {{\n{block}\n}}\n{resource}\n"));
    for folder in ["home/.kube", "files"] {
        desk.put(&format!("{folder}/config"), KUBECONFIG);
        desk.put(&format!("{folder}/token"), "shop-credential\n");
    }
    desk
}

/// Each host that was asked, with the credential that it got.
fn asked(server: &Server) -> String {
    let mut all: Vec<_> =
        server.log().iter().map(|seen| format!("{} {}", seen.host, seen.header("authorization"))).collect();
    all.dedup();
    all.join(", ").replace(".cluster.test", "")
}

#[test]
#[rustfmt::skip]
fn the_block_and_its_variables_choose_as_they_do_for_the_provider() {
    const COMPUTED_TOKEN: &str = "token = data.aws_eks_cluster_auth.main.token";
    type Variables<'a> = &'a [(&'a str, &'a str)];
    let rows: [(&str, Variables, &str); 13] = [
        ("config_path = \"~/.kube/config\"", &[], "other Bearer other-credential"),
        ("config_path = \"files/config\"\nconfig_context = \"shop\"", &[("KUBE_CTX", "other")], "shop Bearer shop-credential"),
        ("config_paths = [\"missing\", \"files/config\"]", &[("KUBE_CTX", "shop")], "shop Bearer shop-credential"),
        ("", &[("KUBE_CONFIG_PATHS", "files/config"), ("KUBE_CTX_CLUSTER", "shop"), ("KUBE_CTX_AUTH_INFO", "shop")], "shop Bearer shop-credential"),
        ("host = \"https://shop.cluster.test\"\ntoken = \"block-credential\"", &[("KUBE_TOKEN", "other-credential")], "shop Bearer block-credential"),
        ("host = \"https://shop.cluster.test\"\nusername = \"a\"\npassword = \"b\"", &[], "shop Basic YTpi"),
        ("", &[("KUBECONFIG", "files/config")], ""),
        ("config_path = \"files/config\"\nconfig_context = \"missing\"", &[], ""),
        ("config_path = local_file.kubeconfig.filename", &[], ""),
        ("host = aws_eks_cluster.main.endpoint\ntoken = \"block-credential\"", &[("KUBE_HOST", HOST)], ""),
        ("host = aws_eks_cluster.main.endpoint\ntoken = \"block-credential\"", &[("KUBE_CONFIG_PATH", "files/config")], "other Bearer other-credential"),
        (&format!("host = \"{HOST}\"\n{COMPUTED_TOKEN}"), &[("KUBE_TOKEN", "other-credential")], "shop Bearer shop-credential"),
        (&format!("host = \"https://third.cluster.test\"\n{COMPUTED_TOKEN}"), &[("KUBE_TOKEN", "other-credential")], ""),
    ];
    for (block, variables, expected) in rows {
        let server = cluster("$PASSWORD").start();
        let desk = variables.iter().fold(desk_with(block, &server), |desk, (name, value)| desk.with(name, value));
        let findings = desk.findings("--live --config .");
        assert_eq!(asked(&server), expected, "{block}");
        assert_eq!(findings.join("").contains("unverified"), expected.is_empty(), "{block}");
    }
}

#[test]
fn plain_http_gets_no_credential() {
    let server = cluster("$PASSWORD").start();
    let desk = desk_with(&format!("host = \"{}\"\ntoken = \"block-credential\"", server.url()), &server);
    assert_eq!(desk.findings("--live --config ."), [""; 0]);
    assert!(server.count(SECRET_PATH) > 0 && !asked(&server).contains("Bearer"));
}

#[test]
fn only_the_clusters_own_authority_is_trusted() {
    let server = cluster("$PASSWORD").start();
    let desk = desk(&[secret("$PASSWORD")], &server);
    let file = server.variables().into_iter().find(|(name, _)| name == "SSL_CERT_FILE").unwrap().1;
    let other = rcgen::generate_simple_self_signed(["shop.cluster.test".to_owned()]).unwrap().cert.pem();
    let desk = desk.with("KUBE_CLUSTER_CA_CERT_DATA", &other);
    desk.on_state("scan", "--live").says("TLS handshake failed");
    let desk =
        desk.with("KUBE_CLUSTER_CA_CERT_DATA", &std::fs::read_to_string(file).unwrap()).with("SSL_CERT_FILE", "");
    assert_eq!(desk.findings("--live"), [""; 0]);
    desk.with("KUBE_CLIENT_CERT_DATA", &other)
        .with("KUBE_CLIENT_KEY_DATA", "no key")
        .on_state("scan", "--live")
        .says("client certificate");
}

#[test]
fn a_damaged_kubeconfig_is_named_and_never_quoted() {
    let server = cluster("$PASSWORD").start();
    let desk = desk_with("config_path = \"files/config\"", &server);
    for text in ["users: [{token: \"own-credential", "- 1", "contexts: 3\ncurrent-context: [a]", "a: &a [*a]", ""] {
        desk.put("files/config", text);
        assert_eq!(desk.findings("--live --config ."), [format!("{SECRET} unverified none")]);
    }
}

#[cfg(unix)]
#[test]
fn a_program_is_run_for_the_files_and_never_for_a_plan() {
    use std::os::unix::fs::PermissionsExt;
    let server = cluster("$PASSWORD").start();
    let exec = "exec {\napi_version = \"v1\"\ncommand = \"./sign-in\"\nargs = [\"first\"]\nenv = { SECOND = \"credential\" }\n}";
    let desk = desk_with(&format!("host = \"{HOST}\"\n{exec}"), &server);
    desk.put("sign-in", "#!/bin/sh\n: > ran\nprintf '{\"status\": {\"token\": \"%s-%s\"}}' \"$1\" \"$SECOND\"\n");
    std::fs::set_permissions(desk.path("sign-in"), std::fs::Permissions::from_mode(0o755)).unwrap();
    assert_eq!(desk.findings("--live --config ."), [""; 0]);
    assert_eq!(asked(&server), "shop Bearer first-credential");

    for file in ["ran", "main.tf", "home/.kube/config"] {
        std::fs::remove_file(desk.path(file)).unwrap();
    }
    let mut sketch: Value = plan().provider("kubernetes", "host", HOST).text(&[secret("$PASSWORD")]).parse().unwrap();
    sketch["configuration"]["provider_config"]["kubernetes"]["expressions"]["exec"] =
        serde_json::json!([{"command": {"constant_value": "./sign-in"}}]);
    desk.put("plan.json", sketch.to_string());
    desk.on_state("scan", "--live --plan plan.json").says("credential is not known");
    assert!(!desk.path("ran").exists());
}

#[test]
fn a_plan_cannot_send_a_credential_to_another_server() {
    for has_files in [true, false] {
        let server = cluster("$PASSWORD").start();
        let desk = desk_with("", &server).with("KUBE_TOKEN", "own-credential").with("KUBE_CONFIG_PATH", "files/config");
        if !has_files {
            std::fs::remove_file(desk.path("main.tf")).unwrap();
        }
        let sketch = plan().provider("kubernetes", "host", "https://third.cluster.test");
        desk.put("plan.json", sketch.text(&[secret("$PASSWORD")]));
        desk.on_state("scan", if has_files { "--live --config . --plan plan.json" } else { "--live --plan plan.json" });
        assert!(!asked(&server).contains("third"), "{}", asked(&server));
    }
}
