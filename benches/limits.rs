//! How soon a file past a limit is refused, in capped memory.

use std::fs::{self, File};
use std::io::Write;
use std::time::Instant;

use flate2::Compression;
use flate2::write::GzEncoder;

use crate::measure::{Bench, milliseconds, report};

pub fn refusals(bench: &Bench) {
    File::create(bench.file("large")).unwrap().set_len(3 << 30).unwrap();
    let mut packed = GzEncoder::new(File::create(bench.file("expanding")).unwrap(), Compression::default());
    (0..2048).for_each(|_| packed.write_all(&[b' '; 1 << 20]).unwrap());
    packed.finish().unwrap();
    let nested = "[".repeat(200_000) + &"]".repeat(200_000);
    let resource =
        format!(r#"{{"mode":"managed","type":"a","name":"b","instances":[{{"attributes":{{"c":{nested}}}}}]}}"#);
    fs::write(bench.file("nested"), format!(r#"{{"version":4,"serial":1,"lineage":"a","resources":[{resource}]}}"#))
        .unwrap();
    for (file, name) in
        [("large", "a 3 GiB file"), ("expanding", "a gzip that expands to 2 GiB"), ("nested", "200,000 nested arrays")]
    {
        let capped = ["-c", "ulimit -v 716800 && exec \"$0\" scan \"$1\"", env!("CARGO_BIN_EXE_tfmend"), file];
        let start = Instant::now();
        let output = bench.program("sh", &capped).unwrap().output().unwrap();
        assert!(
            output.status.code() == Some(1) && String::from_utf8_lossy(&output.stderr).contains("limit"),
            "{output:?}"
        );
        report(&format!("refusing {name}, within 700 MiB"), milliseconds(start.elapsed()));
    }
}
