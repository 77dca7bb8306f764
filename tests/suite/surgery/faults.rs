use super::*;

fn role(address: &str, id: &str) -> Item {
    item(address, json!({"id": id}))
}

#[test]
fn a_deposed_twin_of_the_current_object_is_forgotten_alone() {
    let deposed = |id| role("thing.a", id).with("deposed", "00000001");
    let desk = stack(&[role("thing.a", "x"), deposed("x")], "");
    assert_eq!(desk.findings(""), ["thing.a malformed forget"]);
    fix(&desk, "").exits(0);
    assert_has(&desk, &[role("thing.a", "x")]);
    stack(&[role("thing.a", "x"), deposed("y")], "").on_state("scan", "").exits(0).says("a deposed object at thing.a");
}

#[test]
fn each_other_fault_gets_its_address_and_its_cure() {
    let notes = |desk: Desk| desk.run("scan --format json").json()["notes"].to_string();
    let declared = block("thing.a", "");
    let twins = |second| [role("thing.a", "auth/role/x"), second];
    assert!(notes(stack(&twins(role("thing.b", "auth/role/x")), &declared)).contains("--forget thing.b"));
    let elsewhere = role("thing.b", "auth/role/x").set("namespace", "other");
    assert!(!notes(stack(&twins(elsewhere), &declared)).contains("one object"));
    assert!(notes(stack(&[role("thing.a", "")], &declared)).contains("thing.a:id=ID"));

    let through = |provider: &str, configuration: &str| {
        let mut state: Value = state_text(7, &[role("thing.b", "x")]).parse().unwrap();
        state["resources"][0]["provider"] = provider.into();
        let desk = stack(&[], configuration);
        desk.put(STATE, state.to_string());
        notes(desk)
    };
    let second = r#"provider["example.org/a/thing"].second"#;
    assert!(through(second, &declared).contains("because thing.b needs"));
    assert!(!through(second, "provider \"thing\" {\n  alias = \"second\"\n}\n").contains("needs"));
    assert!(!through(second, &block("thing.b", "")).contains("needs"));
    assert!(through(r#"provider["example.org/-/thing"]"#, &declared).contains("-/thing=hashicorp/thing"));
}
