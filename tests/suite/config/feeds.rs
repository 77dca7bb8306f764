//! An edit changes just the literal that feeds the instance, in configurations that are drawn at random.

use std::path::PathBuf;

use fastrand::Rng;
use tfmend::config::{Edit, TextEdits};
use tfmend::repair::FileChange;

use super::*;

/// Every literal is drawn as the same name. This stands in the place of the one that is meant.
const MEANT: &str = "@MEANT@";

struct Drawn {
    dice: Rng,
    locals: Vec<String>,
    variables: Vec<(String, String)>,
}

impl Drawn {
    /// An expression that comes to the same as `inner`, beside others that have the same text.
    fn around(&mut self, inner: &str, is_constant: bool) -> String {
        let (name, decoy) = (format!("n{}", self.locals.len() + self.variables.len()), "\"shop\"");
        let (gap, end) = if self.dice.bool() { (" ", ",") } else { ("\n    ", "") };
        let mut entries = [format!("a = {decoy}"), format!("\"prod\" = {inner}"), format!("z = {decoy}")];
        self.dice.shuffle(&mut entries);
        let map = format!("{{{gap}{}{gap}}}", entries.join(&format!("{end}{gap}")));
        let (value, reading) = match self.dice.usize(..if is_constant { 12 } else { 11 }) {
            0 => (inner.to_owned(), format!("local.{name}")),
            1 => (map, format!("local.{name}.prod")),
            2 => (map, format!("local.{name}[var.env]")),
            3 => (map, format!("lookup(local.{name}, var.env)")),
            4 => (format!("[{decoy}, {inner}, {decoy}]"), format!("local.{name}[1]")),
            5 => (format!("merge({{ other = {decoy} }}, {map})"), format!("local.{name}[\"prod\"]")),
            6 => (format!("var.env == \"dev\" ? {decoy} : {inner}"), format!("(local.{name})")),
            7 => {
                (format!("{{ dev = {{ prod = {decoy} }}, live = {map} }}"), format!("\"${{local.{name}.live.prod}}\""))
            }
            8 => (format!("merge({{ prod = {decoy} }}, {map})"), format!("local.{name}.prod")),
            9 => (map, format!("try(local.{name}.prod, {decoy})")),
            10 => (format!("lookup({map}, var.env, {decoy})"), format!("local.{name}")),
            _ => {
                self.variables.push((name.clone(), format!("{{\"a\": {decoy}, \"prod\": {inner}}}")));
                return format!("var.{name}.prod");
            }
        };
        self.locals.push(format!("  {name} = {value}\n"));
        reading
    }
}

fn configuration(seed: u64) -> Vec<(&'static str, String)> {
    let mut drawn = Drawn { dice: Rng::with_seed(seed), locals: Vec::new(), variables: Vec::new() };
    let mut path = format!("\"{MEANT}\"");
    for depth in 0..drawn.dice.usize(..4) {
        path = drawn.around(&path, depth == 0);
    }
    let resource = match drawn.dice.bool() {
        true => format!(
            "  for_each = {{ other = {{ path = \"shop\" }}, own = {{ path = {path} }} }}\n  path = each.value.path\n"
        ),
        false => format!("  for_each = toset([\"own\"])\n  description = \"shop\" # shop\n  path = {path}\n"),
    };
    let declared: String = drawn.variables.iter().map(|(name, _)| format!("variable \"{name}\" {{}}\n")).collect();
    let locals = drawn.locals.concat();
    let main = format!(
        "variable \"env\" {{ default = \"prod\" }}\n{declared}locals {{\n{locals}}}\nresource \"t\" \"r\" {{\n{resource}}}\n"
    );
    let values = Vec::from_iter(drawn.variables.iter().map(|(name, value)| format!("\"{name}\": {value}"))).join(", ");
    let (mark, ending) = drawn.dice.choice([("", "\n"), ("\u{feff}", "\r\n")]).unwrap();
    vec![("main.tf", mark.to_owned() + &main.replace('\n', ending)), ("terraform.tfvars.json", format!("{{{values}}}"))]
}

#[test]
fn nothing_changes_but_the_value_that_was_meant_and_an_undo_restores_the_bytes() {
    for seed in 0..2000 {
        let drawn = configuration(seed);
        let before = Vec::from_iter(drawn.iter().map(|(name, text)| (*name, text.replace(MEANT, "shop"))));
        let config = read(&Vec::from_iter(before.iter().map(|(name, text)| (*name, &**text))));
        let at = block(&config, "t.r[\"own\"]").hard_codes_in("path", "shop");
        let edit = Edit::replacing(at.unwrap_or_else(|| panic!("seed {seed}: {drawn:?}")), "shop", Some("shop-2"));
        let file = drawn.iter().position(|(_, text)| text.contains(MEANT)).unwrap();
        assert_eq!(edit.at.file, Path::new(drawn[file].0), "seed {seed}");

        let mut edits = TextEdits::new(Some(before[file].1.clone()));
        edits.accept(&edit);
        let after = edits.after();
        assert_eq!(after, drawn[file].1.replace(MEANT, "shop-2"), "seed {seed}");
        let (path, before) = (PathBuf::new(), Some(before[file].1.clone()));
        let change = FileChange { path, before: before.clone(), after: Some(after.clone()), shown: Vec::new() };
        assert_eq!(change.inverse(Some(after)).unwrap().after, before, "seed {seed}");
    }
}

#[test]
fn a_text_in_an_entry_that_is_not_used_is_not_hard_coded() {
    let main = "locals {\n  pins = { old = \"shop\", new = \"next\" }\n}\nresource \"t\" \"r\" {\n  path = local.pins.new\n}\n";
    assert_eq!(block(&read(&[("main.tf", main)]), "t.r").hard_codes("shop"), None);
}

#[test]
fn comments_stay_in_line() {
    let main = "resource \"t\" \"r\" {\n  path = \"shop\" # one\n  type = \"kv\"   # two\n}\n";
    let at = block(&read(&[("main.tf", main)]), "t.r").hard_codes("shop").unwrap();
    let mut edits = TextEdits::new(Some(main.to_owned()));
    edits.accept(&Edit::replacing(at, "shop", Some("shop-2")));
    assert_eq!(edits.after(), main.replace("shop", "shop-2").replace("   # two", "     # two"));
}

#[test]
fn where_several_literals_may_be_meant_the_edit_is_the_operators() {
    for (other, has_text) in [("shop", false), ("else", true)] {
        let locals =
            format!("pins = {{ old = \"{other}\", new = \"shop\" }}\nall = {{ for k, v in local.pins : k => v }}");
        let main = format!("locals {{\n{locals}\n}}\nresource \"t\" \"r\" {{\n  path = local.all.new\n}}\n");
        let at = block(&read(&[("main.tf", &main)]), "t.r").hard_codes("shop").unwrap();
        assert_eq!(Edit::replacing(at, "shop", Some("next")).can_be_made(), has_text);
    }
}
