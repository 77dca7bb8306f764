use tfmend::backend::{read_limited, write_new};

use super::*;

fn too_large() -> Problem {
    Problem::new("too large", "shrink it")
}

#[test]
fn a_file_is_read_into_exactly_its_size_up_to_the_limit() {
    let site = Site::empty();
    site.put("log", &"x".repeat(1000));
    let bytes = read_limited(&site.path("log"), 1000, too_large).unwrap();
    assert_eq!((bytes.len(), bytes.capacity()), (1000, 1000));
    assert_eq!(read_limited(&site.path("log"), 999, too_large), Err(too_large()));
}

#[test]
fn an_endless_stream_is_refused_at_the_limit() {
    assert_eq!(read_limited(Path::new("/dev/zero"), 4096, too_large), Err(too_large()));
}

#[test]
fn a_new_file_is_private_and_never_replaces_another() {
    let site = Site::empty();
    let path = site.path("shop/out.tfstate");
    write_new(&path, "first").unwrap();
    assert_problem(write_new(&path, "second"), Touched::No, &["out.tfstate: it already exists"]);
    assert_eq!((site.text("shop/out.tfstate").as_str(), mode(&path)), ("first", 0o600));
    assert_eq!(site.names_in("shop"), ["out.tfstate"]);
    assert_problem(write_new(&site.path("nowhere/out"), ""), Touched::No, &["its folder does not exist"]);
}
