use std::fs;

use tfmend::config::Declared::{No, Unknown, Yes};

use super::*;

#[test]
fn tofu_files_shadow_their_twins_only_for_tofu() {
    let folder = Folder::of(&[
        ("a.tf", "resource \"t\" \"tf\" {}"),
        ("a.tofu", "resource \"t\" \"twin\" {}"),
        ("b.tofu.json", r#"{"resource": {"t": {"alone": {}}}}"#),
        (".hidden.tf", "{"),
        ("a.tf~", "{"),
        ("#a.tf#", "{"),
    ]);
    for (tofu, expected) in [(false, [Yes, No, Yes]), (true, [No, Yes, Yes])] {
        let config = folder.reading(&Options { tofu, ..Options::default() }).config.unwrap();
        assert_eq!(["t.tf", "t.twin", "t.alone"].map(|address| declares(&config, address)), expected);
    }
}

#[test]
fn later_tfvars_win_and_optional_ones_cast_doubt() {
    let main = ("main.tf", "variable \"v\" { default = 0 }\nresource \"t\" \"r\" { x = var.v }");
    let value = |more: &[_]| value_of(&reading(&[&[main], more].concat()).config.unwrap(), "t.r", "x");
    let (plain, json) = (("terraform.tfvars", "v = 1"), ("terraform.tfvars.json", "{\"v\": 2}"));
    assert_eq!(value(&[]).unwrap(), "0 at main.tf:1");
    assert_eq!(value(&[json, plain]).unwrap(), "2 at terraform.tfvars.json:1");
    assert_eq!(value(&[("b.auto.tfvars", "v = 4"), ("a.auto.tfvars", "v = 3"), json]).unwrap(), "4 at b.auto.tfvars:1");
    assert_eq!(value(&[plain, ("prod.tfvars", "v = 1")]).unwrap(), "1 at terraform.tfvars:1");
    assert_eq!(value(&[plain, ("prod.tfvars", "v = 5")]), None);
    assert_eq!(value(&[("terraform.tfvars", "v = ")]), None);
    for unused in [("envs/draft.tfvars", "v = ["), ("tests/terraform.tfvars", "v = 5")] {
        assert_eq!(value(&[plain, unused]).unwrap(), "1 at terraform.tfvars:1");
    }
}

#[test]
fn installed_modules_are_found_through_the_manifest() {
    let manifest = r#"{"Modules": [{"Key": "", "Dir": "."}, {"Key": "kv", "Dir": "data/modules/kv"},
        {"Key": "kv.inner", "Dir": "data/modules/kv/inner"}, {"Key": "old", "Dir": "data/modules/old"}]}"#;
    let secret = "resource \"t\" \"r\" { x = \"needle\" }";
    let folder = Folder::of(&[
        ("main.tf", "module \"kv\" { source = \"acme/kv/azurerm\" }\nmodule \"up\" { source = \"../shared\" }"),
        ("../shared/main.tf", secret),
        ("data/modules/modules.json", manifest),
        ("data/modules/kv/main.tf", "module \"inner\" { source = \"./inner\" }"),
        ("data/modules/kv/inner/main.tf", secret),
        ("data/modules/old/main.tf", secret),
    ]);
    for data_dir in ["data".into(), Path::new(ROOT).join("data")] {
        let config = folder.reading(&Options { data_dir, ..Options::default() }).config.unwrap();
        assert!(block(&config, "module.kv.module.inner.t.r").location().installed);
        assert!(!block(&config, "module.up.t.r").location().installed);
        assert_eq!(typed_in(&config, "needle"), ["../shared/main.tf:1", "data/modules/kv/inner/main.tf:1"]);
    }
    assert_eq!(declares(&folder.reading(&Options::default()).config.unwrap(), "module.kv.t.r"), Unknown);
}

#[test]
fn the_backend_is_named() {
    let backend = |files: &[_]| config::declared_backend(Path::new(ROOT), &Folder::of(files));
    let s3 = ("main.tf", "terraform {\n  backend \"s3\" {}\n}");
    assert_eq!(backend(&[("a.tf", "backend {"), s3, ("z.tf", "terraform {} # cloud")]).unwrap(), "s3");
    assert_eq!(backend(&[s3, ("a_override.tf.json", r#"{"terraform": {"cloud": {}}}"#)]).unwrap(), "cloud");
    assert_eq!(backend(&[("main.tf", "# backend \"s3\" {}")]), None);
}

#[test]
fn each_incident_declares_what_its_state_holds() {
    let mut checked = 0;
    for incident in fs::read_dir("tests/lab/incidents").unwrap().map(|entry| entry.unwrap().path()) {
        let Ok(state) = fs::read(incident.join("recorded/terraform.tfstate")) else { continue };
        let files = fs::read_dir(incident.join("config")).unwrap().map(|entry| entry.unwrap().path());
        let files = files.filter_map(|path| Some((Path::new(ROOT).join(path.file_name()?), fs::read(&path).ok()?)));
        let config = Folder(files.collect()).reading(&Options::default()).config.unwrap();
        let state: serde_json::Value = serde_json::from_slice(&state).unwrap();
        // Only the root module is read, and a `for_each` over a resource is not evaluated.
        let is_judged = |found: &&serde_json::Value| {
            let is_computed = incident.ends_with("azure-for-each") && found["name"] == "reference";
            found["mode"] == "managed" && found["module"].is_null() && !is_computed
        };
        for resource in state["resources"].as_array().unwrap().iter().filter(is_judged) {
            for instance in resource["instances"].as_array().unwrap() {
                let key = instance.get("index_key").map(|key| format!("[{key}]")).unwrap_or_default();
                let address =
                    format!("{}.{}{key}", resource["type"].as_str().unwrap(), resource["name"].as_str().unwrap());
                assert_eq!(declares(&config, &address), Yes, "{incident:?} {address}");
                checked += 1;
            }
        }
    }
    assert!(checked > 100, "{checked}");
}
