//! A destroy that fails has no address, so its progress line places it.

use serde_json::json;

use super::*;

const RUN: &str = "acme_topic.news: Destroying... [id=t-1]\nacme_topic.news: Destruction complete after 1s\n\
    acme_queue.a: Destroying... [id=queues/jobs]\nacme_queue.b: Destroying... [id=queues/mail]\n";

fn read(log: &str) -> Reading {
    let queue = |address, id| item(address, json!({"id": id}));
    Reading::beside(&[queue("acme_queue.a", "queues/jobs"), queue("acme_queue.b", "queues/mail")], log)
}

#[test]
fn of_several_destroys_the_one_that_the_error_names_has_failed() {
    let reading = read(&format!("{RUN}\nError: deleting the queue mail: it is in use\n"));
    assert_eq!(reading.summary(), ["failed acme_queue.b", "destroyed acme_topic.news"]);
    reading.says(&["could not delete acme_queue.b", "The run has already deleted acme_topic.news."]);
    assert_eq!(read(&format!("{RUN}\nError: deleting: it is in use\n")).summary(), ["destroyed acme_topic.news"]);
}

#[test]
fn the_only_unfinished_destroy_has_failed_whatever_the_words() {
    let run = format!("{RUN}acme_queue.a: Destruction complete after 1s\n");
    read(&format!("{run}\nError: DependencyViolation\n")).says(&["could not delete acme_queue.b"]);
    read(&format!("{run}\nError: Process completed with exit code 1.\n")).never_says("acme_queue.b");
}

#[test]
fn a_purge_without_permission_leaves_the_secret_deleted() {
    let reading = shop::read(
        "azurerm_key_vault_secret.db: Destroying... [id=$DB/$NEW]\n\nError: purging of Secret \"db\" (Key Vault \"$KV/\"): \
         Status=403 Message=\"The user does not have secrets purge permission on key vault 'kv-shop;location=x'\"\n",
    );
    assert_eq!(reading.summary(), ["kv-shop/db: deleted"]);
    reading.says(&["azurerm_key_vault_secret.db is already deleted", "purge_soft_deleted_secrets_on_destroy"]);
}

#[test]
fn the_address_of_a_deposed_object_is_never_forgotten() {
    for (cause, advice) in [("it is in use", "Move what still uses the old object"), ("not found", "apply again")] {
        let run = "acme_queue.a (deposed object 1f2e3d4c): Destroying... [id=old]";
        let reading = read(&format!("{run}\n\nError: deleting the queue: {cause}\n"));
        reading.says(&["deposed object at acme_queue.a", advice]);
        assert!(reading.found.answers[0].forget.is_empty());
        reading.never_says("create_before_destroy");
    }
}
