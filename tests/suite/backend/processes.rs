//! Locks, limits and signals, which act between processes. The second process is this test binary again.

use std::os::unix::process::{CommandExt, ExitStatusExt};
use std::process::{Child, Command, Stdio};
use std::time::{Duration, Instant};
use std::{env, thread};

use tfmend::backend::{Cancel, Rehearsal, platform};

use super::*;

const STATE: &str = "shop/terraform.tfstate";

pub fn wait_for(path: &Path) {
    let started = Instant::now();
    while !path.exists() {
        assert!(started.elapsed() < Duration::from_secs(60), "{} never appeared", path.display());
        thread::sleep(Duration::from_millis(10));
    }
}

/// Runs the calling test again, in a process group of its own, where `second_process` gives it the site.
fn start_second_process(site: &Site, shell_setup: &str) -> Child {
    let test = thread::current().name().unwrap().to_owned();
    let mut command = Command::new("sh");
    command
        .args(["-c", &format!("{shell_setup} exec \"$0\" --exact \"$1\"")])
        .arg(env::current_exe().unwrap())
        .arg(test);
    command.env("TFMEND_TEST_SITE", &site.root).stdout(Stdio::null()).process_group(0).spawn().unwrap()
}

fn second_process() -> Option<Site> {
    let root = PathBuf::from(env::var_os("TFMEND_TEST_SITE")?);
    Some(Site { _folder: TempDir::new_in(root.join("backend")).unwrap(), access: access_at(&root), root })
}

/// As a terminal does, to the whole group.
fn signal_group(child: &Child, signal: &str) {
    assert!(
        Command::new("sh").args(["-c", &format!("kill -s {signal} -- -{}", child.id())]).status().unwrap().success()
    );
}

#[test]
fn a_read_shows_a_local_lock_only_while_its_process_lives() {
    if let Some(site) = second_process() {
        let file = fs::File::options().write(true).open(site.path(STATE)).unwrap();
        assert!(platform::try_lock(&file).unwrap());
        site.put("locked", "");
        return wait_for(&site.path("release"));
    }
    let site = Site::local();
    site.put(
        "shop/.terraform.tfstate.lock.info",
        r#"{"ID": "1f", "Operation": "OperationTypeApply", "Who": "ana@ci"}"#,
    );
    let mut holder = start_second_process(&site, "");
    wait_for(&site.path("locked"));
    let source = site.open("shop");
    let warnings = source.warnings(&source.read().unwrap());
    site.put("release", "");
    assert!(holder.wait().unwrap().success());
    assert!(warnings[0].starts_with("The state is locked by ana@ci for apply"), "{warnings:?}");
    assert!(warnings[0].contains("`force-unlock` cannot lift it"));
    assert!(source.warnings(&source.read().unwrap()).is_empty());
    assert!(site.path("shop/.terraform.tfstate.lock.info").exists());
}

#[test]
fn a_local_lock_names_its_holder_and_can_be_waited_for() {
    if let Some(site) = second_process() {
        let file = fs::File::options().write(true).open(site.path(STATE)).unwrap();
        assert!(platform::try_lock(&file).unwrap());
        site.put("locked", "");
        wait_for(&site.path("release"));
        return thread::sleep(Duration::from_millis(300));
    }
    let mut site = Site::local();
    let holder = json!({"ID": "abc", "Operation": "OperationTypeApply", "Who": "ann\u{1b}@ci", "Created": "2020-01-02T03:04:05Z"});
    site.put("shop/.terraform.tfstate.lock.info", &holder.to_string());
    let mut child = start_second_process(&site, "");
    wait_for(&site.path("locked"));
    assert_problem(
        site.forget_first(),
        Touched::No,
        &["locked by ann\\u001b@ci for apply", "days ago", "ends with its process"],
    );
    assert_eq!(site.text("shop/.terraform.tfstate.lock.info"), holder.to_string());

    site.put("release", "");
    site.access.lock_timeout = Duration::from_secs(60);
    assert_eq!(site.forget_first().unwrap().serial, 8);
    assert!(child.wait().unwrap().success());
}

#[test]
fn a_state_with_no_room_to_grow_stays_as_it_was() {
    if let Some(site) = second_process() {
        let edit =
            StateEdit::Set { instance: 0, pointer: "/attributes/id".into(), value: Some("x".repeat(4 << 20).into()) };
        let preview = preview(site.open("shop").read().unwrap(), edit);
        assert_problem(site.write(preview), Touched::No, &["could not be written", "free space"]);
        return;
    }
    let site = Site::local();
    assert!(start_second_process(&site, "ulimit -f 1024;").wait().unwrap().success());
    assert_eq!((site.text(STATE), site.statuses()), (state_text(7, &["a", "b"]), vec![WriteStatus::Failed]));
}

fn interrupt_a_push() -> (Site, std::process::ExitStatus) {
    let site = Site::remote();
    site.put("backend/before-push", "touch $BACKEND/pushing; sleep 1");
    let mut child = start_second_process(&site, "");
    wait_for(&site.path("backend/pushing"));
    signal_group(&child, "INT");
    let status = child.wait().unwrap();
    assert_eq!((site.text("backend/stored"), site.statuses()), (state_text(9, &["b"]), vec![WriteStatus::Done]));
    (site, status)
}

#[test]
fn ctrl_c_ends_the_process_only_after_the_push() {
    match second_process() {
        Some(site) => drop(site.forget_first()),
        None => assert_eq!(interrupt_a_push().1.signal(), Some(2)),
    }
}

#[test]
fn ctrl_c_reaches_the_callback_only_after_the_push() {
    if let Some(site) = second_process() {
        let (stored, seen) = (site.path("backend/stored"), site.path("seen"));
        platform::on_termination(move || drop(fs::copy(&stored, &seen)));
        site.forget_first().unwrap();
        return wait_for(&site.path("seen"));
    }
    let (site, status) = interrupt_a_push();
    assert_eq!((status.code(), site.text("seen")), (Some(0), state_text(9, &["b"])));
}

/// Gives the site, once its second process has been sent the signal during a rehearsal and has ended.
fn signal_a_rehearsal(signal: &str) -> Option<(Site, Option<i32>)> {
    if let Some(site) = second_process() {
        let source = site.open("shop");
        let state = source.read().unwrap();
        drop(Rehearsal::prepare(&source, &state, &|_| (), &Cancel::default()).unwrap().plan(&state));
        return None;
    }
    let site = planning::site();
    site.put("backend/before-plan", planning::HANG);
    let mut child = start_second_process(&site, "ulimit -c 0;");
    wait_for(&site.path("backend/planning"));
    // A rehearsal that is under way is no leftover.
    planning::read_given(&site, b"").unwrap_err();
    assert_eq!((site.names_in(".").len(), site.names_in("backend/runtime").len()), (3, 1));
    signal_group(&child, signal);
    let ending = child.wait().unwrap().signal();
    planning::wait_for_the_provider_to_end(&site);
    Some((site, ending))
}

#[test]
fn ctrl_c_and_its_like_end_a_rehearsal_and_leave_nothing_behind() {
    for (name, number) in [("HUP", 1), ("INT", 2), ("QUIT", 3), ("TERM", 15)] {
        let Some((site, ending)) = signal_a_rehearsal(name) else { return };
        assert_eq!(ending, Some(number));
        planning::assert_nothing_is_left(&site);
    }
}

#[test]
fn a_killed_rehearsal_takes_its_programs_along_and_the_next_run_removes_its_files() {
    let Some((site, _)) = signal_a_rehearsal("KILL") else { return };
    assert_eq!((site.names_in(".").len(), site.names_in("backend/runtime").len()), (3, 1));
    // The next run is in another directory.
    let mut other = planning::site();
    other.set("XDG_RUNTIME_DIR", site.path("backend/runtime").to_str().unwrap());
    planning::as_it_is(&other).unwrap();
    planning::assert_nothing_is_left(&site);
    assert_eq!(site.names_in("shop"), [".terraform", "main.tf"]);
}
