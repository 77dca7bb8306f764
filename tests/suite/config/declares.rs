use tfmend::config::Declared::{No, Unknown, Yes};

use super::*;

const INPUTS: &str = r#"
variable "unset" {}
variable "names" {
  type    = set(string)
  default = ["b", "a"]
}
variable "apps" {
  type    = map(object({ on = optional(bool, true), size = optional(number) }))
  default = { a = {}, b = { on = false } }
}
variable "two" {
  type    = number
  default = "2"
}
locals {
  ids = { a = other.thing.id, b = upper(var.unset) }
}
"#;

#[test]
fn count_and_for_each_are_evaluated_or_unknown() {
    for (repetition, key, expected) in [
        ("", "", Yes),
        ("", "[0]", Yes),
        ("", "[1]", No),
        ("count = 2", "[1]", Yes),
        ("count = 2", "[2]", No),
        ("count = 2", "", Yes),
        ("count = 0", "", No),
        ("count = var.unset", "[0]", Unknown),
        ("count = var.unset", "[\"0\"]", No),
        ("count = var.two == 2 ? 1 : 0", "[0]", Yes),
        ("count = var.unset == null ? 1 : 0", "[0]", Unknown),
        ("count = \"x${var.unset}\" != \"x\" ? 1 : 0", "[0]", Unknown),
        ("count = length(var.names) - 1", "[1]", No),
        ("count = length(var.unset[*])", "[0]", Unknown),
        ("count = try(var.unset.n, 0)", "[0]", Unknown),
        ("count = try(local.ids.a.n, 0)", "[0]", Unknown),
        ("count = try(local.ids.c, 0)", "[0]", No),
        ("count = terraform.workspace == \"default\" ? 1 : 0", "[0]", Yes),
        ("for_each = var.names", "[\"b\"]", Yes),
        ("for_each = var.names", "[\"c\"]", No),
        ("for_each = var.names", "[0]", No),
        ("for_each = var.two > 2 ? var.names : []", "[\"a\"]", No),
        ("for_each = toset([])", "[\"a\"]", No),
        ("for_each = { for k, v in var.names : k => v }", "[\"a\"]", Yes),
        ("for_each = local.ids", "[\"b\"]", Yes),
        ("for_each = local.ids", "[\"c\"]", No),
        ("for_each = toset(concat(keys(local.ids), [\"c\"]))", "[\"c\"]", Yes),
        ("for_each = toset(values(local.ids))", "[\"c\"]", Unknown),
        ("for_each = merge(local.ids, var.unset)", "[\"c\"]", Unknown),
        ("for_each = { (var.unset) = 1 }", "[\"c\"]", Unknown),
        ("for_each = { \"k${var.two}\" = 1 }", "[\"k2\"]", Yes),
        ("for_each = { for k, v in var.apps : k => v if try(v.on, false) }", "[\"a\"]", Yes),
        ("for_each = { for k, v in var.apps : k => v if v.on }", "[\"b\"]", No),
        ("for_each = fileset(path.module, \"*\")", "[\"a\"]", Unknown),
        ("lifecycle { enabled = var.two > 2 }", "", No),
    ] {
        let config = read(&[("in.tf", INPUTS), ("main.tf", &format!("resource \"t\" \"r\" {{\n{repetition}\n}}"))]);
        assert_eq!(declares(&config, &format!("t.r{key}")), expected, "{repetition} {key}");
    }
}

#[test]
fn each_module_instance_has_its_own_arguments() {
    let root = r#"
module "app" {
  source   = "./app"
  for_each = { one = 1, two = 2, default = null }
  copies   = each.value
}
variable "unset" {}
module "maybe" {
  source = "./app"
  count  = var.unset
}
module "absent" { source = "acme/vault/aws" }
"#;
    let app = r#"
variable "copies" {
  default  = 3
  nullable = false
}
resource "t" "r" { count = var.copies }
check "health" {
  data "t" "d" {}
}
"#;
    let config = reading(&[("main.tf", root), ("app/main.tf", app)]).config.unwrap();
    for (address, expected) in [
        (r#"module.app["two"].t.r[1]"#, Yes),
        (r#"module.app["one"].t.r[1]"#, No),
        (r#"module.app["default"].t.r[2]"#, Yes),
        (r#"module.app["three"].t.r[0]"#, No),
        (r#"module.app["one"].data.t.d"#, Yes),
        (r#"module.app["one"].t.d"#, No),
        ("module.app.t.r[0]", No),
        ("module.maybe[0].t.r[0]", Unknown),
        ("module.maybe[0].t.r[3]", No),
        ("module.absent.t.r", Unknown),
        ("module.absent[0].t.r", No),
        ("module.other.t.r", No),
    ] {
        assert_eq!(declares(&config, address), expected, "{address}");
    }
}

#[test]
fn json_declares_as_the_native_syntax_does() {
    let json = r#"{
  "//": "a comment",
  "variable": {"names": {"type": "set(string)", "default": ["a", "${b}"]}},
  "resource": {"t": {"r": {"for_each": "${var.names}", "name": "n-${each.key}"}}},
  "resource": [{"t": {"s": [{"count": 1}]}}]
}"#;
    let config = read(&[("main.tf.json", json)]);
    assert_eq!(["t.r[\"$${b}\"]", "t.r[\"b\"]", "t.s[0]"].map(|address| declares(&config, address)), [Yes, No, Yes]);
    assert_eq!(value_of(&config, "t.r[\"a\"]", "name").unwrap(), "n-a at main.tf.json:4");
    assert_eq!(typed_in(&config, "comment"), [""; 0]);
}
