//! A mount that one stack has followed to its new path, while another still uses the old one.

use serde_json::json;

use super::*;
use crate::cloud::vault::vault as server;

const READER: &str = "data.vault_kv_secret_v2.db";

fn mount(accessor: &str) -> Item {
    item("vault_mount.kv", json!({"id": "shop", "path": "shop", "type": "kv", "accessor": accessor}))
}

fn estate(accessor: &str) -> Desk {
    let desk = Desk::empty();
    desk.put("core/terraform.tfstate", state_text(7, &[mount(accessor), item("output.mount", json!("shop"))]));
    let outputs =
        json!({"backend": "local", "outputs": {"value": {"mount": "shop"}, "type": ["object", {"mount": "string"}]}});
    let reader = item(READER, json!({"id": "shop/data/db", "mount": "shop", "name": "db", "version": 10}));
    desk.put("app/terraform.tfstate", state_text(7, &[item("data.terraform_remote_state.core", outputs), reader]));
    let body = "mount = data.terraform_remote_state.core.outputs.mount\n name = \"db\"";
    desk.put(
        "app/main.tf",
        format!("data \"terraform_remote_state\" \"core\" {{}}\ndata \"vault_kv_secret_v2\" \"db\" {{\n{body}\n}}\n"),
    );
    desk.put("core/main.tf", "resource \"vault_mount\" \"kv\" {\n path = \"team/kv\"\n}\n");
    desk
}

#[test]
fn a_mount_that_another_stack_has_followed_is_moved_and_not_deleted() {
    let server = server();
    let desk = estate("kv_1234").connected(&server);
    desk.run("fix core --live --write --yes --no-rehearse").says("Written");
    let scan = desk.run("scan core app --live").says("moved to team/kv").says("after the apply in core");
    assert!(!scan.out.contains("deleted") && !scan.out.contains("Every plan fails"));

    let applied = desk.read("core/terraform.tfstate").replace("\"shop\"", "\"team/kv\"");
    desk.put("core/terraform.tfstate", applied);
    let scan = desk.run("scan core app --live").exits(0);
    assert!(!scan.out.contains("Not checked"));
}

#[test]
fn a_successor_with_another_id_does_not_hide_a_deletion() {
    let server = server();
    let desk = estate("kv_9999").connected(&server);
    desk.run("fix core --live --move shop=team/kv --write --yes --no-rehearse").says("Written");
    desk.run("scan core app --live").says("shop: permanently deleted");
}
