//! What Terraform accepts and the HCL library refuses, and what is left of a file that both refuse.

use proptest::prelude::*;
use tfmend::config::Declared::{No, Unknown, Yes};

use super::*;

#[test]
fn the_last_of_a_repeated_key_counts() {
    for (object, expected) in [
        ("{ a = 1, b = 2, a = 3 }", "3"),
        ("{\n a = 1 # first\n \"a\" = 2\n a : 3,\n}", "3"),
        ("{ (\"a\") = 1, ( \"a\" ) = 2 }", "2"),
        ("{\n a = 1\n a = <<-END\n   one ${1 + 1}\n   END\n}", "one 2\n"),
        ("{ a = 1, a = { b = 1, b = \"x\\\"$${y}\" }.b }", "x\"${y}"),
    ] {
        assert_eq!(evaluate("", &format!("{object}.a")).unwrap(), expected, "{object}");
    }
    let main = "variable \"v\" {}\nresource \"t\" \"r\" { x = var.v.a }";
    let config = read(&[("main.tf", main), ("terraform.tfvars", "v = {\n a = 1\n a = 2\n}\n")]);
    assert_eq!(block(&config, "t.r").value_of("x").unwrap().0, "2");
}

#[test]
fn a_line_may_break_wherever_terraform_allows_it() {
    for (expression, expected) in [
        ("{\n for k, v in { a = \"X\" } : k => false ? v : # why\n lower(v)\n}.a", "x"),
        ("{ for k in [\"a\"] : true\n ? k\n : \"b\" => 1\n + 1 }.a", "2"),
        ("[for k in true ?\n [1]\n : [2] : k][0]", "1"),
        ("(!\n true)", "false"),
        ("\"%{~ if true &&\n true ~}yes%{ endif }\"", "yes"),
        ("<<END\nEND of it\nEND", "END of it\n"),
    ] {
        assert_eq!(evaluate("", expression).unwrap(), expected, "{expression}");
    }
}

#[test]
fn a_chain_of_conditions_may_be_long() {
    for length in [3, 100, 130, 1000] {
        let any = |last| format!("{}{last} ? 1 : 0", "local.n == 2 && true || ".repeat(length));
        assert_eq!(evaluate("locals { n = 1 }", &any("local.n == 1")).unwrap(), "1");
        assert_eq!(evaluate("locals { n = 1 }", &any("false")).unwrap(), "0");
        assert_eq!(evaluate("locals { n = 1 }", &any("t.other.id")), None);
        assert_eq!(evaluate("", &format!("{}false", "true && ".repeat(length))).unwrap(), "false");
    }
}

#[test]
fn a_number_that_is_too_large_is_unknown_by_itself() {
    assert_eq!(evaluate("", "1e400"), None);
    assert_eq!(evaluate("", "[1e400, 1.5e3, 7][2]").unwrap(), "7");
}

#[test]
fn lines_and_edits_are_right_in_a_file_that_is_read_in_pieces() {
    let main = "locals {\n  tags = { a = 1, a = \"needle\" }\n}\nresource \"t\" \"r\" {\n  x = \"needle\"\n  lifecycle {\n    \
                ignore_changes = [tags]\n  }\n}\n";
    let config = read(&[("main.tf", main)]);
    assert_eq!(typed_in(&config, "needle"), ["main.tf:2", "main.tf:5"]);
    let edit = block(&config, "t.r").edits_to_ignore(&["value"]).remove(0);
    assert_eq!((edit.at.line, edit.text.as_deref()), (7, Some("[tags, value]")));
}

/// For a block before the fault, the faulty one, one after it, and one that is nowhere.
fn answers(faulty_body: &str) -> [Declared; 4] {
    let main =
        format!("resource \"t\" \"a\" {{}}\nresource \"t\" \"b\" {{\n{faulty_body}\n}}\nresource \"t\" \"c\" {{}}");
    let Reading { config, warnings } = reading(&[("main.tf", &main)]);
    assert_eq!(warnings, ["main.tf:3 does not parse"]);
    ["t.a", "t.b[0]", "t.c", "t.d"].map(|address| declares(config.as_ref().unwrap(), address))
}

#[test]
fn only_what_a_fault_could_change_is_unknown() {
    assert_eq!(answers("count = 1 1"), [Yes, Unknown, Yes, No]);
    assert_eq!(answers("count = true || true ||"), [Yes, Unknown, Yes, No]);
    assert_eq!(answers("x = 1 1\ncount = 1"), [Yes, Yes, Yes, No]);
    assert_eq!(answers("count 1"), [Yes, Unknown, Yes, Unknown]);
    assert_eq!(answers("count = 1 ]"), [Yes, Unknown, Unknown, Unknown]);
}

#[test]
fn a_broken_override_could_change_any_block() {
    assert!(reading(&[("main.tf", "resource \"t\" \"r\" {}"), ("override.tf", "resource {")]).config.is_none());
}

#[test]
fn what_is_not_read_is_never_absent() {
    let main = "module \"kv\" { source = \"acme/kv/azurerm\" }\nmodule \"m\" { source = \"./m\" }";
    let Reading { config, warnings } = reading(&[("main.tf", main), ("m/a.tf", "}")]);
    assert_eq!(
        warnings[1],
        "module.kv is not installed, so tfmend cannot see all of the configuration. Run `terraform init`."
    );
    let config = config.unwrap();
    let addresses = ["module.kv.t.r", "module.m.t.r", "module.other.t.r", "t.r"];
    assert_eq!(addresses.map(|address| config.has_block(&address.parse().unwrap())), [Unknown, Unknown, No, No]);
    assert_eq!(addresses.map(|address| declares(&config, address)), [Unknown, Unknown, No, No]);
    assert_eq!(instances::listed(&config)[2], ["kv", "m"]);
    assert!(!config.is_complete());
    assert!(read(&[("main.tf", "")]).is_complete());
}

proptest! {
    #[test]
    fn no_text_makes_the_reader_panic(
        parts in prop::collection::vec(
            prop::sample::select(vec![
                "resource \"t\" \"r\" {\n", "count = ", "{", "}", "[", "]", "(", ")", "\"", "${", "%{", "$${", "\n", " ",
                "<<E\n", "\nE\n", "<<", "for ", "a", "é", "\\", "1e400", "1.", "||", "=", ",", ":", "#", "/*", "*/", "~",
            ]),
            0..40,
        )
    ) {
        if let Some(config) = reading(&[("main.tf", &parts.concat())]).config {
            instances::listed(&config);
        }
    }
}
