//! Measures tfmend beside `terraform`, `tofu` and `jq` in one run: `cargo bench -- [PART]...`

mod copies;
mod estates;
mod evidence;
mod guard;
mod large_plan;
mod limits;
mod measure;
mod rehearsal;
mod screen;
#[path = "../tests/suite/server.rs"]
mod server;
mod shapes;
mod states;
#[allow(dead_code, unused_imports, reason = "the benchmarks use only the builders of states")]
#[path = "../tests/suite/support/mod.rs"]
mod support;
mod vault;

use measure::Bench;

// As in the program, since the screen is measured in this process.
#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

type Part = fn(&Bench);

const PARTS: [(&str, Part); 13] = [
    ("scan", states::scan),
    ("write", states::write),
    ("scale", states::scale),
    ("copies", copies::following),
    ("shapes", shapes::growth),
    ("estates", estates::growth),
    ("many", states::many),
    ("log", evidence::log),
    ("live", evidence::live),
    ("guard", guard::guard),
    ("rehearsal", rehearsal::beside_a_plan),
    ("screen", screen::responses),
    ("limits", limits::refusals),
];

fn main() {
    let wanted: Vec<_> = std::env::args().skip(1).filter(|word| !word.starts_with('-')).collect();
    let bench = Bench::new();
    for (name, part) in PARTS.iter().filter(|(name, _)| wanted.is_empty() || wanted.iter().any(|word| word == name)) {
        println!("\n{name}");
        part(&bench);
    }
}
