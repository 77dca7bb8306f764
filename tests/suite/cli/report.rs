//! `tfmend report`

use std::fs;

use serde_json::{Value, json};

use super::*;

const WRITE: &str = "--write --yes --no-rehearse";

fn pet(address: &str, id: &str) -> Item {
    item(address, json!({"id": id}))
}

fn only_entry(desk: &Desk) -> std::path::PathBuf {
    let mut files = fs::read_dir(desk.path("home/history")).unwrap().map(|file| file.unwrap().path());
    files.find(|path| path.extension().is_some_and(|it| it == "json")).unwrap()
}

fn section<'a>(ran: &'a Ran, heading: &str) -> &'a str {
    ran.out.split("\n## ").find(|section| section.starts_with(heading)).unwrap()
}

#[test]
fn a_cause_is_open_until_its_write_and_again_after_the_undo() {
    let desk = rotated();
    desk.on_state("report", "").exits(0).says("has no write").says("**Still open.**").says("tfmend fix");
    desk.on_state("fix", "--write --yes").exits(0);
    let ran = desk.on_state("report", "").exits(0).says("1 write to 1 state").says("Addressed by write 1");
    let (writes, affected) = (section(&ran, "Writes"), section(&ran, "Who was affected"));
    assert!(writes.contains("- Cause: `kv-shop/db` (outdated)") && writes.contains("No plan checked this write"));
    assert!(writes.contains(&format!("`repoint {SECRET}`")) && !writes.contains("by hand"));
    assert!(affected.contains(SECRET) && affected.contains(APP));
    assert!(!fs::read_to_string(only_entry(&desk)).unwrap().contains(PASSWORD));

    desk.on_state("undo", "--yes").exits(0);
    desk.on_state("report", "").says("**undone** later").says("it undoes write 1").says("**Still open.**");
    desk.on_state("report", "--since 0s").says("has no write since");
}

#[test]
fn a_root_tells_a_crash_and_a_rename_in_two_stacks() {
    let desk = Desk::empty();
    desk.put("ci/main.tf", block("random_pet.old", "") + &block("random_pet.new", ""));
    desk.put("ci/terraform.tfstate", state_text(3, &[pet("random_pet.old", "cat")]));
    desk.put("ci/errored.tfstate", state_text(4, &[pet("random_pet.old", "cat"), pet("random_pet.new", "dog")]));
    let crash = std::time::UNIX_EPOCH + std::time::Duration::from_secs(1_740_824_400);
    fs::File::options().write(true).open(desk.path("ci/errored.tfstate")).unwrap().set_modified(crash).unwrap();
    desk.put("team/main.tf", "module \"squad\" {\n  source = \"./keys\"\n}\n");
    desk.put("team/keys/main.tf", block(GENERATOR, ""));
    desk.put("team/terraform.tfstate", state_text(7, &[generator().at(&format!("module.team.{GENERATOR}"))]));
    desk.run(&format!("fix ci {WRITE}")).exits(0);
    desk.run(&format!("fix team --edit {WRITE}")).exits(0);

    let ran = desk.run("report").exits(0).says("2 writes to 2 states").says("No plan cleared this write");
    let happened = section(&ran, "What happened");
    assert!(happened.contains("- 2025-03-01 10:20 UTC, in `ci`: `errored.tfstate` (unsaved)"));
    assert!(happened.contains("in `team`: `module.team` (renamed): is now `module.squad`"));
    assert!(section(&ran, "Who was affected").contains("random_pet.new"));
    assert!(section(&ran, "Writes").contains("team/moved.tf") && ran.out.contains("+moved {"));
    assert!(!ran.out.contains("by hand") && !ran.out.contains("**Still open"));
}

#[test]
fn a_change_by_hand_is_not_put_down_to_a_finding_at_its_address() {
    let desk = rotated();
    desk.on_state("fix", &format!("--rename {SECRET}=azurerm_key_vault_secret.other {WRITE}")).exits(0);
    let ran = desk.on_state("report", "").says("- Cause: by hand");
    assert!(!section(&ran, "Writes").contains("outdated"));
}

#[test]
fn an_entry_of_an_earlier_release_is_told_and_can_be_undone() {
    let desk = rotated();
    desk.on_state("fix", WRITE).exits(0);
    let mut entry: Value = fs::read_to_string(only_entry(&desk)).unwrap().parse().unwrap();
    let known = ["format_version", "at", "who", "status", "place", "lineage", "serial", "checksum", "summary", "patch"];
    entry.as_object_mut().unwrap().retain(|name, _| known.contains(&name.as_str()));
    fs::write(only_entry(&desk), entry.to_string()).unwrap();
    desk.on_state("report", "").exits(0).says("an earlier release").says(&format!("repoint {SECRET}"));
    desk.on_state("undo", "--yes").exits(0).says("Written as an undo");
}

#[test]
fn a_large_write_stays_short() {
    let pets = Vec::from_iter(
        (0..2000).map(|index| pet(&format!("module.team.random_pet.all[{index}]"), &format!("p{index}"))),
    );
    let desk = Desk::of(&pets);
    desk.on_state("fix", &format!("--rename module.team=module.squad {WRITE}")).exits(0);
    let ran = desk.on_state("report", "").exits(0).says("2000 changes").says("and 1980 more");
    assert!(ran.out.lines().count() < 70);
}

#[test]
fn markup_in_an_address_or_a_name_stays_in_a_code_span() {
    let desk = Desk::of(&[pet("random_pet.a[\"` <b>@all\"]", "cat")]).with("USER", "<b>@all\n# x");
    desk.on_state("fix", &format!("--forget random_pet.a {WRITE}")).exits(0);
    let ran = desk.on_state("report", "").says("`` forget random_pet.a[\"` <b>@all\"] ``").says("By `<b>@all\\n# x@");
    assert_eq!(ran.out.lines().filter(|line| line.starts_with("# ")).count(), 1);
}

#[test]
fn the_writes_to_a_state_that_cannot_be_read_are_still_told() {
    let desk = rotated();
    desk.on_state("fix", WRITE).exits(0);
    desk.put(STATE, "{\"version\": 4, ");
    desk.on_state("report", "").exits(1).says(&format!("repoint {SECRET}")).says("Not known, as the scan failed");
    assert!(desk.run("report absent.tfstate").refuses("absent.tfstate").out.is_empty());
}

#[test]
fn what_is_open_comes_from_the_evidence_given() {
    let server = live::azure(&["$V1", "$V2"]);
    let desk = Desk::of(&[vault(), secret("$V1")]).connected(&server);
    desk.on_state("report", "").exits(0).says("0 findings").says("NOT CHECKED");
    assert!(section(&desk.on_state("report", "--live").exits(0), "Still open").contains("`kv-shop/db` (outdated)"));
}

#[cfg(unix)]
#[test]
fn a_write_keeps_the_verdict_of_its_plan() {
    let desk = Desk::empty();
    let repaired = crate::backend::shown::Shown::of(&repaired_text()).updating(APP, "setting", "$DB/$V2");
    desk.put("shop/terraform.tfstate", rotated().read(STATE));
    desk.put("shop/main.tf", spell(&[block(VAULT, ""), ignoring(SECRET, "value"), block(APP, "")].concat()));
    desk.put("backend/plan-with", repaired.text());
    fs::create_dir(desk.path("shop/.terraform")).unwrap();
    fs::create_dir(desk.path("bin")).unwrap();
    std::os::unix::fs::symlink(in_tests("suite/backend/stand-in.sh"), desk.path("bin/terraform")).unwrap();
    Ran::of(desk.command("fix shop --write --yes").env("BACKEND", desk.path("backend"))).exits(0);
    let ran = desk.run("report shop").exits(0).says("Plan with it: 0 to add, 1 to change, 0 to destroy. No harm.");
    assert!(!section(&ran, "Writes").contains("No plan"));
}
