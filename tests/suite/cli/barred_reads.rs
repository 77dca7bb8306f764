//! On Windows, a program that holds the state also keeps others from reading it.

use std::fs::File;
use std::io::Read;
use std::os::windows::fs::OpenOptionsExt;
use std::thread;
use std::time::Duration;

use super::*;

/// Holds the state as a plan does. Wine lets others read through a lock, so there the file is not shared either.
fn hold(desk: &Desk) -> File {
    desk.put(".terraform.tfstate.lock.info", r#"{"ID": "1f", "Operation": "OperationTypePlan", "Who": "ana@ci"}"#);
    let file = File::open(desk.path(STATE)).unwrap();
    file.lock().unwrap();
    if File::open(desk.path(STATE)).unwrap().read(&mut [0]).is_err() {
        return file;
    }
    drop(file);
    File::options().read(true).share_mode(0).open(desk.path(STATE)).unwrap()
}

#[test]
fn a_state_that_is_held_is_called_locked_and_its_holder_is_named() {
    let desk = rotated();
    let _held = hold(&desk);
    for (subcommand, flags) in [("scan", ""), ("list", ""), ("fix", "--write --yes --no-rehearse")] {
        desk.on_state(subcommand, flags).refuses("locked by ana@ci for plan").says("--lock-timeout");
    }
}

#[test]
fn a_scan_waits_for_a_held_state_as_long_as_it_is_told_to() {
    let desk = rotated();
    let (expected, held) = (desk.findings(""), hold(&desk));
    thread::spawn(move || {
        thread::sleep(Duration::from_secs(3));
        drop(held);
    });
    assert_eq!(desk.findings("--lock-timeout 60s"), expected);
}
