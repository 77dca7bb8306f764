//! What the plans with and without a repair let `--write`, `--out` and `--emit` do.

use super::*;

const WAYS: [&str; 3] = ["--write --yes", "--out ../copy", "--emit sh"];

/// Runs `fix` in each way on a new stack, and checks that it delivers exactly if it exits 0.
fn each_way(stage: impl Fn() -> Stack, flags: &str, check: impl Fn(Ran, &Stack)) {
    for way in WAYS {
        let stack = stage();
        let ran = stack.run(&format!("fix {flags} {way}"));
        let delivered = [stack.stored() != stack.first, stack.desk.path("copy").exists(), ran.out.starts_with("#!")];
        assert_eq!(delivered, WAYS.map(|other| other == way && ran.code == Some(0)));
        check(ran, &stack);
    }
}

fn rotated_with(change: impl Fn(&Stack)) -> impl Fn() -> Stack {
    move || {
        let stack = Stack::rotated();
        change(&stack);
        stack
    }
}

#[test]
fn a_repair_whose_plan_is_safe_needs_no_second_plan() {
    each_way(Stack::rotated, "--live", |ran, stack| {
        ran.exits(0).says("With the repair: 0 to add, 1 to change, 0 to destroy. No harm.");
        assert_eq!(stack.planned(), ["with"]);
    });
}

#[test]
fn a_repair_that_brings_harm_is_refused() {
    let stage = rotated_with(|stack| stack.plans("with", &repaired().replacing(SECRET, "name", "other")));
    each_way(&stage, "--live", |ran, stack| {
        ran.refuses("with this repair, the next apply would destroy 1 secret").says("Change `name` back");
        assert_eq!(stack.planned(), ["with", "without"]);
    });
    each_way(&stage, &format!("--live --allow {SECRET}"), |ran, _| drop(ran.exits(0)));
}

#[test]
fn a_repair_that_breaks_the_plan_is_refused() {
    each_way(rotated_with(|stack| stack.fails("with")), "--live", |ran, _| {
        ran.refuses("with this repair the plan fails, and without the repair it works").says("Invalid index");
    });
}

#[test]
fn harm_that_is_there_without_the_repair_too_allows_it_and_the_warning_stays() {
    let stage = rotated_with(|stack| {
        stack.plans("with", &repaired().deleting(VAULT));
        stack.plans("without", &stack.unchanged().deleting(VAULT));
    });
    each_way(&stage, "--live", |ran, _| drop(ran.exits(0).says("It would destroy 1 vault").says("What to do: ")));
    let ran = stage().run("fix --live --write --yes").says("Verdict: Do not run terraform apply.");
    assert_eq!(next(&ran), ["tfmend guard"]);
}

#[test]
fn what_the_refresh_finds_is_not_forgotten_as_gone() {
    let stage = || {
        let stack = Stack::healthy();
        stack.plans("with", &Shown::of(&state_text(8, &[app("$DB/$V1", SECRET)])));
        stack
    };
    for way in WAYS {
        let stack = stage();
        let ran = stack.run(&format!("fix --gone kv-shop {way}"));
        assert!(!ran.out.contains("state rm") && !stack.desk.path("copy").exists());
        assert_eq!(stack.stored(), stack.first);
        assert_eq!(stack.planned(), ["with", "without"]);
        ran.says("plan found");
    }
}

#[test]
fn without_a_plan_a_repair_that_can_lose_nothing_goes_on_and_says_so() {
    let stage = rotated_with(|stack| ["with", "without"].into_iter().for_each(|which| stack.fails(which)));
    each_way(&stage, "--live", |ran, _| drop(ran.exits(0).says("No plan has checked this repair")));
    each_way(&stage, "--live --rehearse", |ran, _| drop(ran.refuses("the plan fails with and without the repair")));
    assert_eq!(next(&stage().run("fix --live --write --yes")), ["tfmend guard"]);
}

#[test]
fn without_a_plan_or_a_configuration_a_repair_that_could_lose_a_value_needs_no_rehearse() {
    for way in ["--write --yes", "--out copy", "--emit sh"] {
        let desk = Desk::of(&[aws_secret(), aws_version("$V1", "AWSCURRENT")]);
        let (before, flags) = (desk.read(STATE), format!("--forget {AWS_VERSION} {way}"));
        let ran = desk.on_state("fix", &flags).refuses("only a plan can show").says("add --no-rehearse");
        assert!(desk.read(STATE) == before && !desk.path("copy").exists() && !ran.out.contains("state rm"));
        desk.on_state("fix", &format!("{flags} --no-rehearse")).exits(0);
    }
}

#[test]
fn no_rehearse_and_a_dry_run_start_no_plan() {
    each_way(Stack::rotated, "--live --no-rehearse", |ran, stack| {
        assert!(!ran.exits(0).out.contains("safe to apply") && stack.planned().is_empty());
    });
    let stack = Stack::rotated();
    assert_eq!(next(&stack.run("fix --live").exits(0)), ["tfmend fix --live --write"]);
    assert!(stack.planned().is_empty());
    stack.run("fix --live --rehearse").exits(0).says("would lead to. The plan shows no harm");
    assert_eq!((stack.planned(), stack.stored()), (vec!["with".to_owned()], stack.first.clone()));
}

#[test]
fn a_given_plan_stands_for_the_one_without_the_repair() {
    let stack = Stack::rotated();
    stack.plans("with", &repaired().deleting(VAULT));
    stack.run("fix --live --plan ../backend/plan-without --write --yes").refuses("would destroy 1 vault");
    assert_eq!(stack.planned(), ["with"]);
}

#[test]
fn an_import_is_made_in_the_rehearsal_stored_by_the_write_and_undone() {
    let (stack, imported) = (dropped(), state_text(7, &[vault(), secret("$V1")]));
    stack.desk.put("backend/archive", given::archive(&imported));
    let saving = "for word; do case $word in -out=*) cp $BACKEND/archive ${word#-out=} ;; esac; done";
    stack.desk.put("backend/after-plan", format!("cat ./*.tf > $BACKEND/configuration\n{saving}"));
    let ran = stack.run("fix --live --write --yes").exits(0).says("Written: 1 change").says("safe to apply");
    assert_eq!(next(&ran), ["terraform apply"]);
    assert!(stack.desk.read("backend/configuration").contains(&spell("\"$DB/$V1\"")));
    let resources = |text: &str| text.parse::<Value>().unwrap()["resources"].take();
    assert_eq!(resources(&stack.stored()), resources(&imported));
    stack.run("undo --yes").exits(0);
    assert_eq!(resources(&stack.stored()), resources(&stack.first));
}

#[test]
fn a_write_that_leaves_an_import_out_says_so_and_is_not_cleared_by_the_plan_that_had_it() {
    for flags in ["", "--no-rehearse"] {
        let stack = dropped();
        // This plan's file holds no state to take the imported instance from.
        stack.plans("with", &Shown::of(&state_text(8, &[vault(), secret("$V1")])).importing(SECRET));
        stack
            .desk
            .put("backend/stored", state_text(7, &[vault(), in_vault("secret", "api", "$V1").set("key_vault_id", "")]));
        let ran =
            stack.run(&format!("fix --live --write --yes {flags}")).exits(0).says("A write leaves out 1 instance");
        assert!(!ran.says("Written: 1 change").out.contains("safe to apply"));
    }
}

/// The secret is live and declared, and the state does not have it.
fn dropped() -> Stack {
    let arguments = "name = \"db\"\nkey_vault_id = azurerm_key_vault.main.id\nlifecycle {\nignore_changes = [value]\n}";
    let stack = Stack::of(&[vault()], &(block(VAULT, "") + &block(SECRET, arguments)), azure(&["$V1"]));
    stack.plans("without", &Shown::of(&state_text(7, &[vault(), secret("$V1")])).importing(SECRET));
    stack
}

#[test]
fn a_repair_that_brings_in_a_replacement_of_any_type_is_refused() {
    let replaced = |plan: Shown| plan.replacing(APP, "size", "2");
    let stage = rotated_with(|stack| stack.plans("with", &replaced(repaired())));
    each_way(&stage, "--live", |ran, _| {
        ran.refuses(&format!("would delete or replace {APP}")).says(&format!("--allow {APP}"));
    });
    each_way(&stage, &format!("--live --allow {APP}"), |ran, _| drop(ran.exits(0)));

    let for_its_reference = |stack: &Stack| stack.plans("with", &repaired().replacing(APP, "setting", "$DB/$V2"));
    each_way(rotated_with(for_its_reference), "--live", |ran, _| drop(ran.exits(0).says("Not judged")));

    let in_both = rotated_with(|stack| {
        stack.plans("with", &replaced(repaired()));
        stack.plans("without", &replaced(stack.unchanged()));
    });
    each_way(in_both, "--live", |ran, _| drop(ran.exits(0)));
}
