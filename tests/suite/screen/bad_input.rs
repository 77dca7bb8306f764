//! States, terminals and files that are not as they should be.

use crossterm::event::Event;
use serde_json::json;

use super::*;

#[test]
fn what_is_no_state_ends_the_screen_with_its_problem() {
    for text in ["", "{\"version\": 4, \"resou", "hello"] {
        let incident = Incident::new();
        incident.put("broken.tfstate", text);
        let screen = open(ScreenOptions { sources: vec![incident.path("broken.tfstate")], ..incident.options() });
        assert!(screen.ending().unwrap().1.unwrap().what.contains("broken.tfstate"));
    }
}

#[test]
fn a_terminal_that_is_too_small_says_so_takes_no_yes_and_recovers() {
    let incident = Incident::new();
    let (before, mut screen) = (incident.state(), incident.open());
    snapshot("too-small", screen.press("c a enter w").send(Event::Resize(30, 8)));
    screen.press("y");
    assert_eq!(incident.state(), before);
    shows(screen.send(Event::Resize(80, 24)), "Write the state?");
}

#[test]
fn escapes_in_a_state_are_shown_as_text() {
    let incident = Incident::new();
    let hostile = "\u{1b}]0;x\u{7}\u{202e}";
    incident.edit_state(|state| {
        let instance = &mut state["resources"][0]["instances"][0];
        instance["index_key"] = json!(hostile);
        instance["attributes"] = json!({hostile: hostile});
    });
    let mut screen = incident.open();
    for keys in ["2", "x", "y", "esc d"] {
        let text = screen.press(keys).text();
        assert!(text.contains("\\u202e") && !text.contains(['\u{1b}', '\u{7}', '\u{202e}']), "{text}");
    }
}

#[test]
fn a_state_that_moved_is_not_written_and_the_staged_work_survives_a_reload() {
    let incident = Incident::new();
    let mut screen = incident.open();
    screen.press("c a enter w");
    incident.edit_state(|state| state["serial"] = json!(50));
    shows(screen.press("y"), "The state was not touched");
    shows(screen.press("esc R enter w y"), "serial 51");
}

#[test]
fn an_interrupted_write_is_offered_for_restoring() {
    let incident = Incident::new();
    let before = incident.state();
    incident.open().press("c a enter w y");
    for file in fs::read_dir(incident.path("home/history")).unwrap().map(|entry| entry.unwrap().path()) {
        fs::write(&file, fs::read_to_string(&file).unwrap().replace("\"done\"", "\"pending\"")).unwrap();
    }
    fs::write(&incident.state_file, incident.state().replacen('{', "!", 1)).unwrap();
    assert!(open(ScreenOptions { readonly: true, ..incident.options() }).ending().unwrap().1.is_some());
    let mut screen = incident.open();
    snapshot("restore", &screen);
    shows(screen.press("y"), "NOT CHECKED");
    assert_eq!(incident.state(), before);
}
