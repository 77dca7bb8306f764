//! What the operator means to happen: `--allow`, and the lines of `.tfmend-allow`.

use std::fmt;

use crate::problem::{Problem, Result};
use crate::state::{Address, Selector};

pub const ALLOWANCES_FILE: &str = ".tfmend-allow";
/// In hexadecimal digits.
pub const MARK_LENGTH: usize = 8;

const COPY_IT: &str = "copy the entry that `tfmend guard` prints, as ADDRESS@MARK";

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Allowance {
    /// Whatever happens under this address, for as long as it is given.
    Unmarked(Selector),
    /// The one objection that has this mark. `line` is its place in the file.
    Marked { address: Address, mark: String, line: Option<usize> },
}

impl Allowance {
    pub fn parse(typed: &str) -> Result<Self> {
        let typed = typed.trim();
        // An instance's key can hold an `@` too.
        let Some((address, mark)) = typed.rsplit_once('@').filter(|(_, rest)| !rest.contains('"')) else {
            return Ok(Self::Unmarked(typed.parse()?));
        };
        if mark.len() != MARK_LENGTH || !mark.bytes().all(|byte| byte.is_ascii_hexdigit()) {
            return Err(Problem::new(
                format!("the mark after @ must have {MARK_LENGTH} of the signs 0-9 and a-f"),
                COPY_IT,
            ));
        }
        let Ok(address) = address.parse() else {
            return Err(Problem::new(
                "the text before @ is no instance's address. A shell may have removed its quotes",
                COPY_IT,
            ));
        };
        Ok(Self::Marked { address, mark: mark.to_ascii_lowercase(), line: None })
    }

    /// One on each line. An entry without a mark would never lapse, so a file has none.
    pub fn parse_file(text: &str) -> Result<Vec<Self>> {
        let mut allowances = Vec::new();
        for (entry, number) in text.lines().map(entry_in).zip(1..) {
            if entry.is_empty() {
                continue;
            }
            let problem = match Self::parse(&entry) {
                Ok(Self::Marked { address, mark, .. }) => {
                    allowances.push(Self::Marked { address, mark, line: Some(number) });
                    continue;
                }
                Ok(Self::Unmarked(_)) => Problem::new("it has no mark, so it would never lapse", COPY_IT),
                Err(problem) if entry.contains('@') => problem,
                Err(_) => Problem::new("it is no entry", format!("{COPY_IT}. A comment begins with #")),
            };
            return Err(problem.about(format!("line {number}")));
        }
        Ok(allowances)
    }

    pub fn covers_all_at(&self, address: &Address) -> bool {
        matches!(self, Self::Unmarked(selector) if selector.contains(address))
    }
}

/// Without its comment, and without the flag and the shell's quotes that are pasted along from a message.
fn entry_in(line: &str) -> String {
    let (mut is_quoted, mut is_escaped) = (false, false);
    let begins_comment = |character: char| {
        is_quoted ^= character == '"' && !is_escaped;
        is_escaped = character == '\\' && !is_escaped;
        character == '#' && !is_quoted
    };
    let entry = line.split(begins_comment).next().unwrap_or_default().trim();
    let entry = entry.strip_prefix("--allow").map_or(entry, |rest| rest.trim_start_matches([' ', '=']));
    match shlex::split(entry).as_deref() {
        Some([unquoted]) if entry.starts_with('\'') => unquoted.clone(),
        _ => entry.to_owned(),
    }
}

impl fmt::Display for Allowance {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Unmarked(selector) => selector.fmt(f),
            Self::Marked { address, mark, .. } => write!(f, "{address}@{mark}"),
        }
    }
}
