//! A verdict names a provider's release that the lab has not run.

use tfmend::stores::{Release, Store};

use super::*;

fn lock_file(address: &str, version: &str) -> String {
    format!("provider \"{address}\" {{\n  version     = \"{version}\"\n  constraints = \">= 2.0.0\"\n}}\n")
}

fn tagging_a_secret(lock_file: &str) -> Stack {
    let stack = Stack::healthy();
    stack.desk.put("shop/.terraform.lock.hcl", lock_file);
    stack.plans("without", &stack.unchanged().updating(SECRET, "content_type", "password"));
    stack
}

fn of_azurerm(version: &str) -> String {
    lock_file("registry.terraform.io/hashicorp/azurerm", version)
}

/// The first sentence of each.
fn notices(ran: Ran) -> Vec<String> {
    let apply = apply_of(&ran.exits(0));
    let first_sentence = |notice: &Value| notice["says"].as_str().unwrap().split(". ").next().unwrap().to_owned();
    apply["notices"].as_array().unwrap().iter().map(first_sentence).collect()
}

#[test]
fn only_a_release_outside_the_tried_ones_gets_a_notice() {
    let tried = Store::Azure.tried_releases();
    let next = Release::new(tried.newest.major, tried.newest.minor + 1);
    let named = |release: &str| vec![format!("The azurerm provider is release {release}")];
    for (lock_file, expected) in [
        (of_azurerm(&format!("{next}.0")), named(&next.to_string())),
        (of_azurerm("40.0.0-beta1"), named("40.0")),
        (of_azurerm("2.99.0"), named("2.99")),
        (lock_file("registry.opentofu.org/hashicorp/azurerm", "40.1.0"), named("40.1")),
        (of_azurerm(&format!("{}.9", tried.newest)), vec![]),
        (of_azurerm(&format!("{}.0", tried.oldest)), vec![]),
        (of_azurerm("3.117.0"), vec![]),
        (lock_file("registry.terraform.io/hashicorp/aws", "40.0.0"), vec![]),
        (lock_file("example.com/someone/azurerm", "0.1.0"), vec![]),
        (of_azurerm("99999999999999999999.x"), vec![]),
        ("provider {{{ \"".to_owned(), vec![]),
    ] {
        assert_eq!(notices(tagging_a_secret(&lock_file).run("guard --format json")), expected, "{lock_file}");
    }
}

#[test]
fn a_plan_that_leaves_the_store_alone_gets_none() {
    let stack = tagging_a_secret(&of_azurerm("40.0.0"));
    stack.plans("without", &stack.unchanged().updating(APP, "size", "2"));
    assert_eq!(notices(stack.run("guard --format json")), [""; 0]);
}

#[test]
fn the_text_the_markdown_and_the_screen_say_it() {
    const NAMED: &str = "The azurerm provider is release 40.0.";
    let stack = tagging_a_secret(&of_azurerm("40.0.0"));
    stack.run("guard").exits(0).says(NAMED);
    stack.run("guard --format markdown").exits(0).says("The azurerm provider is release `40.0`.");
    let mut screen = stack.screen(200, 55);
    let text = screen.press("v").text();
    assert!(text.contains(NAMED), "{text}");
}

#[test]
fn with_the_json_alone_only_a_constraint_can_show_a_newer_release() {
    let newer = vec!["The azurerm provider is release 40.2 or later"];
    for (constraint, expected) in [
        (json!("~> 40.2"), newer.clone()),
        (json!(">= 3.0.0, > 40.2.1, < 41.0.0"), newer.clone()),
        (json!("40.2.0"), newer),
        (json!(">= 2.0.0, != 40.2.0, <= 41.0.0"), vec![]),
        (Value::Null, vec![]),
    ] {
        let cloud = azure(&["$V1"]);
        let desk = Desk::empty().connected(&cloud);
        let text = plan().updates(SECRET, json!({"content_type": "password"})).text(&shop("$V1", "$V1"));
        let mut shown: Value = serde_json::from_str(&text).unwrap();
        shown["configuration"]["provider_config"]["azurerm"]["version_constraint"] = constraint.clone();
        desk.put("plan.json", shown.to_string());
        assert_eq!(notices(desk.run("guard --plan plan.json --format json")), expected, "{constraint}");
    }
}

#[test]
fn the_lab_installs_the_releases_that_are_called_tried() {
    let setup = fs::read_to_string(in_tests("lab/setup")).unwrap();
    for store in Store::ALL {
        // The package `vault` is the server, and `terraform-provider-` begins each provider's.
        let packages = setup.split_whitespace().filter_map(|word| word.strip_prefix("terraform-provider-"));
        let pins = packages.flat_map(|list| list.split(['{', ',', '}'])).filter_map(|pin| pin.split_once('='));
        let own = pins.filter(|(name, _)| *name == store.provider());
        let mut installed: Vec<_> = own.map(|(_, version)| Release::parse(version).unwrap()).collect();
        installed.sort();
        let tried = store.tried_releases();
        assert_eq!(installed, [tried.oldest, tried.newest], "{store}");
    }
}

#[test]
fn the_manual_lists_the_releases_that_are_called_tried() {
    let manual = fs::read_to_string(in_tests("../docs/stores.md")).unwrap();
    for store in Store::ALL {
        let tried = store.tried_releases();
        let row = format!("| `{}` | {} | {} |", store.provider(), tried.oldest, tried.newest);
        assert!(manual.contains(&row), "docs/stores.md lacks {row}");
    }
}
