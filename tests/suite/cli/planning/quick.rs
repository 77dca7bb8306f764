//! The quick plan in a large stack: what it covers, what it decides, and the whole plan after it.

use std::sync::atomic::{AtomicBool, Ordering};

use tfmend::tui::Driver;

use super::*;

const WRITE: &str = "fix --live --write --yes";
const OTHER: &str = "terraform_data.other[7]";

/// A plan with targets is `quick-with` or `quick-without`. With `held`, a whole plan ends only after a write.
const BEFORE_PLAN: &str = r#"
case $TF_CLI_ARGS_plan in
  *-target=*) : > narrowed; which=quick-$which; echo "$TF_CLI_ARGS_plan" > $BACKEND/targets-$which ;;
  *) while [ -e $BACKEND/held ] && cmp -s $BACKEND/stored $BACKEND/first; do sleep 0.02; done ;;
esac
echo $which >> $BACKEND/planned
[ ! -e $BACKEND/error-$which ] || { cat $BACKEND/error-$which; exit 1; }"#;

fn with_others(items: &[Item]) -> Vec<Item> {
    let other = |number| item(&format!("terraform_data.other[{number}]"), json!({"id": "other"}));
    items.iter().cloned().chain((0..250).map(other)).collect()
}

/// `before` and `after` the repair are without the 250 other instances.
fn large(before: &[Item], after: &[Item], cloud: Server) -> Stack {
    let stack =
        Stack::of(&with_others(before), &(configuration() + &block("terraform_data.other", "count = 250")), cloud);
    let showing = "[ ! -e narrowed ] || which=quick-$which\ncat $BACKEND/plan-$which; exit";
    stack.desk.put("backend/before-show", format!("{WHICH}\n{showing}"));
    stack.desk.put("backend/before-plan", format!("{WHICH}{BEFORE_PLAN}"));
    stack.plans("with", &Shown::of(&state_text(8, &with_others(after))));
    stack.plans("quick-with", &Shown::of(&state_text(8, after)));
    stack.plans("quick-without", &Shown::of(&state_text(7, before)));
    stack
}

fn rotated() -> Stack {
    large(&shop("$V1", "$V1"), &shop("$V2", "$V1"), azure(&["$V1", "$V2"]))
}

fn whole_with_repair() -> Shown {
    Shown::of(&state_text(8, &with_others(&shop("$V2", "$V1"))))
}

impl Stack {
    fn holding_whole_plans(self) -> Self {
        self.desk.put("backend/held", "");
        self
    }

    fn targets(&self, which: &str) -> Vec<String> {
        let words = shlex::split(&self.desk.read(&format!("backend/targets-{which}"))).unwrap();
        words.iter().filter_map(|word| word.strip_prefix("-target=")).map(str::to_owned).collect()
    }
}

#[test]
fn the_write_comes_before_the_whole_plan_ends_and_only_that_plan_clears_the_apply() {
    let stack = rotated().holding_whole_plans();
    let ran = stack.run(&format!("{WRITE} --plan-timeout 60s")).exits(0).says("The quick plan allowed this write");
    let (quick, whole) = ran.out.split_once("With the repair: ").unwrap();
    assert!(quick.contains("With the repair, for 3 of 253 instances: ") && !quick.contains("safe"));
    assert!(whole.contains("safe to apply"));
    assert_eq!(next(&ran), ["terraform apply"]);
    assert_eq!(stack.planned(), ["quick-with", "with"]);
    assert_eq!(stack.targets("quick-with"), [VAULT, SECRET, APP]);
}

#[test]
fn it_has_the_dependents_and_secrets_that_the_state_lacks_and_the_whole_of_a_repeated_module() {
    let stack = rotated();
    let call = format!("module \"users\" {{\n source = \"./user\"\n for_each = var.all\n id = {SECRET}.id\n}}\n");
    let absent = block("terraform_data.new", &format!("input = {APP}.id")) + &block("azurerm_key_vault_key.new", "");
    stack.desk.put("shop/more.tf", call + &absent);
    stack.desk.put("shop/user/main.tf", "variable \"id\" {}\n".to_owned() + &block(APP, "input = var.id"));
    stack.run(WRITE).exits(0);
    let expected = [VAULT, "azurerm_key_vault_key.new", SECRET, "module.users", APP, "terraform_data.new"];
    assert_eq!(stack.targets("quick-with"), expected);
}

#[test]
fn it_refuses_without_any_whole_plan() {
    let stack = rotated();
    stack.plans("quick-with", &repaired().replacing(SECRET, "name", "other"));
    stack.run(WRITE).refuses("with this repair, the next apply would destroy 1 secret");
    assert_eq!(stack.planned(), ["quick-with", "quick-without"]);
    assert_eq!(stack.stored(), stack.first);
}

#[test]
fn an_objection_of_the_whole_plan_after_the_write_is_an_error_with_the_way_back() {
    let (deleting, failing) = (rotated().holding_whole_plans(), rotated().holding_whole_plans());
    deleting.plans("with", &whole_with_repair().deleting(OTHER));
    failing.fails("with");
    for (stack, why) in [(deleting, "would delete or replace"), (failing, "with this repair the plan fails")] {
        let ran = stack.run(WRITE).exits(1).says("DO NOT APPLY. The repair is written").says(why);
        let ran = ran.says("The state was changed.").says("take the repair back with `tfmend undo`");
        assert!(!ran.out.contains("safe to apply"));
        assert_eq!(stack.planned(), ["quick-with", "with", "without"]);
        stack.run("undo --yes").exits(0);
    }
}

#[test]
fn a_quick_plan_that_fails_lacks_a_target_or_shows_harm_either_way_decides_nothing() {
    let stages: [fn(&Stack); 3] = [
        |stack| stack.fails("quick-with"),
        |stack| stack.plans("quick-with", &Shown::of(&state_text(8, &[vault(), secret("$V2")]))),
        |stack| {
            stack.plans("quick-with", &repaired().deleting(VAULT));
            stack.plans("quick-without", &Shown::of(&state_text(7, &shop("$V1", "$V1"))).deleting(VAULT));
        },
    ];
    for stage in stages {
        let stack = rotated();
        stage(&stack);
        stack.plans("with", &whole_with_repair().deleting(OTHER));
        stack.run(WRITE).refuses("would delete or replace");
        assert_eq!(stack.planned()[0], "quick-with");
        assert_eq!(stack.stored(), stack.first);
    }
}

#[test]
fn there_is_none_where_it_would_be_unsound_or_gain_nothing() {
    let many_secrets: String =
        (0..900).map(|it| block(&format!("azurerm_key_vault_secret.s{it}"), "count = 0")).collect();
    let cases = [
        ("more.tf", format!("provider \"p\" {{\n token = {SECRET}.value\n}}\n"), ""),
        ("more.tf", "moved {\n from = terraform_data.other[0]\n to = terraform_data.new\n}\n".to_owned(), ""),
        ("more.tf", "module \"m\" {\n source = \"not/installed/p\"\n}\n".to_owned(), ""),
        ("more.tf", many_secrets, ""),
        ("override.tf", block("terraform_data.other", &format!("input = {SECRET}.id")), ""),
        ("more.tf", String::new(), "--rehearse"),
        ("more.tf", String::new(), "--config ."),
        ("more.tf", String::new(), "--rename terraform_data.app=terraform_data.new"),
        ("more.tf", String::new(), "-- -exclude=terraform_data.other"),
    ];
    for (file, text, flags) in cases {
        let stack = rotated();
        stack.desk.put(&format!("shop/{file}"), &text);
        stack.run(&format!("{WRITE} {flags}"));
        assert_eq!(stack.planned()[0], "with", "{text} {flags}");
    }
}

#[test]
fn the_comparison_is_narrowed_to_what_the_whole_plan_objects_to() {
    let stack = rotated();
    let orphan = item("terraform_data.orphan", json!({"id": "orphan"}));
    let shown = |version, others: fn(&[Item]) -> Vec<Item>| {
        let items = others(&[&shop(version, "$V1")[..], std::slice::from_ref(&orphan)].concat());
        Shown::of(&state_text(7, &items)).deleting(orphan.address())
    };
    stack.plans("with", &shown("$V2", with_others));
    stack.plans("quick-without", &shown("$V1", <[_]>::to_vec));
    stack.run("fix --live --out ../copy").exits(0).says("Without the repair, for 4 of 254 instances: ");
    assert_eq!(stack.planned(), ["with", "quick-without"]);
    assert_eq!(stack.targets("quick-without"), [VAULT, SECRET, APP, orphan.address()]);
}

#[test]
fn a_forget_is_compared_once_and_what_the_refresh_finds_is_kept() {
    let stack = large(&shop("$V1", "$V1"), &[vault(), secret("$V1")], azure(&["$V1"]));
    stack.run(&format!("{WRITE} --forget {APP}")).exits(0).says("safe to apply");
    let mut planned = stack.planned();
    planned.sort();
    assert_eq!(planned, ["quick-with", "quick-without", "with"]);

    let stack = large(&shop("$V1", "$V1"), &[app("$DB/$V1", SECRET)], azure(&["$V1"]));
    stack.run("fix --gone kv-shop --write --yes").says("plan found");
    assert_eq!(stack.stored(), stack.first);
}

/// The secret is in neither of its vault's lists. With `returns`, it is back once a plan has started.
fn seemingly_purged(returns: bool, is_large: bool) -> Stack {
    let log = std::sync::Arc::new(std::sync::OnceLock::<std::path::PathBuf>::new());
    let (planned, has_answered) = (log.clone(), AtomicBool::new(false));
    let cloud = Server::azure(&[], move |seen| {
        if !seen.host.starts_with("kv-shop") {
            return Reply::new(200, json!({"id": spell("$ARM")}));
        }
        if !seen.path.ends_with("/versions") || !has_answered.swap(true, Ordering::SeqCst) {
            return Reply::new(200, json!({"value": []}));
        }
        // A second look that came before the plan would get no answer.
        while !planned.get().unwrap().exists() {
            std::thread::sleep(std::time::Duration::from_millis(10));
        }
        let row = json!({"id": spell("$DB/$V1"), "attributes": {"enabled": true, "created": 1_700_000_000}});
        Reply::new(200, json!({"value": Vec::from_iter(returns.then_some(row))}))
    });
    let (before, after) = ([vault(), secret("$V1")], [vault()]);
    let stack = if is_large { large(&before, &after, cloud) } else { Stack::of(&before, &configuration(), cloud) };
    let dropped = Shown::of(&state_text(7, &after))
        .creating(SECRET, json!({"name": "db", "key_vault_id": "$ARM", "value": "new"}));
    for which in if is_large { &["quick-with", "quick-without"] } else { &["with", "without"] } {
        stack.plans(which, &dropped);
    }
    log.set(stack.desk.path("backend/planned")).unwrap();
    stack
}

#[test]
fn the_second_look_runs_beside_the_plan_and_no_write_comes_before_it() {
    for is_large in [false, true] {
        let stack = seemingly_purged(false, is_large);
        stack.run(WRITE).exits(0).says("Written: 1 change");
        assert_eq!(stack.planned()[0].starts_with("quick"), is_large);
        let stack = seemingly_purged(true, is_large);
        stack.run(WRITE).exits(0).says("There is nothing here to write");
        assert_eq!(stack.stored(), stack.first);
    }
}

/// The review is open, the quick plan has answered, and the whole plan has not ended.
fn after_quick_plan(stack: &Stack, answer: &str) -> Driver {
    let mut screen = stack.screen(80, 24);
    screen.press("s G up enter").type_text(&spell("$DB/$V2")).press("enter a").type_ahead("enter");
    screen.settle_until(|screen| screen.text().contains(answer));
    assert!(
        screen.text().contains(answer) && !screen.text().contains("safe to apply"),
        "{:?}\n{}",
        stack.planned(),
        screen.text()
    );
    screen
}

#[test]
fn the_screen_writes_beside_the_whole_plan_and_ends_with_its_verdict() {
    let stack = rotated();
    let mut screen = after_quick_plan(&stack, "w writes now");
    assert!(screen.type_ahead("w y").text().contains("Writing the state"), "{}", screen.text());
    assert!(screen.settle().text().contains("safe to apply"), "{}", screen.text());
    assert_eq!(stack.planned(), ["quick-with", "with"]);
    assert_ne!(stack.stored(), stack.first);
}

#[test]
fn the_screen_tells_of_an_objection_that_comes_after_the_write() {
    let stack = rotated();
    stack.plans("with", &whole_with_repair().deleting(OTHER));
    let mut screen = after_quick_plan(&stack, "w writes now");
    assert!(screen.type_ahead("w y").settle().text().contains("The whole plan objects to this write"));
    for keys in ["esc", "v", "R v"] {
        let text = screen.press(keys).text();
        assert!(text.contains("has objected to the last write") && !text.contains("safe to apply"), "{text}");
    }
}

#[test]
fn on_the_screen_a_stopped_whole_plan_runs_again_after_the_write() {
    let stack = rotated();
    stack.plans("with", &whole_with_repair().deleting(OTHER));
    let text = after_quick_plan(&stack, "w writes now").type_ahead("esc").settle().press("w y").text();
    assert!(text.contains("The whole plan objects to this write"), "{text}");
}

#[test]
fn on_the_screen_a_new_quick_plan_does_not_lift_the_refusal_of_a_whole_one() {
    let stack = rotated();
    stack.plans("with", &whole_with_repair().deleting(OTHER));
    let mut screen = after_quick_plan(&stack, "w writes now");
    screen.settle().type_ahead("r w y").settle().press("w y");
    assert_eq!(stack.stored(), stack.first);
    assert_eq!(stack.planned().iter().filter(|plan| *plan == "quick-with").count(), 1);
}

#[test]
fn on_the_screen_a_quick_refusal_outlasts_a_stopped_whole_plan() {
    let stack = rotated();
    stack.plans("quick-with", &repaired().replacing(VAULT, "location", "northeurope"));
    let text = after_quick_plan(&stack, "would destroy 1 vault").type_ahead("esc").settle().press("w y").text();
    assert!(text.contains("To write anyway, type:") && text.contains(VAULT), "{text}");
    assert_eq!(stack.stored(), stack.first);
}
