//! `fix --edit`, `--emit diff` and `--untaint`.

use std::fs;

use super::*;
use crate::server::Server;

const WRITE: &str = "fix --live --edit --write --yes --no-rehearse";

fn configuration() -> String {
    spell(&format!("# The shop.\n{}\n{}", block(VAULT, ""), block(SECRET, "value = \"$PASSWORD\" # keep this")))
}

/// A rotation whose repoint must wait for `ignore_changes`.
fn enforced(configuration: &str) -> (Desk, Server) {
    let server = live::azure(&["$V1", "$V2"]);
    let desk = Desk::of(&[vault(), secret("$V1")]).connected(&server);
    desk.put("main.tf", configuration);
    (desk, server)
}

#[test]
fn an_edit_and_its_repoint_are_one_step_and_one_undo() {
    for (mark, ending) in [("", "\n"), ("\u{feff}", "\r\n")] {
        let before = mark.to_owned() + &configuration().replace('\n', ending);
        let (desk, _server) = enforced(&before);
        desk.run("fix --live --edit").exits(0).says("+    ignore_changes = [value]").says("dry run");
        assert_eq!(desk.read("main.tf"), before);

        desk.run(WRITE).exits(0);
        let added = "# keep this\n  lifecycle {\n    ignore_changes = [value]\n  }".replace('\n', ending);
        assert_eq!(desk.read("main.tf"), before.replace("# keep this", &added));
        assert_eq!(desk.read(STATE), state_text(8, &[vault(), secret("$V2")]));

        desk.run("undo --yes").exits(0);
        assert_eq!([desk.read("main.tf"), desk.read(STATE)], [before, state_text(9, &[vault(), secret("$V1")])]);
    }
}

#[test]
fn an_undo_keeps_what_was_written_in_the_file_since() {
    let (desk, _server) = enforced(&configuration());
    desk.run(WRITE).exits(0);
    desk.put("main.tf", desk.read("main.tf").replace("The shop", "Our shop"));
    desk.run("undo --yes").exits(0);
    assert_eq!(desk.read("main.tf"), configuration().replace("The shop", "Our shop"));
}

#[test]
fn the_diff_has_no_value_and_changes_nothing() {
    let (desk, _server) = enforced(&configuration());
    let diff = desk.run("fix --live --emit diff --no-rehearse").exits(0).out;
    assert!(diff.starts_with("--- a/main.tf\n+++ b/main.tf\n@@ ") && diff.contains("\n+  lifecycle {\n"), "{diff}");
    assert_eq!([desk.read("main.tf"), desk.read(STATE)], [configuration(), state_text(7, &[vault(), secret("$V1")])]);
}

#[test]
fn a_file_that_is_read_only_stops_the_whole_write() {
    let (desk, _server) = enforced(&configuration());
    let mut permissions = fs::metadata(desk.path("main.tf")).unwrap().permissions();
    permissions.set_readonly(true);
    fs::set_permissions(desk.path("main.tf"), permissions).unwrap();
    desk.run(WRITE).refuses("main.tf: it is read-only");
    assert_eq!([desk.read("main.tf"), desk.read(STATE)], [configuration(), state_text(7, &[vault(), secret("$V1")])]);
}

#[test]
fn nothing_under_dot_terraform_is_edited() {
    let server = live::azure(&["$V1", "$V2"]);
    let desk = Desk::of(&[secret("$V1").at(&format!("module.db.{SECRET}"))]).connected(&server);
    let module = format!("variable \"password\" {{}}\n{}", block(SECRET, "value = var.password"));
    desk.put("main.tf", spell("module \"db\" {\n  source = \"acme/db/azurerm\"\n  password = \"$PASSWORD\"\n}\n"));
    desk.put(".terraform/modules/db/main.tf", &module);
    desk.put(
        ".terraform/modules/modules.json",
        r#"{"Modules": [{"Key": "db", "Source": "acme/db/azurerm", "Dir": ".terraform/modules/db"}]}"#,
    );
    desk.run("scan --live").exits(2).says("the input password of module.db");
    desk.run(WRITE).exits(0);
    assert_eq!(desk.read(".terraform/modules/db/main.tf"), module);
    assert!(!desk.read(STATE).contains(&spell("$V2")));
}

#[test]
fn a_taint_is_removed_and_an_undo_gives_it_back() {
    let tainted = vault().with("status", "tainted");
    let desk = Desk::of(&[tainted, secret("$V1")]);
    desk.on_state("fix", &format!("--untaint {SECRET}")).refuses("tainted");
    desk.on_state("fix", &format!("--untaint {VAULT} --write --yes")).exits(0);
    assert_eq!(desk.read(STATE), state_text(8, &[vault(), secret("$V1")]));
    desk.on_state("undo", "--yes").exits(0);
    assert!(desk.read(STATE).contains("tainted"));
}
