//! Reading and writing large states.

use std::fs;

use crate::measure::{Bench, Entrant, race, report};

const LIST_IN_JQ: &str =
    r#".resources[] | . as $r | .instances[] | "\($r.module).\($r.type).\($r.name)[\(.index_key)]""#;

/// Runs its arguments, and prints the most kibibytes that they held.
const PEAK: &str = "import resource, subprocess, sys
subprocess.run(sys.argv[1:], stdout=subprocess.DEVNULL)
print(resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss // (1024 if sys.platform == 'darwin' else 1))";

pub fn state(bench: &Bench, instances: usize) -> String {
    let path = bench.state(instances).display().to_string();
    assert_eq!(
        Bench::findings(bench.program("tfmend", &["scan", &path, "--format", "json"]).unwrap()),
        instances / 100
    );
    path
}

pub fn scan(bench: &Bench) {
    let state = &state(bench, 10_000);
    let option = &format!("-state={state}");
    race(vec![
        bench.entrant("tfmend scan --format json, 10,000 instances", "tfmend", &["scan", state, "--format", "json"], 2),
        bench.entrant("tfmend list", "tfmend", &["list", state], 0),
        bench.entrant("terraform state list", "terraform", &["state", "list", option], 0),
        bench.entrant("tofu state list", "tofu", &["state", "list", option], 0),
        bench.entrant("jq, listing the addresses", "jq", &["-r", LIST_IN_JQ, state], 0),
    ]);
}

pub fn write(bench: &Bench) {
    let state = state(bench, 10_000);
    let listed = bench.program("tfmend", &["list", &state]).unwrap().output().unwrap().stdout;
    let address = str::from_utf8(&listed).unwrap().lines().nth(5000).unwrap();
    let fresh = || {
        fs::copy(&state, bench.file("terraform.tfstate")).unwrap();
        fs::File::open(bench.file("terraform.tfstate")).unwrap().sync_all().unwrap();
    };
    let entrants = [
        bench.entrant(
            "tfmend fix --forget ADDRESS --write --yes",
            "tfmend",
            &["fix", "--forget", address, "--write", "--yes"],
            0,
        ),
        bench.entrant("terraform state rm", "terraform", &["state", "rm", address], 0),
        bench.entrant("tofu state rm", "tofu", &["state", "rm", address], 0),
    ];
    race(entrants.map(|entrant| Entrant { before: &fresh, ..entrant }).into());
    let resource: tfmend::state::Address = address.parse().unwrap();
    let moved = &format!("module.moved.{}.renamed", resource.type_name);
    let renaming = ["fix", "--rename", &format!("{address}={moved}"), "--write", "--yes"];
    let entrants = [
        bench.entrant("tfmend fix --rename OLD=NEW --write --yes", "tfmend", &renaming, 0),
        bench.entrant("terraform state mv", "terraform", &["state", "mv", address, moved], 0),
        bench.entrant("tofu state mv", "tofu", &["state", "mv", address, moved], 0),
    ];
    race(entrants.map(|entrant| Entrant { before: &fresh, ..entrant }).into());
}

pub fn scale(bench: &Bench) {
    let (small, large) = (&state(bench, 10_000), &state(bench, 100_000));
    race(vec![
        bench.entrant("tfmend scan, 10,000 instances", "tfmend", &["scan", small], 2),
        bench.entrant("tfmend scan, 100,000 instances", "tfmend", &["scan", large], 2),
    ]);
    let size = fs::metadata(large).unwrap().len() as f64 / 1e6;
    let option = &format!("-state={large}");
    let commands = [
        ("tfmend scan", [env!("CARGO_BIN_EXE_tfmend"), "scan", large, "--format=text"]),
        ("terraform state list", ["terraform", "state", "list", option]),
    ];
    for (name, command) in commands {
        let output = bench.program("python3", &[&["-c", PEAK][..], &command].concat()).unwrap().output().unwrap();
        let peak =
            str::from_utf8(&output.stdout).unwrap().trim().parse::<f64>().map(|kibibytes| kibibytes * 1024.0 / 1e6);
        let peak =
            peak.map_or("not installed".to_owned(), |peak| format!("{peak:>8.0} MB  {:>5.2} × the file", peak / size));
        report(&format!("peak memory of {name}, on {size:.0} MB"), peak);
    }
}

pub fn many(bench: &Bench) {
    let text = fs::read_to_string(state(bench, 1000)).unwrap();
    let names: Vec<_> = (0..30).map(|number| format!("state-{number}.tfstate")).collect();
    for (number, name) in names.iter().enumerate() {
        // Vaults and an account of its own, so that no state speaks for another.
        let own =
            text.replace("kv-", &format!("kv{number}-")).replace("123456789012", &format!("1234567890{number:02}"));
        fs::write(bench.file(name), own).unwrap();
    }
    let arguments: Vec<_> = ["scan", "--format", "json"].into_iter().chain(names.iter().map(String::as_str)).collect();
    assert_eq!(Bench::findings(bench.program("tfmend", &arguments).unwrap()), 300);
    let three = "for n in 0 1 2; do terraform state list -state=state-$n.tfstate || exit; done";
    let mut peer = bench.entrant("terraform state list, 3 of them", "sh", &["-c", three], 0);
    peer.command.take_if(|_| bench.program("terraform", &[]).is_none());
    race(vec![bench.entrant("tfmend scan, 30 states of 1,000 instances", "tfmend", &arguments, 2), peer]);
}
