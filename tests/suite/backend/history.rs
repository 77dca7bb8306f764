use super::*;

const STATE: &str = "shop/terraform.tfstate";

/// A write of serial 8 that was killed, leaving its entry pending and this in the file.
fn killed_leaving(text: &str) -> Site {
    let site = Site::local();
    let record = site.forget_first().unwrap().backup.with_extension("json");
    fs::write(&record, fs::read_to_string(&record).unwrap().replace("\"done\"", "\"pending\"")).unwrap();
    site.put(STATE, text);
    site
}

fn marked(text: &str) -> String {
    text.replacen('{', "!", 1)
}

#[test]
fn entries_are_newest_first_and_belong_to_one_place() {
    let site = Site::local();
    site.put("shop/copy.tfstate", &site.text(STATE));
    let first = site.forget_first().unwrap();
    let undo = Preview { undoes: Some(first.entry.clone()), ..forget_first(&site.open("shop")) };
    let second = site.write(undo).unwrap();
    site.put("home/history/damaged.json", "{");
    site.put(STATE, "no longer a state");

    let entries = site.history().entries(&site.open(STATE), None).unwrap();
    let seen: Vec<_> =
        entries.iter().map(|entry| (&entry.id, entry.serial, entry.undoes.as_ref(), &entry.backup)).collect();
    assert_eq!(seen, [(&second.entry, 8, Some(&first.entry), &second.backup), (&first.entry, 7, None, &first.backup)]);
    assert_eq!((&entries[0].patch, &*entries[0].summary[0]), (&json!({"n": 1}), "one change"));
    assert_eq!(site.history().entries(&site.open("shop/copy.tfstate"), Some("line-1")).unwrap().len(), 0);

    let record = site.text(&format!("home/history/{}.json", first.entry));
    assert!(record.contains("\"format_version\": 1") && !record.contains(SECRET), "{record}");
}

#[test]
fn another_checkout_finds_a_backends_entries_by_lineage_and_storage() {
    let site = Site::remote();
    site.point_at("http", json!({"address": "https://state.test/prod"}));
    site.forget_first().unwrap();
    fs::rename(site.path("shop"), site.path("clone")).unwrap();
    let count = |lineage| site.history().entries(&site.open("clone"), lineage).unwrap().len();
    assert_eq!([count(Some("line-1")), count(Some("line-2")), count(None)], [1, 0, 0]);
    site.point_at("http", json!({"address": "https://state.test/copy-of-prod"}));
    site.put("shop/main.tf", &site.text("clone/main.tf"));
    fs::rename(site.path("shop"), site.path("copy")).unwrap();
    assert_eq!(site.history().entries(&site.open("copy"), Some("line-1")).unwrap().len(), 0);
}

#[test]
fn a_marked_or_torn_file_is_restored() {
    let (old, new) = (state_text(7, &["a", "b"]), state_text(8, &["b"]));
    for damaged in [marked(&old), marked(&new), marked(&format!("{new}{}", &old[new.len()..])), new[..90].to_owned()] {
        let site = killed_leaving(&damaged);
        let (history, source) = (site.history(), site.open("shop"));
        let entry = history.interrupted(&source).unwrap();
        assert_eq!((site.statuses(), history.prune(std::slice::from_ref(&entry))), (vec![WriteStatus::Pending], Ok(0)));
        history.restore(&source, &entry).unwrap();
        assert_eq!((site.text(STATE), site.statuses()), (old.clone(), vec![WriteStatus::Restored]));
        assert_eq!(fs::read_to_string(entry.backup.with_extension("torn")).unwrap(), damaged);
    }
}

#[test]
fn a_kill_outside_the_mark_is_reported_by_what_it_did() {
    for (text, status) in [
        (state_text(7, &["a", "b"]) + "   ", WriteStatus::Failed),
        (state_text(8, &["b"]) + "   ", WriteStatus::Done),
        (state_text(8, &["c"]), WriteStatus::Failed),
        (state_text(12, &["b", "applied"]), WriteStatus::Pending),
    ] {
        let site = killed_leaving(&text);
        assert!(site.history().interrupted(&site.open("shop")).is_none());
        assert_eq!(site.statuses(), [status]);
        site.forget_first().unwrap();
        assert_eq!(site.statuses(), [WriteStatus::Done, status], "the next write records the outcome");
    }
}

#[test]
fn damage_by_a_later_writer_is_not_rolled_back() {
    let later = state_text(12, &["b", "applied"]);
    for text in [String::new(), later[..90].to_owned(), marked(&later)] {
        let site = killed_leaving(&text);
        assert!(site.history().interrupted(&site.open("shop")).is_none(), "{text}");
    }
}

#[test]
fn a_restore_needs_a_whole_backup_and_a_file_that_is_still_torn() {
    let site = killed_leaving(&marked(&state_text(8, &["b"])));
    let (history, source) = (site.history(), site.open("shop"));
    let entry = history.interrupted(&source).unwrap();
    site.put(STATE, &state_text(8, &["mended"]));
    assert_problem(history.restore(&source, &entry), Touched::No, &["no longer as the interrupted write left it"]);
    fs::write(&entry.backup, "{").unwrap();
    assert_problem(history.restore(&source, &entry), Touched::No, &["missing or damaged"]);
    assert_eq!(site.text(STATE), state_text(8, &["mended"]));
}

#[test]
fn pruning_removes_the_entry_its_backup_and_abandoned_backups() {
    let site = Site::local();
    site.forget_first().unwrap();
    let kept = site.forget_first().unwrap().entry;
    for name in ["home/history/20200101T000000Z-abcdef.tfstate", "home/history/mine.tfstate"] {
        site.put(name, "{}");
        fs::File::open(site.path(name)).unwrap().set_modified(std::time::UNIX_EPOCH).unwrap();
    }
    let entries = site.history().entries(&site.open("shop"), None).unwrap();
    assert_eq!(site.history().prune(&entries[1..]), Ok(1));
    assert_eq!(
        site.names_in("home/history"),
        [format!("{kept}.json"), format!("{kept}.tfstate"), "mine.tfstate".into()]
    );
}
