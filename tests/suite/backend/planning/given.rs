use std::io::Write;

use super::*;

#[test]
fn json_is_read_however_it_was_saved() {
    let site = Site::empty();
    let pretty = "{\r\n  \"applyable\": true,\r\n  \"format_version\": \"1.2\",\r\n  \"planned_values\": {}\r\n}";
    let utf16 = format!("\u{feff}{pretty}\r\n").encode_utf16().flat_map(u16::to_le_bytes).collect();
    let mut gzip = flate2::write::GzEncoder::new(Vec::new(), flate2::Compression::fast());
    gzip.write_all(REPAIRED.as_bytes()).unwrap();
    for (bytes, expected) in [
        (format!("\u{feff}{REPAIRED}\n").into_bytes(), REPAIRED),
        (utf16, pretty),
        (gzip.finish().unwrap(), REPAIRED),
        (format!("{{ hook\n{{\"a\": 1}}\n12:00:00.000 STDOUT tofu: {REPAIRED}\n{{").into_bytes(), REPAIRED),
    ] {
        let plan = read_given(&site, &bytes).unwrap();
        assert_eq!(json_of(&plan), expected);
        assert!(plan.failure.is_none() && plan.planned_from.is_none());
    }
    assert!(site.log().is_empty());
}

#[test]
fn json_of_a_failed_plan_is_a_failure() {
    let plan = read_given(&Site::empty(), br#"{"format_version": "1.2", "errored": true}"#).unwrap();
    assert!(plan.json.is_some() && plan.failure.is_some());
}

#[test]
fn what_is_no_plan_is_named() {
    let site = site();
    let saved = saved_plan(&["tfplan", "tfstate"]);
    let state = state_text(7, &["a"]);
    let twice = format!("{REPAIRED}\n{REPAIRED}\n");
    let cut_before_noise = format!("{}\nhook\n", &REPAIRED[..50]);
    for (bytes, phrase) in [
        (&b" \n"[..], "it is empty"),
        (&REPAIRED.as_bytes()[..40], "truncated"),
        (cut_before_noise.as_bytes(), "truncated"),
        (&saved[..saved.len() / 2], "truncated"),
        (br#"{"meta":{},"encrypted_data":"abc"#, "truncated"),
        (&saved_plan(&["photo"]), "not a saved plan"),
        (b"Terraform will perform the following actions:\n  + a = {\n", "the text that `terraform plan` prints"),
        (b"{\"@level\":\"info\",\"type\":\"version\"}\n{\"@level\":\"info\"}\n", "`terraform plan -json` prints"),
        (state.as_bytes(), "a state, not a plan"),
        (br#"{"format_version":"1.0","values":{}}"#, "a state, not a plan"),
        (twice.as_bytes(), "more than one plan"),
        (b"\xff\x00\x80", "not UTF-8"),
        (b"\x1f\x8b\x08", "damaged gzip"),
        (b"[1]", "not a Terraform plan"),
        (&b"{\"a\":[\n".repeat(100_000), "truncated"),
    ] {
        assert_problem(read_given(&site, bytes), Touched::No, &["backend/given", phrase]);
    }
    assert!(site.log().is_empty());
}

#[test]
fn a_saved_plan_is_shown_in_its_directory() {
    let mut site = site();
    site.set("TF_CLI_ARGS_plan", "-out=tfplan");
    let plan = read_given(&site, &saved_plan(&["tfplan", "tfstate"])).unwrap();
    assert_eq!((json_of(&plan), plan.planned_from.clone()), (UNREPAIRED, Some(("line-1".into(), 6))));
    let encrypted = read_given(&site, br#"{"meta":{},"encrypted_data":"abc","encryption_version":"v0"}"#).unwrap();
    assert_eq!((json_of(&encrypted), &encrypted.planned_from), (UNREPAIRED, &None));
    assert_eq!(steps(&site), ["show", "show"]);
    assert_nothing_is_left(&site);
}

#[test]
fn a_saved_plan_that_cannot_be_shown_says_why() {
    let (site, saved) = (site(), saved_plan(&["tfplan", "tfstate"]));
    for (error, phrase) in [
        ("plan file was created by Terraform 1.9.8, but this is 1.15.5", "another program or version (1.9.8)"),
        ("Failed to load plugin schemas", "terraform init"),
        ("there is no package for azurerm", "terraform init"),
        ("encountered unencrypted payload", "accepts only encrypted plans"),
        (SECRET, "could not read it"),
    ] {
        site.put("backend/before-show", &format!("echo 'Error: {error}' >&2; exit 1"));
        assert_problem(read_given(&site, &saved), Touched::No, &[phrase, "show -json tfplan > plan.json"]);
    }
    site.put(
        "backend/before-show",
        "echo 'Error: make sure that you have admin permissions on the workspace' >&2; exit 1",
    );
    assert_problem(read_given(&site, br#"{"remote_plan_format":1}"#), Touched::No, &["admin rights", "without --plan"]);
    site.put("backend/before-show", "exit 1");
    assert_problem(read_given(&site, br#"{"encrypted_data":"abc"}"#), Touched::No, &["could not decrypt", "--var"]);
    fs::remove_dir_all(site.path("shop/.terraform")).unwrap();
    assert_problem(read_given(&site, &saved), Touched::No, &["only in its initialised", "terraform init"]);
    assert_nothing_is_left(&site);
}
