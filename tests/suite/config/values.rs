use super::*;

const MAIN: &str = r#"variable "vault" { default = "kv-default" }
locals {
  vault = var.vault # kv-comment
  script = <<-EOT
    first ${var.vault}
    see KV-Heredoc and kv-heredoc
  EOT
}
resource "group" "main" { name = "rg-app" }
resource "t" "r" {
  count = 2
  vault = local.vault
  name  = "${local.vault}-${count.index}"
  group = group.main.name
  id    = group.main.id
  none  = null
  setting {
    script = local.script
  }
}
module "app" {
  source = "./app"
  vault  = "kv-argument"
}
/* kv-comment */
"#;
const APP: &str = "variable \"vault\" { default = \"kv-unused\" }\nresource \"t\" \"r\" { vault = \"${var.vault}\" }\n";

#[test]
fn values_are_traced_to_their_lines_with_either_line_ending() {
    for ending in ["\n", "\r\n"] {
        let main = MAIN.replace('\n', ending);
        let config = read(&[("main.tf", &main), ("app/main.tf", APP), ("terraform.tfvars", "\nvault = \"kv-vars\"")]);
        let value = |argument| value_of(&config, "t.r[1]", argument);
        assert_eq!(value("vault").unwrap(), "kv-vars at terraform.tfvars:2");
        assert_eq!(value("name").unwrap(), "kv-vars-1 at main.tf:13");
        assert_eq!(value("group").unwrap(), "rg-app at main.tf:9");
        assert_eq!([value("id"), value("none"), value("absent")], [None, None, None]);
        assert_eq!(value_of(&config, "module.app.t.r", "vault").unwrap(), "kv-argument at main.tf:23");

        let resource = block(&config, "t.r[1]");
        assert_eq!(resource.location().to_string(), "main.tf:10");
        assert_eq!(["id", "setting", "none", "absent"].map(|name| resource.sets(name)), [true, true, false, false]);

        let line = |address, needle| block(&config, address).hard_codes(needle).map(|at| at.to_string());
        assert_eq!(line("t.r[0]", "KV-VARS").unwrap(), "terraform.tfvars:2");
        assert_eq!(line("t.r[0]", "kv-heredoc").unwrap(), "main.tf:6");
        assert_eq!(line("module.app.t.r", "kv-argument").unwrap(), "main.tf:23");
        for unreached in ["rg-app", "kv-default", "kv-comment", "kv-argument"] {
            assert_eq!(line("t.r[0]", unreached), None, "{unreached}");
        }
        let lines = ["main.tf:1", "main.tf:6", "main.tf:23", "app/main.tf:1", "terraform.tfvars:2"];
        assert_eq!(typed_in(&config, "kv-"), lines);
        assert_eq!(format!("{config:?} {resource:?}"), "Config { files: 3, .. } Block(main.tf:10)");
    }
}

#[test]
fn a_literal_is_found_on_its_own_line_and_through_escapes() {
    let main = "locals {\n  a = {\n    \"kv-key\" = 1\n    b = true ? \"x\" : f(\n\"kv-\\u0061rg\")\n  }\n}";
    let config = read(&[("main.tf", main), ("a.tfvars.json", "{\"id\": [\n\"https:\\/\\/kv-json\"]}")]);
    assert_eq!(typed_in(&config, "kv-key"), ["main.tf:3"]);
    assert_eq!(typed_in(&config, "kv-arg"), ["main.tf:5"]);
    assert_eq!(typed_in(&config, "https://kv-json"), ["a.tfvars.json:2"]);
    assert_eq!(typed_in(&config, ""), [""; 0]);
}

#[test]
fn a_reference_to_another_instance_uses_that_instances_key() {
    let main = r#"
resource "group" "g" {
  for_each = { a = { name = "rg-a" }, b = { name = "rg-b" } }
  name     = each.value.name
  region   = "west"
  lifecycle { ignore_changes = [region] }
}
resource "t" "r" {
  for_each = toset(["b"])
  group    = group.g[each.key].name
  region   = group.g[each.key].region
}"#;
    let config = read(&[("main.tf", main)]);
    assert_eq!(value_of(&config, "t.r[\"b\"]", "group").unwrap(), "rg-b at main.tf:4");
    assert_eq!(value_of(&config, "t.r[\"b\"]", "region"), None);
}

#[test]
fn functions_give_terraforms_answers() {
    for (expression, expected) in [
        (r#"join(",", [for k, v in { b = 1, a = 2 } : "${k}${v}"])"#, "a2,b1"),
        (r#"join(",", tolist(toset(["b", "a", "b"])))"#, "a,b"),
        (r#"join(",", distinct(compact(flatten([["b", ""], ["a", ["b"]]]))))"#, "b,a"),
        (r#"join(",", sort(split("-", "b-a")))"#, "a,b"),
        (r#"join(",", setsubtract(setunion(["a"], ["c", "b"]), ["b"]))"#, "a,c"),
        (r#"join(",", [{ n = 1 }, { n = 2 }][*].n)"#, "1,2"),
        (r#"join(",", range(1, max(2, min(4, 9))))"#, "1,2,3"),
        (r#"merge([{ a = 1 }, null, { a = 2 }]...).a"#, "2"),
        (r#"lookup(zipmap(["a"], [1]), "b", element(["x", "y"], 3))"#, "y"),
        (r#"coalesce("", null, one(["z"]))"#, "z"),
        (r#"format("%s-%d", upper(trimspace(" a ")), length("abc"))"#, "A-3"),
        (r#"replace(trimsuffix(trimprefix(lower("KV_A_B.x"), "kv_"), ".x"), "_", "-")"#, "a-b"),
        (r#"contains(["a"], "a") && !can({ a = 1 }.b) && startswith("ab", "a") && endswith("ab", "b")"#, "true"),
        (r#"tonumber("7") % 4 * 2 + -1"#, "5"),
        (r#""%{for x in [1, 2]}${x},%{endfor}$${y}""#, "1,2,${y}"),
        (r#""\"${lower("A\\")}\n""#, "\"a\\\n"),
        ("<<-EOT\n    a\n      ${1}\n    EOT", "a\n  1\n"),
    ] {
        assert_eq!(evaluate("", expression).as_deref(), Some(expected), "{expression}");
    }
    for unknown in [
        r#"replace("a", "/a/", "b")"#,
        r#"format("%03d", 1)"#,
        r#"provider::x::lower("A")"#,
        "uuid()",
        r#""%{if true}\n%{endif}""#,
        "[]",
    ] {
        assert_eq!(evaluate("", unknown), None, "{unknown}");
    }
}

#[test]
fn a_module_output_is_followed_to_where_it_is_typed() {
    let root = r#"
module "m" {
  source   = "./m"
  for_each = toset(["eu"])
  region   = each.key
}
resource "t" "r" {
  name   = module.m["eu"].group
  absent = module.m["us"].group
  again  = module.m["eu"].endless
}"#;
    let module = r#"variable "region" {}
output "group" { value = "rg-${var.region}" }
module "self" { source = "../m" }
output "endless" { value = module.self.endless }"#;
    let config = read(&[("main.tf", root), ("m/main.tf", module)]);
    assert_eq!(value_of(&config, "t.r", "name").as_deref(), Some("rg-eu at m/main.tf:2"));
    assert_eq!([value_of(&config, "t.r", "absent"), value_of(&config, "t.r", "again")], [None, None]);
    assert_eq!(block(&config, "t.r").hard_codes("rg-").map(|at| at.line), Some(2));
}

#[test]
fn variable_files_are_found_in_folders_that_are_no_module() {
    let root = ("main.tf", "variable \"v\" { default = \"a\" }\nresource \"t\" \"r\" { x = var.v }\n");
    let typed = |files: &[(&str, &str)]| {
        let config = read(&[&[root], files].concat());
        (block(&config, "t.r").hard_codes("needle").is_some(), value_of(&config, "t.r", "x").is_some())
    };
    assert_eq!(typed(&[("envs/prod.tfvars", "v = \"needle\"")]), (true, false));
    assert_eq!(typed(&[("envs/prod/terraform.tfvars", "v = \"needle\"")]), (true, false));
    assert_eq!(typed(&[("example/terraform.tfvars", "v = \"needle\""), ("example/main.tf", "")]), (false, true));
}
