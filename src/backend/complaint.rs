//! What a failed program said, cut down to what is safe to show: its details can quote secrets.

use std::borrow::Cow;

use jiff::Timestamp;
use regex::Regex;

use super::lock::LockHolder;
use super::{Binary, headline};
use crate::problem::Problem;
use crate::quote;

const COLOUR: &str = r"\x1b\[[0-9;]*m";
/// What Terragrunt puts before each line of Terraform's, and the frame of a diagnostic.
const MARGIN: &str = r"(?m)^(\d\d:\d\d:\d\d\.\d+ +[A-Z]+ +(\[[^\]\n]*\] )?(terraform|tofu)\S*: )?(│ ?)?";
/// Terragrunt marks every line of its own errors alike, source snippets too, so only the first is a headline.
const TERRAGRUNT_ERROR: &str = r"(?ms)^\d\d:\d\d:\d\d\.\d+ +ERROR +(?:Error: )?([^\n]*).*";
const MOST_HEADLINES: usize = 5;

pub struct Complaint {
    binary: Binary,
    command: String,
    outcome: String,
    text: String,
}

impl Complaint {
    pub fn new(binary: Binary, command: String, outcome: String, errors: &[u8]) -> Self {
        let text = replace(&replace(&String::from_utf8_lossy(errors), COLOUR, ""), MARGIN, "");
        Self { binary, command, outcome, text }
    }

    /// Finds a phrase even where the program wrapped it over lines.
    pub fn mentions(&self, phrase: &str) -> bool {
        self.text.split_whitespace().collect::<Vec<_>>().join(" ").contains(phrase)
    }

    /// What each error is, in words from an allow-list; failing that, how the program ended.
    pub fn headlines(&self) -> String {
        let mut headlines = Vec::new();
        for (summary, detail) in self.unmasked_errors() {
            let headline = headline::with_cause(&summary, &format!("{summary}{detail}"));
            if !headlines.contains(&headline) && headlines.len() < MOST_HEADLINES {
                headlines.push(headline);
            }
        }
        if headlines.is_empty() { self.outcome.clone() } else { headlines.join("\n") }
    }

    fn with_headlines(&self) -> Cow<'_, str> {
        match self.text.lines().any(is_headline) {
            true => Cow::Borrowed(&self.text),
            false => Cow::Owned(replace(&self.text, TERRAGRUNT_ERROR, "Error: $1")),
        }
    }

    /// Each error's summary and its detail. Never show them.
    pub fn unmasked_errors(&self) -> Vec<(String, String)> {
        let mut errors: Vec<(String, String)> = Vec::new();
        for line in self.with_headlines().lines() {
            if is_headline(line) {
                errors.push((line.strip_prefix("Error: ").unwrap_or(line).to_owned(), String::new()));
            } else if let Some((_, detail)) = errors.last_mut() {
                detail.extend([" ", line.trim()]);
            }
        }
        errors
    }

    /// Never show it.
    pub fn unmasked(&self) -> &str {
        &self.text
    }

    pub fn binary(&self) -> Binary {
        self.binary
    }

    /// How the program ended.
    pub fn outcome(&self) -> &str {
        &self.outcome
    }

    pub fn problem(&self) -> Problem {
        let name = self.binary.name();
        let needs_init = self.mentions("terraform init") || self.mentions("tofu init");
        let needs_variable = self.mentions("Unable to compute static value") || self.mentions("No value for required");
        let next = if needs_init {
            format!("run `{name} init` in that directory")
        } else if needs_variable {
            "give the backend's variables with --var-file FILE or --var NAME=VALUE".to_owned()
        } else {
            format!("check the credentials and the network; `{name} state list` in that directory shows the details")
        };
        Problem {
            is_transient: !needs_init && !needs_variable,
            ..Problem::new(format!("`{}` failed: {}", self.command, self.headlines()), next)
        }
    }

    pub fn lock_holder(&self) -> Option<LockHolder> {
        // Consul takes a named workspace's lock for every command, also one that only reads.
        let is_held_in_consul = self.mentions("failed to lock state in Consul") && self.mentions("Lock Info:");
        (is_held_in_consul || self.mentions("Error acquiring the state lock")).then(|| {
            let field = |name| self.text.lines().find_map(|line| line.trim().strip_prefix(name)).map(str::trim);
            let text = |name| field(name).unwrap_or_default().to_owned();
            let created =
                field("Created:").and_then(|time| Timestamp::strptime("%F %T%.f %z", time.rsplit_once(' ')?.0).ok());
            let holder = LockHolder { id: text("ID:"), operation: text("Operation:"), who: text("Who:"), created };
            // For the http backend, some versions describe their own attempt, and give only the holder's id.
            match self.text.split_once(" ID=").and_then(|(_, rest)| rest.split_whitespace().next()) {
                Some(id) if id != holder.id => LockHolder { id: id.to_owned(), ..LockHolder::default() },
                _ => holder,
            }
        })
    }
}

fn is_headline(line: &str) -> bool {
    ["Error: ", "Error loading ", "Error reading ", "Failed to "].iter().any(|start| line.starts_with(start))
}

fn replace(text: &str, pattern: &str, with: &str) -> String {
    Regex::new(pattern).map_or_else(|_| String::new(), |regex| regex.replace_all(text, with).into_owned())
}

/// Another program's text as one short line that cannot steer a terminal.
pub fn excerpt(text: &str) -> String {
    quote::plain(text).chars().take(300).collect()
}
