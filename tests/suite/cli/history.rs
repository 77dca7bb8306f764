use std::path::Path;

use super::*;

fn written() -> Desk {
    let desk = rotated();
    desk.on_state("fix", "--write --yes").exits(0);
    desk
}

fn entries(desk: &Desk) -> Vec<serde_json::Value> {
    desk.on_state("history", "--format json").exits(0).json()["entries"].as_array().unwrap().clone()
}

#[test]
fn the_history_lists_a_write_until_it_is_pruned() {
    let desk = written();
    desk.on_state("history", "").says(&format!("repoint {SECRET}"));
    let backup = entries(&desk)[0]["backup"].as_str().unwrap().to_owned();
    desk.on_state("history", "--prune 30d --yes").says("No entry is that old");
    desk.on_state("history", "--prune 0s").says("Nothing was removed");
    assert_eq!(desk.read(&backup), rotated().read(STATE));
    desk.on_state("history", "--prune 0s --yes").says("Removed 1 backup");
    assert!(entries(&desk).is_empty() && !Path::new(&backup).exists());
}

#[test]
fn undo_keeps_later_work() {
    let desk = written();
    desk.put(STATE, state_text(12, &[secret("$V2"), aws_secret()]));
    desk.on_state("undo", "").exits(0).says("Nothing was written");
    desk.on_state("undo", "--yes").exits(0);
    desk.on_state("undo", "--yes").exits(0).says("Nothing to undo");
    assert_eq!(desk.read(STATE), state_text(13, &[refreshed(), aws_secret()]));
}

#[test]
fn undo_takes_back_each_kind_of_repair() {
    let remade = format!("--current $REMADE --repoint {AWS_SECRET}");
    for (items, flags) in [
        (vec![vault(), secret("$V1")], "--gone kv-shop"),
        (vec![vault(), secret("$V1")], "--current $MOVED"),
        (vec![secret("$V1").set("key_vault_id", "")], ""),
        (vec![secret("$V1").set("id", "$DB").flat()], ""),
        (vec![aws_secret()], &remade),
        (vec![aws_version("$V1", "AWSPREVIOUS")], "--current $ARN|$V2 --repoint aws_secretsmanager_secret_version.db"),
        (vec![google_version("1")], "--current $GSM/versions/2 --repoint google_secret_manager_secret_version.db"),
        (vec![secret("$V2"), app("a $DB/$V1 b $DB/$V1", SECRET)], "--repoint terraform_data.app"),
        (vec![vault()], "--previous backup --put-back azurerm_key_vault_secret.db --current $ARM"),
    ] {
        let desk = Desk::of(&items);
        desk.put("backup", state_text(6, &[vault(), secret("$V1")]));
        desk.on_state("fix", &format!("{flags} --write --yes --no-rehearse")).exits(0).says("Written");
        desk.on_state("undo", "--yes").exits(0);
        let json = |text: String| text.parse::<serde_json::Value>().unwrap();
        assert_eq!(json(desk.read(STATE)), json(state_text(9, &items)));
    }
}

#[test]
fn undo_names_a_conflict_and_the_backup() {
    let forgotten = rotated();
    forgotten.on_state("fix", "--gone $DB --write --yes").exits(0);
    for (desk, conflict) in [(written(), "no longer holds"), (forgotten, "is in the state again")] {
        let later = state_text(12, &[secret("$V3")]);
        desk.put(STATE, &later);
        desk.on_state("undo", "--yes")
            .refuses(conflict)
            .says(SECRET)
            .says(entries(&desk)[0]["backup"].as_str().unwrap());
        assert_eq!(desk.read(STATE), later);
    }
}

#[test]
fn undo_restores_an_interrupted_write() {
    let desk = written();
    let record = entries(&desk)[0]["backup"].as_str().unwrap().replace(".tfstate", ".json");
    desk.put(&record, desk.read(&record).replace("\"done\"", "\"pending\""));
    desk.put(STATE, desk.read(STATE).replacen('{', "!", 1));
    desk.on_state("scan", "").exits(1).says("tfmend undo");
    desk.on_state("undo", "--yes").exits(0).says("Restored");
    assert_eq!(desk.read(STATE), rotated().read(STATE));
}

#[test]
fn a_write_stands_again_once_its_undo_is_undone() {
    let desk = written();
    desk.on_state("undo", "--yes").exits(0);
    desk.on_state("undo", &format!("--entry {} --yes", entries(&desk)[0]["id"].as_str().unwrap())).exits(0);
    desk.on_state("undo", "--yes").exits(0).says("Written as an undo");
    assert_eq!(desk.read(STATE), rotated().read(STATE).replace("\"serial\": 7", "\"serial\": 11"));
}

#[test]
fn a_copy_that_is_written_twice_warns_before_its_push() {
    let desk = Desk::of(&[vault(), secret("$V1")]);
    desk.put("copy.tfstate", desk.read(STATE));
    let forget = |address| desk.run(&format!("fix copy.tfstate --forget {address} --write --yes")).exits(0);
    assert!(!forget(SECRET).err.contains("written before"));
    forget(VAULT).says("still shows serial 7");
}

#[test]
fn the_history_follows_a_checkout_that_moves_and_every_backup_can_be_pruned() {
    let desk = Desk::empty();
    for checkout in ["moved", "deleted"] {
        let state = state_text(7, &[vault(), secret("$V1")]).replace(LINEAGE, checkout);
        desk.put(&format!("{checkout}/{STATE}"), state);
        desk.run(&format!("fix {checkout} --forget {SECRET} --write --yes")).exits(0);
    }
    std::fs::rename(desk.path("moved"), desk.path("elsewhere")).unwrap();
    std::fs::remove_dir_all(desk.path("deleted")).unwrap();
    desk.run("undo elsewhere --yes").exits(0).says(&format!("put-back {SECRET}"));
    desk.put("home/script-backups/20260101T000000Z.tfstate.a1", "{}");
    desk.run("history --all --prune 0s --yes").exits(0).says("Removed 4 backups");
    assert_eq!(std::fs::read_dir(desk.path("home/history")).unwrap().count(), 0);
}
