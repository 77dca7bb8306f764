//! Each row of `tests/fixtures/states/README.md`.

use std::fs;

use super::*;

#[derive(Clone, Copy, PartialEq)]
enum Treatment {
    Open,
    /// With a patched copy.
    ReadOnly,
    /// Without one; it says this.
    NoCopy(&'static str),
    Refuse(&'static str),
}
use Treatment::*;

const SAMPLES: &[(&str, Treatment)] = &[
    ("plain.tfstate", Open),
    ("odd-keys.tfstate", Open),
    ("deposed-tainted.tfstate", Open),
    ("big-numbers.tfstate", Open),
    ("attributes-flat.tfstate", Open),
    ("tofu-one-line.tfstate", Open),
    ("tofu-provider-for-each.tfstate", Open),
    ("crlf.tfstate", Open),
    ("utf8-bom.tfstate", ReadOnly),
    ("utf16le-bom.tfstate", ReadOnly),
    ("gzip.tfstate.gz", ReadOnly),
    ("terragrunt-noise.tfstate", ReadOnly),
    ("version-3.tfstate", NoCopy("state pull")),
    ("show.json", NoCopy("state pull")),
    ("tofu-encrypted.tfstate", Refuse("encrypted")),
    ("version-5.tfstate", Refuse("format 5")),
    ("backend-pointer-terraform.tfstate", Refuse("http")),
    ("backend-pointer-tofu.tfstate", Refuse("http")),
    ("empty-pull-local.tfstate", Refuse("empty")),
    ("empty-pull-http.tfstate", Refuse("empty")),
    ("plan.json", Refuse("plan")),
    ("truncated.tfstate", Refuse("ends early")),
    ("merge-conflict.tfstate", Refuse("conflict")),
];

fn sample(name: &str) -> std::io::Result<Vec<u8>> {
    fs::read(in_tests("fixtures/states").join(name))
}

/// Under a name that gives no cause away.
fn desk_with(name: &str) -> Desk {
    let desk = Desk::empty();
    desk.put(STATE, sample(name).unwrap());
    desk
}

#[test]
fn every_sample_has_a_row() {
    for file in fs::read_dir(in_tests("fixtures/states")).unwrap() {
        let name = file.unwrap().file_name().into_string().unwrap();
        let is_aside = name.starts_with('.') || name.ends_with(".addresses") || name == "README.md";
        assert!(is_aside || SAMPLES.iter().any(|(row, _)| *row == name), "{name}");
    }
}

#[test]
fn each_sample_gets_its_treatment() {
    for &(name, treatment) in SAMPLES {
        println!("{name}");
        let (desk, original) = (desk_with(name), sample(name).unwrap());
        if let Refuse(cause) = treatment {
            assert!(!desk.on_state("scan", "").refuses(cause).err.contains("sample-token"));
            continue;
        }
        assert!(!desk.on_state("scan", "").exits(0).out.contains("sample-token"));
        let listed = desk.on_state("list", "").exits(0).out;
        if let Ok(expected) = sample(&format!("{name}.addresses")) {
            assert_eq!(listed.as_bytes(), expected);
        }
        let (last, rest) =
            listed.lines().collect::<Vec<_>>().split_last().map(|(last, rest)| (*last, rest.to_vec())).unwrap();
        let forget =
            |flags: &str| desk.on_state("fix", &format!("--forget {} {flags}", shlex::try_quote(last).unwrap()));
        match treatment {
            NoCopy(advice) => drop(forget("--out copy").refuses(advice)),
            _ => {
                forget("--emit sh").exits(0).says("state rm");
                forget("--out copy").exits(0);
                assert!(desk.read("copy").starts_with('{'));
                assert_eq!(desk.run("list copy").out.lines().collect::<Vec<_>>(), rest);
            }
        }
        forget("--write --yes").exits(i32::from(treatment != Open));
        let written = fs::read(desk.path(STATE)).unwrap();
        assert_eq!(written, if treatment == Open { desk.read("copy").into() } else { original });
    }
}

#[test]
fn a_write_and_its_undo_keep_the_layout_and_every_digit() {
    for (name, _) in SAMPLES.iter().filter(|(_, treatment)| *treatment == Open) {
        let desk = desk_with(name);
        let (before, listed) = (desk.read(STATE), desk.on_state("list", "").out);
        let last = shlex::try_quote(listed.lines().last().unwrap()).unwrap();
        desk.on_state("fix", &format!("--forget {last} --write --yes")).exits(0);
        desk.on_state("undo", "--yes").exits(0);
        let pieces = |text: &str| {
            let mut pieces: Vec<_> = text
                .split([',', '[', ']'])
                .filter(|piece| !piece.contains("\"serial\""))
                .map(|piece| piece.trim().to_owned())
                .collect();
            pieces.sort();
            (pieces, text.trim_end().contains('\n'), text.matches('\n').count() == text.matches("\r\n").count())
        };
        assert_eq!(pieces(&desk.read(STATE)), pieces(&before), "{name}");
    }
}

#[test]
fn samples_say_what_is_particular_to_them() {
    desk_with("terragrunt-noise.tfstate").on_state("scan", "").says("skipped");
    let desk = desk_with("tofu-provider-for-each.tfstate");
    let listed = desk.on_state("list", "").out;
    desk.on_state("fix", &format!("--forget '{}' --emit hcl", listed.lines().next().unwrap())).says("tofu state rm");
}
