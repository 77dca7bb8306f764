//! Errors that look like a debug entry, and headings that look like an error.

use serde_json::json;

use super::*;

fn read(log: &str) -> Reading {
    let queue = |address, id| item(address, json!({"id": id}));
    let items = [queue("acme_queue.a", "q-1"), queue("acme_queue.b[0]", "q-2"), queue("acme_queue.b[1]", "q-3")];
    Reading::beside(&items, log)
}

#[test]
fn an_error_whose_text_begins_with_a_level_is_an_error() {
    for log in [
        "Error: [DEBUG] reading queue (q-1): not found\n",
        "job 7 > Error: [WARN] reading queue (q-1): not found\n",
        "2026-05-06T03:02:43.522Z Error: [ERROR] reading queue (q-1): not found\n",
        "╷\n│ Error: reading queue\n│ \n│   with acme_queue.a,\n│ \n│ [DEBUG] it was not found\n╵\n",
        "Error: 1 error(s) occurred:\n\n* acme_queue.a: [DEBUG] it was not found\n",
    ] {
        let reading = read(log);
        assert_eq!(reading.summary(), ["failed acme_queue.a"], "{log}");
        reading.says(&["did not find"]);
    }
}

#[test]
fn a_debug_entry_after_an_error_is_no_part_of_it() {
    let entry = "2026-05-06T03:02:43.522Z [DEBUG] provider: Error: the cache was not found\n";
    read(&format!("Error: it is odd\n\n  with acme_queue.a,\n{entry}")).says(&["does not understand"]);
    read(entry).says(&["found no Terraform error"]);
}

#[test]
fn a_count_of_errors_is_only_a_heading() {
    for heading in ["Error: Error applying plan:\n\n3 error(s)", "Error: Error refreshing state: 3 errors"] {
        let reading = read(&format!(
            "{heading} occurred:\n\n* acme_queue.a: 1 error(s) occurred:\n\n* acme_queue.a: it was not found\n\
             * acme_queue.b: 2 error(s) occurred:\n\n* acme_queue.b[0]: acme_queue.b.0: access denied\n\
             * acme_queue.b[1]: acme_queue.b.1: access denied\n"
        ));
        assert_eq!(reading.summary(), ["failed acme_queue.a", "failed acme_queue.b[0]", "failed acme_queue.b[1]"]);
        reading.never_says("does not understand");
    }
}
