use super::*;

fn moved(from: &str, to: &str) -> String {
    format!("moved {{\n  from = {from}\n  to   = {to}\n}}\n")
}

#[test]
fn an_address_follows_every_kind_of_move() {
    let root = [
        "module \"m\" { source = \"./m\" }\n".to_owned(),
        moved("t.a", "t.b"),
        moved("t.b", "t.c"),
        moved("t.one", r#"t.one["eu"]"#),
        moved("t.many[1]", "module.m.t.single"),
        moved("module.old", "module.m"),
        moved("module.counted[0]", "module.m"),
        moved("t.x", "t.y"),
        moved("t.y", "t.x"),
    ];
    let inner = r#"{"moved": [{"from": "t.inner", "to": "t.renamed"}]}"#;
    let config = read(&[("main.tf", &root.concat()), ("m/main.tf.json", inner)]);
    let after = |address: &str| config.after_moves(&address.parse().unwrap()).to_string();
    for (before, expected) in [
        ("t.a[3]", "t.c[3]"),
        ("t.one", r#"t.one["eu"]"#),
        (r#"t.one["us"]"#, r#"t.one["us"]"#),
        ("t.many[1]", "module.m.t.single"),
        ("t.many[0]", "t.many[0]"),
        (r#"module.old["k"].t.inner"#, r#"module.m["k"].t.renamed"#),
        ("module.counted[0].module.deep.t.r", "module.m.module.deep.t.r"),
        ("module.counted[1].t.r", "module.counted[1].t.r"),
        ("t.inner", "t.inner"),
    ] {
        assert_eq!(after(before), expected);
    }
    assert!(["t.x", "t.y"].contains(&&*after("t.x")));
}

#[test]
fn what_is_moved_is_still_declared() {
    let config = read(&[("main.tf", &(moved("t.old", "t.new") + "resource \"t\" \"new\" {}\n"))]);
    assert_eq!([declares(&config, "t.old"), declares(&config, "t.other")], [Declared::Yes, Declared::No]);
}

#[test]
fn adding_or_removing_count_moves_the_one_instance() {
    let blocks = [("counted", "count = 2"), ("single", ""), ("keyed", "for_each = {}"), ("told", "count = 2")];
    let blocks = blocks.map(|(name, body)| format!("resource \"t\" \"{name}\" {{ {body} }}\n")).concat();
    let config = read(&[("main.tf", &(blocks + &moved("t.old", "t.told[1]")))]);
    let before = ["t.counted", "t.single[0]", "t.single[1]", "t.keyed", "t.keyed[0]", "t.told"];
    let after = before.map(|address| config.after_moves(&address.parse().unwrap()).to_string());
    assert_eq!(after, ["t.counted[0]", "t.single", "t.single[1]", "t.keyed", "t.keyed[0]", "t.told"]);
}
