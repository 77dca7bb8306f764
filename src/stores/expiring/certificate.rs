//! Reading X.509 certificates out of any text.

use std::sync::{Arc, LazyLock};

use aho_corasick::AhoCorasick;
use base64::Engine;
use base64::engine::general_purpose::STANDARD_NO_PAD;
use jiff::Timestamp;
use x509_cert::der::Decode;

use crate::stores::scanner::within;

const BEGIN: &str = "-----BEGIN CERTIFICATE-----";
const BASE64: &str = "+/";
/// A kubeconfig in base64 has its certificates in base64 again.
const MOST_LAYERS: usize = 2;
/// A shorter body is a placeholder, or a script that prints the first line.
const SHORTEST_BODY: usize = 100;

/// Finds `BEGIN` as it stands, and its middle in one or two layers of base64, at each of the three offsets.
#[allow(clippy::expect_used, reason = "without a searcher, every state would seem to have no certificate")]
static SEARCHER: LazyLock<AhoCorasick> = LazyLock::new(|| {
    let encoded = |text: &str| [5, 6, 7].map(|start| STANDARD_NO_PAD.encode(&text[start..start + 18]));
    let marks = [BEGIN.to_owned()].into_iter().chain(encoded(BEGIN)).chain(encoded(&STANDARD_NO_PAD.encode(BEGIN)));
    AhoCorasick::new(marks).expect("a few constant words fit")
});

/// It has no `Debug`, as it may be a part of a secret's value.
#[derive(Clone, PartialEq, Eq, Hash)]
pub struct Certificate {
    encoded: Arc<[u8]>,
    pub common_name: Option<String>,
    /// In hexadecimal, with colons.
    pub serial: String,
    pub end: Timestamp,
}

impl Certificate {
    /// The first in a PEM text, or else the whole text as base64 of DER.
    pub(super) fn of_attribute(text: &str) -> Option<Self> {
        match in_text(text).into_iter().next() {
            Some(first) => first,
            None => Self::of_base64(text.trim()),
        }
    }

    fn of_base64(text: &str) -> Option<Self> {
        let encoded = STANDARD_NO_PAD.decode(text.trim_end_matches('=')).ok()?;
        let whole = x509_cert::Certificate::from_der(&encoded).ok()?;
        let signed = whole.tbs_certificate();
        let seconds = signed.validity().not_after.to_unix_duration().as_secs();
        let serial = signed.serial_number().as_bytes();
        // DER puts a zero before a number that would read as negative.
        let serial = serial.strip_prefix(&[0]).filter(|rest| !rest.is_empty()).unwrap_or(serial);
        Some(Self {
            common_name: signed.subject().common_name().ok().flatten().map(|name| name.value().into_owned()),
            serial: serial.iter().map(|byte| format!("{byte:02x}")).collect::<Vec<_>>().join(":"),
            // The year 9999 stands for "never", and lies just past the last `Timestamp`.
            end: Timestamp::from_second(seconds.try_into().ok()?).unwrap_or(Timestamp::MAX),
            encoded: encoded.into(),
        })
    }
}

pub(super) fn may_be_in(text: &str) -> bool {
    SEARCHER.is_match(text)
}

/// Each certificate in the text, also inside JSON, YAML or base64. `None` is one that cannot be read.
pub(super) fn in_text(text: &str) -> Vec<Option<Certificate>> {
    let mut found = Vec::new();
    collect(text, MOST_LAYERS, &mut found);
    found
}

fn collect(text: &str, layers: usize, found: &mut Vec<Option<Certificate>>) {
    let mut read_to = 0;
    for mark in SEARCHER.find_iter(text) {
        if mark.pattern().as_usize() == 0 {
            let body = body_of(&text[mark.end()..]);
            if body.len() >= SHORTEST_BODY {
                found.push(Certificate::of_base64(&body));
            }
        } else if layers > 0 && mark.start() >= read_to {
            let before = text[..mark.start()].bytes().rev().take_while(|&byte| within(byte, BASE64)).count();
            // Each mark begins a group of four letters, whatever else stands before it.
            let start = mark.start() - before / 4 * 4;
            read_to = start + text[start..].bytes().take_while(|&byte| within(byte, BASE64)).count();
            let decoded = STANDARD_NO_PAD.decode(&text[start..read_to]).unwrap_or_default();
            collect(&String::from_utf8_lossy(&decoded), layers - 1, found);
            if decoded.is_empty() {
                found.push(None);
            }
        }
    }
}

/// The letters up to the last line's dashes, without the line breaks in any spelling.
fn body_of(text: &str) -> String {
    let (mut body, mut is_escaped) = (String::new(), false);
    for letter in text.chars() {
        let is_break = letter.is_whitespace() || (is_escaped && matches!(letter, 'n' | 'r' | 't'));
        is_escaped = letter == '\\';
        if is_break || is_escaped {
            continue;
        }
        if !(letter.is_ascii_alphanumeric() || "+/=".contains(letter)) {
            break;
        }
        body.push(letter);
    }
    body
}
