//! Every error under everything that can stand around it.

use serde_json::json;

use super::errors::{ERRORS, check};
use super::shop::{at_spaces, error, expand, read, read_bytes};

type Wrapper = fn(&str) -> String;

const LOST: &str = "dial tcp: lookup kv-shop.vault.azure.net: no such host";

fn each_line(log: &str, wrap: impl Fn(&str) -> String) -> String {
    log.lines().map(|line| wrap(line) + "\n").collect()
}

fn prefixed(prefix: &str, log: &str) -> String {
    each_line(log, |line| format!("{prefix}{line}"))
}

fn frame(log: &str) -> String {
    format!("╷\n{}╵\n", prefixed("│ ", log.trim_start()))
}

fn colour(log: &str) -> String {
    log.replace('│', "\x1b[31m│\x1b[0m").replacen("Error: ", "\x1b[0m\x1b[1m\x1b[31mError: \x1b[0m\x1b[1m", 1)
}

fn terragrunt(log: &str) -> String {
    let lines = prefixed("12:07:58.146 STDERR [live/shop] terraform: ", &log.replace("\n\n", "\n"));
    format!(
        "{lines}12:07:58.200 ERROR  error occurred:\n\n* Failed to execute \"terraform apply\" in ./live\n{}",
        prefixed("  ", log)
    )
}

fn terragrunt_json(log: &str) -> String {
    each_line(log, |line| json!({"level": "stderr", "working-dir": "shop", "msg": line}).to_string())
}

fn actions(log: &str) -> String {
    prefixed("deploy\tRun terraform\t2026-05-06T03:02:43.5226993Z ", log)
}

fn cloud_build(log: &str) -> String {
    prefixed("Step #0 - \"apply\": ", log)
}

fn crlf(log: &str) -> String {
    log.replace('\n', "\r\n")
}

fn broken(log: &str, width: usize) -> String {
    each_line(log, |line| {
        line.chars().collect::<Vec<_>>().chunks(width).map(String::from_iter).collect::<Vec<_>>().join("\n")
    })
}

fn check_all(wrap: impl Fn(&str) -> String) {
    for (address, text, conclusions, words) in ERRORS {
        check(&wrap(&error(address, text)), conclusions, words);
    }
}

#[test]
fn each_wrapper_is_taken_off() {
    let wrappers: &[Wrapper] = &[
        frame,
        colour,
        terragrunt,
        terragrunt_json,
        actions,
        cloud_build,
        crlf,
        |log| prefixed("2026-05-06T03:02:43.5226993Z ##[error]", log),
        |log| prefixed("        \t            \t", &frame(log)),
        |log| prefixed("TestShop 2026-05-06T03:02:43Z logger.go:66: ", log),
        |log| prefixed("runner-7 | 03:02:43 > ", log),
        |log| prefixed("some tool says ", &frame(log)),
        |log| frame(log).replacen("╷\n│ ", "", 1),
        |log| log.replacen("Error: ", "", 1),
        |log| log.replace(" \"", " “").replace("\" ", "” ").replace(" the ", "  THE "),
    ];
    wrappers.iter().for_each(check_all);
}

#[test]
fn wrappers_stack_in_any_order() {
    let stacks: &[&[Wrapper]] = &[
        &[frame, colour, terragrunt, actions, crlf],
        &[frame, colour, terragrunt_json, cloud_build],
        &[cloud_build, terragrunt_json, terragrunt_json, actions],
        &[actions, cloud_build, frame, colour],
    ];
    for stack in stacks {
        check_all(|log| stack.iter().fold(log.to_owned(), |log, wrap| wrap(&log)));
    }
}

#[test]
fn lines_may_break_at_spaces_and_inside_words() {
    for width in [41, 60, 80, 97] {
        check_all(|log| frame(&textwrap::fill(log, at_spaces(width))));
        check_all(|log| broken(&frame(log), width));
    }
}

#[test]
fn json_diagnostics_are_read_even_with_masked_braces() {
    for (address, text, conclusions, words) in ERRORS {
        let (summary, detail) = text.split_once("\n\n").unwrap_or((text, ""));
        let mut diagnostic =
            json!({"severity": "error", "summary": summary, "detail": detail, "snippet": {"code": "$PASSWORD"}});
        if !address.is_empty() {
            diagnostic["address"] = json!(address);
        }
        let record = json!({"@message": format!("Error: {summary}"), "diagnostic": diagnostic, "type": "diagnostic"});
        check(&format!("plain text\n{record}\n"), conclusions, words);
        let coloured = format!("Error: {summary}\n{detail}\n  with {address},").replace(' ', " \x1b[0m");
        let messages = coloured.lines().map(|line| format!("{}\n", json!({"msg": line})));
        check(&messages.collect::<String>(), conclusions, words);
        check(&actions(&record.to_string().replace(['{', '}'], "***")), conclusions, words);
    }
}

#[test]
fn json_progress_gives_the_ids() {
    let hook = |kind, version| {
        let hook = json!({"resource": {"addr": "azurerm_key_vault_secret.db"}, "action": "update", "id_value": format!("$DB/{version}")});
        format!("{}\n", json!({"hook": hook, "type": kind}))
    };
    let log = hook("apply_start", "$OLD") + &hook("apply_complete", "$NEW");
    assert_eq!(read(&log).summary(), ["kv-shop/db: aaaa Superseded, bbbb Usable"]);
}

#[test]
fn every_way_to_give_an_address_is_read() {
    let each = r#"module.app.azurerm_key_vault_secret.each["a, b.c"]"#;
    let five = "module.app.azurerm_key_vault_secret.counted[5]";
    let block = "\n\n  on main.tf line 1, in resource \"azurerm_key_vault_secret\" \"counted\":\n   1: resource {\n";
    let time = "2026-05-06T03:02:43.522Z";
    let logs = [
        (error(each, LOST), each),
        (error(&each.replace(' ', "\n"), LOST), each),
        (error(&each.replace("b.", "b\n."), LOST), each),
        (format!("Error: Get \"$KV/secrets/five/?api-version=7\": {LOST}{block}"), five),
        (format!("{five}: Destroying... [id=1]\n\nError: {LOST}{block}"), five),
        (format!("{time} [ERROR] vertex \"{five} (destroy)\" error: {LOST}\n"), five),
        (format!("{time} [ERROR] vertex \"{} (expand)\" error: {LOST}\n", each.replace('"', "\\\"")), each),
        (format!("{time} [ERROR] provider: diagnostic_summary=\"{LOST}\"\n{}", error(five, LOST)), five),
        (format!("Error: 1 error(s) occurred:\n\n* {five}: azurerm_key_vault_secret.counted.5: {LOST}\n"), five),
        (format!("* {five}: 1 error(s) occurred:\n\n* azurerm_key_vault_secret.counted.5: {LOST}\n"), five),
    ];
    for (log, address) in logs {
        check(&log, &format!("failed {address}"), "did not resolve");
    }
}

#[test]
fn a_debug_entry_may_escape_its_quotes() {
    let summary = "KeyVault Secret \\\"db\\\" (KeyVault URI \\\"$KV/\\\") does not exist";
    let log = format!("2026-05-06T03:02:43.522Z [ERROR] provider: diagnostic_summary=\"{summary}\" tf_rpc=Read\n");
    check(&log, "failed azurerm_key_vault_secret.db", "404");
}

#[test]
fn the_units_of_a_run_are_kept_apart() {
    let unit = |name: &str, log: &str| prefixed(&format!("12:07:58.146 STDERR [{name}] tofu: "), &frame(log));
    let ours = unit("shop", &error("azurerm_key_vault_secret.db", LOST));
    let theirs =
        unit("mail", &error("aws_ssm_parameter.new", "creating SSM Parameter (/mail): ParameterAlreadyExists"));
    let alternating: String = ours.lines().zip(theirs.lines()).map(|(a, b)| format!("{a}\n{b}\n")).collect();
    let reading = read(&alternating);
    assert_eq!(reading.summary(), ["failed azurerm_key_vault_secret.db"]);
    reading.says(&["Part of the log is about another state: this one does not have /mail."]);
}

#[test]
fn powershell_writes_utf_16() {
    let log = format!("\u{feff}{}", expand(&crlf(&frame(&error("azurerm_key_vault_secret.db", LOST)))));
    let bytes: Vec<_> = log.encode_utf16().flat_map(u16::to_le_bytes).collect();
    assert_eq!(read_bytes(&bytes, &[]).summary(), ["failed azurerm_key_vault_secret.db"]);
}
