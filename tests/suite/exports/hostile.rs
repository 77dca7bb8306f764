//! A state's text stays text. Every run is also checked for control characters.

use tfmend::quote;
use tfmend::state::address::hcl_string;

use crate::support::*;

pub const HOSTILE: &str = "'\"; $(touch pwned) `touch pwned` ${file(\"x\")} %{if} ’‘ \\ \n\r\u{1b}[2J\u{202e} ``` <img src=x> [a](b) @all | #";

pub fn address() -> String {
    format!("module.m[{0}].{SECRET}[{0}]", hcl_string(HOSTILE))
}

pub fn desk() -> Desk {
    let consumer = app("", VAULT).set(HOSTILE, format!("{HOSTILE} $DB/$V1"));
    Desk::of(&[refreshed().at(&address()), consumer])
}

fn with_hostile_lineage() -> Desk {
    let desk = desk();
    desk.put(STATE, desk.read(STATE).replace(&format!("\"{LINEAGE}\""), &serde_json::to_string(HOSTILE).unwrap()));
    desk
}

#[test]
fn a_terminal_gets_no_control_character() {
    let desk = with_hostile_lineage();
    for (subcommand, flags) in
        [("list", ""), ("scan", ""), ("refs", ""), ("fix", "--write --yes"), ("history", ""), ("undo", "")]
    {
        desk.on_state(subcommand, flags).says(&address());
    }
    assert_eq!(desk.on_state("scan", "--format json").json()["sources"][0]["lineage"], HOSTILE);
}

#[test]
fn hcl_holds_one_import_block_with_the_key_as_a_literal() {
    let text = with_hostile_lineage().on_state("fix", "--emit hcl").exits(0).out;
    let body = hcl::parse(&text).unwrap();
    assert_eq!((body.iter().count(), body.blocks().next().unwrap().identifier()), (1, "import"));
    assert!(
        text.contains(&format!("to = {}\n", address()))
            && address().contains("$${file")
            && address().contains("%%{if}")
    );
}

#[test]
fn powershell_gets_it_only_in_comments_and_single_quotes() {
    let script = with_hostile_lineage().on_state("fix", "--emit pwsh").exits(0).out;
    for line in script.lines().filter(|line| !line.starts_with('#') && line.contains("pwned")) {
        let mut outside = line.split(['\'', '‘', '’', '‚', '‛']).step_by(2);
        assert!(!outside.any(|code| code.contains("pwned")), "{line}");
    }
    assert_eq!(quote::pwsh("it's ’"), "'it''s ’’'");
}

#[test]
fn markdown_gets_it_only_in_code() {
    let runbook = with_hostile_lineage().on_state("fix", "--emit markdown").exits(0).out;
    let (mut prose, mut rest) = (String::new(), &runbook[..]);
    let ticks = |text: &str| text.bytes().take_while(|&byte| byte == b'`').count();
    // Code ends at the next run of just as many backticks.
    let mut open = 0;
    while let Some(at) = rest.find('`') {
        let run = ticks(&rest[at..]);
        prose += if open == 0 { &rest[..at] } else { "" };
        open = if open == 0 {
            run
        } else if open == run {
            0
        } else {
            open
        };
        rest = &rest[at + run..];
    }
    prose += rest;
    assert!(open == 0 && runbook.contains("<img"));
    assert!(!["<img", "](", "@all", "|"].iter().any(|markup| prose.contains(markup)), "{prose}");
}
