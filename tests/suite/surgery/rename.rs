use super::*;

const PROD: &str = "terraform.tfstate.d/prod/terraform.tfstate";

fn team(module: &str, name: &str) -> Vec<Item> {
    let generator_address = format!("{module}.random_password.db");
    let dependency = generator_address.parse::<tfmend::state::Address>().unwrap().in_configuration();
    vec![generator().at(&generator_address), named(&format!("{module}.thing.app"), name).after(&dependency)]
}

fn with_module(items: &[Item], root: &str, thing: &str) -> Desk {
    let desk = stack(items, root);
    let inside = ["variable \"name\" {}\n".to_owned(), block(GENERATOR, ""), block(thing, "name = var.name")];
    desk.put("team/main.tf", inside.concat());
    desk
}

fn call(name: &str, keys: &str) -> String {
    format!("module \"{name}\" {{\n  source = \"./team\"\n  for_each = toset({keys})\n  name = each.key\n}}\n")
}

fn teams(module: &str) -> Vec<Item> {
    ["a", "b"].iter().flat_map(|key| team(&format!("module.{module}[\"{key}\"]"), key)).collect()
}

fn moved(from: &str, to: &str) -> String {
    format!("moved {{\n  from = {from}\n  to   = {to}\n}}\n")
}

#[test]
fn a_renamed_module_takes_one_block_or_one_write_with_its_dependencies() {
    let renamed = || with_module(&teams("team"), &call("squad", r#"["a", "b"]"#), "thing.app");
    let desk = renamed();
    desk.run("scan").exits(2).says("only a new address for 4 instances").says("tfmend fix --edit --write");
    desk.run(&format!("fix --edit {WRITE}")).exits(0);
    assert_eq!(desk.read("moved.tf"), moved("module.team", "module.squad"));
    assert_has(&desk, &teams("team"));
    desk.run("scan").exits(0);

    let desk = renamed();
    desk.run(&format!("fix {WRITE}")).exits(0).says("rename 4 instances");
    assert_has(&desk, &teams("squad"));
    desk.run("undo --yes").exits(0);
    assert_has(&desk, &teams("team"));
}

#[test]
fn a_resource_that_is_renamed_inside_a_module_gets_its_block_there() {
    let desk = with_module(&teams("team"), &call("team", r#"["a", "b"]"#), "thing.service");
    desk.put("team/moved.tf", moved("thing.first", "thing.app"));
    desk.run(&format!("fix --edit {WRITE}")).exits(0);
    let both = [moved("thing.first", "thing.app"), moved("thing.app", "thing.service")];
    assert_eq!(desk.read("team/moved.tf"), both.join("\n"));
    desk.run("scan").exits(0);
}

#[test]
fn a_generator_follows_its_named_neighbour_to_another_key() {
    let counted = [team("module.team[0]", "b"), team("module.team[1]", "a")].concat();
    let desk = with_module(&counted, &call("team", r#"["a", "b"]"#), "thing.app");
    desk.run(&format!("fix --edit {WRITE}")).exits(0);
    let blocks = [moved("module.team[0]", r#"module.team["b"]"#), moved("module.team[1]", r#"module.team["a"]"#)];
    assert_eq!(desk.read("moved.tf"), blocks.join("\n"));
}

#[test]
fn another_object_is_no_rename_and_neither_is_its_generator() {
    let other = "module \"new\" {\n  source = \"./team\"\n  name = \"other\"\n}\n";
    with_module(&team("module.old", "a"), other, "thing.app").run("scan").exits(0);
    with_module(&teams("team"), &call("team", r#"["a", "c"]"#), "thing.app").run("scan").exits(0);
    let (long, same) = ([generator().set("length", 24)], block("random_password.db_main", "length = 24"));
    stack(&long, &same).run("scan").exits(2);
    stack(&long, &block("random_password.admin", "length = 24")).run("scan").exits(0);
    stack(&long, &format!("{same}removed {{\n  from = random_password.db\n}}\n")).run("scan").exits(0);
    stack(&long, &(same + &moved("random_password.db_main", GENERATOR))).run("scan").exits(0);
    let two = [block("random_password.x", ""), block("random_password.y", "")].concat();
    stack(&[generator()], &two).run("scan").exits(0);
}

#[test]
fn a_plan_shows_a_rename_unless_an_argument_differs() {
    let planned = |length: u64| {
        let sketch = plan().deletes(GENERATOR).creates("random_password.db_main", json!({"length": length}));
        scene([generator().set("length", 24)]).planned(sketch)
    };
    check(&[("same", planned(24), "password.db renamed rename"), ("longer", planned(32), "")]);
}

#[test]
fn one_instance_moves_by_hand_with_its_deposed_object_and_both_names_stay_dependencies() {
    let twin = |address| named(address, "earlier").with("deposed", "00000001");
    let user = |names: &[&str]| named("thing.user", "user").with("dependencies", names);
    let desk = stack(&[named("thing.a[0]", "x"), twin("thing.a[0]"), named("thing.a[1]", "y"), user(&["thing.a"])], "");
    fix(&desk, "--rename thing.a[0]=module.m.thing.b").exits(0);
    let moved = [named("module.m.thing.b", "x"), twin("module.m.thing.b"), named("thing.a[1]", "y")];
    assert_has(&desk, &[&moved[..], &[user(&["module.m.thing.b", "thing.a"])]].concat());
}

#[test]
fn two_instances_can_change_places() {
    let desk = stack(&[named("thing.a[0]", "x"), named("thing.a[1]", "y")], "");
    fix(&desk, "--rename thing.a[0]=thing.a[1] --rename thing.a[1]=thing.a[0]").exits(0);
    assert_has(&desk, &[named("thing.a[0]", "y"), named("thing.a[1]", "x")]);
}

#[test]
fn a_rename_by_hand_with_edit_is_a_block_and_nothing_else() {
    let desk = stack(&[named("thing.a", "x")], &block("thing.b", "name = \"y\""));
    desk.run(&format!("fix --rename thing.a=thing.b --edit {WRITE}")).exits(0);
    assert_eq!(desk.read("moved.tf"), moved("thing.a", "thing.b"));
    assert_has(&desk, &[named("thing.a", "x")]);
    let declared = stack(&[named("thing.a", "x")], &block("thing.a", ""));
    declared.run(&format!("fix --rename thing.a=thing.b --edit {WRITE}")).refuses("still declares thing.a");
}

#[test]
fn a_rename_that_cannot_be_made_says_why() {
    let desk = stack(&[named("thing.a", "x"), named("thing.b", "y"), named("thing.c[0]", "z")], "");
    for (flags, why) in [
        ("thing.a=thing.b", "that address is taken"),
        ("thing.a=other.a", "the types differ"),
        ("thing.a=data.thing.a", "the types differ"),
        ("thing.x=thing.y", "the state has nothing there"),
        ("thing.a=module.m", "only one of them is a module"),
        ("thing.c=thing.d[1]", "give the key of one"),
        ("thing.a", "is not OLD=NEW"),
        ("thing.a=thing.x --rename thing.b=thing.x", "that address is taken"),
        ("thing.a=thing.x --forget thing.a", "another change there"),
    ] {
        assert_refused(&desk, &format!("--rename {flags}"), why);
    }
}

#[test]
fn workspaces_that_need_different_blocks_are_renamed_in_their_states() {
    let counted = |names: [&str; 2]| [named("thing.a[0]", names[0]), named("thing.a[1]", names[1])];
    let with_prod = |names| {
        let desk = stack(&counted(["x", "y"]), &block("thing.a", "for_each = toset([\"x\", \"y\"])\nname = each.key"));
        desk.put(PROD, state_text(7, &counted(names)).replace(LINEAGE, "other"));
        desk.run(&format!("fix --all-workspaces --edit {WRITE}")).exits(0);
        desk.run("scan --all-workspaces").exits(0);
        desk
    };
    assert!(with_prod(["x", "y"]).path("moved.tf").exists());
    let desk = with_prod(["y", "x"]);
    assert!(!desk.path("moved.tf").exists());
    assert_has(&desk, &[named(r#"thing.a["x"]"#, "x"), named(r#"thing.a["y"]"#, "y")]);
    assert_eq!(resources(&desk.read(PROD)), resources(&desk.read(STATE)));
}

#[test]
fn a_plan_that_misses_a_rename_is_not_called_safe() {
    let guard = |name: &str, format: &str| {
        let (desk, sketch) = (Desk::empty(), plan().deletes("thing.a").creates("thing.b", json!({"name": name})));
        desk.put("plan.json", sketch.text(&[named("thing.a", "x")]));
        desk.run(&format!("guard --plan plan.json --format {format}")).exits(0)
    };
    for format in ["text", "markdown"] {
        guard("y", format).says("safe to apply");
        assert!(!guard("x", format).says("do not apply yet").out.contains("safe to apply"));
    }
}
