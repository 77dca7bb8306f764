use tfmend::config::Declared::{Unknown, Yes};

use super::*;

#[test]
fn a_broken_file_does_not_hide_the_others() {
    for (name, text, line) in [
        ("b.tf", "locals {\n  password = hunter2 hunter2\n}".into(), 2),
        ("b.tf.json", "{\n\n\"hunter2\" 1}".into(), 3),
        ("b.tf.json", "{\n\"resource\": \"hunter2\"}".into(), 2),
        ("b.tf", format!("x = {}", "[".repeat(100_000)), 1),
        ("b.tf", format!("x = {}", "\"${".repeat(100_000)), 1),
        ("b.tf", format!("x = 1{}", " + 1".repeat(100_000)), 1),
        ("b.tf.json", "[".repeat(100_000), 1),
    ] {
        let Reading { config, warnings } = reading(&[("a.tf", "resource \"t\" \"r\" {}"), (name, &text)]);
        assert_eq!(declares(&config.unwrap(), "t.r"), Yes);
        assert_eq!(warnings, [format!("{name}:{line} does not parse")]);
    }
    let Reading { config, warnings } = reading(&[("terraform.tfvars", "{")]);
    assert!(config.is_none() && warnings.is_empty());
}

#[test]
fn a_broken_child_leaves_the_rest_known() {
    let main = "module \"m\" { source = \"./m\" }\nresource \"t\" \"r\" {}\nresource \"t\" \"r\" { count = 0 }";
    let Reading { config, warnings } = reading(&[("main.tf", main), ("m/main.tf", "}")]);
    let warnings: Vec<_> = warnings.iter().map(|warning| warning.replace('\\', "/")).collect();
    assert_eq!(warnings, ["main.tf:3 repeats a block; tfmend uses the first", "m/main.tf:1 does not parse"]);
    assert_eq!(["t.r", "module.m.t.r"].map(|address| declares(config.as_ref().unwrap(), address)), [Yes, Unknown]);
}

#[test]
fn byte_order_marks_and_stray_bytes_are_read() {
    let text = "resource \"t\" \"r\" {}\n# ";
    let utf16 = format!("\u{feff}{text}").encode_utf16().flat_map(u16::to_le_bytes).collect();
    for bytes in [utf16, [b"\xef\xbb\xbf", text.as_bytes(), b"\xff"].concat()] {
        let folder = Folder(vec![(Path::new(ROOT).join("main.tf"), bytes)]);
        assert_eq!(declares(&folder.reading(&Options::default()).config.unwrap(), "t.r"), Yes);
    }
}

#[test]
fn cycles_end() {
    let main = "module \"m\" { source = \"./m/..\" }\nlocals {\n a = local.b\n b = local.a\n}\n\
                resource \"t\" \"r\" { x = local.a }";
    let config = read(&[("main.tf", main)]);
    assert_eq!(declares(&config, "module.m.module.m.t.r"), Yes);
    assert_eq!(value_of(&config, "t.r", "x"), None);
    assert_eq!(block(&config, "t.r").hard_codes("needle"), None);
}

#[test]
fn runaway_expressions_are_unknown() {
    let chain = |length: usize, link: &str| {
        let links = (1..=length).map(|n| format!("l{n} = {}\n", link.replace('@', &format!("local.l{}", n - 1))));
        evaluate(&format!("locals {{\nl0 = \"x\"\n{}}}", links.collect::<String>()), &format!("local.l{length}"))
    };
    assert_eq!(chain(40, "@").unwrap(), "x");
    assert_eq!(chain(1000, "@"), None);
    assert_eq!(chain(40, "\"${@}${@}${@}${@}\""), None);
    assert_eq!(chain(40, &format!("{}@{}", "[".repeat(50), "]".repeat(50))), None);
    let loops = format!("length({}1{})", "[for x in range(1000) : ".repeat(4), "]".repeat(4));
    for expression in ["1 / 0", "1 % 0", "18446744073709551615 + 1", "1e308 * 10", "element([], 0)", &loops] {
        assert_eq!(evaluate("", expression), None, "{expression}");
    }
}

#[test]
fn the_deepest_expressions_that_parse_fit_the_stack() {
    let nested = |calls, sums| format!("{}1{}{}", "try(".repeat(calls), " + 1".repeat(sums), ")".repeat(calls));
    assert_eq!(evaluate("", &nested(60, 127)), None);
    assert_eq!(evaluate("", &nested(0, 31)).unwrap(), "32");
    let links: String = (0..45).map(|n| format!("l{n} = local.l{}\n", n + 1)).collect();
    assert_eq!(evaluate(&format!("locals {{\n{links}l45 = {}\n}}", nested(31, 0)), "local.l0").unwrap(), "1");
}

#[test]
fn long_chains_of_resources_fit_the_stack() {
    for link in ["for_each = t.r@\n x = each.value.x", "x = t.r@.x", "x = local.map[t.r@.x]"] {
        let block =
            |n: usize| format!("resource \"t\" \"r{n}\" {{\n {}\n}}\n", link.replace('@', &(n + 1).to_string()));
        let blocks: String = (0..200).map(block).collect();
        assert_eq!(evaluate(&format!("locals {{ map = {{}} }}\n{blocks}"), "t.r0.x"), None);
        assert_eq!(instances::listed(&read(&[("main.tf", &blocks)]))[2], [""; 0]);
    }
}

#[test]
fn a_configuration_can_be_shared_between_threads() {
    let config = read(&[("main.tf", "resource \"t\" \"r\" { count = 1 }")]);
    let config = std::sync::Arc::new(config);
    assert_eq!(std::thread::spawn(move || declares(&config, "t.r[0]")).join().unwrap(), Yes);
}
