use std::time::Duration;

use serde_json::json;

use super::*;

const LOCKED: &str = r#"printf '\033[31m│\033[0m Error: Error acquiring the state lock
│ Lock Info:
│   ID:        abc-123
│   Operation: OperationTypeApply
│   Who:       ann@ci
│   Created:   2020-01-02 03:04:05.678 +0000 UTC
' >&2; exit 1"#;

#[test]
fn a_push_is_compared_before_verified_after_and_never_forced() {
    let mut site = Site::remote();
    site.set("TF_CLI_ARGS_state_push", "-force");
    site.set("TF_LOG_PATH", "debug.log");
    let receipt = site.forget_first().unwrap();
    assert_eq!((site.text("backend/pushed"), receipt.serial), (state_text(8, &["b"]), 9));
    assert_eq!(fs::read_to_string(receipt.backup).unwrap(), state_text(7, &["a", "b"]));
    assert_eq!(site.log(), ["pull", "pull", "push -", "pull"].map(|step| format!("terraform state {step} [default]")));
    let environment = site.text("backend/push.env");
    assert!(
        environment.contains("TF_INPUT=0") && !environment.contains("TF_CLI_ARGS") && !environment.contains("TF_LOG")
    );
    assert!(site.access.commands.lines()[2].starts_with("terraform state push - (exit status: 0"));
}

#[test]
fn a_named_workspace_is_looked_up_and_then_named_to_every_command() {
    let mut site = Site::remote();
    site.access.workspace = Some("staging".into());
    site.put("backend/before-list", "printf 'Warning: deprecated\\n  on main.tf line 2\\n'");
    site.forget_first().unwrap();
    assert_eq!(site.log()[..2], ["terraform workspace list []", "terraform state pull [staging]"]);
    assert!(site.log().contains(&"terraform state push - [staging]".into()));
    assert_eq!(site.open("shop").workspaces().unwrap(), ["default", "staging"]);
}

#[test]
fn hook_output_does_not_make_a_terragrunt_unit_read_only() {
    let site = Site::empty();
    site.put("shop/terragrunt.hcl", "");
    site.put("shop/.terragrunt-cache/work/main.tf", "resource \"terraform_data\" \"a\" {}\n");
    site.put("backend/stored", &state_text(7, &["a", "b"]));
    site.put("backend/before-pull", "echo 'hook {x}'");
    site.put("backend/after-pull", "echo '{\"done\": true}'");
    site.forget_first().unwrap();
    assert_eq!(site.text("backend/pushed"), state_text(8, &["b"]));
    let source = site.open("shop");
    assert!(source.configuration(&source.read().unwrap(), None).config.is_some());
}

#[test]
fn a_state_that_moved_is_not_pushed_over() {
    for moved in
        [state_text(8, &["a", "b"]), state_text(7, &["a", "c"]), state_text(7, &["a", "b"]).replace("line-1", "x")]
    {
        let site = Site::remote();
        let preview = forget_first(&site.open("shop"));
        site.put("backend/stored", &moved);
        assert_problem(site.write(preview), Touched::No, &["changed since the preview"]);
        assert!(!site.path("backend/pushed").exists());
    }
}

#[test]
fn a_writer_between_the_pull_and_the_push_keeps_its_work() {
    let site = Site::remote();
    site.put("backend/theirs", &state_text(8, &["a", "b", "c"]));
    site.put("backend/before-push", "cp $BACKEND/theirs $stored");
    assert_problem(site.forget_first(), Touched::No, &["changed since the preview"]);
    assert_eq!(
        (site.text("backend/stored"), site.statuses()),
        (site.text("backend/theirs"), vec![WriteStatus::Failed])
    );
}

#[test]
fn a_stuck_lock_shows_its_holder_age_and_command() {
    let mut site = Site::remote();
    site.access.workspace = Some("staging".into());
    site.put("backend/before-push", LOCKED);
    let phrases = [
        "locked by ann@ci for apply",
        "days ago",
        "`TF_WORKSPACE=staging terraform -chdir=",
        "shop force-unlock abc-123`",
    ];
    assert_problem(site.forget_first(), Touched::No, &phrases);
    assert_eq!(site.names_in("home/history"), [""; 0]);
}

#[test]
fn a_pull_that_needs_the_lock_names_its_holder_or_waits() {
    let mut site = Site::remote();
    site.point_at("consul", json!({"path": "shop"}));
    site.access.workspace = Some("staging".into());
    let locked = LOCKED.replace("Error acquiring the state lock", "Error loading: failed to lock state in Consul:");
    site.put("backend/before-pull", &locked);
    assert_problem(site.open("shop").read(), Touched::No, &["locked by ann@ci for apply", "ends by itself"]);
    site.access.lock_timeout = Duration::from_secs(60);
    site.put("backend/before-pull", &format!("rm $BACKEND/before-pull; {locked}"));
    assert_eq!(site.open("shop").read().unwrap().serial, 7);
}

#[test]
fn the_lock_timeout_waits() {
    let mut site = Site::remote();
    site.access.lock_timeout = Duration::from_secs(60);
    site.put("backend/before-push", &format!("rm $BACKEND/before-push; {LOCKED}"));
    assert_eq!((site.forget_first().unwrap().serial, site.statuses()), (9, vec![WriteStatus::Done]));
}

#[test]
fn a_troubled_push_is_reported_by_what_is_stored() {
    let fail = format!("echo 'Error: Post \"https://x/?sig={SECRET}\": refused\n  3: password = {SECRET}' >&2; exit 1");
    let fail_from_now_on = format!("echo 'exit 1' > $BACKEND/before-pull; {fail}");
    for (moment, script, touched, status, phrase) in [
        ("before", &*fail, Touched::No, WriteStatus::Failed, "tfmend does not show"),
        ("after", &fail, Touched::Yes, WriteStatus::Done, "stored all the same"),
        ("after", &fail_from_now_on, Touched::Maybe, WriteStatus::Pending, "could not be verified"),
        ("after", "echo 'exit 1' > $BACKEND/before-pull", Touched::Yes, WriteStatus::Done, "could not be verified"),
        ("before", "exit 0", Touched::Maybe, WriteStatus::Pending, "still gives the old state"),
        ("after", "sed s/b-1/b-2/ $BACKEND/pushed > $stored", Touched::Yes, WriteStatus::Done, "another writer"),
    ] {
        let site = Site::remote();
        site.put(&format!("backend/{moment}-push"), script);
        assert_problem(site.forget_first(), touched, &[phrase]);
        assert_eq!(site.statuses(), [status], "{phrase}");
    }
}

#[test]
fn a_re_encoded_state_still_verifies() {
    let site = Site::remote();
    let attributes = format!(r#"{{"id": "b-1", "input": "{SECRET}"}}"#);
    let re_encoded = format!(r#"{{"input":"{SECRET}","id":"\u0062-1"}},"sensitive_attributes":[]"#);
    site.put("backend/theirs", &state_text(10, &["b"]).replace(&attributes, &re_encoded));
    site.put("backend/after-push", "cp $BACKEND/theirs $stored");
    assert_eq!(site.forget_first().unwrap().serial, 10);
}

#[test]
fn terragrunts_own_error_is_cut_to_its_first_line() {
    let site = Site::remote();
    site.put("shop/terragrunt.hcl", "");
    let errors = format!("16:15:44.100 ERROR  Error: Invalid expression\n16:15:44.100 ERROR     1: p = {SECRET} +\n");
    site.put("backend/errors", &errors);
    site.put("backend/before-pull", "cat $BACKEND/errors >&2; exit 1");
    let problem = assert_problem(site.open("shop").read(), Touched::No, &[]);
    assert!(problem.what.ends_with("`terragrunt run -- state pull` failed: Invalid expression"), "{problem}");
}

#[test]
fn a_lock_that_the_push_left_behind_is_reported() {
    let site = Site::remote();
    assert_eq!(site.forget_first().unwrap().warning, None);
    site.put("backend/after-push", "echo 'Error releasing the state lock' >&2");
    assert!(site.forget_first().unwrap().warning.unwrap().contains("terraform force-unlock"));
}

#[test]
fn an_error_is_shown_in_known_words_only() {
    let site = Site::remote();
    let error = format!(
        "Failed to load state: GET http://ann:{SECRET}@host:81/state/{SECRET}?key={SECRET} giving up after 1 attempt"
    );
    site.put("backend/before-pull", &format!("echo '{error}' >&2; exit 1"));
    let problem = assert_problem(site.open("shop").read(), Touched::No, &[]);
    assert!(problem.what.ends_with("failed: Failed to load state. A server could not be reached"), "{problem}");
}

#[test]
fn an_actions_wrapper_gets_neither_the_state_nor_the_push() {
    for (binary, variable) in
        [(backend::Binary::Terraform, "TERRAFORM_CLI_PATH"), (backend::Binary::Tofu, "TOFU_CLI_PATH")]
    {
        let (mut site, name) = (Site::remote(), binary.name());
        let (wrapper, outputs) = (format!("action/{name}"), site.path("outputs"));
        site.put(
            &wrapper,
            &format!("#!/bin/sh\n\"$0-bin\" \"$@\" < /dev/null | /usr/bin/tee -a {}\n", outputs.display()),
        );
        fs::set_permissions(site.path(&wrapper), fs::Permissions::from_mode(0o755)).unwrap();
        symlink(project("tests/suite/backend/stand-in.sh"), site.path(&format!("{wrapper}-bin"))).unwrap();
        site.access.binary = Some(binary);
        site.set("PATH", &format!("{}:{}", site.path("action").display(), site.path("bin").display()));
        site.open("shop").read().unwrap();
        assert!(site.text("outputs").contains(SECRET), "only the variable shows that it is a wrapper");

        fs::remove_file(&outputs).unwrap();
        site.set(variable, site.path("action").to_str().unwrap());
        site.forget_first().unwrap();
        assert!(!outputs.exists());

        site.set("PATH", &format!("{}:{}", site.path("bin").display(), site.path("action").display()));
        site.open("shop").read().unwrap();
        assert!(site.log().last().unwrap().starts_with(&format!("{name} state pull")), "an earlier program is kept");
    }
}
