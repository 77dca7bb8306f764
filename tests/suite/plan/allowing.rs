//! Writing an allowance for a change of the plan.

use std::fs;
use std::sync::Arc;

use tfmend::render::apply::{RulingGroup, changes};
use tfmend::workflow::Session;

use super::page::judged_alone;
use crate::support::*;

const FILE: &str = ".tfmend-allow";

fn deleting(desk: &Desk) -> (Session, Vec<String>) {
    desk.put("plan.json", plan().deletes(SECRET).text(&[secret("$V1")]));
    let session = judged_alone(desk);
    let entries = changes(&session.scanned()).remove(0).allow;
    (session, entries)
}

#[test]
fn the_same_plan_is_judged_again_and_no_entry_stands_twice() {
    let desk = Desk::empty();
    let (session, entries) = deleting(&desk);
    let (allowed, path) = session.allowing(&[entries.clone(), entries.clone()].concat()).unwrap();
    assert!(Arc::ptr_eq(session.evidence.planned.as_ref().unwrap(), allowed.evidence.planned.as_ref().unwrap()));
    let change = changes(&allowed.scanned()).remove(0);
    assert_eq!((change.ruling, change.allow.len()), (RulingGroup::Allowed, 0));
    allowed.allowing(&entries).unwrap();
    assert_eq!(fs::read_to_string(path).unwrap(), format!("{}\n", entries[0]));
}

#[test]
fn the_file_keeps_its_text_its_encoding_and_its_line_ends() {
    let encodings: [fn(&str) -> Vec<u8>; 4] = [
        |text| text.into(),
        |text| format!("\u{feff}{text}").into(),
        |text| format!("\u{feff}{text}").encode_utf16().flat_map(u16::to_le_bytes).collect(),
        |text| format!("\u{feff}{text}").encode_utf16().flat_map(u16::to_be_bytes).collect(),
    ];
    for encode in encodings {
        let desk = Desk::empty();
        let (session, entries) = deleting(&desk);
        desk.put(FILE, encode("# één\r\n# two"));
        session.allowing(&entries).unwrap();
        assert_eq!(fs::read(desk.path(FILE)).unwrap(), encode(&format!("# één\r\n# two\r\n{}\r\n", entries[0])));
    }
}

#[test]
fn a_bad_entry_or_file_is_refused_and_nothing_is_written() {
    let desk = Desk::empty();
    let (session, entries) = deleting(&desk);
    let refusal = |entries: &[String]| session.allowing(entries).err().unwrap().to_string();
    assert!(refusal(&[SECRET.to_owned()]).contains("never lapse") && !desk.path(FILE).exists());
    desk.put(FILE, "not an entry");
    assert!(refusal(&entries).contains("line 1"));
    assert_eq!(desk.read(FILE), "not an entry");
    fs::remove_dir_all(desk.path("")).unwrap();
    assert!(refusal(&entries).contains("its folder does not exist"));
}
