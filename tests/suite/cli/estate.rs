//! Stacks that share a module, and the workspaces of one stack.

use std::process::Command;

use super::*;

const WRITE: &str = "fix --edit --write --yes --no-rehearse";
const MODULE: &str = "modules/app/main.tf";

fn module() -> String {
    spell(&block(SECRET, "for_each = toset([\"db\", \"api\"])\nvalue = \"the-first-value\""))
}

/// `db` was rotated, and `api` was not.
fn state_of(name: &str) -> String {
    let at = |key| format!("module.app.{SECRET}[\"{key}\"]");
    let items = [refreshed().at(&at("db")), in_vault("secret", "api", "$V1").at(&at("api"))];
    state_text(7, &items).replace(LINEAGE, name).replace("kv-shop", &format!("kv-{name}"))
}

fn sharing_a_module() -> Desk {
    let desk = Desk::empty();
    desk.put(MODULE, module());
    for stack in ["dev", "prod"] {
        desk.put(&format!("{stack}/main.tf"), "module \"app\" {\n  source = \"../modules/app\"\n}\n");
        desk.put(&format!("{stack}/terraform.tfstate"), state_of(stack));
    }
    desk
}

fn run_in(desk: &Desk, folder: &str, line: &str) -> Ran {
    Ran::of(desk.command(line).current_dir(desk.path(folder)))
}

fn is_edited(desk: &Desk) -> bool {
    desk.read(MODULE).contains("ignore_changes")
}

#[test]
fn the_preview_says_who_else_an_edit_reaches_and_shows_it_once() {
    let desk = sharing_a_module();
    run_in(&desk, "dev", "fix --edit")
        .exits(0)
        .says("also make 1 other secret")
        .says("reading an edited file: ../prod");
    assert_eq!(desk.run("fix --edit").exits(0).out.matches("+++ b/modules/app/main.tf").count(), 1);
}

#[test]
fn an_edit_that_reaches_another_stack_needs_a_plan() {
    let desk = sharing_a_module();
    run_in(&desk, "dev", "fix --edit --write --yes").exits(1).says("only a plan can show");
    assert_eq!([desk.read(MODULE), desk.read("dev/terraform.tfstate")], [module(), state_of("dev")]);
}

#[test]
fn an_edit_stays_until_the_last_stack_that_needs_it_is_undone() {
    for (first, second) in [("dev", "prod"), ("prod", "dev")] {
        let desk = sharing_a_module();
        desk.run(WRITE).exits(0);
        desk.run(&format!("undo {first} --yes")).exits(0);
        assert!(is_edited(&desk), "{first}");
        desk.run(&format!("undo {second} --yes")).exits(0);
        assert_eq!(desk.read(MODULE), module(), "{second}");
    }
}

#[test]
fn at_the_root_one_repair_is_listed_and_undone_as_one() {
    let desk = sharing_a_module();
    desk.run("history").exits(0).says("none of these stacks");
    desk.run(WRITE).exits(0);
    desk.run("history").exits(0).says("One repair of 2 states");
    desk.run("undo --yes").exits(0);
    assert_eq!(desk.read(MODULE), module());
    for stack in ["dev", "prod"] {
        let undone = state_of(stack).replace("\"serial\": 7", "\"serial\": 9");
        assert_eq!(desk.read(&format!("{stack}/terraform.tfstate")), undone);
    }
    desk.run("undo --yes").exits(0).says("Nothing to undo");
}

#[test]
fn one_patch_file_hands_over_the_edits_and_every_stack() {
    let (desk, direct) = (sharing_a_module(), sharing_a_module());
    let patch = direct.run("fix --edit --emit patch --no-rehearse").exits(0).out;
    direct.run(WRITE).exits(0);
    desk.put("patch.json", &patch);
    desk.run("fix dev --from patch.json").refuses("not read: prod");

    desk.put("other.json", patch.replace("ignore_changes", "prevent_destroy"));
    desk.run("fix --from other.json --write --yes --no-rehearse").exits(1).says("not those in the patch file");
    assert_eq!(desk.read("prod/terraform.tfstate"), state_of("prod"));

    desk.run("fix --from patch.json --write --yes --no-rehearse").exits(0);
    for file in [MODULE, "dev/terraform.tfstate", "prod/terraform.tfstate"] {
        assert_eq!(desk.read(file), direct.read(file));
    }
}

#[test]
fn a_diff_applies_with_git_in_the_folder_that_is_named() {
    let desk = sharing_a_module();
    let diff = run_in(&desk, "dev", "fix --emit diff --no-rehearse").exits(0).says("in the folder ..");
    desk.put("edits.diff", diff.out);
    assert!(git(&desk, "apply edits.diff"));
    assert!(is_edited(&desk));
}

#[test]
fn a_file_that_git_ignores_or_that_is_not_utf_8_is_named_and_nothing_is_written() {
    let desk = sharing_a_module();
    desk.put(MODULE, [b"# Gr\xf6\xdfe\n", module().as_bytes()].concat());
    run_in(&desk, "dev", WRITE).refuses("main.tf: it is not UTF-8");

    desk.put(MODULE, "");
    desk.put("modules/app/local.tf", module());
    desk.put(".gitignore", "local.tf\n");
    assert!(git(&desk, "init -q"));
    let mut write = desk.command(WRITE);
    Ran::of(write.current_dir(desk.path("dev")).env("PATH", std::env::var_os("PATH").unwrap())).refuses("git ignores");
    assert_eq!(desk.read("dev/terraform.tfstate"), state_of("dev"));
}

fn git(desk: &Desk, line: &str) -> bool {
    Command::new("git").args(line.split(' ')).current_dir(desk.path("")).status().unwrap().success()
}

/// Only `eu` has a stale reference, and `us` is selected.
fn two_workspaces() -> Desk {
    let desk = Desk::empty();
    desk.put("apps/main.tf", "variable \"size\" { default = 1 }\n");
    desk.put("apps/.terraform/environment", "us");
    desk.put("apps/terraform.tfstate.d/us/terraform.tfstate", state_text(7, &[]).replace(LINEAGE, "us"));
    desk.put("apps/terraform.tfstate.d/eu/terraform.tfstate", state_text(7, &[vault(), refreshed()]));
    desk.put("core/terraform.tfstate", state_text(7, &[]).replace(LINEAGE, "core"));
    desk
}

#[test]
fn every_workspace_is_read_at_a_root_or_on_request_and_is_otherwise_named() {
    let desk = two_workspaces();
    desk.run("scan apps").exits(0).says("Only the workspace us was read, and not eu");
    for flags in ["", "apps --all-workspaces", "--workspace eu"] {
        let finding = &desk.run(&format!("scan {flags} --format json")).exits(2).json()["findings"][0];
        assert_eq!([&finding["source"], &finding["workspace"]], ["apps", "eu"], "{flags}");
    }
    desk.run("scan").exits(2).says("apps (eu)");
    desk.run("scan --workspace asia").refuses("no stack here has the workspace asia");
}

#[test]
fn a_workspace_without_its_file_of_variables_is_named() {
    let desk = two_workspaces();
    desk.put("apps/us.tfvars", "size = 2\n");
    let notes = desk.run("scan --var-file {workspace}.tfvars --format json").exits(2).json()["notes"].to_string();
    assert!(notes.contains("apps (eu): This workspace has no eu.tfvars") && !notes.contains("us.tfvars"), "{notes}");
}

#[test]
fn a_stack_comes_after_the_one_whose_outputs_it_reads() {
    let desk = Desk::empty();
    let config = serde_json::json!({"value": {"path": "../vault/terraform.tfstate"}});
    let reader = item("data.terraform_remote_state.vault", serde_json::json!({"backend": "local", "config": config}));
    desk.put("ci/terraform.tfstate", state_text(7, &[reader]));
    desk.put("vault/terraform.tfstate", state_text(7, &[]).replace(LINEAGE, "vault"));
    let sources = &desk.run("scan --format json").exits(0).json()["sources"];
    assert_eq!([&sources[0]["source"], &sources[1]["source"]], ["vault", "ci"]);
}

#[test]
fn a_stack_whose_name_begins_like_a_command_keeps_its_steps() {
    let desk = Desk::empty();
    for name in ["apply-a", "apply-b"] {
        desk.put(&format!("{name}.tfstate"), state_of(name));
    }
    desk.run("scan apply-a.tfstate apply-b.tfstate").exits(2).says("1. tfmend fix apply-a.tfstate apply-b.tfstate");
}

#[test]
fn an_edit_stays_for_a_stack_that_someone_else_has_written_since() {
    for is_written in [false, true] {
        let desk = sharing_a_module();
        run_in(&desk, "dev", WRITE).exits(0);
        if is_written {
            desk.put("prod/terraform.tfstate", state_of("prod").replace("\"serial\": 7", "\"serial\": 8"));
        }
        run_in(&desk, "dev", "undo --yes").exits(0);
        assert_eq!(is_edited(&desk), is_written);
    }
}

#[test]
fn no_export_leaves_an_edit_out_or_unplanned_in_silence() {
    let desk = sharing_a_module();
    run_in(&desk, "dev", "fix --emit diff").exits(1).says("only a plan can show").says("../prod");
    desk.put("patch.json", run_in(&desk, "dev", "fix --edit --emit patch").exits(0).out);
    run_in(&desk, "dev", "fix --from ../patch.json --emit sh --no-rehearse").exits(1).says("needs its edits");
}

#[test]
fn a_terragrunt_unit_reads_the_module_that_is_its_source() {
    let desk = sharing_a_module();
    desk.put("unit/terragrunt.hcl", "terraform {\n  source = \"${get_repo_root()}/modules//app\"\n}\n");
    run_in(&desk, "dev", "fix --edit").exits(0).says("../prod, ../unit");
}

#[test]
fn a_file_of_variables_reaches_each_stack_that_may_be_given_it() {
    let pinned = |desk: &Desk, stack: &str| {
        let consumer = block(APP, "setting = var.pin");
        desk.put(&format!("{stack}/main.tf"), format!("variable \"pin\" {{}}\n{consumer}"));
        let items = [secret("$V2"), app("$DB/$V1", "random_pet.name")];
        desk.put(&format!("{stack}/terraform.tfstate"), state_text(7, &items).replace(LINEAGE, stack));
    };
    for (file, is_shared) in [("common.tfvars", true), ("prod.tfvars", false)] {
        let desk = Desk::empty();
        ["dev", "prod"].iter().for_each(|stack| pinned(&desk, stack));
        desk.put(file, spell("pin = \"$DB/$V1\"\n"));
        let line = spell(&format!("fix --edit --current $DB/$V2 --var-file ../{file}"));
        let ran = run_in(&desk, "prod", &line).exits(0).says(&format!("+++ b/../{file}"));
        assert_eq!(ran.out.contains("reading an edited file: ../dev"), is_shared, "{file}");
    }
}

/// The state of `prod` is behind the stand-in for Terraform, which runs `hook` before that step.
#[cfg(unix)]
fn with_remote_prod(step: &str, hook: &str) -> Desk {
    let desk = sharing_a_module();
    std::fs::remove_file(desk.path("prod/terraform.tfstate")).unwrap();
    desk.put("prod/backend.tf", "terraform {\n  backend \"http\" {}\n}\n");
    desk.put("prod/.terraform/terraform.tfstate", r#"{"version": 3, "backend": {"type": "http", "config": {}}}"#);
    desk.put("backend/stored", state_of("prod"));
    desk.put("backend/before-list", "echo '* default'; exit");
    desk.put(&format!("backend/before-{step}"), hook);
    std::fs::create_dir(desk.path("bin")).unwrap();
    std::os::unix::fs::symlink(in_tests("suite/backend/stand-in.sh"), desk.path("bin/terraform")).unwrap();
    let [bin, backend] = ["bin", "backend"].map(|name| desk.path(name).display().to_string());
    desk.with("PATH", &bin).with("BACKEND", &backend)
}

#[cfg(unix)]
const LOCKED: &str = "printf 'Error: Error acquiring the state lock\\n  ID: abc-123\\n  Who: ann@ci\\n' >&2; exit 1";

#[cfg(unix)]
#[test]
fn a_lock_in_one_stack_stops_every_write_that_shares_its_edit() {
    let desk = with_remote_prod("rm", LOCKED);
    desk.run(WRITE).exits(1).says("locked by ann@ci").says("changed 0 of 2 stacks");
    assert_eq!([desk.read(MODULE), desk.read("dev/terraform.tfstate")], [module(), state_of("dev")]);
    desk.run("history").exits(0).says("none of these stacks");
}

#[cfg(unix)]
#[test]
fn a_write_that_fails_takes_back_those_that_share_its_edit() {
    let desk = with_remote_prod("push", LOCKED);
    desk.run(WRITE).exits(1).says("written and undone").says("changed 0 of 2 stacks");
    let undone = state_of("dev").replace("\"serial\": 7", "\"serial\": 9");
    assert_eq!([desk.read(MODULE), desk.read("dev/terraform.tfstate")], [module(), undone]);
    desk.run("undo --yes").exits(0).says("Nothing to undo");

    desk.put("backend/before-push", "");
    desk.run(WRITE).exits(0).says("changed 2 of 2 stacks");
    assert!(is_edited(&desk));
}

#[cfg(unix)]
#[test]
fn a_stack_that_shares_no_edit_is_written_although_another_fails() {
    let desk = with_remote_prod("rm", LOCKED);
    desk.put("net/main.tf", module().replace("for_each = toset([\"db\", \"api\"])", ""));
    desk.put("net/terraform.tfstate", state_text(7, &[refreshed()]).replace("kv-shop", "kv-test"));
    desk.run(WRITE).exits(1).says("changed 1 of 3 stacks");
    assert!(desk.read("net/main.tf").contains("ignore_changes") && !is_edited(&desk));
}

#[test]
fn a_stack_that_cannot_be_written_holds_back_the_edit_that_it_shares() {
    let desk = sharing_a_module();
    desk.put("prod/own.tf", spell(&block(SECRET, "value = \"the-first-value\"")));
    let (own, shared) = (in_vault("secret", "api", "$V1"), format!("module.app.{SECRET}[\"db\"]"));
    let items = [refreshed(), own.at(&shared)];
    desk.put("prod/terraform.tfstate", state_text(7, &items).replace(LINEAGE, "prod").replace("kv-shop", "kv-prod"));
    desk.put(".gitignore", "own.tf\n");
    assert!(git(&desk, "init -q"));
    let ran = Ran::of(desk.command(WRITE).env("PATH", std::env::var_os("PATH").unwrap()));
    ran.exits(1).says("git ignores").says("only together with a stack that failed");
    assert_eq!([desk.read(MODULE), desk.read("dev/terraform.tfstate")], [module(), state_of("dev")]);
}

#[cfg(unix)]
#[test]
fn an_undo_that_may_not_have_arrived_leaves_the_edit() {
    let desk = with_remote_prod("push", "");
    run_in(&desk, "prod", WRITE).exits(0);
    desk.put("backend/before-push", "exit 0");
    run_in(&desk, "prod", "undo --yes").exits(1).says("may have been changed");
    assert!(is_edited(&desk));
}

#[cfg(unix)]
#[test]
fn a_lock_in_one_stack_stops_the_undo_of_all() {
    let desk = with_remote_prod("rm", "");
    desk.run(WRITE).exits(0);
    let written = desk.read("dev/terraform.tfstate");
    desk.put("backend/before-rm", LOCKED);
    desk.run("undo --yes").exits(1).says("locked by ann@ci");
    assert!(is_edited(&desk) && desk.read("dev/terraform.tfstate") == written);
}

#[test]
fn an_edit_stays_for_one_write_after_an_undo_and_for_a_new_stack() {
    let desk = sharing_a_module();
    desk.run(WRITE).exits(0);
    desk.run("undo prod --yes").exits(0);
    desk.put("prod/terraform.tfstate", state_of("prod").replace("\"serial\": 7", "\"serial\": 10"));
    desk.run("undo dev --yes").exits(0);
    assert!(is_edited(&desk));

    let desk = sharing_a_module();
    desk.run(WRITE).exits(0);
    desk.put("stage/main.tf", desk.read("dev/main.tf"));
    desk.put("stage/terraform.tfstate", state_of("stage"));
    desk.run("undo --yes").exits(0).says("stays, because stage");
    assert!(is_edited(&desk));
}

#[test]
fn a_checkout_without_the_edit_of_an_applied_patch_is_named() {
    let desk = sharing_a_module();
    desk.put("patch.json", desk.run("fix --edit --emit patch --no-rehearse").exits(0).out);
    let from_patch = "fix --from patch.json --write --yes --no-rehearse";
    desk.run(from_patch).exits(0);
    desk.run(from_patch).exits(0).says("already applied");
    desk.put(MODULE, module());
    desk.run(from_patch).exits(1).says("main.tf lacks its edit");
}

#[test]
fn the_workspaces_of_one_repair_are_undone_together_in_their_folder() {
    let desk = Desk::empty();
    desk.put(MODULE, module());
    desk.put("main.tf", "module \"app\" {\n  source = \"./modules/app\"\n}\n");
    desk.put(".terraform/environment", "prod");
    let state = |name| format!("terraform.tfstate.d/{name}/terraform.tfstate");
    ["dev", "prod"].iter().for_each(|name| desk.put(&state(name), state_of(name)));
    desk.run(&format!("{WRITE} --all-workspaces")).exits(0);
    desk.run("undo --workspace prod").exits(0).says("keeps an edit");
    desk.run("history").exits(0).says("One repair of 2 states");
    desk.run("undo --yes").exits(0);
    assert_eq!(desk.read(MODULE), module());
}
