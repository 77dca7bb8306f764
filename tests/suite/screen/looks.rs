//! A snapshot of each screen and dialog.

use crossterm::event::Event;
use ratatui::style::Color;
use serde_json::json;

use super::*;

const MAIN: [(&str, &str); 8] = [
    ("unchecked", ""),
    ("findings", "c"),
    ("resources", "c 2 / d b enter"),
    ("review", "c a enter"),
    ("review-commands", "c a enter 2"),
    ("write-question", "c a enter w"),
    ("written", "c a enter w y"),
    ("history", "c a enter w y 3"),
];

const OTHERS: [(&str, &str); 24] = [
    ("verdict", "c g"),
    ("folded", "c a left down left"),
    ("search", "c / l e g"),
    ("kinds", "c f"),
    ("repairs", "c r"),
    ("harmful", "c r down enter"),
    ("harmful-question", "c r down enter enter w"),
    ("statements", "c / d b enter s"),
    ("state-gone", "s G enter k v"),
    ("state-current", "s G up enter"),
    ("log", "p"),
    ("copied", "c y"),
    ("help", "?"),
    ("quit", "c a q"),
    ("revealed", "c 2 / s e c r e t . d b enter x"),
    ("uses", "c o"),
    ("forget", "2 / s e c r e t . d b enter d"),
    ("review-plan", "c a enter 3"),
    ("review-recover", "c space enter"),
    ("exports", "c a enter s"),
    ("export-name", "c a enter s enter"),
    ("history-empty", "3"),
    ("undo", "c a enter w y 3 enter"),
    ("statement-refused", "s G enter n o p e enter"),
];

#[test]
fn the_main_screens_narrow_and_wide() {
    for (name, keys) in MAIN {
        let incident = Incident::new();
        let mut screen = incident.open();
        snapshot(name, screen.press(keys));
        snapshot(name, screen.send(Event::Resize(160, 45)));
    }
}

#[test]
fn the_other_screens_and_dialogs() {
    for (name, keys) in OTHERS {
        snapshot(name, Incident::new().open().press(keys));
    }
}

#[test]
fn progress_comes_before_the_state_and_the_demo_checks_by_itself() {
    let incident = Incident::new();
    let mut screen = Driver::start(incident.demo_options(), 80, 24);
    snapshot("loading", &screen);
    snapshot("demo", screen.settle());
}

#[test]
fn repairs_that_go_together_share_a_bracket_and_wait_for_each_other() {
    let incident = Incident::new();
    let moved = incident.state().replace(
        "rg-app/providers/Microsoft.KeyVault/vaults/kv-shop",
        "rg-old/providers/Microsoft.KeyVault/vaults/kv-shop",
    );
    fs::write(&incident.state_file, moved).unwrap();
    let mut screen = incident.open();
    snapshot("together", screen.press("c space"));
    // The configuration now enforces a secret's value, and must be edited first.
    let configuration = fs::read_to_string(incident.path("demo/main.tf")).unwrap();
    incident.put("demo/main.tf", &configuration.replacen("ignore_changes = [value]", "", 1));
    snapshot("held-back", screen.press("A R space"));
    shows(&screen, "Held back");
}

#[test]
fn modules_make_a_tree_that_folds() {
    let incident = Incident::new();
    incident.edit_state(|state| {
        for (resource, module) in [(7, "module.apps"), (8, "module.apps"), (9, "module.apps.module.web[\"東京\"]")] {
            state["resources"][resource]["module"] = json!(module);
        }
    });
    let mut screen = incident.open();
    snapshot("modules", screen.press("c 2 G"));
    shows(screen.press("/ 東 enter"), "1 found");
    lacks(screen.press("esc left"), "checkout");
    shows(screen.press("right down"), "checkout");
}

#[test]
fn ascii_mode_draws_nothing_else() {
    for (_, keys) in MAIN.iter().chain(&OTHERS) {
        let incident = Incident::new();
        let mut options = incident.options();
        options.theme.ascii = true;
        let text = open(options).press(keys).text();
        assert!(text.is_ascii(), "{text}");
    }
}

#[test]
fn themes_change_colours_and_no_word() {
    let incident = Incident::new();
    let drawn = |theme| open(ScreenOptions { theme, ..incident.options() });
    let colourless = drawn(Theme::colourless().unwrap());
    assert!(colourless.buffer().content.iter().all(|cell| (cell.fg, cell.bg) == (Color::Reset, Color::Reset)));
    for (name, _) in Theme::BUILT_IN {
        let themed = drawn(theme(name));
        assert_eq!(themed.text(), colourless.text());
        assert_ne!(themed.buffer(), colourless.buffer());
    }
}
