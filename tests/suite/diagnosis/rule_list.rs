//! `docs/rules.md` is made from the rules themselves.

use std::collections::BTreeSet;
use std::fs;
use std::path::Path;

use tfmend::diagnosis::{Exemption, RULES, Rule, RuleCheck};

const INTRODUCTION: &str = "\
# Rules
Each finding has a few candidate repairs, in an order of preference. tfmend runs every rule on every candidate, and on
leaving the instance alone. A rule can add a caution, hold a repair back, or call it harmful. tfmend recommends the first
candidate that no rule holds back. If all are held back, it recommends what the first one needs, such as an edit.

A finding's `rules` in the JSON names the rules that had something to say. Rules only predict: a real plan overrules
them. This page is made from the rules by `UPDATE_DOCS=1 cargo test rule_list`.
";

fn table(heading: &str, is_wanted: fn(&Rule) -> bool) -> String {
    let rows = RULES.iter().filter(|rule| is_wanted(rule)).map(|rule| format!("| `{}` | {} |\n", rule.id, rule.reason));
    format!("\n## {heading}\n| rule | why |\n|---|---|\n{}", rows.collect::<String>())
}

fn page() -> String {
    let exemptions = Exemption::ALL.iter().map(|exemption| format!("- {}\n", exemption.reason()));
    [
        INTRODUCTION.to_owned(),
        table("For an instance that manages an object", |rule| matches!(rule.check, RuleCheck::Producer(_))),
        table("For an instance or output that uses an object", |rule| matches!(rule.check, RuleCheck::Consumer(_))),
        "\n## References that look stale, and are right\nThese are no findings. `tfmend refs` shows them as `kept`, with the reason.\n\n".to_owned(),
        exemptions.collect(),
    ]
    .concat()
}

#[test]
fn the_manual_lists_the_rules_as_they_are() {
    let file = Path::new(env!("CARGO_MANIFEST_DIR")).join("docs/rules.md");
    if std::env::var_os("UPDATE_DOCS").is_some() {
        fs::write(&file, page()).unwrap();
    }
    assert!(fs::read_to_string(file).unwrap() == page(), "run UPDATE_DOCS=1 cargo test rule_list");
}

#[test]
fn each_rule_file_is_listed_once() {
    let mut waiting = vec![Path::new(env!("CARGO_MANIFEST_DIR")).join("src/diagnosis/rules")];
    let mut files = 0;
    while let Some(path) = waiting.pop() {
        match fs::read_dir(&path) {
            Ok(entries) => waiting.extend(entries.map(|entry| entry.unwrap().path())),
            Err(_) => files += usize::from(fs::read_to_string(path).unwrap().contains("pub const RULE: Rule")),
        }
    }
    let ids: BTreeSet<_> = RULES.iter().map(|rule| rule.id).collect();
    assert_eq!([RULES.len(), ids.len()], [files; 2]);
}
