//! What following old values adds to a scan.

use std::fs;

use serde_json::{Value, json};

use crate::measure::{Bench, race};
use crate::states::state;
use crate::support::{Item, aws_version, item, state_text};

const FIELDS_PER_SECRET: usize = 100;
/// One instance in this many holds a copy.
const INSTANCES_PER_COPY: usize = 200;

pub fn following(bench: &Bench) {
    let plain = &state(bench, 10_000);
    let [few, small, large] = &[(10_000, 100), (10_000, 2_000), (100_000, 20_000)]
        .map(|(instances, values)| leaked(bench, instances, values));
    let scan = |name, path| bench.entrant(name, "tfmend", &["scan", path, "--format", "json"], 2);
    race(vec![
        scan("tfmend scan, 10,000 instances, following 2,000 old values", small),
        scan("the same, following 100", few),
        scan("the same, with no old value", plain),
        bench.entrant("tfmend refs, following every value", "tfmend", &["refs", small, "--format", "json"], 0),
        bench.entrant("terraform state list", "terraform", &["state", "list", &format!("-state={small}")], 0),
    ]);
    race(vec![scan("10,000 instances and 2,000 values", small), scan("100,000 instances and 20,000 values", large)]);
}

/// The usual state, with rotated secrets that have this many values in all, and copies of some of those.
fn leaked(bench: &Bench, instances: usize, values: usize) -> String {
    let mut random = fastrand::Rng::with_seed(7);
    let passwords = Vec::from_iter((0..values).map(|_| String::from_iter((0..24).map(|_| random.alphanumeric()))));
    let secret = |(number, passwords): (usize, &[String])| {
        let fields = passwords.iter().enumerate().map(|(index, text)| (format!("token{index}"), json!(text)));
        let version = aws_version("$V1", "AWSPREVIOUS").set("secret_string", Value::from_iter(fields).to_string());
        let arn = format!("arn:aws:secretsmanager:us-east-1:123456789012:secret:leaked{number}-AbC123");
        version.at(&format!("aws_secretsmanager_secret_version.leaked{number}")).replacing("$ARN", &arn)
    };
    let copies = instances / INSTANCES_PER_COPY;
    let copy = |number: usize| {
        let url = format!("postgres://app:{}@db/shop", passwords[number * values / copies]);
        item(&format!("aws_instance.copy[{number}]"), json!({"user_data": json!({"url": url}).to_string()}))
    };
    let items: Vec<Item> =
        passwords.chunks(FIELDS_PER_SECRET).enumerate().map(secret).chain((0..copies).map(copy)).collect();
    let added = state_text(7, &items).parse::<Value>().unwrap()["resources"].to_string();
    let text = fs::read_to_string(state(bench, instances)).unwrap();
    let path = bench.file(&format!("leaked-{instances}-{values}.tfstate")).display().to_string();
    let resources = format!("\"resources\": {},", added.trim_end_matches(']'));
    fs::write(&path, text.replacen("\"resources\": [", &resources, 1)).unwrap();
    let found = Bench::findings(bench.program("tfmend", &["scan", &path, "--format", "json"]).unwrap());
    assert_eq!(found, instances / 100 + items.len());
    path
}
