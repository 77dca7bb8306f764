//! What `guard` fetches by itself for a write: the secret's values, and the state's earlier versions.

use super::*;

/// A refresh has saved a rotation, and the plan writes `planned`.
fn refreshed_stack(versions: &'static [&str], planned: &str) -> Stack {
    let items = [vault(), secret("$V2").set("value", "rotated-$PASSWORD")];
    let stack = Stack::of(&items, &[block(VAULT, ""), block(SECRET, "")].concat(), azure(versions));
    stack.plans("without", &stack.unchanged().updating(SECRET, "value", planned));
    stack
}

/// Gives the stack GitLab as its backend. `version` answers for each serial.
fn in_gitlab(stack: &mut Stack, version: impl Fn(u64) -> Reply + Send + Sync + 'static) -> Server {
    let gitlab =
        Server::start(move |seen| match seen.path.strip_prefix("/api/v4/projects/1/terraform/state/shop/versions/") {
            Some(serial) if seen.header("authorization") == "Basic Y2k6dG9rZW4=" => version(serial.parse().unwrap()),
            _ => Reply::new(401, ""),
        });
    let settings = json!({"address": format!("{}/api/v4/projects/1/terraform/state/shop", gitlab.url()), "username": "ci", "password": "token"});
    stack.desk.put(
        "shop/.terraform/terraform.tfstate",
        json!({"version": 3, "backend": {"type": "http", "config": settings}}).to_string(),
    );
    gitlab
}

/// The secret was created at serial 2, and was re-created by hand before serial 5.
fn past(serial: u64) -> Reply {
    let items = match serial {
        1 => vec![vault()],
        2..=4 => vec![vault(), secret("$V1")],
        _ => vec![vault(), secret("$V2").set("value", "rotated-$PASSWORD")],
    };
    Reply::new(200, state_text(serial, &items))
}

#[test]
fn the_stores_versions_are_read_and_that_is_said() {
    let stack = refreshed_stack(&["$V1", "$V2"], "$PASSWORD");
    stack.run("scan --live").exits(0);
    stack.run("guard --metadata-only").exits(0).says("With --metadata-only, the store's values are not read.");
    assert_eq!(stack.cloud.count("/secrets/db/"), stack.cloud.count("/secrets/db/versions"));
    stack.run("guard").exits(2).says("tfmend read the values of 1 secret").says("as in version $V1");
    assert_eq!(stack.cloud.count(&spell("/secrets/db/$V1")), 1);
    let apply = apply_of(&stack.run("guard --format json --save-evidence ../cloud.json"));
    assert_eq!(apply["read"], json!({"secrets": 1, "earlier_states": 0}));
    assert!(!stack.desk.read("cloud.json").contains(PASSWORD));
}

#[test]
fn gitlab_shows_what_a_recreated_secret_held() {
    let mut stack = refreshed_stack(&["$V2"], "$PASSWORD");
    stack.run("guard").exits(0).says("tfmend assumes that nobody deleted the secret and created it again.");
    let gitlab = in_gitlab(&mut stack, past);
    stack.run("guard").exits(2).says("as in the earlier state backend:4");
    assert!(gitlab.log().iter().all(|seen| seen.method == "GET"));
    stack.run("diff backend:4 .").exits(0).says("1 changed");
    stack.plans("without", &stack.unchanged().updating(SECRET, "value", "new-$PASSWORD"));
    assert_eq!(apply_of(&stack.run("guard --format json").exits(0))["assumptions"], json!([]));
}

#[test]
fn a_history_that_cannot_be_read_is_named() {
    for (status, why) in [(403, "GitLab answered 403"), (404, "there are none"), (500, "GitLab answered 500")] {
        let mut stack = refreshed_stack(&["$V2"], "$PASSWORD");
        let _gitlab = in_gitlab(&mut stack, move |_| Reply::new(status, "{}"));
        stack.run("guard").exits(0).says(&format!("The state's earlier versions do not help: {why}"));
    }
}

#[test]
fn a_version_that_is_missing_where_the_secret_changed_is_named() {
    let mut stack = refreshed_stack(&["$V2"], "$PASSWORD");
    let _gitlab =
        in_gitlab(&mut stack, |serial| if (2..=4).contains(&serial) { Reply::new(404, "") } else { past(serial) });
    stack.run("guard").exits(0).says("some of them are deleted, or cannot be read").says("3 of 6 earlier versions");
}

#[test]
fn a_long_history_costs_few_downloads() {
    let mut stack = refreshed_stack(&["$V2"], "$PASSWORD");
    let long = state_text(5000, &[vault(), secret("$V2").set("value", "rotated-$PASSWORD")]);
    ["backend/stored", "backend/first"].iter().for_each(|file| stack.desk.put(file, &long));
    let gitlab = in_gitlab(&mut stack, |serial| match serial {
        1..=1234 => Reply::new(200, state_text(serial, &[vault(), secret("$V1")])),
        _ => past(serial),
    });
    stack.run("guard").exits(2);
    assert!(gitlab.log().len() <= 24);
}

#[test]
fn an_unsaved_state_is_pushed_before_anything_else() {
    let stack = Stack::healthy();
    stack.desk.put("shop/errored.tfstate", state_text(8, &[&shop("$V1", "$V1")[..], &[aws_key()]].concat()));
    assert_eq!(next(&stack.run("guard").exits(2).says(AWS_KEY)), ["tfmend fix --live --write", "tfmend guard"]);
    stack.desk.put("shop/errored.tfstate", "{");
    stack.run("guard").exits(3).says("tfmend cannot read errored.tfstate");
}

#[test]
fn no_repair_is_written_before_that_push() {
    let stack = Stack::rotated();
    stack.desk.put("shop/errored.tfstate", state_text(8, &[&shop("$V1", "$V1")[..], &[aws_key()]].concat()));
    stack.run(&format!("fix --forget {VAULT} --write --yes --no-rehearse")).refuses("only errored.tfstate has");
    assert_eq!(stack.stored(), stack.first);
    stack.run("fix --live --edit --write --yes").exits(0).says(&format!("push {AWS_KEY} (added)"));
    assert!(stack.stored().contains("aws_kms_key") && !stack.desk.path("shop/errored.tfstate").exists());
}

#[test]
fn a_secret_that_only_an_older_unsaved_state_has_is_a_doubt() {
    let stack = Stack::healthy();
    let with = |secret: Item| state_text(1, &[vault(), secret]);
    stack.desk.put("shop/errored.tfstate", with(secret("$V1").set("content_type", "text")));
    stack.run("guard").exits(0);
    for other in [secret("$V1").set("value", "crashed-$PASSWORD"), secret("$V2")] {
        stack.desk.put("shop/errored.tfstate", with(other));
        let apply = apply_of(&stack.run("guard --format json").exits(3));
        assert_eq!(apply["doubts"][0]["address"], SECRET);
        stack.run("guard").says("has another object or secret for this instance");
    }
}

#[test]
fn another_object_in_an_unsaved_state_of_the_same_serial_is_a_harm() {
    let stack = Stack::healthy();
    let serial = stack.stored().parse::<Value>().unwrap()["serial"].as_u64().unwrap();
    stack.desk.put("shop/errored.tfstate", state_text(serial, &[vault(), secret("$V2")]));
    let apply = apply_of(&stack.run("guard --format json").exits(2));
    assert_eq!(apply["harms"][0]["address"], SECRET);
}
