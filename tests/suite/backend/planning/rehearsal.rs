use super::*;

#[test]
fn each_state_is_planned_after_one_init_and_no_push() {
    let site = site();
    site.put("backend/before-init", "ls > $BACKEND/at-init");
    let [without, with] = rehearsed(&site).unwrap();
    assert_eq!([json_of(&without), json_of(&with)], [UNREPAIRED, REPAIRED]);
    assert_eq!(with.planned_from, Some(("line-1".into(), 8)));
    assert_eq!(steps(&site), ["init", "plan", "show", "plan", "show"]);
    assert_eq!(site.text("backend/at-init"), "zz_tfmend_override.tf\n");
    assert_eq!(site.names_in("shop"), [".terraform", "main.tf"]);
}

#[test]
fn the_workspace_and_what_init_installed_are_kept() {
    let mut site = site();
    fs::rename(site.path("shop/.terraform"), site.path("backend/data")).unwrap();
    site.put("backend/data/providers/azurerm", "");
    site.put("backend/data/modules/modules.json", "");
    site.set("TF_DATA_DIR", "../backend/data");
    site.access.workspace = Some("staging".into());
    site.put("backend/before-plan", "ls .terraform/providers/azurerm .terraform/modules/modules.json main.tf || exit");
    let [without, _] = rehearsed(&site).unwrap();
    assert_eq!((json_of(&without), without.workspace.as_deref()), (UNREPAIRED, Some("staging")));
    assert_eq!(variable_of(&site, "plan", "TF_DATA_DIR"), None);
    assert!(site.path("backend/data/providers/azurerm").exists());
}

#[test]
fn an_encrypted_state_is_pushed_with_the_variables() {
    let mut site = site();
    site.put("shop/key.tofu", "terraform {\n  encryption {\n  }\n}\n");
    site.access.binary = Some(backend::Binary::Tofu);
    site.access.variables = vec![password()];
    assert_eq!(json_of(&rehearsed(&site).unwrap()[1]), REPAIRED);
    assert_eq!(steps(&site), ["init", "push", "plan", "show", "push", "plan", "show"]);
    assert_eq!(options_of(&site, "push", "TF_CLI_ARGS_state_push"), [password_option()]);

    site.put("backend/before-push", "echo 'Error: Failed to request input from user for variable var.key' >&2; exit 1");
    let [without, _] = rehearsed(&site).unwrap();
    assert_eq!(without.failure.unwrap().missing_variables, ["key"]);
}

#[test]
fn a_plan_that_fails_early_is_not_given_the_earlier_one() {
    let site = site();
    site.put("backend/before-plan", "grep -q '\"name\": \"a\"' $stored || exit 1");
    let [without, with] = rehearsed(&site).unwrap();
    assert!(without.failure.is_none() && with.failure.is_some() && with.json.is_none());
}

#[test]
fn nothing_is_planned_unless_the_scratch_backend_took() {
    let site = site();
    site.put("backend/after-init", "cp ../shop/.terraform/terraform.tfstate .terraform/");
    assert_problem(rehearsed(&site), Touched::No, &["did not take a backend of its own"]);
    assert_eq!(steps(&site), ["init"]);
}

#[test]
fn the_scratch_backend_overrules_every_override_file() {
    let site = site();
    site.put("shop/zzz_override.tf", "");
    site.put("backend/before-plan", "LC_ALL=C ls | tail -n 1 > $BACKEND/last");
    rehearsed(&site).unwrap();
    assert!(site.text("backend/last").ends_with("_tfmend_override.tf\n"));
}

/// Root can write anywhere, so for root this tests only that `../` is reached.
#[test]
fn a_read_only_parent_folder_is_no_obstacle() {
    let site = site();
    site.put("backend/before-plan", "ls ../backend/stored ../shop/main.tf || exit");
    fs::set_permissions(&site.root, fs::Permissions::from_mode(0o555)).unwrap();
    let plans = rehearsed(&site);
    fs::set_permissions(&site.root, fs::Permissions::from_mode(0o755)).unwrap();
    assert_eq!(json_of(&plans.unwrap()[1]), REPAIRED);
}

#[test]
fn only_folders_with_a_free_lock_count_as_leftovers() {
    let site = site();
    site.put(".tfmend-dead/.tfmend-lock", "");
    site.put(".tfmend-notes/mine", "");
    site.put("backend/precious/.tfmend-lock", "");
    symlink(site.path("backend/precious"), site.path(".tfmend-link")).unwrap();
    read_given(&site, REPAIRED.as_bytes()).unwrap();
    assert_eq!(site.names_in("."), [".tfmend-link", ".tfmend-notes", "backend", "bin", "shop"]);
    assert_eq!(site.names_in("backend/precious").len(), 1);
}
