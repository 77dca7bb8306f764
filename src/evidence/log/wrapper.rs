//! Takes off what pipelines, Terragrunt, colour, frames and JSON put around Terraform's own lines.

use std::borrow::Cow;
use std::sync::LazyLock;

use regex::Regex;
use serde::Deserialize;

use super::unit::Unit;

pub struct LogLine {
    pub unit: Unit,
    pub text: String,
    /// A time stood right before the text, as it does before the level of a debug entry.
    pub is_timed: bool,
}

/// Stands for the top and the bottom of a frame.
pub const EDGE: &str = "╵";

const DEPTH_LIMIT: usize = 4;

static COLOUR: LazyLock<Option<Regex>> =
    LazyLock::new(|| Regex::new(r"(?:\x1b|␛|\^\[|\\u001[bB])\[[0-9;?]*[A-Za-z]|\[[0-9;]{1,8}m").ok());

static PREFIX: LazyLock<Option<Regex>> = LazyLock::new(|| {
    const TIME: &str = "[0-9]{4}[-/][0-9]{2}[-/][0-9]{2}[T ][0-9:.]{8,}(?:Z|[-+][0-9:]{4,5})?";
    let prefixes = [
        // GitHub Actions and Azure Pipelines; `gh run view` puts the job and the step first.
        &format!(r"(?:[^\t]+\t[^\t]+\t)?\x{{feff}}?\[?{TIME}\]?"),
        r"##\[[a-z]+\]|::(?:error|debug)::",
        // Cloud Build
        r#"Step #[0-9]+(?: - "[^"]*")?:"#,
        // Terragrunt
        r"[0-9:.]{8,12} +(?:STDOUT|STDERR|ERROR|WARN|INFO|DEBUG)(?: +\[[^\]]*\])?(?: +(?:terraform|tofu)(?:\.exe)?:)?",
        // Terratest
        &format!(r"Test[!-~]* {TIME} [!-~]+\.go:[0-9]+:"),
        // A frame, also as Windows misreads it.
        r"│|â”‚|Γöé|\|(?: |$)",
    ];
    Regex::new(&format!("^(?:{})", prefixes.join("|"))).ok()
});

/// One line of a log can hold several of Terraform's.
pub fn unwrap(raw: &str) -> Vec<LogLine> {
    let mut lines = Vec::new();
    peel(raw, Unit::default(), 0, &mut lines);
    lines
}

fn peel(raw: &str, mut unit: Unit, depth: usize, lines: &mut Vec<LogLine>) {
    let plain = COLOUR.as_ref().map_or(Cow::Borrowed(raw), |colour| colour.replace_all(raw, ""));
    let (mut rest, mut is_timed) = (plain.trim(), false);
    loop {
        let known = PREFIX.as_ref().and_then(|prefix| prefix.find(rest)).map(|found| found.end());
        // Whatever stands before a frame is some other prefix.
        let before_frame = || rest.find('│').filter(|&at| at < 200 && !rest[..at].contains("\":"));
        let Some((prefix, after)) = known.or_else(before_frame).filter(|&end| end > 0).map(|end| rest.split_at(end))
        else {
            break;
        };
        if let Some((_, name)) = prefix.split_once(" [").filter(|_| known.is_some() && !prefix.contains('\t')) {
            unit = Unit::named(name.split(']').next().unwrap_or(name));
        }
        is_timed = prefix.trim_end_matches(['Z', ']']).ends_with(|c: char| c.is_ascii_digit());
        rest = after.trim_start();
    }
    match record(rest).filter(|_| depth < DEPTH_LIMIT) {
        Some(text) => {
            let unit = field(rest, "working-dir").map_or(unit, |name| Unit::named(&name));
            text.lines().for_each(|line| peel(line, unit, depth + 1, lines));
        }
        None if rest.ends_with(['╷', '╵']) => lines.push(LogLine { unit, text: EDGE.into(), is_timed }),
        None => lines.push(LogLine { unit, text: rest.chars().map(straighten).collect(), is_timed }),
    }
}

fn straighten(c: char) -> char {
    match c {
        '“' | '”' => '"',
        '‘' | '’' => '\'',
        '\u{a0}' | '\t' => ' ',
        c => c,
    }
}

/// What a JSON record of Terraform's or Terragrunt's would have been as text.
fn record(json: &str) -> Option<String> {
    if !json.ends_with(['}', '*']) {
        return None;
    }
    let text = |name| field(json, name);
    if let Some(message) = text("msg") {
        return Some(message);
    }
    if let Some((severity, summary)) = text("severity").zip(text("summary")) {
        let heading = if severity == "error" { "Error" } else { "Warning" };
        let with = text("address").map(|address| format!("with {address},"));
        let place = with.or_else(|| Some(format!("on file line 1, in {}:", text("context")?)));
        let [place, detail] = [place, text("detail")].map(Option::unwrap_or_default);
        return Some(format!("{heading}: {summary}\n{place}\n{detail}\n{EDGE}"));
    }
    let step = || {
        let words = match (text("type")?.as_str(), text("action")?.as_str()) {
            ("apply_start", "update") => "Modifying...",
            ("apply_complete", "update") => "Modifications complete",
            _ => return None,
        };
        Some(format!("{}: {words} [id={}]", text("addr")?, text("id_value")?))
    };
    let summary = || Some(format!("[ERROR] {}\n{}", text("diagnostic_summary")?, text("diagnostic_detail")?));
    step().or_else(summary).or_else(|| text("@message"))
}

/// The field is searched for and not parsed, because a pipeline's masking can turn even the braces into `***`.
fn field(json: &str, name: &str) -> Option<String> {
    let key = format!("\"{name}\":");
    let value = |(at, _)| String::deserialize(&mut serde_json::Deserializer::from_str(&json[at + key.len()..])).ok();
    json.match_indices(&key).find_map(value)
}
