//! `tfmend history`

use std::cmp::Reverse;
use std::time::Duration;

use jiff::Timestamp;
use serde_json::json;

use super::arguments::{OneSource, OutputFormat, Shared, duration};
use super::console;
use crate::backend::{Entry, StoredVersion, WriteStatus};
use crate::problem::{Problem, Result};
use crate::quote;
use crate::render::{Line, Tone, json};
use crate::words::{count, date};
use crate::workflow::{describe_entry, describe_version, entries_by_source, sources_with_history};

#[derive(clap::Args)]
#[command(
    after_help = "Example:\n  tfmend history --all --prune 30d     remove every backup that is older than 30 days"
)]
pub struct HistoryCommand {
    #[command(flatten)]
    one: OneSource,
    /// How to print the result
    #[arg(long, value_enum, default_value = "text")]
    format: OutputFormat,
    /// Remove the entries older than this, such as 30d, with their backups
    #[arg(long, value_name = "AGE", value_parser = duration)]
    prune: Option<Duration>,
    /// Take every state that tfmend has written, also one that no longer exists, and the backups of exported scripts
    #[arg(long, conflicts_with_all = ["versions", "source"])]
    all: bool,
    /// List the earlier versions that the backend keeps, in place of tfmend's own writes
    #[arg(long, conflicts_with = "prune")]
    versions: bool,
    /// With --prune: do not ask
    #[arg(long, short, requires = "prune")]
    yes: bool,
}

pub fn run(arguments: &HistoryCommand, shared: &Shared) -> Result<()> {
    let inputs = shared.inputs([&arguments.one.source])?;
    let history = inputs.history()?;
    let sources = if arguments.all { Vec::new() } else { sources_with_history(&arguments.one.source, &inputs)? };
    let (mut entries, mut of_scripts) = match &sources[..] {
        _ if arguments.all => (history.all_entries()?, history.script_backups()),
        [source] if arguments.versions => {
            return print_versions(&source.versions(None, &inputs.environment)?.all, arguments.format);
        }
        _ if arguments.versions => {
            return Err(Problem::new("--versions lists those of one state, and there are several", "give one stack"));
        }
        _ => {
            let by_source = console::with_progress("Reading the state", |_| entries_by_source(&sources, &inputs))?;
            (by_source.into_iter().flat_map(|(_, entries)| entries).collect(), Vec::new())
        }
    };
    entries.sort_by_key(|entry| Reverse(entry.at));
    let is_listed =
        |at| arguments.prune.is_none_or(|age| Timestamp::now().duration_since(at).as_secs_f64() >= age.as_secs_f64());
    entries.retain(|entry| is_listed(entry.at));
    of_scripts.retain(|(_, at)| is_listed(*at));
    let number = entries.len() + of_scripts.len();
    match arguments.format {
        OutputFormat::Text => {
            let writes = described(&entries, sources.len() != 1).into_iter();
            let scripts = of_scripts
                .iter()
                .map(|(path, at)| Line::plain(format!("{}  a script's backup: {}", date(*at), path.display())));
            console::print(&writes.chain(scripts).collect::<Vec<_>>())
        }
        OutputFormat::Json => {
            let entries: Vec<_> = entries.iter().map(as_json).collect();
            console::print_text(&quote::json(&json!({"format_version": json::FORMAT_VERSION, "entries": entries})))
        }
    }?;
    let question = format!("Permanently remove {}? You cannot undo those writes afterwards.", count(number, "backup"));
    let closing = match arguments.prune {
        None if number == 0 && arguments.all => "tfmend has no backup.".to_owned(),
        None if number == 0 && sources.len() > 1 => "tfmend has written none of these stacks.".to_owned(),
        None if number == 0 => "tfmend has not written this state.".to_owned(),
        None => "Backups hold secrets. `tfmend undo` undoes the last write; `--all --prune 30d` removes old ones."
            .to_owned(),
        Some(_) if number == 0 => "No entry is that old.".to_owned(),
        Some(_) if arguments.yes || console::confirm(&question) == Some(true) => {
            of_scripts.iter().try_for_each(|(path, _)| history.remove_script_backup(path))?;
            format!("Removed {}.", count(history.prune(&entries)? + of_scripts.len(), "backup"))
        }
        Some(_) => "Nothing was removed. To remove these, add --yes.".to_owned(),
    };
    if let ([source], 0) = (&sources[..], number) {
        console::warn(&Vec::from_iter(source.warning_of_other_workspaces()));
    }
    console::tell(&[Line::plain(closing)]);
    Ok(())
}

/// The writes of one repair stand together, under one heading.
fn described(entries: &[Entry], names_states: bool) -> Vec<Line> {
    let mut lines = Vec::new();
    // Only a write that has happened and is no undo is a part of the repair.
    let is_part =
        |entry: &Entry| entry.repair.is_some() && entry.undoes.is_none() && entry.status != WriteStatus::Failed;
    for writes in entries.chunk_by(|one, other| is_part(one) && is_part(other) && one.repair == other.repair) {
        let indent = if writes.len() > 1 { 2 } else { 0 };
        let heading = || Line::new(Tone::Heading, format!("One repair of {}:", count(writes.len(), "state")));
        lines.extend((writes.len() > 1).then(heading));
        for entry in writes {
            let place = names_states.then(|| Line::plain(format!("state {}", entry.describe_place())).indented(2));
            lines.extend(describe_entry(entry).into_iter().chain(place).map(|line| line.indented(indent)));
        }
    }
    lines
}

fn print_versions(versions: &[StoredVersion], format: OutputFormat) -> Result<()> {
    let row = |it: &StoredVersion| json!({"id": it.id, "at": it.at, "serial": it.serial});
    let rows: Vec<_> = versions.iter().map(row).collect();
    match format {
        OutputFormat::Text => console::print(&versions.iter().map(describe_version).collect::<Vec<_>>()),
        OutputFormat::Json => {
            console::print_text(&quote::json(&json!({"format_version": json::FORMAT_VERSION, "versions": rows})))
        }
    }
}

fn as_json(entry: &Entry) -> serde_json::Value {
    json!({
        "id": entry.id,
        "at": entry.at,
        "who": entry.who,
        "status": entry.status,
        "serial": entry.serial,
        "changes": entry.summary,
        "undoes": entry.undoes,
        "repair": entry.repair,
        "backup": entry.backup.to_string_lossy(),
        "state": entry.describe_place(),
    })
}
