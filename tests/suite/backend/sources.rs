use std::process::Command;
use std::thread;

use tfmend::backend::Binary;

use super::*;

#[test]
fn a_local_directory_is_read_as_its_file_with_no_program() {
    let site = Site::local();
    for source in [site.open("shop"), site.open("shop/terraform.tfstate")] {
        assert_eq!(source.read().unwrap().text(), state_text(7, &["a", "b"]));
        assert_eq!(source.describe(), "shop/default · local backend");
        assert_eq!(source.file(), Some(&*site.path("shop/terraform.tfstate")));
        assert_eq!((source.is_copy(), source.workspace()), (false, Some("default")));
    }
    assert_eq!(site.access.commands.lines(), [""; 0]);
}

#[test]
fn the_flag_then_the_variable_then_the_selection_choose_the_workspace() {
    let mut site = Site::local();
    for (serial, name) in [(1, "selected"), (2, "variable"), (3, "flag")] {
        site.put(&format!("shop/terraform.tfstate.d/{name}/terraform.tfstate"), &state_text(serial, &["a"]));
    }
    let serial = |site: &Site| site.open("shop").read().unwrap().serial;
    site.put("shop/.terraform/environment", "selected");
    assert_eq!(serial(&site), 1);
    site.set("TF_WORKSPACE", "variable");
    assert_eq!(serial(&site), 2);
    site.access.workspace = Some("flag".into());
    assert_eq!(serial(&site), 3);
    assert_eq!(site.open("shop").workspaces().unwrap(), ["default", "flag", "selected", "variable"]);
}

#[test]
fn a_workspaces_file_knows_its_name_and_directory() {
    let mut site = Site::local();
    let name = "shop/terraform.tfstate.d/prod/terraform.tfstate";
    site.put(name, &state_text(1, &["a"]));
    let source = site.open(name);
    assert_eq!((source.workspace(), source.directory()), (Some("prod"), Some(&*site.path("shop"))));
    site.access.workspace = Some("test".into());
    assert_problem(Source::open(&site.path(name), &site.access), Touched::No, &["of the workspace prod"]);
}

#[test]
fn the_data_directory_and_a_local_backends_path_are_followed() {
    let mut site = Site::local();
    site.point_at("local", json!({"path": "states/prod.tfstate"}));
    fs::rename(site.path("shop/.terraform"), site.path("shop/data")).unwrap();
    site.set("TF_DATA_DIR", "data");
    site.put("shop/states/prod.tfstate", &state_text(30, &["a"]));
    assert_eq!(site.open("shop").read().unwrap().serial, 30);
    assert_eq!(site.open("shop/states/prod.tfstate").describe(), "shop/default · local backend");
    assert!(site.open("shop/terraform.tfstate").is_copy());
}

#[test]
fn a_leftover_beside_a_remote_backend_is_a_copy() {
    let site = Site::remote();
    site.put("shop/terraform.tfstate", &state_text(2, &["a"]));
    assert_eq!(site.open("shop").read().unwrap().serial, 7);
    assert_eq!(site.open("shop").describe(), "shop/default · http backend");
    let copy = site.open("shop/terraform.tfstate");
    assert_eq!((copy.describe().as_str(), copy.workspace()), ("terraform.tfstate · a copy", None));
}

#[test]
fn a_copys_hint_quotes_its_path() {
    let site = Site::local();
    site.put("shop/my prod.tfstate", &state_text(2, &["a"]));
    let (copy, own) = (site.open("shop/my prod.tfstate"), site.open("shop"));
    let state = copy.read().unwrap();
    let command = format!("`terraform state push '{}'`", site.path("shop/my prod.tfstate").display());
    assert!(copy.push_hint(&state).unwrap().contains(&command));
    assert_eq!(own.push_hint(&state), None);
}

#[test]
fn a_pipe_is_read_once_and_cannot_be_written() {
    let site = Site::empty();
    let pipe = site.path("pipe");
    assert!(Command::new("mkfifo").arg(&pipe).status().unwrap().success());
    let source = site.open("pipe");
    thread::spawn(move || fs::write(pipe, state_text(7, &["a"])));
    let (first, second) = (source.read().unwrap(), source.clone().read().unwrap());
    assert_eq!((first.serial, second.serial, source.is_copy()), (7, 7, true));
    assert!(!format!("{source:?}").contains("104, 117"));
    assert_problem(source.writable(&first), Touched::No, &["cannot be written back", "--out"]);
}

#[test]
fn directories_without_a_state_say_why() {
    let mut site = Site::empty();
    assert_problem(Source::open(&site.path("gone"), &site.access), Touched::No, &["gone: there is no such file"]);
    assert_problem(site.open("shop").read(), Touched::No, &["shop: it holds no Terraform configuration"]);
    site.put("shop/main.tf", "terraform {\n  backend \"s3\" {}\n}\n");
    site.put("shop/terraform.tfstate", &state_text(2, &["a"]));
    assert_problem(site.open("shop").read(), Touched::No, &["s3 backend", "never initialised", "`terraform init`"]);
    site.point_at("s3", json!({}));
    site.set("PATH", "/nowhere");
    assert_problem(site.open("shop").read(), Touched::No, &["`terraform` was not found", "--binary"]);
}

#[test]
fn an_unknown_workspace_is_never_pulled() {
    for (mut site, log) in [(Site::remote(), vec!["terraform workspace list []"]), (Site::local(), vec![])] {
        site.set("TF_WORKSPACE", "stagign");
        assert_problem(site.open("shop").read(), Touched::No, &["no workspace stagign", "--workspace: default"]);
        assert_eq!(site.log(), log);
        site.set("TF_WORKSPACE", "../other");
        assert_problem(Source::open(&site.path("shop"), &site.access), Touched::No, &["name is not valid"]);
    }
}

#[test]
fn signs_choose_the_program_before_the_settings_do() {
    let binary = |site: &Site| site.open("shop").binary(&State::parse(state_text(1, &["a"]).into()).unwrap());
    let mut site = Site::local();
    assert_eq!(binary(&site), Binary::Terraform);
    site.access.default_binary = Some(Binary::Tofu);
    assert_eq!(binary(&site), Binary::Tofu);
    site.put("shop/.terraform.lock.hcl", "# This file is maintained automatically by \"terraform init\".\n");
    assert_eq!(binary(&site), Binary::Terraform);
    site.put("shop/terragrunt.hcl", "");
    assert_eq!(binary(&site), Binary::Terragrunt);
    site.access.binary = Some(Binary::Tofu);
    assert_eq!(binary(&site), Binary::Tofu);
}

#[test]
fn opentofus_files_name_it() {
    let site = Site::empty();
    for name in ["tofu-one-line", "tofu-provider-for-each"] {
        let source = sample(&site, &format!("{name}.tfstate"));
        assert_eq!(source.binary(&source.read().unwrap()), Binary::Tofu, "{name}");
    }
    fs::copy(project("tests/fixtures/states/tofu-encrypted.tfstate"), site.path("shop/terraform.tfstate")).unwrap();
    site.put("backend/stored", &state_text(7, &["a"]));
    assert_eq!((site.open("shop").read().unwrap().serial, site.open("shop").file()), (7, None));
    assert_eq!(site.log(), ["tofu state pull [default]"]);
}

#[test]
fn terraform_may_not_write_opentofus_backend() {
    let mut site = Site::remote();
    site.put("shop/.terraform.lock.hcl", "# This file is maintained automatically by \"tofu init\".\n");
    site.access.binary = Some(Binary::Terraform);
    assert_problem(site.forget_first(), Touched::No, &["--binary tofu"]);
}

fn sample(site: &Site, name: &str) -> Source {
    fs::write(site.path(name), fs::read(project("tests/fixtures/states").join(name)).unwrap()).unwrap();
    site.open(name)
}

#[test]
fn packaged_and_old_states_are_read_only() {
    let site = Site::empty();
    for (name, reason, warning) in [
        ("utf8-bom.tfstate", "byte-order mark", ""),
        ("utf16le-bom.tfstate", "byte-order mark", ""),
        ("gzip.tfstate.gz", "gzip", ""),
        ("terragrunt-noise.tfstate", "text surrounds", "was skipped"),
        ("version-3.tfstate", "old state format 3", "`terraform state pull` upgrades it"),
        ("show.json", "show -json", "state pull"),
    ] {
        let source = sample(&site, name);
        let state = source.read().unwrap();
        assert_problem(source.writable(&state), Touched::No, &[name, reason]);
        let warnings = source.warnings(&state).concat();
        assert!(warnings.contains(warning) && warnings.is_empty() == warning.is_empty(), "{name}: {warnings}");
    }
}

#[test]
fn earlier_snapshots_come_newest_first() {
    let site = Site::local();
    for (name, seconds) in [("1700000000.backup", 30), ("backup", 20), ("1600000000.backup", 10), ("notes", 40)] {
        let name = format!("shop/terraform.tfstate.{name}");
        site.put(&name, "{}");
        let time = std::time::UNIX_EPOCH + std::time::Duration::from_secs(seconds);
        fs::File::open(site.path(&name)).unwrap().set_modified(time).unwrap();
    }
    let expected = ["1700000000.backup", "backup", "1600000000.backup"];
    assert_eq!(
        site.open("shop").earlier_snapshots(),
        expected.map(|end| site.path(&format!("shop/terraform.tfstate.{end}")))
    );
}

#[test]
fn the_way_to_an_earlier_version_fits_the_backend_and_shows_no_credential() {
    let mut site = Site::remote();
    site.access.workspace = Some("staging".into());
    let config = json!({"bucket": "b", "key": "my key", "prefix": "p", "storage_account_name": "sa",
        "container_name": "c", "access_key": SECRET, "sas_token": SECRET});
    for (backend, expected) in [("s3", "--previous backend"), ("cloud", "--previous backend"), ("pg", "from a backup")]
    {
        site.point_at(backend, config.clone());
        let source = site.open("shop");
        let advice = format!("{} {source:?}", source.how_to_get_earlier_version());
        assert!(advice.contains(expected) && !advice.contains(SECRET), "{advice}");
    }
}

#[test]
fn the_configuration_is_the_directorys_unless_another_is_given() {
    let site = Site::local();
    site.put("other/main.tf", "resource \"terraform_data\" \"b\" {}\n");
    let source = site.open("shop");
    let state = source.read().unwrap();
    let declares_a = |dir: Option<&Path>| source.configuration(&state, dir).config.unwrap().declares(&state.address(0));
    assert_eq!(declares_a(None), tfmend::config::Declared::Yes);
    assert_eq!(declares_a(Some(&site.path("other"))), tfmend::config::Declared::No);
}
