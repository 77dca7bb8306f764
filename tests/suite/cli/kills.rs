use std::fs::File;
use std::os::unix::fs::FileExt;
use std::process::Stdio;

use serde_json::json;

use super::*;

#[test]
fn a_killed_write_loses_nothing() {
    // Without the first instance, every later byte moves.
    let ballast = item("local_file.big", json!({"content": "0123456789".repeat(30_000)}));
    let (old, new) = (state_text(7, &[secret("$V1"), ballast.clone()]), state_text(8, &[ballast]));
    let (mut random, mut torn) = (fastrand::Rng::with_seed(41), 0);
    for round in 0..2000 {
        // A busy machine can miss the window every time, so it gets more rounds.
        if round >= 200 && torn > 0 {
            break;
        }
        let desk = Desk::empty();
        desk.put(STATE, &old);
        let (file, lock) = (File::open(desk.path(STATE)).unwrap(), desk.path(".terraform.tfstate.lock.info"));
        let is_marked = || {
            let mut first = [0];
            file.read_exact_at(&mut first, 0).is_ok() && first == *b"!"
        };
        let mut command = desk.command(&format!("fix {STATE} --forget {SECRET} --write --yes"));
        let mut child = command.stdout(Stdio::null()).stderr(Stdio::null()).spawn().unwrap();
        // The delay runs from the lock, or from the mark; short ones are the likelier.
        let (from_mark, scale) = (random.bool(), random.u32(0..14));
        while !(if from_mark { is_marked() } else { lock.exists() }) && child.try_wait().unwrap().is_none() {
            std::thread::sleep(std::time::Duration::from_micros(50));
        }
        std::thread::sleep(std::time::Duration::from_micros(random.u64(0..1 << scale)));
        child.kill().unwrap();
        child.wait().unwrap();

        let left = desk.read(STATE);
        if is_marked() {
            torn += 1;
            assert!(left.parse::<serde_json::Value>().is_err());
            desk.on_state("undo", "--yes").exits(0).says("Restored");
            assert!(desk.read(STATE) == old, "round {round}: the backup did not come back");
        } else if left.trim_end() != old.trim_end() {
            assert!(left.trim_end() == new.trim_end(), "round {round}: neither the old state nor the new");
            desk.on_state("undo", "").exits(0).says(&format!("put-back {SECRET}"));
        }
    }
    assert!(torn > 0, "no kill landed in a write");
}
