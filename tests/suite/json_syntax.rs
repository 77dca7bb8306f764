//! The state's own JSON reader, held against serde_json.

use proptest::prelude::*;
use serde::de::IgnoredAny;
use serde_json::{Value, json};
use tfmend::state::{Node, State, any_string_value};

fn any_json() -> impl Strategy<Value = Value> {
    let text = || "[a-c\"\\\\/: \\n\\x01é😀]{0,40}";
    let leaf = prop_oneof![
        Just(Value::Null),
        any::<bool>().prop_map(Value::from),
        (-20..20_i64).prop_map(Value::from),
        (-40..40_i32).prop_map(|it| Value::from(f64::from(it) / 8.0)),
        text().prop_map(Value::from),
    ];
    leaf.prop_recursive(5, 48, 5, move |inner| {
        prop_oneof![
            prop::collection::vec(inner.clone(), 0..5).prop_map(Value::from),
            prop::collection::vec((text(), inner), 0..5).prop_map(Value::from_iter),
        ]
    })
}

/// As Terraform, `jq -c`, an editor with tabs, Windows and a very wide indentation leave it.
fn laid_out(value: &Value, layout: usize) -> String {
    let pretty = serde_json::to_string_pretty(value).unwrap();
    let indented = |step: &str| {
        let line = |line: &str| step.repeat((line.len() - line.trim_start().len()) / 2) + line.trim_start();
        Vec::from_iter(pretty.lines().map(line)).join("\n")
    };
    match layout {
        0 => pretty,
        1 => value.to_string(),
        2 => indented("\t"),
        3 => pretty.replace('\n', "\r\n"),
        _ => indented(&" ".repeat(layout + 7)),
    }
}

fn value_of(node: &Node) -> Value {
    match node.reveal().as_bytes()[0] {
        b'"' => node.as_str().into(),
        b'[' => node.items().iter().map(value_of).collect(),
        b'{' => node.members().iter().map(|(name, member)| (name.to_string(), value_of(member))).collect(),
        _ => node.reveal().parse().unwrap(),
    }
}

fn state_with(attributes: &str) -> String {
    let resource =
        format!(r#"{{"mode": "managed", "type": "a", "name": "b", "instances": [{{"attributes": {attributes}}}]}}"#);
    format!(r#"{{"version": 4, "serial": 1, "lineage": "l", "resources": [{resource}]}}"#)
}

proptest! {
    #![proptest_config(ProptestConfig::with_cases(1500))]

    #[test]
    fn every_layout_gives_the_value_that_serde_json_wrote(value in any_json(), layout in 0..10_usize) {
        let attributes = json!({"value": value});
        let text = laid_out(&attributes, layout);
        prop_assert_eq!(&value_of(&Node::of(&text)), &attributes);
        let state = State::parse(state_with(&text).into_bytes()).unwrap();
        prop_assert_eq!(value_of(&state.attributes(0)), attributes);
    }

    #[test]
    fn a_damaged_state_is_refused_exactly_if_serde_json_refuses_it(
        value in any_json(),
        layout in 0..6_usize,
        place in any::<prop::sample::Index>(),
        removed in 0..3_usize,
        inserted in "[\\[\\]{}\",:\\\\u0-1e.+ \\n\\x00\\x0c-]{0,2}",
    ) {
        let mut text = laid_out(&value, layout);
        let start = text.floor_char_boundary(place.index(text.len()));
        text.replace_range(start..text.ceil_char_boundary(start + removed), &inserted);
        let text = state_with(&format!("{{\"value\": {text}}}"));
        prop_assert_eq!(State::parse(text.clone().into_bytes()).is_ok(), serde_json::from_str::<IgnoredAny>(&text).is_ok());
    }

    #[test]
    fn the_strings_that_are_no_keys_are_each_visited_once(value in any_json(), layout in 0..6_usize) {
        let (text, mut visited, mut expected) = (laid_out(&value, layout), Vec::new(), Vec::new());
        any_string_value(&text, |spelled| {
            visited.push(format!("\"{spelled}\""));
            false
        });
        Node::of(&text).leaves(&mut |_, leaf, _| expected.extend(leaf.as_str().map(|_| leaf.reveal().to_owned())));
        prop_assert_eq!(visited, expected);
    }
}

#[test]
fn a_state_that_is_cut_anywhere_is_called_truncated() {
    let whole = state_with(r#"{"a": [true, false, null, -1.5e3, 7], "b": "\u00e9\n\\"}"#);
    for end in 1..whole.len() {
        let problem = State::parse(whole.as_bytes()[..end].to_vec()).unwrap_err();
        assert!(problem.what.contains("truncated"), "{}: {}", &whole[..end], problem.what);
    }
}

#[test]
fn attributes_may_nest_up_to_the_limit() {
    let nested =
        |levels: usize| state_with(&format!(r#"{{"a": {}{}}}"#, "[".repeat(levels - 1), "]".repeat(levels - 1)));
    let state = State::parse(nested(512).into_bytes()).unwrap();
    assert_eq!(state.attributes(0).get("a").items().len(), 1);
    assert!(State::parse(nested(513).into_bytes()).unwrap_err().what.contains("deeper"));
}

#[test]
fn a_misspelled_key_is_refused_and_does_not_read_as_an_empty_state() {
    for (right, wrong) in [("resources", "resouces"), ("instances", "instnces"), ("attributes", "atributes")] {
        let text = state_with(r#"{"id": "a"}"#).replace(&format!("\"{right}"), &format!("\n\n\"{wrong}"));
        let problem = State::parse(text.into_bytes()).unwrap_err();
        assert!(problem.what.contains("the key at line 3 is unknown"), "{wrong}: {}", problem.what);
    }
    let with_later_keys = state_with(r#"{"id": "a"}, "later": {}"#).replace(r#""mode""#, r#""later": [], "mode""#);
    assert_eq!(State::parse(with_later_keys.into_bytes()).unwrap().instances.len(), 1);
}

#[test]
fn escapes_are_read_as_terraform_reads_them() {
    let text = r#""\b\f\n\r\t\/\"\\ \u00e9\uD83D\ude00 \ud83d|dead\ude00\ud83d\u0041""#;
    assert_eq!(Node::of(text).as_str(), Some("\x08\x0c\n\r\t/\"\\ é😀 \u{fffd}|dead\u{fffd}\u{fffd}A"));
}
