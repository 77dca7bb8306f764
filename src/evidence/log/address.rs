//! The address that a message is printed under.

use super::loose_regex::{captures, compiled};
use crate::state::{Address, Key, Selector};

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct LoggedAddress {
    pub address: Address,
    /// Terraform 0.12 and 0.13 give only the block, without its module or key.
    pub exact: bool,
}

const SENTENCES: &[&str] = &[
    "«expanding the plan for» (.+?) «to include new»",
    "«applying changes to» (.+?) , [[:space:]]* «provider»",
    r#"«import an existing object to "» (.+?) «", the provider»"#,
    r"«To work with» (.+?) (?: [[:space:]] \( [a-z0-9[:space:]]+ \) )? [[:space:]]+ «its original provider»",
    "«The current state of» (.+?) «was created by a newer»",
    r#"«Error decoding "» (.+?) «" from» (?: «previous» | «prior» )"#,
    "(?-i: Instance ) (.+?) «data could not be decoded»",
    r#"«vertex "» (.+?) (?: [\ ] \( [a-z\ ]+ \) )? «" error:»"#,
    r#"(?: ^ | [[:space:]] ) with [[:space:]]+ ( (?: [^\ ,"] | "(?: [^"\\] | \\. )*" )+ ) [\ ]* ,"#,
];

const BLOCK: &str = r#", [[:space:]]* «in» (resource|data|ephemeral) [[:space:]]* "([^"]+)" [[:space:]]* "([^"]+)""#;

pub fn of(text: &str) -> Option<LoggedAddress> {
    // Most errors have this line whole, which spares the slow expressions.
    let plain = text.lines().find_map(|line| starting(line.strip_prefix("with ")?).filter(|(_, rest)| *rest == ","));
    if let Some((address, _)) = plain {
        return Some(LoggedAddress { address, exact: true });
    }
    let in_sentence = |&pattern| {
        compiled(pattern)?
            .captures_iter(text)
            .find_map(|found| rejoined(&found[1]).or_else(|| rejoined(&unquoted(&found[1]))))
    };
    if let Some(address) = of_bullet(text).or_else(|| SENTENCES.iter().find_map(in_sentence)) {
        return Some(LoggedAddress { address, exact: true });
    }
    let block = captures(BLOCK, text)?;
    let mode =
        if block[1].eq_ignore_ascii_case("resource") { String::new() } else { block[1].to_ascii_lowercase() + "." };
    Some(LoggedAddress { address: rejoined(&format!("{mode}{}.{}", &block[2], &block[3]))?, exact: false })
}

/// Terraform 0.11 lists its errors as `* ADDRESS: TEXT`.
pub fn of_bullet(line: &str) -> Option<Address> {
    let (_, item) = line.split_once("* ").filter(|(before, _)| before.len() < 100 && !before.contains(['\n', '*']))?;
    let (address, rest) = starting(item)?;
    (rest.starts_with(": ") || rest.starts_with(" (destroy): ")).then_some(address)
}

/// The address with which `text` ends, whatever stands before it.
pub fn ending(text: &str) -> Option<Address> {
    let starts = std::iter::once(0).chain(text.match_indices(' ').map(|(at, _)| at + 1));
    starts.filter_map(|at| starting(&text[at..])).find(|(_, rest)| rest.trim().is_empty()).map(|(address, _)| address)
}

/// The text before "(deposed object 1f2e)", and whether it had those words.
pub fn without_deposed(text: &str) -> (&str, bool) {
    let before = text.rsplit_once(" (deposed").filter(|(_, after)| after.ends_with(')'));
    before.map_or((text, false), |(before, _)| (before, true))
}

fn starting(text: &str) -> Option<(Address, &str)> {
    let (Selector::Resource(mut address), mut rest) = Selector::parse_prefix(text)? else { return None };
    // Terraform 0.11 also writes an index as `.5`.
    if let Some(after) = rest.strip_prefix('.') {
        let (digits, after) = after.split_at(after.bytes().take_while(u8::is_ascii_digit).count());
        (address.key, rest) = (Key::Number(digits.parse().ok()?), after);
    }
    // Host and file names look like addresses. Every resource type but one has an underscore.
    (address.type_name.contains('_') || address.type_name == "external").then_some((address, rest))
}

/// Some sentences put the address in quotes, and so escape those of its keys.
fn unquoted(text: &str) -> String {
    serde_json::from_str(&format!("\"{}\"", text.replace('\n', " "))).unwrap_or_default()
}

/// An address that may be spread over lines. Only in a key can a break stand for a space.
fn rejoined(text: &str) -> Option<Address> {
    let (mut joined, mut quoted) = (String::new(), false);
    for c in text.chars() {
        quoted ^= c == '"' && !joined.ends_with('\\');
        if quoted || !c.is_whitespace() {
            joined.push(if c == '\n' { ' ' } else { c });
        }
    }
    starting(&joined).filter(|(_, rest)| rest.is_empty()).map(|(address, _)| address)
}
