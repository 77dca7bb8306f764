//! A backend that fails, and a stuck lock.

use super::*;

const REFUSAL: &str = "echo 'Error: Failed to load state: 503' >&2; exit 1";

#[test]
fn a_failed_pull_can_be_tried_again_and_keeps_the_staged_work() {
    let incident = Incident::remote();
    let mend = || fs::remove_file(incident.path("backend/before-pull")).unwrap();
    incident.put("backend/before-pull", REFUSAL);
    assert!(incident.open().press("q").ending().unwrap().1.is_some());
    let mut screen = incident.open();
    snapshot("failed-pull", &screen);
    mend();
    shows(screen.press("r c a @"), "terraform state pull (exit status: 1");
    incident.put("backend/before-pull", REFUSAL);
    shows(screen.press("esc R"), "What you staged is kept");
    mend();
    shows(screen.press("r"), "to write");
}

#[test]
fn a_directory_that_was_never_initialised_ends_the_screen() {
    let incident = Incident::remote();
    incident
        .put("backend/before-pull", "echo 'Error: Backend initialization required: run terraform init' >&2; exit 1");
    assert!(incident.open().ending().unwrap().1.unwrap().next.contains("terraform init"));
}

#[test]
fn after_a_stuck_lock_the_retry_asks_again() {
    let incident = Incident::remote();
    incident.put("backend/before-push", "printf 'Error: Error acquiring the state lock\\n  ID: 4f1c\\n' >&2; exit 1");
    let (before, mut screen) = (incident.state(), incident.open());
    snapshot("stuck-lock", screen.press("c a enter w y"));
    fs::remove_file(incident.path("backend/before-push")).unwrap();
    shows(screen.press("r"), "Write the state?");
    assert_eq!(incident.state(), before);
    shows(screen.press("y"), "Written");
    shows(screen.press("2 d y w w y"), "Written: 1 change");
}
