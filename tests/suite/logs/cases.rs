//! Each case in `tests/fixtures/logs`, through the real binary.

use std::fs;
use std::path::Path;

use serde_json::Value;

use crate::support::{Desk, in_tests, summaries};

fn check(case: &Path) {
    println!("{}", case.display());
    let desk = Desk::empty();
    for file in fs::read_dir(case).unwrap().map(Result::unwrap) {
        desk.put(file.file_name().to_str().unwrap(), fs::read(file.path()).unwrap());
    }
    let expected: Value = desk.read("expected.json").parse().unwrap();
    let [text, json] = ["", "--format json"].map(|format| desk.on_state("scan", &format!("--log error.log {format}")));
    let findings = summaries(&json.json()["findings"]);
    for finding in summaries(&expected["findings"]) {
        assert!(findings.contains(&finding), "{finding} is not in {findings:?}");
    }
    let list = |name: &str| expected[name].as_array().unwrap().iter();
    for harmful in list("harmful") {
        let [address, repair] = ["address", "repair"].map(|field| harmful[field].as_str().unwrap());
        assert!(!findings.iter().any(|it| it.starts_with(&format!("{address} ")) && it.ends_with(repair)));
    }
    for words in list("mentions").map(|it| it.as_str().unwrap()) {
        assert!(text.out.contains(words), "it does not say {words:?}");
    }
    for secret in list("secrets").map(|it| it.as_str().unwrap()) {
        assert!([&text.out, &text.err, &json.out].iter().all(|output| !output.contains(secret)));
    }
    for evasion in ["does not understand", "run that worked", "another state", "no Terraform error"] {
        assert!(!text.out.contains(evasion), "{evasion}");
    }
}

#[test]
fn each_case_gets_its_expected_answer() {
    let entries = fs::read_dir(in_tests("fixtures/logs")).unwrap().map(|entry| entry.unwrap().path());
    let cases: Vec<_> = entries.filter(|path| path.is_dir()).collect();
    assert!(cases.len() >= 36);
    cases.iter().for_each(|case| check(case));
}
