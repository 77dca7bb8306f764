//! Which values prove a copy, and the spellings in which one is found.

use std::io::Write;

use base64::Engine;
use base64::engine::general_purpose::{STANDARD, URL_SAFE_NO_PAD};
use percent_encoding::{NON_ALPHANUMERIC, utf8_percent_encode};
use proptest::prelude::*;
use serde_json::json;
use tfmend::state::go_json;
use tfmend::stores::find_references;
use tfmend::values::{ValueFinder, part_in_place_of, substituted, telling_parts};

fn packed(text: &str) -> String {
    let mut encoder = flate2::write::GzEncoder::new(Vec::new(), flate2::Compression::default());
    encoder.write_all(text.as_bytes()).unwrap();
    STANDARD.encode(encoder.finish().unwrap())
}

fn in_lines(text: &str) -> String {
    let encoded = STANDARD.encode(format!("{}{text} and more", "# a line of a script\n".repeat(2)));
    Vec::from_iter(encoded.as_bytes().chunks(76).map(|line| std::str::from_utf8(line).unwrap())).join("\n")
}

const WRAPPINGS: &[fn(&str) -> String] = &[
    |text| go_json(&json!({"env": [{"name": "PASSWORD", "value": text}]})),
    |text| format!("password: {}\nhost: db\n", json!(text)),
    |text| STANDARD.encode(format!("export PASSWORD={text}\n")),
    |text| format!("Authorization: Basic {}", URL_SAFE_NO_PAD.encode(format!("app:{text}"))),
    |text| packed(&format!("#cloud-config\n{text}")),
];

/// These take the value itself, and no text around it.
const INNERMOST: &[fn(&str) -> String] = &[
    |text| text.to_owned(),
    |text| format!("postgres://app:{}@db/shop", utf8_percent_encode(text, NON_ALPHANUMERIC)),
    |text| format!("Server=db;Password={text};Encrypt=true"),
    |text| format!("password: '{}'", text.replace('\'', "''")),
];

proptest! {
    #[test]
    fn a_value_is_found_under_any_two_wrappings_and_no_other_is(
        value in "[a-zA-Z0-9]{4}[!-~é😀]{8,30}[a-z]",
        innermost in 0..INNERMOST.len(),
        wrappings in prop::collection::vec(0..WRAPPINGS.len(), 0..3),
    ) {
        let text = wrappings.iter().fold(INNERMOST[innermost](&value), |text, &index| WRAPPINGS[index](&text));
        let other = format!("{value}-other");
        let finder = ValueFinder::of(["Zq8vLm2Xc4Rt7Yp1", &other, &value]);
        prop_assert_eq!(finder.found_in(&text), [2]);
        let attributes = go_json(&json!({"a\"b": "\\", "setting": text}));
        prop_assert!(finder.is_any_in_json(&attributes));
        prop_assert!(!ValueFinder::of([&*other]).is_any_in_json(&attributes));
    }
}

/// The shortest value sets how far a search moves on at a time, and which texts it leaves out.
#[test]
fn a_value_of_any_length_is_found_at_any_position_plain_and_in_base64() {
    const RANDOM: &str = "Zq8vLm2Xc4Rt7Yp1Kd9sWb3Nh6Fj0GuA";
    for (length, before) in (8..=RANDOM.len()).flat_map(|length| (0..10).map(move |before| (length, before))) {
        let finder = ValueFinder::of([&RANDOM[..length]]);
        let text = "=".repeat(before) + &RANDOM[..length];
        for spelled in [text.clone(), URL_SAFE_NO_PAD.encode(&text), packed(&text)] {
            assert_eq!(finder.found_in(&spelled), [0], "{length} after {before}");
            assert!(finder.is_any_in_json(&json!({"setting": spelled}).to_string()), "{length} after {before}");
        }
        assert_eq!(finder.found_in(&text[..text.len() - 1]), [0; 0]);
    }
    let long = "Ab3".repeat(100);
    assert!(ValueFinder::of([&*long]).is_any_in_json(&json!([packed(&long)]).to_string()));
}

#[test]
fn base64_in_lines_an_indented_key_and_a_passphrase_in_a_query_are_found() {
    let body =
        ["MIIEvQIBADANBgkqhkiG9w0BAQEFAASCBKcwggSjAgEAAoIBAQC7", "Ab3".repeat(20).leak(), "Zx9".repeat(20).leak()];
    let key = format!("-----BEGIN PRIVATE KEY-----\n{}\n-----END PRIVATE KEY-----\n", body.join("\n"));
    let finder = ValueFinder::of(["Zq8vLm2Xc4Rt7Yp1Zq8vLm2Xc4Rt7Yp1", &key, "correct horse battery"]);
    assert_eq!(finder.found_in(&in_lines("Zq8vLm2Xc4Rt7Yp1Zq8vLm2Xc4Rt7Yp1")), [0]);
    assert_eq!(finder.found_in(&format!("key: |\n  {}", key.replace('\n', "\n  "))), [1]);
    assert_eq!(finder.found_in(&key.replace("Zx9", "Yw8")), [0; 0]);
    assert_eq!(finder.found_in("https://db/?password=correct+horse+battery"), [2]);
}

#[test]
fn a_value_is_found_in_json_inside_a_query_and_in_base64_lines_inside_a_script() {
    let finder = ValueFinder::of(["Zq8v\"Lm2Xc4Rt7Yp1", "Zq8vLm2Xc4Rt7Yp1Zq8vLm2Xc4Rt7Yp1"]);
    let query = utf8_percent_encode(&go_json(&json!({"p": "Zq8v\"Lm2Xc4Rt7Yp1"})), NON_ALPHANUMERIC).to_string();
    assert_eq!(finder.found_in(&format!("https://db/?settings={query}")), [0]);
    let script = format!("base64 -d <<END.\n{}\nEND.\n", in_lines("Zq8vLm2Xc4Rt7Yp1Zq8vLm2Xc4Rt7Yp1"));
    assert_eq!(finder.found_in(&script), [1]);
}

#[test]
fn words_count_only_where_they_stand_alone_and_not_inside_their_successor() {
    let finder = ValueFinder::of(["winter-2024", "Zq8vLm2Xc4Rt7Yp1"]);
    assert_eq!(finder.found_in("app:winter-2024@db"), [0]);
    assert_eq!(finder.found_in("winter-20245 winter-2024-b"), [0; 0]);
    assert_eq!(finder.found_in("mysql -pZq8vLm2Xc4Rt7Yp1"), [1]);
    let finder = ValueFinder::except_inside(["Zq8vLm2Xc4Rt7Yp1"], ["Zq8vLm2Xc4Rt7Yp1!"]);
    assert_eq!((finder.found_in("=Zq8vLm2Xc4Rt7Yp1!;"), finder.found_in("=Zq8vLm2Xc4Rt7Yp1;")), (vec![], vec![0]));
}

#[test]
fn a_host_a_user_name_or_a_short_word_proves_no_copy() {
    let parts = |name: &str, value: &str| {
        let secret = find_references(&format!("https://kv-shop.vault.azure.net/secrets/{name}")).pop().unwrap();
        telling_parts(Some(&secret.reference.target), value).join(" ")
    };
    for (name, value, expected) in [
        ("db", "Zq8vLm2Xc4Rt7Yp1", "Zq8vLm2Xc4Rt7Yp1"),
        ("db", "winter-2024", "winter-2024"),
        ("db-password", "correct-horse-battery", "correct-horse-battery"),
        ("db", r#"{"username": "orders_admin1", "host": "db1.example.com", "password": "winter-2024"}"#, "winter-2024"),
        ("url", "postgres://orders_admin1:p%40ss-2024@db1.example.com/orders", "p@ss-2024"),
        ("role", r#"{"role_id": "7c1f0a52-3b9e-4d11", "secret_id": "9d2e1b63-4caf-5e22"}"#, "9d2e1b63-4caf-5e22"),
        ("db", "abc123", ""),
        ("db-password", "postgres", ""),
        ("db-password", "CHANGE_ME_PLEASE", ""),
        ("db-user", "orders_admin1", ""),
        ("client-id", "0b5c1c6e-7d2f-4a39-9c55-3e1f8a2b4d60", ""),
        ("config", "db1.example.com", ""),
        ("config", "https://api2.example.com/v1", ""),
        ("config", "westeurope", ""),
        ("config", "arn:aws:iam::123456789012:role/AbCdEfGh1JkLmN", ""),
        ("tls", "-----BEGIN CERTIFICATE-----\nMIIBszCCAVmgAwIBAgIUZq8vLm2Xc4Rt7Yp1\n-----END CERTIFICATE-----", ""),
    ] {
        assert_eq!(parts(name, value), expected, "{name} = {value}");
    }
}

#[test]
fn the_new_password_is_what_stands_in_the_place_of_the_old_one() {
    for (value, live, expected) in [
        ("OLD", "new;x", Some("new;x")),
        (r#"{"user":"a","password":"OLD"}"#, r#"{ "password": "n\"ew", "user": "b" }"#, Some("n\"ew")),
        ("postgres://a:OLD@db/x", "postgres://a:n%40ew@other/x", Some("n@ew")),
        ("Bearer OLD", "Bearer new", Some("new")),
        ("Bearer OLD", "new", None),
        ("OLD", r#"{"user":"a","password":"new"}"#, None),
        (r#"{"password":"OLD"}"#, r#"{"pass":"new"}"#, None),
        (r#"{"a":"OLD","b":"OLD"}"#, r#"{"a":"new","b":"OLD"}"#, None),
    ] {
        assert_eq!(part_in_place_of(value, "OLD", live).as_deref(), expected, "{value} → {live}");
    }
}

#[test]
fn a_password_is_put_in_as_terraform_spells_it_or_not_at_all() {
    assert_eq!(substituted(r#"{"p":"a\u003cb"}"#, "a<b", "c&\"d").unwrap(), r#"{"p":"c\u0026\"d"}"#);
    assert_eq!(substituted(&STANDARD.encode("p=old"), "old", "new").unwrap(), STANDARD.encode("p=new"));
    assert_eq!(substituted("pg://a:old@db", "old", "new").unwrap(), "pg://a:new@db");
    assert_eq!(substituted("pg://a:old@db", "old", "n@ew"), None);
    assert_eq!(substituted("pg://a:o%40ld@db", "o@ld", "n/ew").unwrap(), "pg://a:n%2Few@db");
    assert_eq!(substituted(r#"{"url":"pg://a:o%40ld@db"}"#, "o@ld", "n/ew").unwrap(), r#"{"url":"pg://a:n%2Few@db"}"#);
    assert_eq!(substituted("other", "old", "new"), None);
}
