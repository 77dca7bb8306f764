//! Logs from which nothing may be concluded, and secrets that may not survive.

use proptest::prelude::*;

use super::errors::ERRORS;
use super::shop::{error, inconsistent_plan, read, read_bytes};

#[track_caller]
fn concludes_nothing(log: &str, words: &str) {
    let reading = read(log);
    assert_eq!((reading.summary(), reading.found.answers.len()), (vec![], 1), "{log}\n{}", reading.answers());
    reading.says(&[words]);
}

#[test]
fn a_log_with_nothing_recognised_says_so() {
    let headers = "Header: value\n".repeat(20);
    for log in [
        "",
        "Warning: ThrottlingException\n",
        "2026-05-06T03:02:43.522Z [DEBUG] provider: 401 AKV10000: Request is missing a Bearer or PoP token.\n",
        &format!(
            "2026-05-06T03:02:43.522Z [DEBUG] Response:\n{headers}Secret db is currently in a deleted but recoverable state"
        ),
        "  + description = \"retried on ThrottlingException\"\n",
    ] {
        concludes_nothing(log, "found no Terraform error");
        assert!(!read(log).is_about);
    }
    concludes_nothing("Error: Unsupported argument\n", "does not understand the error");
}

#[test]
fn a_log_about_another_state_says_so() {
    let lost = "dial tcp: lookup kv-test.vault.azure.net: no such host";
    let twin =
        "azurerm_key_vault_secret.db: Refreshing state... [id=https://kv-test.vault.azure.net/secrets/db/$NEW]\n";
    for log in [
        error("azurerm_key_vault_secret.other", lost),
        error("azurerm_key_vault_secret.db", lost),
        error("aws_ssm_parameter.other", "creating SSM Parameter (/other): ParameterAlreadyExists"),
        twin.to_owned() + &error("azurerm_key_vault_secret.db", "ObjectIsDeletedButRecoverable"),
        "a_b.other: Destruction complete after 0s\n".to_owned() + &error("a_b.other", "ExpiredToken"),
    ] {
        concludes_nothing(&log, "The log is about another state");
        assert!(!read(&log).is_about, "{log}");
    }
}

#[test]
fn a_masked_reference_is_incomplete() {
    let db = "azurerm_key_vault_secret.db";
    for log in [
        error(db, "dial tcp: lookup ***.vault.azure.net: no such host"),
        error(db, "unable to determine the Resource ID for the Key Vault at URL \"***\""),
        error("azurerm_key_vault_secret.new", "A resource with the ID \"$KV/secrets/***/$NEW\" already exists"),
        error(db, "Message=\"Secret *** is currently in a deleted but recoverable state\""),
        error(
            "aws_kms_key.main",
            "InvalidKeyId: arn:aws:kms:us-east-1:***:key/11111111-2222-3333-4444-555555555555 is pending deletion.",
        ),
        error(
            "google_secret_manager_secret_version.db",
            "Secret Version [projects/***/secrets/db/versions/3] is in DESTROYED state",
        ),
        inconsistent_plan("azurerm_function_app.api", "$DB/$OLD", "$DB/***"),
    ] {
        concludes_nothing(&log, "masked part of a reference");
    }
}

/// `read` itself looks for the password in everything that is kept or said.
#[test]
fn no_secret_survives() {
    let changed = |old, new| inconsistent_plan("azurerm_function_app.api", old, new);
    concludes_nothing(&changed("$PASSWORD-1", "$PASSWORD-2"), "Apply again");
    concludes_nothing(&changed("https://example.org/$PASSWORD", "https://example.org/$PASSWORD-2"), "Apply again");
    read(&changed("pw=$PASSWORD;$DB/$OLD", "pw=$PASSWORD;$DB/$NEW")).says(&["replaced"]);
    read(&changed("$PASSWORD", "$ACME/abcd")).says(&["from •••• to https://"]);
    let hostile = error("aws_ssm_parameter.url", "reading SSM Parameter (`$PASSWORD`;rm): ParameterNotFound");
    assert_eq!(read(&hostile).summary(), ["failed aws_ssm_parameter.url"]);
}

#[test]
fn an_error_is_found_deep_in_a_debug_log() {
    let noise = "2026-05-06T03:02:43.522Z [TRACE] provider: read: error: none, value=s3cr3t-1\n".repeat(2000);
    let log = format!("{noise}{}{noise}", error("azurerm_key_vault_secret.db", "ObjectIsDeletedButRecoverable"));
    assert_eq!(read(&log).summary(), ["kv-shop/db: deleted"]);
}

proptest! {
    #[test]
    fn a_damaged_log_still_gets_an_answer(row in 0..ERRORS.len(), at in 0..400usize, junk in "[│é“\\[\\]\"*\r\n\x1b{}.: ]{0,6}", cut in any::<bool>()) {
        let mut log = error(ERRORS[row].0, &ERRORS[row].1.replace("$PASSWORD", "token")).replace("s3cr3t", "value").into_bytes();
        let at = at % log.len();
        log.splice(at..if cut { log.len() } else { at }, junk.bytes());
        prop_assert!(!read_bytes(&log, &[]).found.answers.is_empty());
    }
}
