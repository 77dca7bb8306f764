use std::fs;

use base64::Engine;
use base64::engine::general_purpose::{STANDARD, URL_SAFE_NO_PAD};
use p12_keystore::{KeyStore, Pkcs12ImportPolicy};
use serde_json::json;
use tempfile::tempdir;
use tfmend::stores::Store;

use super::http::one_of_each;
use super::*;
use crate::server::Reply;
use crate::support::in_tests;

const STORES: [Store; 4] = [Store::Azure, Store::Aws, Store::Google, Store::Vault];
const NONE: [(&str, &str); 4] =
    [("ARM_CLIENT_SECRET", ""), ("AWS_ACCESS_KEY_ID", ""), ("GOOGLE_OAUTH_ACCESS_TOKEN", ""), ("VAULT_TOKEN", "")];

/// The credential in the last request whose host or path has `text`.
fn sent(server: &Server, text: &str) -> String {
    let seen = server.log().into_iter().rfind(|seen| seen.host.contains(text) || seen.path.contains(text)).unwrap();
    ["authorization", "x-amz-security-token", "x-vault-token"].map(|name| seen.header(name)).join(" ").trim().to_owned()
}

#[test]
fn hints_name_each_identity_and_debug_shows_no_value() {
    let server = Server::start(|_| Reply::new(400, ""));
    let environment = environment(&server, &[("VAULT_ADDR", "https://vault.test")]);
    assert_eq!(
        cloud::identity_hints(&STORES, &environment),
        [
            "Azure client cccccccc",
            "the key in AWS_ACCESS_KEY_ID",
            "the token in GOOGLE_OAUTH_ACCESS_TOKEN",
            "VAULT_TOKEN at vault.test"
        ]
    );
    assert_eq!(cloud::identity_hints(&[Store::Aws], &Environment::default()), ["no AWS credentials"]);
    assert!(!format!("{environment:?}").contains("-credential"));
}

#[test]
fn a_store_without_credentials_costs_no_request_and_hides_no_other() {
    let server = Server::start(|seen| google::not_found(&seen.path));
    let statuses = ask(&server, &NONE, &one_of_each());
    assert_eq!(
        words(&statuses),
        ["no Azure credentials", "no AWS credentials", "no Google credentials", "no Vault token"]
    );
    assert_eq!(server.connections(), 0);
    let statuses = ask(&server, &[NONE[0], NONE[1], ("VAULT_ADDR", "")], &one_of_each());
    assert_eq!(words(&statuses), ["no Azure credentials", "no AWS credentials", "gone", "VAULT_ADDR is not set"]);
}

#[test]
fn a_wrong_client_secret_is_tried_once_and_names_the_client() {
    let server =
        Server::start(|seen| Reply::new(401, json!({"error": "invalid_client", "error_description": seen.body})));
    let statuses = ask(&server, &[], &[about(azure::SECRET), about("https://kv-shop.vault.azure.net/")]);
    assert_eq!((words(&statuses), server.log().len()), (vec!["sign-in refused: invalid_client"; 2], 1));
    assert!(
        matches!(&statuses[0], Status::Unknown { next_step, .. } if next_step.ends_with("(asked as Azure client cccccccc)"))
    );
}

#[test]
fn an_oidc_token_is_fetched_and_exchanged() {
    let server = Server::azure(&[], |seen| match seen.path.as_str() {
        "/oidc" => Reply::new(200, json!({"value": "jwt"})),
        _ => azure::one_version(),
    });
    let url = format!("{}/oidc?v=2", server.url());
    let changes = [NONE[0], ("ARM_USE_OIDC", "true"), ("ARM_OIDC_REQUEST_URL", &url), ("ARM_OIDC_REQUEST_TOKEN", "ci")];
    assert_eq!(words(&ask(&server, &changes, &[about(azure::SECRET)])), ["present"]);
    assert_eq!(sent(&server, "/oidc"), "Bearer ci");
    assert!(server.log()[1].body.ends_with("jwt-bearer&client_assertion=jwt"));
}

#[test]
fn files_in_the_home_folder_give_keys_an_endpoint_and_a_token() {
    let (server, home) = (Server::start(|_| Reply::new(400, "")), tempdir().unwrap());
    let config = format!(
        "[profile prod]\nservices = local\n[services local]\nsecrets_manager =\n  endpoint_url = {}/sm\n",
        server.url()
    );
    fs::create_dir(home.path().join(".aws")).unwrap();
    for (file, text) in [
        (".aws/config", &*config),
        (
            ".aws/credentials",
            "[default]\naws_access_key_id = NO\n[prod]\naws_access_key_id = PROD\naws_secret_access_key = s\n",
        ),
        (".vault-token", "from-file\n"),
    ] {
        fs::write(home.path().join(file), text).unwrap();
    }
    let changes = [&NONE[..], &[("HOME", home.path().to_str().unwrap()), ("AWS_PROFILE", "prod")]].concat();
    assert_eq!(check(&server, &changes, &one_of_each()).identities[&Store::Aws], "AWS profile prod");
    assert!(sent(&server, "/sm/").contains("Credential=PROD/"));
    assert_eq!(sent(&server, "ui/mounts"), "from-file");
}

#[test]
fn a_web_identity_is_exchanged_for_keys() {
    let keys =
        "<AccessKeyId>ROLE</AccessKeyId><SecretAccessKey>s</SecretAccessKey><SessionToken>session</SessionToken>";
    let (server, file) = (Server::start(move |_| Reply::new(200, keys)), tempfile::NamedTempFile::new().unwrap());
    fs::write(&file, "jwt\n").unwrap();
    let role = ("AWS_ROLE_ARN", "arn:aws:iam::111111111111:role/deploy");
    check(
        &server,
        &[NONE[1], role, ("AWS_WEB_IDENTITY_TOKEN_FILE", file.path().to_str().unwrap())],
        &[about(aws::SECRET)],
    );
    assert!(server.log()[0].body.ends_with("&WebIdentityToken=jwt"));
    let signature = sent(&server, "secretsmanager");
    assert!(signature.contains("Credential=ROLE/") && signature.ends_with(" session"), "{signature}");
}

#[cfg(unix)]
mod programs {
    use std::process::Command;

    use super::*;

    /// Checks with only these shell scripts on the path.
    fn ask_with(server: &Server, scripts: [&str; 4], time_limit: &str) -> Vec<Status> {
        let folder = tempdir().unwrap();
        let path = folder.path().to_str().unwrap();
        for (name, script) in ["az", "aws", "gcloud", "helper"].into_iter().zip(scripts) {
            // A file that this process had open for writing may be busy in another test's child.
            let install = r#"printf '#!/bin/sh\n%s\n' "$1" > "$0" && chmod +x "$0""#;
            assert!(
                Command::new("sh").args(["-c", install, &format!("{path}/{name}"), script]).status().unwrap().success()
            );
        }
        fs::write(folder.path().join(".vault"), format!("token_helper = \"{path}/helper\"\n")).unwrap();
        let changes = [("PATH", path), ("HOME", path), ("ARM_OIDC_TOKEN", "stale"), ("TFMEND_TIMEOUT_MS", time_limit)];
        ask(server, &[NONE, changes].concat(), &one_of_each())
    }

    #[test]
    fn each_cli_gives_a_token_and_sees_only_the_given_environment() {
        let server = Server::start(|_| Reply::new(400, ""));
        let scripts = [
            r#"echo "{\"accessToken\": \"$4,$8,$CARGO_PKG_NAME\"}""#,
            r#"echo '{"AccessKeyId": "CLI", "SecretAccessKey": "s"}'"#,
            r#"[ "$2" = print-access-token ] && echo "$ARM_TENANT_ID""#,
            "echo $1",
        ];
        ask_with(&server, scripts, "15000");
        assert_eq!(
            sent(&server, "kv-shop"),
            format!("Bearer https://vault.azure.net/.default,{},", crate::server::SUBSCRIPTION)
        );
        assert!(sent(&server, "amazonaws").contains("Credential=CLI/"));
        assert_eq!([sent(&server, "googleapis"), sent(&server, "ui/mounts")], ["Bearer tenant", "get"]);
    }

    #[test]
    fn a_cli_that_fails_or_hangs_costs_no_request() {
        let server = Server::start(|_| Reply::new(400, ""));
        let scripts = ["exec /bin/sleep 30", "echo aws-credential", "echo google-credential; exit 1", "exit 0"];
        assert_eq!(
            words(&ask_with(&server, scripts, "250")),
            [
                "az did not finish in time",
                "aws gave no credentials",
                "gcloud gave no credentials",
                "helper gave no credentials"
            ]
        );
        assert_eq!(server.connections(), 0);
    }
}

#[test]
fn a_setting_nested_under_another_service_is_not_the_profiles() {
    let (server, config) = (Server::start(|_| Reply::new(400, "")), tempfile::NamedTempFile::new().unwrap());
    let url = server.url();
    fs::write(&config, format!("[default]\n endpoint_url = {url}/own\n s3 =\n   endpoint_url = {url}/s3\n")).unwrap();
    check(&server, &[("AWS_CONFIG_FILE", config.path().to_str().unwrap())], &[about(aws::SECRET)]);
    assert!(server.count("/own") > 0 && server.count("/s3") == 0);
}

#[test]
fn a_web_identity_is_not_sent_to_another_partition() {
    let server = Server::start(|_| Reply::new(400, ""));
    let role = ("AWS_ROLE_ARN", "arn:aws-cn:iam::111111111111:role/deploy");
    let statuses = ask(&server, &[NONE[1], role, ("AWS_WEB_IDENTITY_TOKEN_FILE", "token")], &[about(aws::SECRET)]);
    assert_eq!((words(&statuses), server.log().len()), (vec!["the role is in another partition"], 0));
}

#[test]
fn azure_devops_gives_its_token_to_a_post_for_the_service_connection() {
    let server = Server::azure(&[], |seen| match (&*seen.method, &*seen.path) {
        ("POST", "/oidc") if seen.query.contains("serviceConnectionId=prod") => {
            Reply::new(200, json!({"oidcToken": "jwt"}))
        }
        _ => azure::one_version(),
    });
    let url = format!("{}/oidc", server.url());
    let pipeline = [
        ("SYSTEM_OIDCREQUESTURI", &*url),
        ("SYSTEM_ACCESSTOKEN", "ci"),
        ("ARM_ADO_PIPELINE_SERVICE_CONNECTION_ID", "prod"),
    ];
    let changes = [&pipeline[..], &[NONE[0], ("ARM_USE_OIDC", "true")]].concat();
    assert_eq!(words(&ask(&server, &changes, &[about(azure::SECRET)])), ["present"]);
    assert!(server.log()[1].body.ends_with("client_assertion=jwt"));
}

/// The header and the claims of the signed token in a form.
fn assertion_in(form: &str) -> [serde_json::Value; 2] {
    let mut parts = form.rsplit("assertion=").next().unwrap().split('.');
    [(); 2].map(|()| serde_json::from_slice(&URL_SAFE_NO_PAD.decode(parts.next().unwrap()).unwrap()).unwrap())
}

#[test]
fn a_client_certificate_signs_the_assertion() {
    let (server, bundle) = (Server::azure(&[], |_| azure::one_version()), in_tests("keys/client.pfx"));
    let with = |password| {
        [("ARM_CLIENT_CERTIFICATE_PATH", bundle.to_str().unwrap()), ("ARM_CLIENT_CERTIFICATE_PASSWORD", password)]
    };
    assert_eq!(
        words(&ask(&server, &with("wrong"), &[about(azure::SECRET)])),
        ["cannot use ARM_CLIENT_CERTIFICATE_PATH"]
    );
    assert_eq!(words(&ask(&server, &with("test"), &[about(azure::SECRET)])), ["present"]);
    let [header, claims] = assertion_in(&server.log()[0].body);
    assert_eq!(header["x5t"], "vWxBr0RfnoVwkp-KeMkH2gonbn0");
    assert_eq!(claims["aud"], "https://login.microsoftonline.com/tenant/oauth2/v2.0/token");
}

#[test]
fn googles_key_file_is_exchanged_and_then_impersonates() {
    let server = Server::start(|seen| match &*seen.host {
        "oauth2.googleapis.com" => Reply::new(200, json!({"access_token": "own"})),
        "iamcredentials.googleapis.com" => Reply::new(200, json!({"accessToken": "borrowed"})),
        _ => google::not_found(&seen.path),
    });
    let store =
        KeyStore::from_pkcs12(&fs::read(in_tests("keys/client.pfx")).unwrap(), "test", Pkcs12ImportPolicy::Relaxed)
            .unwrap();
    let key = STANDARD.encode(store.private_key_chain().unwrap().1.key().as_der());
    let key = ["BEGIN", "END"].map(|word| format!("-----{word} PRIVATE KEY-----\n")).join(&format!("{key}\n"));
    let file = json!({"type": "service_account", "client_email": "ci@shop.test", "private_key": key}).to_string();
    let changes = [NONE[2], ("GOOGLE_CREDENTIALS", &file), ("GOOGLE_IMPERSONATE_SERVICE_ACCOUNT", "deploy@shop.test")];
    assert_eq!(words(&ask(&server, &changes, &[about(google::SECRET)])), ["gone"]);
    assert_eq!(assertion_in(&server.log()[0].body)[1]["iss"], "ci@shop.test");
    assert_eq!([sent(&server, "iamcredentials"), sent(&server, "secretmanager")], ["Bearer own", "Bearer borrowed"]);
}

#[test]
fn openbaos_variables_count_unless_they_are_for_another_server() {
    let (server, question) = (vault::vault(), || [vault::at("team/kv", "db")]);
    let (url, token) = (server.url(), ("BAO_TOKEN", "bao"));
    assert_eq!(
        words(&ask(&server, &[NONE[3], ("VAULT_ADDR", ""), ("BAO_ADDR", &url), token], &question())),
        ["present"]
    );
    assert_eq!(sent(&server, "metadata"), "bao");
    assert_eq!(
        words(&ask(&server, &[NONE[3], ("BAO_ADDR", "https://other.test"), token], &question())),
        ["no Vault token"]
    );
}
