use serde_json::json;
use tfmend::config::{Assignment, Variables};

use super::*;

const MAIN: (&str, &str) = ("main.tf", "variable \"v\" { default = \"default\" }\nresource \"t\" \"r\" { x = var.v }");

fn given(files: &[(&str, &str)], environment: Option<&str>, words: &[&str]) -> Reading {
    let words: Vec<_> = words.iter().map(ToString::to_string).collect();
    let assignments = Assignment::among(&words, |typed| Path::new(ROOT).join(typed));
    let variables = Variables {
        environment: environment.map(|text| ("v".into(), text.into())).into_iter().collect(),
        assignments: assignments.into_iter().map(Result::unwrap).collect(),
    };
    assert!(!format!("{variables:?}").contains("hunter2"));
    Folder::of(files).reading(&Options { variables, ..Options::default() })
}

fn value(more: &[(&str, &str)], environment: Option<&str>, words: &[&str]) -> Option<String> {
    value_of(&given(&[&[MAIN], more].concat(), environment, words).config.unwrap(), "t.r", "x")
}

#[test]
fn precedence_is_terraforms() {
    let (automatic, named) = (("terraform.tfvars", "v = 1"), ("prod.json", r#"{"v": "${two}"}"#));
    assert_eq!(value(&[], Some("hunter2"), &[]).unwrap(), "hunter2 at TF_VAR_v");
    assert_eq!(value(&[automatic], Some("0"), &[]).unwrap(), "1 at terraform.tfvars:1");
    assert_eq!(value(&[automatic], Some("0"), &["-var", "v=hunter2=b"]).unwrap(), "hunter2=b at --var v");
    assert_eq!(
        value(&[automatic, named], None, &["-var=v=3", "--var-file", "prod.json"]).unwrap(),
        "${two} at prod.json:1"
    );
    assert_eq!(value(&[automatic, named], None, &["-var-file=prod.json", "--var=v=3"]).unwrap(), "3 at --var v");
}

#[test]
fn naming_a_file_ends_the_doubt_of_the_others() {
    let files = [("dev.tfvars", "v = 1"), ("envs/prod.tfvars", "other = 2"), ("a.auto.tfvars", "")];
    assert_eq!(value(&files, Some("0"), &[]), None);
    assert_eq!(value(&files, None, &["-var=v=3"]).unwrap(), "3 at --var v");
    assert_eq!(value(&files, None, &["-var-file=envs/prod.tfvars"]).unwrap(), "default at main.tf:1");
    let config = given(&[&[MAIN], &files[..]].concat(), None, &["-var-file=envs/prod.tfvars"]).config.unwrap();
    assert_eq!(config.variable_files(), ["a.auto.tfvars", "envs/prod.tfvars"].map(|name| Path::new(ROOT).join(name)));
}

#[test]
fn a_file_that_is_not_read_overrules_only_what_is_before_it() {
    assert_eq!(value(&[("bad.tfvars", "{")], None, &["-var=v=3", "-var-file=bad.tfvars"]), None);
    assert_eq!(value(&[], None, &["-var-file=absent.tfvars"]), None);
    assert_eq!(value(&[("terraform.tfvars", "{")], None, &["-var=v=3"]).unwrap(), "3 at --var v");
}

#[test]
fn text_is_parsed_by_the_variables_type() {
    for (declaration, expression, text, expected) in [
        ("", "var.v", "[1]", Some("[1]")),
        ("type = string", "var.v", "\"${a}\"", Some("\"${a}\"")),
        ("type = number", "var.v + 1", "2", Some("3")),
        ("type = bool", "!var.v", "true", Some("false")),
        ("type = any", "var.v[0]", "[1]", Some("1")),
        ("type = map(string)", "var.v.a", "{\n a = 1, a = 2\n}\n", Some("2")),
        ("type = set(string)", "length(var.v)", r#"["a", "a"]"#, Some("1")),
        ("type = list(string)", "length(var.v)", "[", None),
    ] {
        let main = format!("variable \"v\" {{ {declaration} }}\nresource \"t\" \"r\" {{ x = {expression} }}");
        let config = given(&[("main.tf", &main)], Some(text), &[]).config.unwrap();
        assert_eq!(block(&config, "t.r").value_of("x").map(|it| it.0).as_deref(), expected, "{declaration}");
    }
}

#[test]
fn a_variable_that_is_not_declared_gets_a_warning() {
    let warnings = given(&[MAIN], None, &["-var=w=hunter2"]).warnings;
    assert_eq!(warnings, ["--var w: the configuration declares no such variable."]);
}

#[test]
fn real_values_overrule_every_guess() {
    let keyed = ("keyed.tf", "variable \"keys\" { type = set(string) }\nresource \"t\" \"k\" { for_each = var.keys }");
    let config = read(&[MAIN, keyed, ("dev.tfvars", "v = 1")]);
    let real = |values: serde_json::Value| config.with_real_variables(values.as_object().unwrap());
    assert_eq!(value_of(&config, "t.r", "x"), None);
    assert_eq!(value_of(&real(json!({"v": "default"})), "t.r", "x").unwrap(), "default at main.tf:1");
    let planned = real(json!({"v": "${real}", "keys": ["a"], "undeclared": {"a": [null, -1.5]}}));
    assert_eq!(value_of(&planned, "t.r", "x").unwrap(), "${real} at the plan's variable v");
    assert_eq!(instances::listed(&planned)[0], ["t.k[\"a\"]", "t.r"]);
}

#[test]
fn a_plan_does_not_know_an_ephemeral_variable() {
    let main = (
        "main.tf",
        "variable \"v\" {\n  ephemeral = true\n  default = \"default\"\n}\nresource \"t\" \"r\" { x = var.v }",
    );
    let shown = json!({"v": "default"});
    let planned = |files: &[(&str, &str)]| read(files).with_real_variables(shown.as_object().unwrap());
    let (set, unset) = (planned(&[main, ("terraform.tfvars", "v = \"given\"")]), planned(&[main]));
    assert_eq!(value_of(&set, "t.r", "x").unwrap(), "given at terraform.tfvars:1");
    assert_eq!(value_of(&set.without_ephemeral_defaults(), "t.r", "x").unwrap(), "given at terraform.tfvars:1");
    assert_eq!(value_of(&unset, "t.r", "x").unwrap(), "default at main.tf:3");
    assert_eq!(value_of(&unset.without_ephemeral_defaults(), "t.r", "x"), None);
}
