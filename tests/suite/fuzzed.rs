//! What the fuzzer has found, cut down and held against the same properties.

#[path = "../../fuzz/properties.rs"]
mod properties;

use tfmend::state::State;
use tfmend::stores::find_references;

fn with_resource(members: &str) -> Vec<u8> {
    let resource = format!(r#"{{"mode":"managed","type":"a","name":"b",{members}}}"#);
    format!(r#"{{"version":4,"serial":1,"lineage":"c","resources":[{resource}]}}"#).into_bytes()
}

#[test]
fn a_name_that_is_not_json_is_refused_and_no_forget_is_skipped() {
    for name in ["a\u{2}", "a\\q"] {
        let state = with_resource(&format!(r#""instances":[{{"{name}":0}}]"#));
        assert!(State::parse(state).unwrap_err().what.contains("not valid JSON at line 1"));
    }
    properties::splicing(&with_resource(r#""instances":[{"index_key":0}],"instances":[{"index_key":1}]"#));
}

#[test]
fn a_forget_is_undone_beside_a_twin_resource_that_has_no_instances() {
    properties::splicing(&with_resource(r#""each":"list"},{"mode":"managed","type":"a","name":"b","instances":[{}]"#));
}

#[test]
fn a_folder_of_parameters_is_no_parameter_at_the_end_of_a_sentence() {
    let text = "arn:aws:ssm:us-east-1:123456789012:parameter/prod/.";
    assert!(find_references(text).is_empty());
    properties::references(text.as_bytes());
}

#[test]
fn the_other_properties_hold_on_the_samples() {
    properties::addresses(br#"module.m["x\"].module.y[\"z"].a.b["$${c}"]"#);
    properties::logs(include_bytes!("../lab/incidents/azure-forbidden/recorded/error.log"));
    properties::configurations(include_bytes!("../lab/incidents/azure-rotated/config/main.tf"));
    properties::complaints(b"Error: Failed to load state: #\n\nGET https://state.test/# gave 500");
    properties::heads(include_bytes!("../lab/incidents/azure-rotated/recorded/terraform.tfstate"));
    properties::plans(include_bytes!("../fixtures/plans/changes.json"));
    properties::plans(include_bytes!("../fixtures/plans/outline.jsonl"));
    let forget =
        r#"{"repair":"forget","address":"terraform_data.app_settings","id":"675d6bf1-1db6-7c39-0fc8-61212f323a49"}"#;
    let lineage = "7c669cec-938f-2bd9-3337-7eb31a4b6747";
    properties::patches(
        format!(r#"{{"format_version":1,"lineage":"{lineage}","serial":7,"changes":[{forget}]}}"#).as_bytes(),
    );
}
