//! The demo's estate, without the screen.

use std::fs;
use std::sync::Arc;

use tfmend::backend::Cancel;
use tfmend::harm::{ApplyStatus, RuledChange, Ruling};
use tfmend::plan::Action;
use tfmend::repair::Selection;
use tfmend::workflow::demo::Demo;
use tfmend::workflow::{Destination, Grounds, MultiStateScan, PendingRepairs, Review, Session};

use crate::support::Desk;

/// Each secret value in the demo starts so.
const SECRET: &str = "demo-value-of";

fn scan(demo: &Demo) -> MultiStateScan {
    MultiStateScan::take(std::slice::from_ref(&demo.directory), Arc::new(demo.inputs.clone()), &|_| {}).unwrap()
}

fn guard(demo: &Demo) -> MultiStateScan {
    MultiStateScan::guard(std::slice::from_ref(&demo.directory), Arc::new(demo.inputs.clone()), &|_| {}).unwrap()
}

fn stack<'a>(scan: &'a MultiStateScan, name: &str) -> &'a Session {
    scan.sessions.iter().find(|session| session.loaded.source.name() == name).unwrap()
}

fn recommended(session: &Session) -> Review {
    let edited = session.edited(&|_| true).unwrap();
    let informed = edited.with_values_to_adopt(&|_| false, &|_| {}).unwrap_or(edited);
    informed.review(&Selection::default().stage(informed.case(), &informed.diagnosis).unwrap()).unwrap()
}

/// The changes of its plan, in the order of their addresses.
fn rulings(session: &Session) -> Vec<String> {
    let spelled = |change: &RuledChange| {
        let ruling = match change.ruling {
            Ruling::Harm(_) => "harm",
            Ruling::Failure(_) => "failure",
            Ruling::Doubt(_) => "doubt",
            Ruling::NotJudged => "not judged",
            Ruling::Harmless(_) => "harmless",
        };
        format!("{} {:?}: {ruling}", change.address, change.action)
    };
    let changes = session.diagnosis.outlook.changes.iter().filter(|change| change.action != Action::Nothing);
    let mut rulings = Vec::from_iter(changes.map(spelled));
    rulings.sort();
    rulings
}

#[test]
fn the_leak_reaches_three_stacks_and_the_deleted_vault_one() {
    let scan = scan(&Demo::stage().unwrap());
    let causes = |session: &Session| {
        let mut causes = Vec::from_iter(session.diagnosis.findings.iter().map(|finding| &*finding.cause_name));
        causes.sort();
        causes.dedup();
        format!("{}: {}", session.loaded.source.name(), causes.join(", "))
    };
    assert_eq!(
        Vec::from_iter(scan.sessions.iter().map(causes)),
        [
            "network: ",
            "platform: kv-platform/db-password",
            "apps: kv-platform/db-password",
            "reports: kv-platform/db-password, kv-reports"
        ]
    );
    let copies = stack(&scan, "apps").diagnosis.findings.iter().filter(|finding| !finding.copies.is_empty());
    let mut holders = Vec::from_iter(copies.map(|finding| &*finding.address));
    holders.sort();
    assert_eq!(
        holders,
        ["azurerm_linux_function_app.worker", "azurerm_linux_web_app.shop", "data.terraform_remote_state.platform"]
    );
}

#[test]
fn the_plans_have_a_harm_a_harmless_update_and_an_unjudged_replacement() {
    let demo = Demo::stage().unwrap();
    let (guarded, scanned) = (guard(&demo), scan(&demo));
    assert_eq!(rulings(stack(&guarded, "network")), [""; 0]);
    assert_eq!(
        rulings(stack(&guarded, "platform")),
        ["azurerm_key_vault_secret.db Update: harm", "azurerm_log_analytics_workspace.logs Update: harmless"]
    );
    assert_eq!(rulings(stack(&guarded, "apps")), ["azurerm_public_ip.gateway Replace: not judged"]);
    assert!(rulings(stack(&guarded, "reports")).contains(&"azurerm_key_vault.reports Create: harm".to_owned()));
    for (guarded, scanned) in guarded.sessions.iter().zip(&scanned.sessions) {
        assert_eq!(rulings(&scanned.planned(&|_| {}, &Cancel::default()).unwrap()), rulings(guarded));
    }

    let change = |name: &str, address: &str| {
        stack(&guarded, name).evidence.planned.as_ref().unwrap().plan.change(&address.parse().unwrap()).unwrap()
    };
    let overwrite = change("platform", "azurerm_key_vault_secret.db");
    assert_eq!(overwrite.changed_names(), ["value"]);
    assert!(tfmend::plan::has_mark(overwrite.after_sensitive.node().get("value")));
    let replacement = change("apps", "azurerm_public_ip.gateway");
    assert_eq!(replacement.forced_by, ["sku"]);
    assert!(replacement.is_unknown("ip_address"));
}

#[test]
fn a_reader_is_planned_with_the_outputs_of_a_repair_that_is_not_written_yet() {
    let demo = Demo::stage().unwrap();
    let (scan, mut pending) = (scan(&demo), PendingRepairs::default());
    pending.add(&recommended(stack(&scan, "platform")));
    let apps = pending.assumed_by(stack(&scan, "apps")).planned(&|_| {}, &Cancel::default()).unwrap();
    assert!(rulings(&apps).contains(&"azurerm_linux_web_app.shop Update: harmless".to_owned()));
}

#[test]
fn two_writes_and_a_recovery_make_every_plan_safe() {
    let demo = Demo::stage().unwrap();
    for (name, told) in [("platform", "Written: 2 changes, now at serial 42."), ("apps", "Edited: apps/main.tf")] {
        let review = recommended(stack(&scan(&demo), name));
        let rehearsed = review.rehearse(tfmend::workflow::Estate::NONE, &|_| {}, &Cancel::default()).unwrap();
        let written = review.permit(Destination::Source, Grounds::Plans(Some(&rehearsed))).unwrap().write().unwrap();
        assert_eq!(written.lines[0].to_string().replace('\\', "/"), told);
    }
    assert_eq!(stack(&guard(&demo), "reports").diagnosis.outlook.status(), ApplyStatus::Harmful);

    let simulator = demo.inputs.simulator.as_ref().unwrap();
    let recovery = recommended(stack(&scan(&demo), "reports")).repairs.recover[0].join(" ");
    assert!(!simulator.run("az keyvault recover --name kv-other"));
    assert!(simulator.run(&recovery) && !simulator.run(&recovery));

    let guarded = guard(&demo);
    for session in &guarded.sessions {
        assert_eq!(session.diagnosis.outlook.status(), ApplyStatus::Safe, "{}", session.loaded.source.name());
    }
    assert_eq!(
        rulings(stack(&guarded, "platform")),
        [
            "azurerm_log_analytics_workspace.logs Update: harmless",
            "azurerm_postgresql_flexible_server.db Update: harmless"
        ]
    );
    assert_eq!(
        rulings(stack(&guarded, "apps")),
        [
            "azurerm_linux_function_app.worker Update: harmless",
            "azurerm_linux_web_app.admin Update: harmless",
            "azurerm_linux_web_app.shop Update: harmless",
            "azurerm_public_ip.gateway Replace: not judged"
        ]
    );
}

#[test]
fn a_plan_follows_an_edit_of_the_configuration() {
    let demo = Demo::stage().unwrap();
    let file = demo.directory.join("network/main.tf");
    fs::write(&file, fs::read_to_string(&file).unwrap().replace(r#"group" "apps""#, r#"group" "web""#)).unwrap();
    assert_eq!(
        rulings(stack(&guard(&demo), "network")),
        [
            "azurerm_network_security_group.apps Delete: not judged",
            "azurerm_network_security_group.web Create: harmless"
        ]
    );
}

#[test]
fn the_printed_findings_have_no_secret_and_no_scratch_path() {
    let demo = Demo::stage().unwrap();
    assert!(stack(&scan(&demo), "apps").state().text().contains(SECRET));
    let ran = Desk::empty().run("demo").exits(0).says("DO NOT APPLY").says("platform  random_password.db");
    let guarded = String::from_iter(guard(&demo).report().lines(true).iter().map(|line| format!("{line}\n")));
    for text in [&ran.out, &ran.err, &guarded] {
        assert!(!text.contains(SECRET) && !text.contains("/demo"), "{text}");
    }
}
