//! The lab's recorded incidents, as far as a state and its configuration prove them.

use std::fs;

use serde_json::Value;

use super::*;

fn recorded(name: &str) -> (Desk, String) {
    let (desk, folder) = (Desk::empty(), in_tests("lab/incidents").join(name));
    desk.put(STATE, fs::read(folder.join("recorded").join(STATE)).unwrap());
    (desk, format!("--config {}", shlex::try_quote(folder.join("config").to_str().unwrap()).unwrap()))
}

#[test]
fn each_incident_gives_its_offline_findings_and_shows_no_secret() {
    let mut seen = 0;
    for folder in fs::read_dir(in_tests("lab/incidents")).unwrap().flatten() {
        if !folder.path().join("recorded").exists() {
            continue;
        }
        let expected = fs::read_to_string(folder.path().join("expected.json")).unwrap();
        let (name, expected) = (folder.file_name().into_string().unwrap(), expected.parse::<Value>().unwrap());
        let (desk, config) = recorded(&name);
        let mut found = desk.findings(&config);
        found.retain(|finding| !finding.starts_with("output."));
        let mut wanted = summaries(&expected["offline"]);
        found.sort();
        wanted.sort();
        assert_eq!(found, wanted, "{name}");
        for (subcommand, flags) in [("scan", ""), ("refs", "--format json"), ("fix", ""), ("fix", "--emit markdown")] {
            let Ran { out, err, .. } = desk.on_state(subcommand, &format!("{config} {flags}"));
            let mut secrets = expected["secrets"].as_array().unwrap().iter().filter_map(Value::as_str);
            assert!(!secrets.any(|secret| out.contains(secret) || err.contains(secret)), "{name}");
        }
        seen += 1;
    }
    assert!(seen >= 50);
}

#[test]
fn an_aws_rotation_without_its_configuration_is_not_repointed() {
    let (desk, _) = recorded("aws-rotated");
    assert_eq!(desk.findings("")[0], format!("{AWS_VERSION} outdated edit-config"));
}
