//! A push, a rename and a change by hand, from the screen.

use super::*;
use crate::support::{block, state_text};
use crate::surgery::named;

/// The state has only `thing.a`.
fn with_configuration(text: &str) -> Incident {
    let incident = Incident::new();
    fs::write(&incident.state_file, state_text(7, &[named("thing.a", "x")])).unwrap();
    incident.put("demo/main.tf", text);
    incident
}

#[test]
fn an_unsaved_state_is_pushed_and_put_away() {
    let incident = with_configuration(&(block("thing.a", "") + &block("thing.b", "")));
    incident.put("demo/errored.tfstate", &state_text(8, &[named("thing.a", "x"), named("thing.b", "y")]));
    let mut screen = incident.open();
    shows(&screen, "Push errored.tfstate first");
    shows(screen.press("a enter"), "push thing.b (added)");
    shows(screen.press("w y"), "Written");
    assert!(incident.state().contains("id-y") && !incident.path("demo/errored.tfstate").exists());
}

#[test]
fn a_rename_is_written_as_a_moved_block() {
    let incident = with_configuration(&block("thing.b", "name = \"x\""));
    let (before, mut screen) = (incident.state(), incident.open());
    shows(&screen, "is now thing.b");
    shows(&screen, "Do not apply yet. An apply destroys what seems only renamed.");
    screen.press("a enter w y");
    assert!(fs::read_to_string(incident.path("demo/moved.tf")).unwrap().contains("to   = thing.b"));
    assert_eq!(incident.state(), before);
}

#[test]
fn a_change_by_hand_is_staged_and_written() {
    let incident = with_configuration(&block("thing.a", ""));
    let mut screen = incident.open();
    shows(screen.press(":").type_text("set thing.a:name=z").press("enter enter"), "thing.a");
    shows(screen.press("w y"), "Written");
    assert!(incident.state().contains(r#""name": "z""#));
}
