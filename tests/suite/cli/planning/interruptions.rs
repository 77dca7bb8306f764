//! Runs that hang, or are stopped.

use std::io::Read;
use std::process::{Child, Stdio};

use super::*;
use crate::backend::wait_for;

fn signal(child: &Child, name: &str) {
    assert!(Command::new("kill").args(["-s", name, &child.id().to_string()]).status().unwrap().success());
}

/// tfmend, once the stand-in hangs in that step.
fn hanging(stack: &Stack, step: &str, line: &str) -> Child {
    stack.desk.put(
        &format!("backend/before-{step}"),
        "echo $$ > $BACKEND/pid; mv $BACKEND/pid $BACKEND/hangs; exec sleep 100",
    );
    let child = stack.command(line).stdout(Stdio::null()).stderr(Stdio::piped()).spawn().unwrap();
    wait_for(&stack.desk.path("backend/hangs"));
    fs::remove_file(stack.desk.path(&format!("backend/before-{step}"))).unwrap();
    child
}

#[test]
fn a_hung_push_says_that_it_waits_and_can_be_given_up() {
    let stack = Stack::healthy();
    let mut child = hanging(&stack, "push", &format!("fix --forget {APP} --write --yes --no-rehearse"));
    let (mut errors, mut said) = (child.stderr.take().unwrap(), Vec::new());
    signal(&child, "INT");
    while !String::from_utf8_lossy(&said).contains("press Ctrl-C again") {
        let mut byte = [0];
        errors.read_exact(&mut byte).unwrap();
        said.extend(byte);
    }
    // A signal within half a second counts as an echo of the first.
    std::thread::sleep(std::time::Duration::from_millis(600));
    signal(&child, "INT");
    let mut rest = String::new();
    errors.read_to_string(&mut rest).unwrap();
    assert!(!child.wait().unwrap().success() && rest.contains("may still store it"), "{rest}");
    let pusher = stack.desk.read("backend/hangs");
    assert!(!Command::new("kill").args(["-0", pusher.trim()]).output().unwrap().status.success());
    stack.run("undo --yes").exits(0);
    assert_eq!(stack.stored(), stack.first);
}

#[test]
fn the_run_after_a_kill_removes_what_is_left_and_says_so() {
    let stack = Stack::rotated();
    let mut child = hanging(&stack, "plan", "fix --live --rehearse");
    child.kill().unwrap();
    child.wait().unwrap();
    assert_eq!(fs::read_dir(stack.desk.path("runtime")).unwrap().count(), 1);
    stack.run("scan").says("was killed and left").says("It is now removed");
}

#[test]
fn a_state_that_cannot_be_saved_whole_leaves_no_draft_after_the_next_run() {
    let stack = Stack::healthy();
    stack.desk.put("shop/big.tfstate", state_text(7, &[vault(), app(&"x".repeat(100_000), VAULT)]));
    let limited = format!(
        "ulimit -c 0; ulimit -f 20; exec \"$0\" fix big.tfstate --forget {VAULT} --no-rehearse --out new.tfstate"
    );
    let mut command = stack.desk.program("/bin/sh");
    command.args(["-c", &limited, env!("CARGO_BIN_EXE_tfmend")]).env("XDG_RUNTIME_DIR", stack.desk.path("runtime"));
    assert_ne!(Ran::of(command.current_dir(stack.desk.path("shop"))).code, Some(0));
    stack.run("scan");
    let names = fs::read_dir(stack.desk.path("shop")).unwrap().map(|entry| entry.unwrap().file_name());
    assert_eq!(names.filter(|name| name.to_string_lossy().starts_with(".tfmend") || name == "new.tfstate").count(), 0);
}
