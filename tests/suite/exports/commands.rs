use serde_json::json;

use crate::support::*;

#[test]
fn each_export_has_the_commands_and_changes_nothing() {
    let desk = Desk::of(&[vault(), refreshed(), app("$DB/$V1", SECRET)]);
    let before = desk.read(STATE);
    for (format, parts) in [
        ("sh", &["state rm -lock-timeout=60s azurerm_key_vault_secret.db", "azurerm_key_vault_secret.db $DB/$V2"][..]),
        ("pwsh", &["'azurerm_key_vault_secret.db' '$DB/$V2'", "$LASTEXITCODE"]),
        ("hcl", &["import {\n  to = azurerm_key_vault_secret.db\n  id = \"$DB/$V2\"\n}", "state rm"]),
        ("markdown", &["## Causes and evidence", "+ id = $DB/$V2", "## Commands", "## How to undo"]),
    ] {
        let ran = desk
            .on_state("fix", &format!("--emit {format}"))
            .exits(0)
            .says("The next apply updates terraform_data.app");
        parts.iter().for_each(|part| assert!(ran.out.contains(&spell(part)), "{format}: {part}"));
    }
    assert_eq!(desk.read(STATE), before);
}

#[test]
fn a_google_import_spells_the_project_as_the_configuration_does() {
    let flags = format!("--current $GSM/versions/2 --repoint {GOOGLE_VERSION} --emit hcl --no-rehearse");
    Desk::of(&[google_version("1")]).on_state("fix", &flags).says("id = \"$GSM/versions/2\"");
}

#[test]
fn what_an_import_would_harm_is_handed_to_tfmend() {
    let policy =
        item("azurerm_key_vault_access_policy.ci", json!({"id": "$ARM/objectId/$UUID", "key_vault_id": "$ARM"}));
    let google = &format!("--current $GSM/versions/2 --repoint {GOOGLE_VERSION}");
    let uploaded = in_vault("certificate", "tls", "$V1").set("certificate", json!([{"contents": "$PASSWORD"}]));
    for (items, flags) in [
        (vec![google_version("1").set("is_secret_data_base64", true)], google.as_str()),
        (vec![google_version("1").set("secret_data", json!(null)).set("secret_data_wo_version", 0)], google),
        (vec![uploaded], "--current $KV/certificates/tls/$V2"),
        (vec![refreshed().set("value_wo_version", 1)], ""),
        (vec![refreshed().with("status", "tainted")], ""),
        (vec![refreshed(), secret("$V3").with("deposed", "00000001")], ""),
        (vec![policy], "--current $MOVED"),
    ] {
        let script =
            Desk::of(&items).on_state("fix", &format!("{flags} --emit sh --no-rehearse")).says("--from - --write").out;
        assert!(!script.lines().any(|line| line.starts_with("tf state rm") || line.starts_with("terraform import")));
    }
}

#[test]
fn an_instance_with_a_key_leaves_only_for_its_own_import() {
    let keyed = |name: &str| {
        in_vault("secret", name, "$V1").set("version", "$V2").at(&format!("azurerm_key_vault_secret.app[\"{name}\"]"))
    };
    let desk = Desk::of(&[keyed("a"), keyed("b"), refreshed()]);
    let script = desk.on_state("fix", "--emit sh").exits(0).out;
    let step = |line: &str| {
        let verb = [("tf state rm", "rm"), ("terraform import", "import")]
            .into_iter()
            .find(|(start, _)| line.starts_with(start))?
            .1;
        let names = [".db", "[\"a\"]", "[\"b\"]"].into_iter().filter(|name| line.contains(name));
        Some(format!("{verb} {}", names.collect::<String>()))
    };
    let steps: Vec<_> = script.lines().filter_map(step).collect();
    assert_eq!(steps.join(", "), r#"rm .db, rm ["a"], import ["a"], rm ["b"], import ["b"], import .db"#);
}

#[test]
fn import_blocks_leave_to_tfmend_just_what_was_chosen() {
    let other = in_vault("secret", "api", "$V1").set("version", "$V2");
    let desk = Desk::of(&[refreshed().set("value_wo_version", 1), other]);
    desk.on_state("fix", &format!("--only {SECRET} --emit hcl")).says(&format!("--repoint {SECRET} --write"));
}

#[test]
fn commands_without_a_guard_name_the_workspace() {
    let desk = Desk::of(&[refreshed()]);
    for (format, part) in [
        ("hcl", "TF_WORKSPACE=prod terraform state rm"),
        ("markdown", "TF_WORKSPACE=prod terraform import"),
        ("pwsh", "$env:TF_WORKSPACE = ''prod''; & terraform import"),
        ("pwsh", "Next, in the workspace prod, before any apply: tfmend guard"),
    ] {
        desk.put("copy.tfstate", desk.read(STATE));
        desk.run(&format!("fix copy.tfstate --workspace prod --emit {format}")).exits(0).says(part);
        assert!(!desk.on_state("fix", &format!("--emit {format}")).out.contains(part));
    }
}

#[test]
fn a_vault_is_imported_before_its_secret() {
    let desk = Desk::of(&[]);
    desk.put("main.tf", block(VAULT, "") + &block(SECRET, ""));
    let taken = |id, address| format!("Error: A resource with the ID \"{id}\" already exists\n\n  with {address},\n\n");
    desk.put("error.log", spell(&(taken("$DB/$V1", SECRET) + &taken("$ARM", VAULT))));
    let blocks = desk.on_state("fix", "--log error.log --emit hcl").out;
    let order: Vec<_> = blocks.lines().filter_map(|line| line.strip_prefix("  to = ")).collect();
    assert_eq!(order, [VAULT, SECRET]);
}

#[test]
#[should_panic = "only text as keys"]
fn what_cannot_be_written_as_json_is_not_written_as_nothing() {
    tfmend::quote::json(&std::collections::BTreeMap::from([((1, 2), 3)]));
}
