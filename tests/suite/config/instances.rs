use tfmend::config::Declared::{No, Unknown, Yes};
use tfmend::state::Address;

use super::*;

/// The known instances, the unknown resources and the unread modules of the type `t`.
pub fn listed(config: &Config) -> [Vec<String>; 3] {
    let found = config.instances_of(&|type_name| type_name == "t");
    let spelled = |addresses: &[Address]| addresses.iter().map(ToString::to_string).collect();
    let modules = found.unread_modules.iter().map(|path| path.iter().map(|step| &*step.name).collect::<Vec<_>>());
    [spelled(&found.known), spelled(&found.unknown), modules.map(|names| names.join(".")).collect()]
}

#[test]
fn instances_are_listed_with_their_keys() {
    let main = r#"
        resource "t" "counted" { count = 2 }
        resource "t" "each" { for_each = toset(["b", "a"]) }
        resource "t" "follows" { for_each = t.each }
        resource "t" "off" { count = 0 }
        resource "t" "computed" { for_each = data.t.d.names }
        resource "t" "huge" { count = 1000000000 }
        resource "other" "r" {}
        data "t" "d" {}
        module "known" {
          source   = "./m"
          for_each = { x = 1 }
        }
        module "open" {
          source = "./m"
          count  = data.t.d.size
        }
        module "remote" { source = "acme/kv/azurerm" }
    "#;
    let config = reading(&[("main.tf", main), ("m/main.tf", "resource \"t\" \"r\" {}")]).config.unwrap();
    let [known, unknown, unread] = listed(&config);
    assert_eq!(
        known.join(" "),
        r#"t.counted[0] t.counted[1] t.each["a"] t.each["b"] t.follows["a"] t.follows["b"] module.known["x"].t.r"#
    );
    assert_eq!(unknown, ["t.computed", "t.huge", "module.open.t.r"]);
    assert_eq!(unread, ["remote"]);
}

#[test]
fn a_large_map_is_not_copied_for_each_module_instance() {
    let entries: Vec<_> = (0..5000).map(|n| format!(r#""k{n}": {{"size": 1}}"#)).collect();
    let main = "variable \"all\" { type = map(object({ size = number })) }\n\
                module \"m\" {\n source = \"./m\"\n for_each = var.all\n size = var.all[each.key].size\n}";
    let inner = "variable \"size\" {}\nresource \"t\" \"r\" { count = var.size }";
    let values = format!(r#"{{"all": {{{}}}}}"#, entries.join(","));
    let config = read(&[("main.tf", main), ("m/main.tf", inner), ("terraform.tfvars.json", &values)]);
    assert_eq!(listed(&config)[0].len(), 5000);
}

#[test]
fn other_instances_attributes_come_from_the_caller() {
    let main = r#"
        resource "vault" "main" { path = "typed" }
        resource "secret" "all" { for_each = toset(["a"]) }
        data "vault" "shared" { count = 1 }
        locals { id = vault.main.id }
        module "m" {
          source = "./m"
          id     = local.id
          vault  = vault.main
        }
        resource "t" "r" {
          for_each = secret.all
          indexed  = secret.all[each.key].id
          member   = each.value.id
          output   = "${module.m.id}/x"
          whole    = module.m.whole
          read     = data.vault.shared[0].id
          typed    = vault.main.path
          open     = "${vault.main.id}/${vault.main.uri}"
        }
    "#;
    let inner = "variable \"id\" {}\nvariable \"vault\" {}\noutput \"id\" { value = var.id }\n\
                 output \"whole\" { value = var.vault.id }";
    let config = read(&[("main.tf", main), ("m/main.tf", inner)]);
    let resolve = |address: &Address, attribute: &str| {
        (attribute == "id" && config.declares(address) == Yes).then(|| format!("<{address}>"))
    };
    let block = block(&config, "t.r[\"a\"]");
    for (argument, expected) in [
        ("indexed", "<secret.all[\"a\"]>"),
        ("member", "<secret.all[\"a\"]>"),
        ("output", "<vault.main>/x"),
        ("whole", "<vault.main>"),
        ("read", "<data.vault.shared[0]>"),
    ] {
        // Neither way of asking may leave its answer to the other.
        assert_eq!(block.value_of(argument), None);
        assert_eq!(block.text_of(argument, &resolve).unwrap(), expected);
        assert_eq!(block.text_of(argument, &|_, _| None), None);
    }
    assert_eq!(block.text_of("typed", &resolve).unwrap(), "typed");
    assert_eq!(block.text_of("open", &resolve), None);
}

#[test]
fn import_blocks_are_noticed() {
    let main = "import {\n to = t.a[\"x\"] # once\n id = 1\n}\nimport {\n for_each = var.all\n to = t.b[each.key]\n}";
    let config = read(&[("main.tf", main)]);
    let imports = ["t.a[\"x\"]", "t.a[\"y\"]", "t.b[\"x\"]"].map(|address| config.imports(&address.parse().unwrap()));
    assert_eq!(imports, [Yes, No, Unknown]);
}
