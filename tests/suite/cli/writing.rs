use super::*;

#[test]
fn nothing_changes_without_a_write_and_a_yes() {
    let desk = rotated();
    let before = desk.read(STATE);
    desk.on_state("fix", "").exits(0).says("- id = $DB/$V1").says("+ id = $DB/$V2").says("dry run");
    desk.on_state("fix", "--yes").exits(0).says("dry run");
    desk.on_state("fix", "--write").refuses("--yes");
    assert_eq!((desk.read(STATE), desk.path("home").exists()), (before, false));
}

#[test]
fn a_write_changes_just_the_repair_and_only_once() {
    let desk = rotated();
    desk.on_state("fix", "--write --yes").exits(0).says("Backup, which holds secrets").says("tfmend undo");
    desk.on_state("fix", "--write --yes").exits(0).says("nothing here to write");
    assert_eq!(desk.read(STATE), repaired_text());
}

#[test]
fn out_makes_a_private_copy_and_overwrites_nothing() {
    let desk = rotated();
    let before = desk.read(STATE);
    desk.on_state("fix", "--out copy").exits(0).says("holds secrets").says("state push copy");
    desk.on_state("fix", "--out terraform.tfstate").refuses("exists");
    assert_eq!((desk.read("copy"), desk.read(STATE)), (repaired_text(), before));
    #[cfg(unix)]
    assert_eq!(std::os::unix::fs::MetadataExt::mode(&desk.path("copy").metadata().unwrap()) & 0o777, 0o600);
}

#[test]
fn what_stands_before_the_subcommand_is_not_passed_over() {
    let desk = rotated();
    let before = desk.read(STATE);
    desk.put("other/terraform.tfstate", &before);
    desk.run("other fix --write --yes").refuses("the source stands before");
    desk.run("--readonly fix --write --yes").refuses("--readonly stands before");
    assert_eq!(desk.read(STATE), before);
    desk.run("--workspace default list").exits(0);
}

#[test]
fn the_push_after_out_works_from_the_terraform_directory() {
    let desk = rotated();
    desk.put("shop/terraform.tfstate.d/prod/terraform.tfstate", desk.read(STATE));
    let copy = tfmend::backend::canonical(&desk.path("")).join("copy");
    let ran = desk.run("fix shop --workspace prod --out copy").exits(0);
    ran.says("TF_WORKSPACE=prod terraform state push ").says(copy.to_str().unwrap());
}

#[test]
fn a_dash_is_no_place_for_a_state() {
    let desk = rotated();
    desk.on_state("fix", "--out -").refuses("standard output");
    assert!(!desk.path("-").exists());
}
