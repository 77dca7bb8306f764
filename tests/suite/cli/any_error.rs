//! Any provider's error, read by its structure.

use std::fs;
use std::io::Write;

use serde_json::json;

use super::*;

const QUEUE: &str = "acme_queue.jobs";
const WORKER: &str = "acme_worker.main";

fn desk_with(log: &str) -> Desk {
    let queue = item(QUEUE, json!({"id": "q-4711", "name": "jobs-prod", "token": "$PASSWORD"}));
    let desk = Desk::of(&[queue, item(WORKER, json!({"id": "w-1"})).after(QUEUE)]);
    desk.put(
        "main.tf",
        [block(QUEUE, ""), block(WORKER, ""), block("acme_topic.new", ""), block("data.acme_user.ci", "")].concat(),
    );
    desk.put("error.log", spell(log));
    desk
}

fn failing(address: &str, message: &str) -> Desk {
    desk_with(&format!(
        "Error: {message} $PASSWORD\n\n  with {address},\n  on main.tf line 1:\n\nError: Process completed with exit code 1.\n"
    ))
}

#[test]
#[rustfmt::skip]
fn each_class_and_verb_has_its_own_answer() {
    for (address, message, answer) in [
        (QUEUE, "reading queue (q-4711): 404 Not Found", "--forget acme_queue.jobs"),
        (QUEUE, "reading queue: unexpected status 404", "acme_worker.main depends on acme_queue.jobs"),
        (QUEUE, "updating queue: it does not exist", "Make a new plan"),
        ("acme_topic.new", "creating topic: the parent was not found", "everything that acme_topic.new refers to"),
        ("data.acme_user.ci", "your query returned no results", "Check the name and the account for data.acme_user.ci"),
        ("acme_topic.new", "creating topic: status 409: a topic of that name is being deleted", "Wait for the deletion"),
        (QUEUE, "deleting queue: status 400: the queue is in use", "create_before_destroy"),
        (QUEUE, "deleting queue: deletion protection is on", "protected against deletion"),
        (QUEUE, "reading queue: status code: 403", "missing permission"),
        (QUEUE, "reading queue: status code: 403: the key is disabled", "Enable it"),
        (QUEUE, "reading queue: status code: 404: permission denied, or it may not exist", "missing permission"),
        (QUEUE, "updating queue: its certificate has expired", "-replace=acme_queue.jobs"),
        (QUEUE, "reading queue: HTTP 401", "could not sign in"),
        (QUEUE, "dial tcp: lookup api.acme.test: no such host", "did not answer"),
        (QUEUE, "local-exec provisioner error: sh: jq: not found", "does not understand"),
        ("acme_topic.new", "the moon is in the wrong phase", "does not understand"),
    ] {
        let desk = failing(address, message);
        assert!(!desk.run("scan --log error.log").exits(3).says(answer).out.contains("another state"), "{message}");
        assert_eq!(desk.findings("--log error.log"), [format!("{address} unverified none")], "{message}");
    }
}

#[test]
fn an_error_without_an_address_is_placed_by_its_id_and_never_by_prose() {
    assert_eq!(
        desk_with("Error: queue (q-4711) not found\n").findings("--log error.log"),
        [format!("{QUEUE} unverified none")]
    );
    let prose = Desk::of(&[item(QUEUE, json!({"id": "queue"}))]);
    prose.put("error.log", "Error: the queue was not found\n");
    assert_eq!(prose.findings("--log error.log"), [""; 0]);
    prose.run("scan --log error.log").exits(3);
}

#[test]
fn a_log_exits_0_only_if_its_run_worked() {
    desk_with("No changes. Your infrastructure matches the configuration.\n").run("scan --log error.log").exits(0);
    desk_with("Cloning into 'shop'...\n").run("scan --log error.log").exits(3).says("no Terraform error");
    desk_with("Error: Unsupported argument\n").run("scan --log error.log").exits(3).says("does not understand");
}

#[test]
fn a_packed_log_is_read_and_an_unreadable_one_is_refused() {
    let desk = failing(QUEUE, "reading queue: not found");
    let text = desk.read("error.log");
    let mut gzip = flate2::write::GzEncoder::new(Vec::new(), flate2::Compression::fast());
    gzip.write_all(text.as_bytes()).unwrap();
    let (gzip, mut zip) = (gzip.finish().unwrap(), zip::ZipWriter::new(std::io::Cursor::new(Vec::new())));
    for (name, text) in [("1_checkout.txt", "Cloning"), ("2_plan.txt", &text)] {
        zip.start_file(name, zip::write::SimpleFileOptions::default()).unwrap();
        zip.write_all(text.as_bytes()).unwrap();
    }
    for packed in [gzip.clone(), zip.finish().unwrap().into_inner()] {
        desk.put("packed", packed);
        assert_eq!(desk.findings("--log packed"), desk.findings("--log error.log"));
    }
    let wide: Vec<_> = text.encode_utf16().flat_map(u16::to_le_bytes).collect();
    for (bytes, cause) in [
        (gzip[..gzip.len() / 2].to_vec(), "cannot be unpacked"),
        (wide.clone(), "UTF-16 without"),
        ([&[0xff, 0xfe], &wide[..], text.as_bytes()].concat(), "mixes"),
        ((128..=255).cycle().take(999).collect(), "not text"),
    ] {
        desk.put("packed", bytes);
        desk.run("scan --log packed").refuses(cause);
    }
}

#[test]
fn any_instance_can_be_stated_gone_by_its_address() {
    let desk = desk_with("");
    assert_eq!(desk.findings(&format!("--gone {QUEUE}")), [format!("{QUEUE} gone forget")]);
    desk.run(&format!("fix --gone {QUEUE} --write --yes")).exits(0);
    assert!(!desk.read(STATE).contains("q-4711"));
    let stored = Desk::of(&[vault(), secret("$V1")]);
    assert_eq!(stored.findings(&format!("--gone {SECRET}")), [format!("{SECRET} gone forget")]);
}

#[test]
fn a_plan_that_takes_back_a_changed_credential_is_a_harm() {
    let change = |heading| {
        format!(
            "  # {QUEUE} {heading}\n  ~ resource \"acme_queue\" \"jobs\" {{\n      ~ token = (sensitive value)\n    }}\n"
        )
    };
    let reverted = desk_with(&(change("has changed") + &change("will be updated in-place")));
    assert_eq!(reverted.findings("--log error.log"), [format!("{QUEUE} outdated edit-config")]);
    reverted.run("scan --log error.log").exits(2).says("DO NOT APPLY").says("ignore_changes = [token]");
    assert_eq!(desk_with(&change("will be updated in-place")).findings("--log error.log"), [""; 0]);
}

#[test]
fn a_data_source_is_told_that_its_vault_is_in_another_subscription() {
    const OTHER: &str = "22222222-2222-4222-8222-222222222222";
    let id = format!("/subscriptions/{OTHER}/resourceGroups/rg_shared/providers/Microsoft.KeyVault/vaults/kv_shared");
    let client = item("data.azurerm_client_config.current", json!({"subscription_id": crate::server::SUBSCRIPTION}));
    let desk = Desk::of(&[client, vault()]);
    desk.put("main.tf", block("data.azurerm_key_vault_secret.db_password", &format!("key_vault_id = \"{id}\"")));
    for message in [
        "Unable to locate the Resource ID for the Key Vault at URL \"https://kv_shared.vault.azure.net/\": %!s(<nil>)"
            .to_owned(),
        format!(
            "Error looking up Secret \"db_password\" vault url from id \"{id}\": Error unable to find KeyVault \"kv_shared\" (Resource Group \"rg_shared\")"
        ),
    ] {
        desk.put("error.log", format!("Error: {message}\n\n  with data.azurerm_key_vault_secret.db_password,\n"));
        desk.run("scan --log error.log")
            .exits(3)
            .says(&format!("kv_shared is in another subscription than the provider's: {OTHER}"));
    }
}

/// The last word of each address says what failed.
#[test]
fn every_error_that_the_real_providers_gave_in_the_lab_is_answered() {
    for (cloud, run) in
        ["aws", "azure", "gcp", "vault"].into_iter().flat_map(|cloud| [(cloud, "reads"), (cloud, "writes")])
    {
        let (desk, folder) = (Desk::empty(), in_tests(&format!("lab/errors/{cloud}")));
        let read = |name: &str| fs::read_to_string(folder.join(name)).unwrap();
        desk.put(STATE, read("recorded/terraform.tfstate"));
        desk.put("main.tf", read("config/main.tf") + &read(&format!("config/{run}.tf.later")));
        let log = read(&format!("recorded/{run}.log"));
        desk.put("error.log", &log);
        let ran = desk.run("scan --log error.log --format json");
        assert!(!["understand", "another state", "s3cr3t"].iter().any(|words| ran.out.contains(words)));
        let findings = summaries(&ran.json()["findings"]);
        for address in log.lines().filter_map(|line| line.strip_prefix("  with ")?.strip_suffix(',')) {
            let expected = if address.ends_with(".exists") { "dropped" } else { "" };
            let is_found =
                findings.iter().any(|it| it.starts_with(&format!("{address} {expected}")) && !it.ends_with("forget"));
            assert!(is_found, "{address} is not in {findings:?}");
        }
    }
}
