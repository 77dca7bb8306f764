use std::os::unix::fs::MetadataExt;

use super::*;

const STATE: &str = "shop/terraform.tfstate";

#[test]
fn a_write_keeps_the_inode_and_leaves_a_private_backup() {
    let site = Site::local();
    let inode = || fs::metadata(site.path(STATE)).unwrap().ino();
    let before = inode();
    let receipt = site.forget_first().unwrap();
    assert_eq!((site.text(STATE), inode(), receipt.serial), (state_text(8, &["b"]), before, 8));
    assert_eq!(fs::read_to_string(&receipt.backup).unwrap(), state_text(7, &["a", "b"]));
    assert_eq!((mode(&receipt.backup), mode(&site.path("home/history"))), (0o600, 0o700));
    assert_eq!(site.names_in("shop"), ["main.tf", "terraform.tfstate"]);
}

#[test]
fn a_large_state_can_grow_keep_its_size_and_shrink() {
    let site = Site::local();
    let names: Vec<_> = (0..6000).map(|number| format!("r{number}")).collect();
    site.put(STATE, &state_text(1, &names.iter().map(String::as_str).collect::<Vec<_>>()));
    for id in ["x".repeat(300_000), "y".repeat(300_000), "z".into()] {
        let edit = StateEdit::Set { instance: 3000, pointer: "/attributes/id".into(), value: Some(id.into()) };
        let preview = preview(site.open("shop").read().unwrap(), edit);
        site.write(preview.clone()).unwrap();
        assert!(site.text(STATE) == preview.after.text());
    }
}

#[test]
fn a_state_that_moved_is_left_alone() {
    let site = Site::local();
    let preview = forget_first(&site.open("shop"));
    site.put(STATE, &state_text(7, &["a", "c"]));
    assert_problem(site.write(preview), Touched::No, &["changed since the preview"]);
    assert_eq!(site.text(STATE), state_text(7, &["a", "c"]));
    assert!(!site.path("home").exists());
}

#[test]
fn the_serial_must_rise_by_exactly_one() {
    for site in [Site::local(), Site::remote()] {
        let preview = forget_first(&site.open("shop"));
        for serial in [7, 9] {
            let after = Arc::new(preview.after.edited(&[], serial).unwrap());
            assert_problem(site.write(Preview { after, ..preview.clone() }), Touched::No, &["does not follow"]);
        }
        assert_eq!(site.open("shop").read().unwrap().serial, 7);
    }
}

#[test]
fn a_read_only_file_or_a_blank_lineage_is_refused() {
    let site = Site::local();
    site.put(STATE, &state_text(7, &["a", "b"]).replace("line-1", ""));
    assert_problem(site.forget_first(), Touched::No, &["no lineage"]);
    site.put(STATE, &state_text(7, &["a", "b"]));
    fs::set_permissions(site.path(STATE), fs::Permissions::from_mode(0o444)).unwrap();
    assert_problem(site.forget_first(), Touched::No, &["terraform.tfstate: the file is read-only"]);
}

#[test]
fn nothing_is_written_without_a_backup() {
    let site = Site::local();
    site.put("home", "a file where the folder belongs");
    assert_problem(site.forget_first(), Touched::No, &["no backup could be saved", "TFMEND_HOME"]);
    assert_eq!(site.text(STATE), state_text(7, &["a", "b"]));
}

#[test]
fn a_linked_state_is_written_through_its_link() {
    let site = Site::local();
    fs::rename(site.path(STATE), site.path("real.tfstate")).unwrap();
    symlink("../real.tfstate", site.path(STATE)).unwrap();
    site.forget_first().unwrap();
    assert_eq!(site.text("real.tfstate"), state_text(8, &["b"]));
    assert_eq!(site.history().entries(&site.open("real.tfstate"), None).unwrap().len(), 1);
}
