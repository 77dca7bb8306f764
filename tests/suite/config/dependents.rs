//! What may be planned differently once a block's instances have changed.

use super::*;

const SECRET: &str = "resource \"t\" \"secret\" {}\nresource \"t\" \"other\" {}\n";

fn affected(files: &[(&str, &str)]) -> Option<Vec<String>> {
    let graph = reading(files).config?.block_graph()?;
    let mut names = Vec::from_iter(graph.affected_by(&["t.secret".to_owned()].into())?.iter().map(|it| it.to_string()));
    names.retain(|name| name != "t.secret");
    names.sort();
    Some(names)
}

fn beside_secret(text: &str) -> Option<Vec<String>> {
    affected(&[("main.tf", SECRET), ("more.tf", text)])
}

#[test]
fn a_reference_counts_in_any_place_and_spelling() {
    for body in [
        "x = t.secret.id",
        "x = t.secret[*].id",
        "x = 1-t.secret.n",
        "x = { (t.secret.id) = 1 }",
        "x = \"a-${t.secret.id}\"",
        "x = <<T\n%{ for it in t.secret }x%{ endfor }\nT",
        "x = (t. /* why */\n secret.id)",
        "x = provider::p::f(t.secret)",
        "for_each = t.secret",
        "depends_on = [t.secret]",
        "lifecycle {\n replace_triggered_by = [t.secret]\n}",
        "dynamic \"b\" {\n for_each = []\n content {\n x = t.secret.id\n}\n}",
        "x = local.second",
    ] {
        let locals = "locals {\n first = ephemeral.e.it.id\n second = local.first\n}\n";
        let ephemeral = "ephemeral \"e\" \"it\" {\n x = t.secret.id\n}\n";
        let text = format!("{locals}{ephemeral}resource \"t\" \"user\" {{\n{body}\n}}\n");
        assert_eq!(beside_secret(&text).unwrap(), ["t.user"], "{body}");
    }
    let json =
        r#"{"resource": {"t": {"user": {"x": "${f(\nt.\u0073ecret.id)}"}, "later": {"depends_on": ["t.user"]}}}}"#;
    assert_eq!(affected(&[("main.tf", SECRET), ("more.tf.json", json)]).unwrap(), ["t.later", "t.user"]);
    assert_eq!(beside_secret("resource \"t\" \"user\" {\n secret = t.other.id\n}\n").unwrap(), [""; 0]);
}

#[test]
fn it_is_followed_into_a_module_and_out_again() {
    let inner = "variable \"id\" {}\nresource \"t\" \"user\" {\n x = var.id\n}\nresource \"t\" \"plain\" {}\n";
    let through = |argument: &str| {
        let call =
            format!("module \"m\" {{\n source = \"./m\"\n {argument}\n}}\ndata \"t\" \"last\" {{\n x = module.m\n}}\n");
        affected(&[("main.tf", SECRET), ("call.tf", &call), ("m/main.tf", inner)]).unwrap()
    };
    assert_eq!(through("id = t.secret.id"), ["data.t.last", "module.m.t.user"]);
    for argument in ["count = t.secret.n", "depends_on = [t.secret]"] {
        assert_eq!(through(argument), ["data.t.last", "module.m.t.plain", "module.m.t.user"]);
    }
    assert_eq!(through("id = t.other.id"), [""; 0]);
}

#[test]
fn an_output_brings_its_other_sources_and_an_import_its_block() {
    assert_eq!(beside_secret("output \"o\" {\n value = [t.secret.id, t.other.id]\n}\n").unwrap(), ["t.other"]);
    assert_eq!(beside_secret("import {\n to = t.other[\"a\"]\n id = t.secret.id\n}\n").unwrap(), ["t.other"]);
}

#[test]
fn there_is_no_answer_where_anything_may_be_affected() {
    for text in [
        "provider \"p\" {\n token = t.secret.value\n}\n",
        "module \"m\" {\n source = \"not/installed/p\"\n}\n",
        "module \"m\" {\n source = \"./\"\n}\n",
        "resource \"t\" \"cut\" {\n x = [\n",
    ] {
        assert_eq!(beside_secret(text), None, "{text}");
    }
}
