//! Whole flows, by keys.

use std::sync::atomic::{AtomicUsize, Ordering};

use crossterm::event::{Event, KeyModifiers, MouseButton, MouseEvent, MouseEventKind};
use tfmend::cloud::{Reply, Request, Transport, TransportError};

use super::*;

#[test]
fn five_keys_repair_the_state_and_the_outcome_stays() {
    let incident = Incident::new();
    let (before, mut screen) = (incident.state(), incident.open());
    for (keys, now, not_yet) in
        [("", "NOT CHECKED", "checked at"), ("c a", "checked at", "Review"), ("enter w", "Review", "Written")]
    {
        shows(screen.press(keys), now);
        lacks(&screen, not_yet);
        assert_eq!(incident.state(), before);
    }
    shows(screen.press("y"), "Written");
    assert!(incident.state().contains(NEW_VERSION));
    let (lines, failure) = screen.press("q").ending().unwrap();
    let left: String = lines.iter().map(|line| format!("{line}\n")).collect();
    assert!(failure.is_none() && !left.contains(SECRET));
    for part in ["Written", "Backup", "tfmend undo", "Verdict", "az keyvault recover"] {
        assert!(left.contains(part), "{left}");
    }
}

#[test]
fn keys_typed_ahead_wait_but_a_yes_among_them_does_not_count() {
    let incident = Incident::new();
    let (before, mut screen) = (incident.state(), Driver::start(incident.options(), 80, 24));
    shows(screen.type_ahead("c a enter w y").settle(), "came before this question");
    assert_eq!(incident.state(), before);
    shows(screen.press("y"), "Written");
}

#[test]
fn escape_stops_waiting_and_drops_what_was_typed_ahead() {
    let incident = Incident::new();
    shows(incident.open().type_ahead("c a enter esc").settle(), "NOT CHECKED");
}

#[test]
fn a_write_is_undone_from_the_history() {
    let incident = Incident::new();
    shows(incident.open().press("c a enter w y 3 enter w y"), "9 findings");
    assert!(!incident.state().contains(NEW_VERSION) && incident.state().contains("azurerm_key_vault"));
}

#[test]
fn staging_is_undone_redone_filtered_and_kept_over_a_reload() {
    let incident = Incident::new();
    let mut screen = incident.open();
    shows(screen.press("c / d b - enter a"), "1 to write");
    lacks(screen.press("u"), "1 to write");
    shows(screen.press("U esc R"), "1 to write");
    lacks(screen.press("A"), "1 to write");
    shows(screen.press("enter"), "Nothing is staged");
}

#[test]
fn quitting_asks_only_if_something_is_staged() {
    for key in ["q", "ctrl-c"] {
        let incident = Incident::new();
        assert!(incident.open().press(key).ending().is_some());
        let mut screen = incident.open();
        assert!(screen.press("c a").press(key).press("n").ending().is_none());
        assert!(screen.press(key).press("y").ending().is_some());
    }
}

#[test]
fn quitting_does_not_ask_about_what_was_saved_as_a_file() {
    let saved = |incident: &Incident| {
        let mut screen = incident.open();
        screen.press("c a enter s enter ctrl-u").type_text(incident.path("repair.sh").to_str().unwrap()).press("enter");
        shows(screen.press("x"), "x does nothing in this box. esc closes it.");
        assert!(incident.path("repair.sh").exists());
        screen
    };
    assert!(saved(&Incident::new()).press("esc esc q").ending().is_some());
    shows(saved(&Incident::new()).press("esc esc space q"), "Quit without writing");
}

#[test]
fn a_stated_fact_is_labelled_and_can_be_withdrawn() {
    let incident = Incident::new();
    let mut screen = incident.open();
    shows(screen.press("s G enter").type_text("kv-legacy").press("enter a enter"), "You told tfmend");
    shows(screen.press("esc s G enter"), "Unstaged");
    lacks(&screen, "assumed");
}

#[test]
fn a_pasted_log_is_answered_and_never_taken_for_keys() {
    let incident = Incident::new();
    let mut screen = incident.open();
    shows(screen.send(Event::Paste("c a\rw y hunter2".into())).settle(), "Note");
    shows(&screen, "NOT CHECKED");
    lacks(&screen, "hunter2");
}

#[test]
fn a_value_shows_only_until_the_selection_moves_and_is_never_searched() {
    let incident = Incident::new();
    let mut screen = incident.open();
    shows(screen.press("2 /").type_text("demo-value-of-db"), "0 found");
    shows(screen.press("esc /").type_text(OLD_VERSION), "azurerm_linux_web_app.shop");
    lacks(screen.press("enter X"), SECRET);
    shows(screen.press("x"), "demo-value-of-db-password");
    for keys in ["down up", "x 1 2", "x esc"] {
        lacks(screen.press(keys), SECRET);
    }
}

#[test]
fn a_jump_to_the_users_of_a_secret_leads_back() {
    let incident = Incident::new();
    let mut screen = incident.open();
    let before = screen.press("c down").text();
    shows(screen.press("o"), "kv-pay · 3 by reference");
    assert_eq!(screen.press("esc").text(), before);
}

#[test]
fn any_instance_can_be_forgotten() {
    let incident = Incident::new();
    shows(incident.open().press("2 / m a i l enter d y w"), "your choice");
    shows(incident.open().press("2 / m a i l enter d y w w y"), "Written");
    assert!(!incident.state().contains("smtp-password"));
}

#[test]
fn an_export_is_saved_and_copied_as_it_is_shown() {
    let incident = Incident::new();
    let (before, file, mut screen) = (incident.state(), incident.path("repair.sh"), incident.open());
    screen.press("c a enter 2 y esc s enter ctrl-u").send(Event::Paste(file.display().to_string()));
    snapshot("saved", screen.press("enter"));
    assert_eq!(screen.clipboard, fs::read_to_string(file).ok());
    assert_eq!(incident.state(), before);
}

#[test]
fn readonly_leaves_no_way_to_write() {
    let incident = Incident::new();
    let (before, mut screen) = (incident.state(), open(ScreenOptions { readonly: true, ..incident.options() }));
    snapshot("readonly", screen.press("c a enter w"));
    for keys in ["r", "y esc esc 3 enter"] {
        shows(screen.press(keys), "--readonly");
    }
    lacks(screen.press("1 enter s"), "patched state");
    assert_eq!(incident.state(), before);
}

#[test]
fn another_workspace_opens_with_nothing_staged() {
    let incident = Incident::new();
    incident.put("demo/terraform.tfstate.d/staging/terraform.tfstate", &incident.state());
    let mut screen = incident.open();
    snapshot("workspaces", screen.press("c a W"));
    shows(screen.press("down enter"), "demo/staging");
    assert!(screen.press("q").ending().is_some());
}

#[test]
fn the_mouse_selects_and_changes_tabs() {
    let incident = Incident::new();
    let mut screen = incident.open();
    let mut click = |word: &str| {
        let text = screen.text();
        let (row, line) = text.lines().enumerate().find(|(_, line)| line.contains(word)).unwrap();
        let (kind, column) =
            (MouseEventKind::Down(MouseButton::Left), line.split(word).next().unwrap().chars().count());
        let event = MouseEvent { kind, column: column as u16, row: row as u16, modifiers: KeyModifiers::NONE };
        screen.send(Event::Mouse(event)).settle().text()
    };
    click("Resources");
    assert!(click("azurerm_key_vault.shop").contains("── azurerm_key_vault.shop"));
}

#[test]
fn evidence_that_is_read_on_screen_is_carried_into_the_commands() {
    let incident = Incident::new();
    incident.put("error.log", "Error: Saved plan is stale\n");
    incident.put("earlier.tfstate", &incident.state());
    let mut screen = incident.open();
    screen.press("p").type_text(incident.path("error.log").to_str().unwrap()).press("enter");
    screen.press("P").type_text(incident.path("earlier.tfstate").to_str().unwrap()).press("enter q");
    let farewell: String = screen.ending().unwrap().0.iter().map(ToString::to_string).collect();
    // A path on Windows is quoted.
    let farewell = farewell.replace('\'', "");
    assert!(farewell.contains("earlier.tfstate --log ") && farewell.contains("error.log"), "{farewell}");
}

#[test]
fn an_earlier_version_is_compared_and_an_instance_is_put_back_from_it() {
    let incident = Incident::new();
    incident.put("demo/terraform.tfstate.backup", &incident.state());
    incident.edit_state(|state| {
        state["serial"] = (state["serial"].as_u64().unwrap() + 1).into();
        state["resources"].as_array_mut().unwrap().retain(|resource| resource["name"] != "checkout");
    });
    let mut screen = incident.open();
    shows(screen.press("D"), "First read an earlier version");
    shows(screen.press("3 P"), "(current)");
    snapshot("compared", screen.press("enter"));
    shows(screen.press("enter"), "Staged: put back");
    shows(screen.press("w w y"), "Written");
    assert!(incident.state().contains("\"checkout\""));
}

#[test]
fn the_demo_shows_every_cause_and_ends_in_a_safe_plan_after_its_edit() {
    let demo = Demo::stage().unwrap();
    let mut screen = open(ScreenOptions::of_demo(&demo, theme("terminal")));
    for wanted in ["kv-pay", "kv-legacy", "kv-shop", "kv-hub", "Recover it first"] {
        shows(&screen, wanted);
    }
    lacks(screen.press("a"), "[x] azurerm_key_vault.pay");
    shows(screen.press("A v"), "overwrite");
    screen.press("down down");
    shows(screen.press("y esc c a enter"), "+    ignore_changes = [value]");
    shows(screen.press("w y"), "safe to apply");
}

#[test]
fn a_click_finds_its_row_while_other_causes_are_condensed() {
    let incident = Incident::new();
    let mut screen = incident.open();
    let row = screen.press("c").text().lines().position(|line| line.contains("▸ vault kv-hub")).unwrap() as u16;
    let click =
        MouseEvent { kind: MouseEventKind::Down(MouseButton::Left), column: 5, row, modifiers: KeyModifiers::NONE };
    shows(screen.send(Event::Mouse(click)), "›▾ vault kv-hub");
}

#[test]
fn a_prompt_for_a_file_completes_its_path() {
    let incident = Incident::new();
    ["logs/apply-1.log", "logs/apply-2.log"].iter().for_each(|name| incident.put(name, ""));
    let mut screen = incident.open();
    screen.press("p").type_text(incident.path("lo").to_str().unwrap());
    shows(screen.press("tab tab"), "logs/apply-");
    shows(&screen, "apply-1.log  apply-2.log");
    shows(screen.press("2 tab"), "logs/apply-2.log");
}

#[test]
fn a_long_address_keeps_its_keys_and_loses_its_type() {
    let incident = Incident::new();
    incident.edit_state(|state| {
        let resource = state["resources"].as_array_mut().unwrap().iter_mut().find(|it| it["name"] == "db").unwrap();
        resource["module"] = r#"module.secrets["billing-and-invoices"]"#.into();
        resource["instances"][0]["index_key"] = "primary-password".into();
    });
    shows(incident.open().press("c / d b - enter"), r#"secrets["billing-and-invoices"].….db["primary-password"]"#);
}

/// The name kv-legacy is free only the first time that someone asks.
struct TakenLater(Arc<dyn Transport + Send>, AtomicUsize);

impl Transport for TakenLater {
    fn exchange(&self, request: &Request) -> Result<Reply, TransportError> {
        if request.body.contains("kv-legacy") && self.1.fetch_add(1, Ordering::SeqCst) > 0 {
            return Ok(Reply::new(200, serde_json::json!({"nameAvailable": false})));
        }
        self.0.exchange(request)
    }
}

#[test]
fn the_findings_come_before_the_second_look_and_a_repair_that_it_overturns_is_dropped() {
    let mut incident = Incident::new();
    let azure = incident.demo.inputs.transport.take().unwrap();
    incident.demo.inputs.transport = Some(Arc::new(TakenLater(azure, AtomicUsize::new(0))));
    let mut screen = incident.open();
    screen.type_ahead("c").settle_until(|screen| screen.text().contains("second look under way"));
    shows(&screen, "kv-legacy  permanently deleted");
    screen.settle();
    lacks(&screen, "permanently deleted");
    screen.press("a enter w y");
    assert!(incident.state().contains(NEW_VERSION) && incident.state().contains("demo-value-of-ftp-password"));
}
