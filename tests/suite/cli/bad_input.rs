use serde_json::json;

use super::*;

#[test]
fn what_is_no_state_is_refused_by_every_command() {
    let whole = state_text(7, &[secret("$V1")]);
    let nested = whole.replace("\"db\"", &("[".repeat(200_000) + &"]".repeat(200_000)));
    let cut = &whole[..whole.find(PASSWORD).unwrap() + PASSWORD.len()];
    let contents =
        ["", " \n", cut, "password = hunter2-7f3a9c", r#"{"name": "hunter2-7f3a9c"}"#, "[1]", "PK\u{3}\u{4}", &nested];
    for content in contents {
        let desk = Desk::empty();
        desk.put(STATE, content);
        for (subcommand, flags) in [("scan", ""), ("list", ""), ("refs", ""), ("fix", "--write --yes")] {
            assert_eq!(desk.on_state(subcommand, flags).refuses(STATE).out, "");
        }
        assert_eq!(desk.read(STATE), content);
    }
}

#[test]
fn a_missing_file_is_named() {
    Desk::empty().on_state("scan", "").refuses(STATE);
    for flag in ["--log", "--previous", "--evidence", "--from", "--config"] {
        rotated().on_state("fix", &format!("{flag} absent")).refuses("absent");
    }
}

#[test]
fn a_state_given_in_place_of_another_file_is_not_quoted() {
    rotated().on_state("fix", "--from terraform.tfstate").refuses("not a patch file");
    rotated().on_state("scan", "--evidence terraform.tfstate").refuses("not saved evidence");
}

#[cfg(unix)]
#[test]
fn a_huge_file_is_refused_by_its_size() {
    let desk = rotated();
    std::fs::File::create(desk.path("huge")).unwrap().set_len(3 << 30).unwrap();
    desk.run("scan huge").refuses("limit");
    for flag in ["--log", "--previous", "--evidence", "--from"] {
        desk.on_state("fix", &format!("{flag} huge")).refuses("larger than");
    }
}

#[test]
fn an_odd_instance_does_not_hide_the_others() {
    let odd = [json!(null), json!([1]), json!({"id": 7, "version": {}, "key_vault_id": [null]})];
    let odd = odd
        .into_iter()
        .enumerate()
        .map(|(index, attributes)| item(&format!("azurerm_key_vault_secret.odd[{index}]"), attributes));
    let desk = Desk::of(&odd.chain([refreshed()]).collect::<Vec<_>>());
    desk.put(STATE, desk.read(STATE).replacen("\"resources\": [", "\"resources\": [42, ", 1));
    assert_eq!(desk.findings(""), [format!("{SECRET} outdated repoint")]);
}

#[test]
fn an_instance_that_is_there_twice_is_named() {
    let deposed = || secret("$V1").with("deposed", "00000001");
    for twice in [[secret("$V1"), secret("$V2")], [deposed(), deposed()]] {
        Desk::of(&twice).on_state("scan", "").says(&format!("{SECRET} is in the state twice"));
    }
    let ran = Desk::of(&[secret("$V2"), deposed()]).on_state("scan", "");
    assert!(!format!("{}{}", ran.out, ran.err).contains("twice"));
}

#[test]
fn a_usage_error_exits_1_as_2_means_findings() {
    for line in
        ["scan --frobnicate", "scan --format yaml", "fix --emit sh --write", "fix --only 'a b'", "scan - --log -"]
    {
        rotated().run(line).exits(1).says("The state was not touched.");
    }
    rotated().run("--help").exits(0).says("scan");
    rotated().on_state("scan", "--gone kv-typo").refuses("nothing in the state refers to kv-typo");
}

#[test]
fn a_closed_pipe_is_no_error() {
    for (line, code) in [("list terraform.tfstate", 0), ("scan terraform.tfstate", 2)] {
        let (desk, (_, writer)) = (rotated(), std::io::pipe().map(|(reader, writer)| (drop(reader), writer)).unwrap());
        assert_eq!(Ran::of(desk.command(line).stdout(writer)).exits(code).err, "");
    }
}
