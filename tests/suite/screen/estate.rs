//! Several stacks on one screen, in the demo's estate.

use crossterm::event::Event;
use tfmend::workflow::demo::Demo as Estate;

use super::*;

const SIZES: [(u16, u16); 3] = [(80, 24), (120, 35), (200, 55)];
/// From the first screen to the row of the leak.
const TO_LEAK: &str = "left down";
const PAGES: [(&str, &str); 8] = [
    ("estate", ""),
    ("estate-stacks", "v S down down"),
    ("estate-finding", "left down down"),
    ("estate-secret", "left down o"),
    ("estate-plan", "v 4"),
    ("estate-resources", "] ] 2 / p o s t g enter"),
    ("estate-review", "left down space enter"),
    ("estate-written", "left down space enter w y"),
];

fn opened() -> (Estate, Driver) {
    let demo = Estate::stage().unwrap();
    let screen = open(ScreenOptions::of_demo(&demo, theme("terminal")));
    (demo, screen)
}

fn read(demo: &Estate, file: &str) -> String {
    fs::read_to_string(demo.directory.join(file)).unwrap()
}

/// All that the repair of the leak changes.
fn repairable_files(demo: &Estate) -> [String; 2] {
    ["platform/terraform.tfstate", "apps/main.tf"].map(|file| read(demo, file))
}

#[test]
fn each_page_at_three_sizes() {
    for (name, keys) in PAGES {
        let (_demo, mut screen) = opened();
        screen.press(keys);
        for (width, height) in SIZES {
            snapshot(name, screen.send(Event::Resize(width, height)));
            lacks(&screen, SECRET);
        }
    }
}

#[test]
fn ascii_mode_draws_nothing_else() {
    for (_, keys) in PAGES {
        let demo = Estate::stage().unwrap();
        let mut options = ScreenOptions::of_demo(&demo, theme("terminal"));
        options.theme.ascii = true;
        let text = open(options).press(keys).send(Event::Resize(160, 45)).text();
        assert!(text.is_ascii(), "{text}");
    }
}

#[test]
fn it_opens_on_the_worst_event_and_a_leak_in_three_stacks_is_one_row() {
    let (_demo, screen) = opened();
    shows(&screen, "›▾ vault kv-reports");
    shows(&screen, "DO NOT APPLY in 2 stacks. reports: The vault kv-reports is deleted");
    assert_eq!(screen.text().matches("kv-platform/db-password").count(), 1);
    shows(&screen, "3 stacks  outdated");
}

#[test]
fn one_yes_writes_an_event_in_all_its_stacks_and_one_undo_takes_it_back() {
    let (demo, mut screen) = opened();
    let before = repairable_files(&demo);
    shows(screen.press(TO_LEAK).press("space enter w"), "Write the states?");
    assert_eq!(repairable_files(&demo), before);
    shows(screen.press("y"), "Written: platform and apps.");
    assert!(repairable_files(&demo).iter().zip(&before).all(|(now, then)| now != then));
    shows(screen.press("3"), "2 writes");
    screen.press("enter w y");
    assert_eq!(read(&demo, "apps/main.tf"), before[1]);
    shows(screen.press("v"), "✗ platform");
}

#[test]
fn no_stack_is_written_if_one_of_them_has_changed() {
    let (demo, mut screen) = opened();
    screen.press(TO_LEAK).press("space enter w");
    let file = demo.directory.join("apps/main.tf");
    fs::write(&file, read(&demo, "apps/main.tf") + "# a colleague\n").unwrap();
    let before = repairable_files(&demo);
    shows(screen.press("y"), "The state was not touched");
    assert_eq!(repairable_files(&demo), before);
}

#[test]
fn the_demo_ends_safe_and_a_recovery_ends_only_the_plan_that_it_concerns() {
    let (_demo, mut screen) = opened();
    lacks(screen.press("a enter w y"), "safe to apply");
    shows(&screen, "DO NOT APPLY in reports");
    shows(screen.press("y esc c"), "The plan in reports no longer counts: the cloud has changed");
    shows(&screen, "✓ platform 2  ✓ apps 4  ? reports");
    shows(screen.press("v"), "safe to apply in 4 stacks");
    shows(&screen, "Run 1       terraform -chdir=platform apply");
}

#[test]
fn the_plan_of_one_stack_does_not_speak_for_the_others() {
    let (_demo, mut screen) = opened();
    screen.press("y esc c a enter w y");
    shows(screen.press("R ] v"), "no longer counts: the files were read again");
    shows(&screen, "✓ network");
    lacks(screen.press("esc"), "safe to apply");
}

#[test]
fn a_check_keeps_the_plans_of_all_but_a_stack_whose_files_have_changed() {
    let (demo, mut screen) = opened();
    shows(screen.press("v c"), "✓ network");
    fs::write(demo.directory.join("network/main.tf"), read(&demo, "network/main.tf") + "# changed\n").unwrap();
    shows(screen.press("c"), "? network");
    shows(&screen, "✓ apps");
    shows(screen.press("] 4"), "because the configuration has changed");
}

#[test]
fn narrowed_to_one_stack_only_its_repairs_are_staged_and_they_stay_staged() {
    let (demo, mut screen) = opened();
    let [state, configuration] = repairable_files(&demo);
    shows(screen.press("S down down enter a"), "2 to write");
    shows(screen.press("] esc"), "2 to write");
    screen.press("enter w y");
    assert!(read(&demo, "platform/terraform.tfstate") != state && read(&demo, "apps/main.tf") == configuration);
}

#[test]
fn a_stack_that_cannot_be_read_is_named_and_keeps_the_estate_from_being_safe() {
    let demo = Estate::stage().unwrap();
    let state = read(&demo, "network/terraform.tfstate");
    fs::write(demo.directory.join("network/terraform.tfstate"), "{").unwrap();
    let mut screen = open(ScreenOptions::of_demo(&demo, theme("terminal")));
    shows(screen.press("y esc c a enter w y v"), "could not read 1 stack");
    shows(screen.press("S G"), "Not read");
    shows(screen.press("enter 2"), "This stack could not be read");
    shows(screen.press("d"), "This stack could not be read");
    fs::write(demo.directory.join("network/terraform.tfstate"), state).unwrap();
    shows(screen.press("1 R c v"), "safe to apply in 4 stacks");
}

#[test]
fn the_page_of_a_secret_leads_to_a_copy_in_another_stack_and_back() {
    let (_demo, mut screen) = opened();
    let before = screen.press(TO_LEAK).text();
    shows(screen.press("o down y"), "az keyvault secret");
    shows(screen.press("esc /").type_text("worker").press("enter"), "copy");
    shows(screen.press("enter"), "instances in apps");
    shows(&screen, "── azurerm_linux_function_app.worker");
    assert_eq!(screen.press("esc esc esc").text(), before);
}

#[test]
fn a_plan_is_folded_and_searched_and_its_harm_is_cured_with_a_key() {
    let (demo, mut screen) = opened();
    shows(screen.press("4"), "No plan has run yet");
    shows(screen.press("v"), "›  ~   azurerm_key_vault_secret.db");
    lacks(screen.press("left"), "azurerm_key_vault.reports");
    shows(screen.press("/").type_text("gateway").press("enter"), "forces replacement");
    shows(screen.press("space"), "needs no cure");
    shows(screen.press("esc g right down space"), "[x] cure");
    let before = read(&demo, "platform/terraform.tfstate");
    shows(screen.press("enter w y"), "✓ platform");
    assert_ne!(read(&demo, "platform/terraform.tfstate"), before);
}

#[test]
fn a_harm_is_allowed_after_a_yes_and_the_header_says_so() {
    let (demo, mut screen) = opened();
    let file = demo.directory.join("platform/.tfmend-allow");
    snapshot("estate-allow", screen.press("v 4 !"));
    screen.press("n");
    assert!(!file.exists());
    shows(screen.press("! y"), "✓ platform");
    assert!(fs::read_to_string(file).unwrap().starts_with("azurerm_key_vault_secret.db@"));
    shows(screen.press("/").type_text("allowed"), "azurerm_key_vault_secret.db · allowed");
}

#[test]
fn random_keys_never_panic_and_show_no_value() {
    let is_safe = |key: &&str| !["x", "X", "s", "e", "q", "ctrl-c"].contains(key);
    let keys: Vec<_> = tfmend::tui::keys::TABLE.iter().flat_map(|it| it.keys.split(' ')).filter(is_safe).collect();
    for seed in 0..6 {
        let ((_demo, mut screen), mut random) = (opened(), fastrand::Rng::with_seed(seed));
        for _ in 0..400 {
            match random.u8(..16) {
                0 => _ = screen.send(Event::Resize(random.u16(45..210), random.u16(14..60))),
                1 => _ = screen.press("esc esc").press(random.choice(["v 4", "1 o", "a enter w y", "S"]).unwrap()),
                2..6 => _ = screen.type_ahead(random.choice(&keys).unwrap()),
                _ => _ = screen.press(random.choice(&keys).unwrap()),
            }
            lacks(&screen, SECRET);
        }
    }
}

#[test]
fn planning_one_stack_ends_the_plan_of_another_whose_file_has_changed() {
    let (demo, mut screen) = opened();
    screen.press("v");
    fs::write(demo.directory.join("apps/main.tf"), read(&demo, "apps/main.tf") + "# changed\n").unwrap();
    shows(screen.press("] v"), "✓ network  ✗ platform 5  ? apps");
}

#[test]
fn what_was_staged_in_a_stack_that_is_gone_does_not_move_to_the_last_one() {
    let (demo, mut screen) = opened();
    screen.press("] :").type_text("set azurerm_resource_group.network:location=x").press("enter");
    shows(&screen, "The change is staged");
    for stack in ["network", "apps", "reports"] {
        fs::remove_dir_all(demo.directory.join(stack)).unwrap();
    }
    shows(screen.press("R"), "Unstaged 1 repair");
}

#[test]
fn on_the_page_of_the_plan_all_means_the_cures_of_its_harms() {
    let (_demo, mut screen) = opened();
    shows(screen.press("v 4 a enter"), "adopt random_password.db");
    lacks(&screen, "apps/main.tf");
}
