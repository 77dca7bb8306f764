//! A leak from the scan to the undo: copies, `adopt`, and its exports. No run may show either password.

use super::*;

const DATABASE: &str = "aws_db_instance.main";
const LIVE: &str = "rotated-$PASSWORD";

fn leaked(version: &str, value: &str) -> Vec<Item> {
    vec![
        vault(),
        generator().set("result", value),
        secret(version).set("value", value).with("dependencies", [VAULT, GENERATOR]),
        item(DATABASE, json!({"id": "db", "password": "$PASSWORD"})).after(GENERATOR),
        item("output.password", value.into()).with("sensitive", true),
    ]
}

fn stack() -> Stack {
    stack_of(&leaked("$V1", "$PASSWORD"))
}

fn stack_of(items: &[Item]) -> Stack {
    let fed = |address, argument| block(address, &format!("{argument} = random_password.db.result"));
    let output = "output \"password\" {\n  value = random_password.db.result\n}\n".to_owned();
    let configuration =
        [block(VAULT, ""), block(GENERATOR, ""), fed(SECRET, "value"), fed(DATABASE, "password"), output];
    let stack = Stack::of(items, &configuration.concat(), azure(&["$V1", "$V2"]));
    stack.plans("with", &adopted().updating(DATABASE, "password", LIVE));
    stack
}

fn adopted() -> Shown {
    Shown::of(&state_text(8, &leaked("$V2", LIVE)))
}

fn instances(text: &str) -> Value {
    let mut state: Value = text.parse().unwrap();
    json!([state["resources"].take(), state["outputs"].take()])
}

fn values_read(stack: &Stack) -> usize {
    stack.cloud.log().iter().filter(|it| it.path.starts_with("/secrets/db/") && !it.path.ends_with("/versions")).count()
}

#[test]
fn a_scan_names_each_holder_without_reading_a_value() {
    let stack = stack();
    let ran = stack.run("scan --live").exits(2).says("The old value is in 3 instances and 1 output.");
    assert_eq!(next(&ran)[0], "tfmend fix --live --write");
    let findings = stack.run("scan --live --format json").json()["findings"].take();
    let copy = findings.as_array().unwrap().iter().find(|finding| finding["address"] == DATABASE).unwrap();
    assert_eq!(copy["attributes"], json!([{"path": "password", "by": "value", "reference": "••••", "current": null}]));
    stack.run("scan --live --details").says("password holds the old value");
    assert_eq!(values_read(&stack), 0);
}

#[test]
fn one_write_adopts_the_value_and_edits_nothing_and_an_undo_takes_it_back() {
    let stack = stack();
    let configuration = stack.desk.read("shop/main.tf");
    stack.run("fix --live --edit --write --yes").exits(0).says("adopt random_password.db").says("safe to apply");
    assert_eq!(instances(&stack.stored()), instances(&state_text(8, &leaked("$V2", LIVE))));
    assert_eq!(stack.desk.read("shop/main.tf"), configuration);
    // Only the backup still shows which value is the old one.
    assert_eq!(summaries(&stack.run("scan --format json").json()["findings"]), [format!("{DATABASE} outdated apply")]);
    stack.run("history --format json").says("adopt");
    stack.run("undo --yes").exits(0);
    assert_eq!(instances(&stack.stored()), instances(&stack.first));
    for entry in fs::read_dir(stack.desk.path("home/history")).unwrap().flatten() {
        let is_record = entry.path().extension().is_some_and(|it| it == "json");
        assert!(!is_record || !fs::read_to_string(entry.path()).unwrap().contains(PASSWORD));
    }
}

#[test]
fn after_a_saved_refresh_the_copies_are_still_found_and_an_undo_leaves_the_secret_its_value() {
    let mut items = leaked("$V1", "$PASSWORD");
    items[2] = items[2].clone().set("version", "$V2").set("value", LIVE);
    let stack = stack_of(&items);
    stack.run("fix --live --write --yes").exits(0);
    assert_eq!(instances(&stack.stored()), instances(&state_text(8, &leaked("$V2", LIVE))));
    assert_eq!(summaries(&stack.run("scan --format json").json()["findings"]), [format!("{DATABASE} outdated apply")]);
    stack.run("undo --yes").exits(0);
    assert_eq!(instances(&stack.stored()), instances(&stack.first));
}

#[test]
fn an_adoption_that_replaces_a_database_is_refused() {
    let stack = stack();
    stack.plans("with", &adopted().replacing(DATABASE, "password", LIVE));
    stack.run("fix --live --write --yes").refuses("would delete or replace aws_db_instance.main");
    assert_eq!(stack.stored(), stack.first);
}

#[test]
fn a_patch_file_and_a_script_name_the_source_and_the_patch_reads_it_again() {
    let stack = stack();
    stack.run("fix --live --emit sh").exits(0).says("--live").says("no script may hold the value");
    for format in ["pwsh", "hcl", "markdown"] {
        stack.run(&format!("fix --live --emit {format}")).exits(0).says("adopt");
    }
    let patch = stack.run("fix --live --emit patch").exits(0);
    assert_eq!(patch.json()["changes"][0]["from"], json!({"secret": spell("$DB/$V2")}));
    stack.desk.put("shop/other.json", patch.out.replacen(&spell("$V2"), &spell("$V3"), 1));
    stack.run("fix --from other.json --write --yes").refuses("the live version is not the one in the patch");
    let mut wider = patch.json();
    wider["changes"][0]["secrets"] = json!([SECRET, DATABASE]);
    stack.desk.put("shop/other.json", wider.to_string());
    stack.run("fix --from other.json --write --yes").exits(1);
    assert_eq!(stack.stored(), stack.first);
    stack.desk.put("shop/patch.json", &patch.out);
    stack.run("fix --from patch.json --metadata-only --write --yes").refuses("--metadata-only");
    stack.run("fix --from patch.json --write --yes").exits(0);
    assert_eq!(instances(&stack.stored()), instances(&state_text(8, &leaked("$V2", LIVE))));
    stack.run("fix --from patch.json --write --yes").exits(0).says("already applied");
}

#[test]
fn an_adoption_by_name_says_what_is_missing() {
    let stack = stack();
    stack.run(&format!("fix --adopt {GENERATOR}")).refuses("add --live");
    stack.run(&format!("fix --live --forget {DATABASE}")).exits(0);
    stack.run(&format!("fix --live --metadata-only --adopt {GENERATOR}")).refuses("reads no value");
    assert_eq!(values_read(&stack), 0);
    stack.run(&format!("fix --live --adopt {DATABASE}")).refuses("no generator");
    stack.run(&format!("fix --live --adopt {GENERATOR}")).exits(0).says(&format!("repoint {SECRET}"));
}

#[test]
fn refs_lists_copies_and_finds_a_value_from_a_file_however_it_was_saved() {
    let stack = stack();
    let rows = |line: &str| {
        let references = stack.run(&format!("refs {line} --format json")).exits(0).json()["references"].take();
        let copies = references.as_array().unwrap().iter().filter(|row| row["by"] == "value");
        Vec::from_iter(
            copies.map(|row| format!("{} {}", row["address"].as_str().unwrap(), row["status"].as_str().unwrap())),
        )
    };
    let holders = |status| [GENERATOR, DATABASE, "output.password"].map(|address| format!("{address} {status}"));
    assert_eq!((rows("--to kv-shop"), rows("--live")), (holders("unchecked").into(), holders("outdated").into()));
    let line = format!("{PASSWORD}\r\n");
    let utf16 = [0xff, 0xfe].into_iter().chain(line.encode_utf16().flat_map(u16::to_le_bytes));
    for bytes in [PASSWORD.into(), format!("\u{feff}{PASSWORD}\n").into_bytes(), utf16.collect()] {
        stack.desk.put("shop/value", bytes);
        stack.run("refs --value-file value").exits(0).says("The value is in 3 managed instances and 1 output");
    }
    for (text, why) in [("\n", "the value is empty"), ("abc\n", "very short")] {
        stack.desk.put("shop/value", text);
        stack.run("refs --value-file value").refuses(why);
    }
    stack.run("refs --value-file $PASSWORD").refuses("no such text file");
}

#[test]
fn a_stack_that_is_not_applied_yet_holds_what_the_other_stacks_output_had() {
    let desk = Desk::empty();
    let current = [secret("$V2").set("value", "$ROTATED"), item("output.password", "$ROTATED".into())];
    desk.put("platform/terraform.tfstate", state_text(7, &current));
    let dynamic = |value: Value| json!({"value": value, "type": "dynamic"});
    let config = dynamic(json!({"path": "../platform/terraform.tfstate"}));
    let read =
        json!({"backend": "local", "config": config, "outputs": dynamic(json!({"password": "old-Zq8vLm2Xc4Rt7Yp1"}))});
    let copy =
        item(DATABASE, json!({"password": "old-Zq8vLm2Xc4Rt7Yp1"})).after("data.terraform_remote_state.platform");
    desk.put(
        "apps/terraform.tfstate",
        state_text(7, &[item("data.terraform_remote_state.platform", read), copy]).replace(LINEAGE, "apps"),
    );
    desk.put("platform/main.tf", block(SECRET, ""));
    desk.put("apps/main.tf", block(DATABASE, ""));
    let ran = desk.run("scan apps platform --format json").exits(2);
    assert_eq!(summaries(&ran.json()["findings"]), [format!("{DATABASE} outdated apply")]);
    assert!(!ran.out.contains("Zq8v"));
}

#[test]
fn the_screen_finds_a_value_that_it_does_not_show() {
    let stack = stack();
    let mut screen = stack.screen(80, 24);
    let typed = screen.press("H").type_text(PASSWORD).text();
    assert!(typed.contains("› ••••") && !typed.contains("hunter"), "{typed}");
    let answer = screen.press("enter").text();
    assert!(
        answer.contains("3 managed instances") && answer.contains(DATABASE) && !answer.contains("hunter"),
        "{answer}"
    );
}
