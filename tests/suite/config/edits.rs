use tfmend::config::TextEdits;

use super::*;

/// The edit, once it is shown to work and to keep `tags` as it was.
#[track_caller]
fn checked_edit(files: &[(&str, &str)]) -> (String, bool, String) {
    let before = read(files);
    assert!(!block(&before, "t.r").ignores("value"));
    let edit = block(&before, "t.r").edits_to_ignore(&["value"]).remove(0);
    let name = edit.at.file.to_str().unwrap();
    let (edited, mut files): (Vec<_>, Vec<_>) = files.iter().copied().partition(|(file, _)| *file == name);
    let text = edited.first().map(|(_, text)| *text);
    let mut edits = TextEdits::new(text.map(str::to_owned));
    assert!(edits.admits(&edit));
    edits.accept(&edit);
    let joined = edits.after();
    files.push((name, &joined));
    let after = read(&files);
    let (before, after) = (block(&before, "t.r"), block(&after, "t.r"));
    assert!(after.ignores("value"), "{joined}");
    assert_eq!((after.ignores("tags"), after.sets("value")), (before.ignores("tags"), before.sets("value")));
    assert_eq!(after.edits_to_ignore(&["value"]), []);
    (edit.at.to_string(), edit.insert, edit.text.unwrap())
}

fn resource(lifecycle: &str) -> String {
    format!("resource \"t\" \"r\" {{\n  value = \"hunter2\"\n{lifecycle}}}\n")
}

fn overriding(list: &str) -> String {
    format!("resource \"t\" \"r\" {{\n  lifecycle {{\n    ignore_changes = {list}\n  }}\n}}")
}

#[test]
fn a_block_is_edited_in_place() {
    for (lifecycle, line, insert, text) in [
        ("", 2, true, "  lifecycle {\n    ignore_changes = [value]\n  }"),
        ("  lifecycle {\n    prevent_destroy = true\n  }\n", 4, true, "    ignore_changes  = [value]"),
        ("  lifecycle {\n    enabled = true\n  }\n", 4, true, "\n    ignore_changes = [value]"),
        (
            "  lifecycle { prevent_destroy = true }\n",
            3,
            false,
            "lifecycle {\n    prevent_destroy = true\n    ignore_changes  = [value]\n  }",
        ),
        ("  lifecycle {\n    ignore_changes = []\n  }\n", 4, false, "[value]"),
        ("lifecycle {\nignore_changes = [\"tags\", a[0],] # hunter2\n}\n", 4, false, "[\"tags\", a[0], value,]"),
        ("  lifecycle {\n    ignore_changes = [ # why\n      tags\n    ]\n  }\n", 4, true, "      value,"),
        ("  lifecycle { ignore_changes = [tags] }\n", 3, false, "[tags, value]"),
        ("  lifecycle {\n    ignore_changes = [tags, # hunter2\n a]\n  }\n", 4, false, "ignore_changes = [value, "),
        ("  lifecycle {\n    ignore_changes = [tags] /* a\n b */\n  }\n", 4, false, "[tags, value]"),
    ] {
        for ending in ["\n", "\r\n"] {
            let edit = checked_edit(&[("main.tf", &resource(lifecycle).replace('\n', ending))]);
            assert_eq!(edit, (format!("main.tf:{line}"), insert, text.into()));
        }
    }
}

#[test]
fn json_is_edited_in_place() {
    for (body, insert, text) in [
        (r#"{"value": "hunter2", "lifecycle": {"ignore_changes": ["tags"]}}"#, false, r#"["value","#),
        (r#"{"value": "hunter2", "lifecycle": {"ignore_changes": []}}"#, false, r#"["value""#),
        (r#"{"value": "x", "lifecycle": {"enabled": true}}"#, false, r#""ignore_changes": ["value"], "enabled""#),
        ("{\n  \"value\": \"hunter2\"\n}", true, r#"  "lifecycle": { "ignore_changes": ["value"] },"#),
    ] {
        let file = format!(r#"{{"resource": {{"t": {{"r": {body}}}}}}}"#);
        assert_eq!(checked_edit(&[("main.tf.json", &file)]), ("main.tf.json:1".into(), insert, text.into()));
    }
}

#[test]
fn an_override_file_is_proposed_where_no_line_is_safe_to_edit() {
    let one_line = ("main.tf", "resource \"t\" \"r\" { value = \"hunter2\" }");
    assert_eq!(checked_edit(&[one_line]), ("t_r_override.tf".into(), true, overriding("[value]")));
    assert_eq!(checked_edit(&[one_line, ("z_override.tf", "")]).0, "z_override_t_r_override.tf");
}

#[test]
fn the_list_that_wins_is_the_one_edited() {
    let files = [("main.tf", &*overriding("[value]")), ("a_override.tf", &*overriding("[tags]"))];
    assert_eq!(checked_edit(&files), ("a_override.tf:3".into(), false, "[tags, value]".into()));
}

#[test]
fn lifecycles_merge_as_in_terraform() {
    for (base, other, expected) in [
        ("[value]", resource("  lifecycle { prevent_destroy = true }\n"), true),
        ("[value]", overriding("[]"), true),
        ("all", overriding("[tags]"), true),
        ("[tags]", overriding("all"), true),
        ("[value[0], value_wo]", resource(""), false),
    ] {
        let config = read(&[("x.tf", &overriding(base)), ("override.tf", &other)]);
        assert_eq!(block(&config, "t.r").ignores("value"), expected, "{base} {other}");
    }
}

#[test]
fn an_ignored_key_covers_only_itself() {
    let main = "resource \"t\" \"r\" {\nlifecycle { ignore_changes = [tags[\"Db\"], tags[\"a.b\"]] }\n}";
    let config = read(&[("main.tf", main)]);
    let covers = |path| block(&config, "t.r").ignoring(path).is_some();
    let paths = ["tags.Db", "tags[\"a.b\"]", "tags[\"Db.Password\"]", "tags.a.b"];
    assert_eq!(paths.map(covers), [true, true, false, false]);
}

#[test]
fn only_a_blocks_labels_are_shown() {
    let rows = [
        (r#"variable "password" { default = "hunter2" }"#, r#"variable "password" { default = "••••" }"#),
        (r#"resource "a" b { c { d = "hunter2" } }"#, r#"resource "a" b { c { d = "••••" } }"#),
        (r#"/* hunter2 */ dynamic "rule" {}"#, r#"/*•••• */ dynamic "rule" {}"#),
        (r#"a = "!@#%^&*()-+""#, r#"a = "••••""#),
        (r#"a = "${b}/${c}" # !@#%^&*"#, r#"a = "${b}/${c}" #••••"#),
        ("a = {\n  b = 1\n  c \"hunter2\" {\n}\n}", "a = {\n  b = ••••\n  c \"••••\" {\n}\n}"),
        ("a = [for b in c :\n  b if \"hunter2\" == b]", "a = [for b in c :\n  b if \"••••\" == b]"),
        ("password \"hunter2\"\n", "password \"••••\"\n"),
    ];
    for (text, shown) in rows {
        assert_eq!(tfmend::config::masked(text, &[]), shown);
    }
}
