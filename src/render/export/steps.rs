//! The repairs as Terraform's own commands, as far as those can do them without harm.

use std::collections::{BTreeMap, BTreeSet};

use super::{Export, import_order};
use jiff::Timestamp;

use crate::diagnosis::{Refill, Remedy, Repair};
use crate::quote;
use crate::render::{Invocation, finding, work};
use crate::repair::{Patch, Set, StateChange};
use crate::state::address::printable;
use crate::state::provider::ProviderAddress;
use crate::state::{Address, Key, State};
use crate::stores::{Command, repointable_type};

pub const LOCK_TIMEOUT: &str = "-lock-timeout=60s";
/// Windows allows 32,767 characters for a whole command, and quoting can double an address.
const MOST_ADDRESS_BYTES: usize = 15_000;

pub struct Steps<'a> {
    pub state: &'a State,
    pub invocation: &'a Invocation,
    pub recover: &'a [Command],
    pub refills: &'a [Refill],
    /// When the cloud was asked.
    pub checked_at: Timestamp,
    snapshot: Option<&'a str>,
    /// What commands cannot do is given to `tfmend fix --from`: its words, and the patch for its input.
    pub handover: Option<(Command, String)>,
    /// The flags of `tfmend fix` that choose those changes.
    pub handed: Vec<String>,
    pub removals: Vec<Address>,
    /// In an order in which each finds what it is computed from.
    pub imports: Vec<(Address, String)>,
    /// Each change in a few words.
    pub summary: Vec<String>,
    /// Lines to read before running anything.
    pub preface: Vec<String>,
    /// For each change that only tfmend can make: what it is, and why.
    pub why_handed: Vec<String>,
    /// Lines that say what is still to do at the end.
    pub afterwards: Vec<String>,
}

impl<'a> Steps<'a> {
    pub fn of(export: &'a Export) -> Self {
        let Export { scanned, repairs, .. } = export;
        let (state, invocation) = (scanned.state, scanned.invocation);
        let (preface, mut why_handed) = ([&repairs.dangers[..], &repairs.cautions].concat(), Vec::new());
        let (mut handed, mut removals, mut imports) = (Vec::new(), BTreeSet::new(), Vec::new());
        let findings = scanned.diagnosis.findings.iter();
        let failing: BTreeMap<_, _> =
            findings.filter_map(|found| Some((&found.address, found.import_fails?))).collect();
        for change in &repairs.patch.changes {
            let failure =
                failing.get(&change.address().to_string()).filter(|_| !matches!(change, StateChange::Forget(_)));
            match failure.map_or_else(|| as_commands(export, change), |&why| Err(why)) {
                Ok(import) => {
                    removals.extend((!matches!(change, StateChange::PutBack { .. })).then(|| change.address().clone()));
                    imports.extend(import.map(|id| (change.address().clone(), id)));
                }
                Err(why) => {
                    why_handed.push(format!("{change}, because {why}."));
                    handed.push(change.clone());
                }
            }
        }
        imports.extend(repairs.imports.iter().cloned());
        let adopted = BTreeSet::from_iter(repairs.patch.adoptions().flat_map(|change| &change.secrets));
        let named = handed.iter().filter(|change| !adopted.contains(change.address()));
        let mut flags = Vec::from_iter(named.map(flag));
        if repairs.patch.push.is_some() {
            why_handed.push("push, so that the write has a backup.".to_owned());
            flags = vec![["--push".to_owned(), export.snapshot.unwrap_or_default().to_owned()]];
        }
        flags.dedup();
        let flags = flags.concat();
        let handover = (!flags.is_empty() || !handed.is_empty()).then(|| handover(export, handed));
        Self {
            state,
            invocation,
            recover: &repairs.recover,
            refills: &repairs.refills,
            checked_at: scanned.evidence.last_check().map_or(scanned.diagnosis.at, |(at, _)| at),
            snapshot: export.snapshot,
            handover,
            handed: flags,
            removals: removals.into_iter().collect(),
            imports: import_order::sorted(imports, export.after),
            summary: repairs
                .refills
                .iter()
                .map(|refill| format!("refill {}", refill.target.short_name()))
                .chain(repairs.patch.summary())
                .chain(repairs.imports.iter().map(|(address, _)| format!("import {address}")))
                .map(|change| format!("- {change}"))
                .collect(),
            preface,
            why_handed,
            afterwards: afterwards(export),
        }
    }

    /// Whether the script itself runs a command that changes the state. `tfmend fix --from` has guards of its own.
    pub fn has_commands(&self) -> bool {
        !(self.removals.is_empty() && self.imports.is_empty())
    }

    /// Whether the script must make sure of the state, and take a backup.
    pub fn needs_guards(&self) -> bool {
        self.has_commands() || !self.refills.is_empty()
    }

    /// `None` for the script's own backup.
    pub fn file_with_value(&self, refill: &Refill) -> Option<&str> {
        self.snapshot.filter(|_| !refill.is_in_state)
    }

    /// Tells this state from the others of a run, in a file's name.
    pub fn mark(&self) -> String {
        self.state.lineage.chars().filter(char::is_ascii_alphanumeric).take(12).collect()
    }

    pub fn is_terragrunt(&self) -> bool {
        self.invocation.name() == "terragrunt"
    }

    /// The imports whose address is removed first, which a trial can therefore test.
    pub fn trials(&self) -> impl Iterator<Item = &(Address, String)> {
        self.imports.iter().filter(|(address, _)| self.removals.binary_search(address).is_ok())
    }

    /// How the start of a pulled state reads with its white space removed.
    pub fn fingerprint(&self) -> String {
        let lineage = Some(&self.state.lineage).filter(|lineage| !lineage.is_empty());
        let lineage =
            lineage.map(|lineage| format!("\"lineage\":{}", serde_json::Value::from(lineage.replace(' ', ""))));
        format!("\"serial\":{},{}", self.state.serial, lineage.unwrap_or_default())
    }

    pub fn header(&self) -> Vec<String> {
        let place = self.invocation.directory.as_deref().unwrap_or("the Terraform directory");
        let first = format!(
            "Made by tfmend from serial {} of lineage {}. Run it in {place}{}.",
            self.state.serial,
            self.state.lineage,
            in_workspace(self.invocation)
        );
        let handed =
            Vec::from_iter(self.why_handed.iter().map(|why| format!("This script runs `tfmend fix --from` to {why}")));
        [&[first][..], &self.summary, &self.preface, &handed, self.variables_notice().as_slice()].concat()
    }

    /// A `--var` may be a secret, so no export holds its value. The commands take it from these instead.
    pub fn required_environment(&self) -> BTreeSet<String> {
        let variables = &self.invocation.variables;
        let is_needed = !self.imports.is_empty() || variables.are_taken_by("state pull");
        variables.names().filter(|_| is_needed).map(|name| format!("TF_VAR_{name}")).collect()
    }

    pub fn variables_notice(&self) -> Option<String> {
        let names = Vec::from_iter(self.required_environment()).join(", ");
        (!names.is_empty()).then(|| {
            format!(
                "First set {names} in the environment, with what you gave to --var. A .tfvars file that sets the same \
                 variable overrules the environment."
            )
        })
    }

    /// One of Terraform's subcommands, with the variable files if it needs them.
    pub fn subcommand(&self, name: &str) -> Command {
        name.split(' ').map(str::to_owned).chain(self.invocation.variables.file_options(name)).collect()
    }

    /// Terraform's arguments for each change, in order. An import evaluates the configuration, where a missing
    /// resource is merely unknown but a missing key is an error. So instances with keys leave one at a time, each
    /// just before its own import, and last if they are not to come back.
    pub fn changes(&self, spell: fn(&Address) -> String) -> Vec<Command> {
        let remove = |addresses: &[&Address]| {
            let (mut commands, mut room): (Vec<Command>, usize) = (Vec::new(), 0);
            for word in addresses.iter().map(|address| spell(address)) {
                if word.len() >= room {
                    commands.push([self.subcommand("state rm"), vec![LOCK_TIMEOUT.to_owned()]].concat());
                    room = MOST_ADDRESS_BYTES;
                }
                room = room.saturating_sub(word.len() + 1);
                commands.last_mut().into_iter().for_each(|command| command.push(word.clone()));
            }
            commands
        };
        let import = |address, id: &str| {
            [self.subcommand("import"), vec![LOCK_TIMEOUT.to_owned(), spell(address), id.to_owned()]].concat()
        };
        let imported: BTreeSet<_> = self.imports.iter().map(|(address, _)| address).collect();
        let (keyed, plain): (Vec<_>, Vec<_>) =
            self.removals.iter().partition(|address| address.key != Key::None && !imported.is_empty());
        let mut imports: Vec<_> = self.imports.iter().collect();
        imports.sort_by_key(|(address, _)| address.key == Key::None || self.removals.binary_search(address).is_ok());
        let mut commands = remove(&plain);
        for (address, id) in imports {
            commands.extend(keyed.binary_search(&address).into_iter().flat_map(|_| remove(&[address])));
            commands.push(import(address, id));
        }
        commands.extend(remove(&keyed.into_iter().filter(|address| !imported.contains(address)).collect::<Vec<_>>()));
        commands
    }

    /// What a failed script says of its backup, which mends the state where an import cannot.
    /// Of an encrypted state it keeps none, and it only imports.
    pub fn way_back(&self, template: &str) -> String {
        let put_back = format!("tfmend fix --binary {} --live --previous", self.invocation.name());
        if self.invocation.is_encrypted { String::new() } else { template.replace("@PUT_BACK@", &put_back) }
    }

    /// Terraform's arguments, as a whole command.
    pub fn whole(&self, arguments: &[String]) -> Command {
        [&self.invocation.program[..], arguments].concat()
    }

    /// The same as a line for a shell, where no guard checks the workspace.
    pub fn line(&self, arguments: &[String]) -> String {
        self.invocation.in_workspace(&self.whole(arguments))
    }
}

fn flag(change: &StateChange) -> [String; 2] {
    let address = change.address().to_string();
    let source = |text| ProviderAddress::parse(text).map(|it| it.source.to_string()).unwrap_or_default();
    let (flag, value) = match change {
        StateChange::Forget(_) => ("--forget", address),
        StateChange::Adopt(_) => ("--adopt", address),
        StateChange::PutBack { .. } => ("--put-back", address),
        StateChange::Repoint { attributes, .. } if attributes.iter().all(Set::is_of_taint) => ("--untaint", address),
        StateChange::Repoint { .. } => ("--repoint", address),
        StateChange::Rename { to, .. } => ("--rename", format!("{address}={to}")),
        StateChange::ReplaceProvider { old, new, .. } => {
            ("--replace-provider", format!("{}={}", source(old), source(new)))
        }
        StateChange::Set(change) => {
            let value = change.new.as_ref().map(|it| it.as_str().map_or_else(|| it.to_string(), str::to_owned));
            ("--set", format!("{address}:{}={}", change.name(), value.unwrap_or_default()))
        }
    };
    [flag.to_owned(), value]
}

fn in_workspace(invocation: &Invocation) -> String {
    invocation.named_workspace().map(|name| format!(", in the workspace {name}")).unwrap_or_default()
}

pub fn is_import(command: &[String]) -> bool {
    command.first().is_some_and(|word| word == "import")
}

/// Each line behind `# `, which starts a comment in sh, PowerShell and HCL alike.
pub fn comments(lines: &[String]) -> String {
    let options = textwrap::Options::new(110)
        .initial_indent("# ")
        .subsequent_indent("#   ")
        .break_words(false)
        .word_separator(textwrap::WordSeparator::AsciiSpace)
        .word_splitter(textwrap::WordSplitter::NoHyphenation);
    lines.iter().map(|line| textwrap::fill(&quote::plain(line), &options) + "\n").collect()
}

/// An error says why only tfmend can make this change, whatever its instance is.
fn require_commands_can_do(export: &Export, change: &StateChange) -> Result<(), &'static str> {
    if export.scanned.invocation.name() == "terragrunt" {
        return Err("the output of Terragrunt's hooks would defeat this script's guards");
    }
    if export.scanned.invocation.is_encrypted {
        return Err("only tfmend can keep the backup of an encrypted state encrypted");
    }
    if !export.repairs.patch.moved.is_empty() {
        return Err("a move is safe only as one write, together with the outputs");
    }
    if export.repairs.patch.adoptions().next().is_some() {
        return Err("an adoption is safe only as one write, and no script may hold the value");
    }
    match change {
        _ if export.repairs.patch.push.is_some() => return Err("only the pushed file has that instance"),
        StateChange::Rename { .. } => return Err("`state mv` drops what other instances record of their dependencies"),
        StateChange::Set(_) => return Err("Terraform has no command for that"),
        StateChange::ReplaceProvider { .. } => return Err("tfmend can undo that later"),
        _ => {}
    }
    if change.sets().iter().any(Set::is_of_taint) {
        return Err("tfmend checks that it is still the same object");
    }
    Ok(())
}

/// The import id that a change needs, if any; or why commands cannot make the change.
fn as_commands(export: &Export, change: &StateChange) -> Result<Option<String>, &'static str> {
    let (state, address) = (export.scanned.state, change.address());
    require_commands_can_do(export, change)?;
    let objects: Vec<_> = state.objects_at(address).collect();
    let is_forgotten = |&index: &usize| {
        objects.len() == 1
            || export
                .repairs
                .patch
                .changes
                .iter()
                .any(|other| matches!(other, StateChange::Forget(object) if object.find(state) == Some(index)))
    };
    let has_keyed_twins = address.key == Key::None
        && objects.iter().any(|&index| state.instances_of(state.instances[index].resource).len() > objects.len());
    if has_keyed_twins || !objects.iter().all(is_forgotten) {
        return Err("`state rm` would remove other objects at that address too");
    }
    let Some((after, instance)) = export
        .after
        .and_then(|after| Some((after, after.find(address)?)))
        .filter(|_| !matches!(change, StateChange::Forget(_)))
    else {
        return Ok(None);
    };
    let is_missing_sibling = |other: &StateChange| {
        matches!(other, StateChange::PutBack { .. })
            && other.address() != address
            && other.address().in_configuration() == address.in_configuration()
    };
    if objects.is_empty() && address.key != Key::None && export.repairs.patch.changes.iter().any(is_missing_sibling) {
        return Err("an import can fail while another key of that resource is missing");
    }
    let row = repointable_type(&address.type_name);
    if change.sets().iter().any(|set| set.at.is_some()) {
        return Err("an import would read the deployed reference back");
    }
    let row = row
        .filter(|row| (row.read)(&after.attributes(instance)).is_some())
        .ok_or("tfmend does not know how to import it")?;
    if after.instances[instance].tainted {
        return Err("an import would lose its taint");
    }
    let id = (row.import)(&after.attributes(instance))?;
    if id.chars().all(printable) && !id.starts_with('-') {
        Ok(Some(id))
    } else {
        Err("its id cannot be written in a command")
    }
}

fn afterwards(export: &Export) -> Vec<String> {
    let scanned = export.scanned;
    let mut lines = Vec::new();
    let repaired: BTreeSet<_> = export
        .repairs
        .patch
        .changes
        .iter()
        .map(StateChange::address)
        .chain(export.repairs.imports.iter().map(|(address, _)| address))
        .chain(export.repairs.patch.replacement().into_iter().flat_map(|it| &it.instances).map(|it| &it.address))
        .map(ToString::to_string)
        .collect();
    let (mut is_safe, mut updated) = (true, BTreeSet::new());
    for found in scanned.diagnosis.findings.iter().filter(|found| !repaired.contains(&found.address)) {
        let choice = found.recommended();
        if (found.is_part_of_move && !export.repairs.refills.is_empty())
            || matches!(&choice.remedy, Remedy::Run(commands) if commands.iter().all(|command| export.repairs.recover.contains(command)))
        {
            continue;
        }
        is_safe &= found.harm.is_none();
        lines.push(match (choice.repair, &choice.remedy) {
            (Repair::Apply, _) if !updated.insert(&found.address) => continue,
            (Repair::Apply, _) => format!("The next apply updates {}.", found.address),
            (Repair::None, _) if found.kind == crate::diagnosis::Kind::Recoverable => continue,
            (_, Remedy::Blocked(needs)) => {
                format!("Not repaired: {} ({}): {needs}.", found.address, found.kind.as_str())
            }
            (repair, _) => format!(
                "Not repaired: {} ({}, {}): {}.",
                found.address,
                found.kind.as_str(),
                repair.as_str(),
                choice.text
            ),
        });
        lines.extend(found.edits.iter().flat_map(finding::edit).map(|line| line.to_string()));
    }
    let (guard, place) =
        (format!("tfmend guard{}", scanned.invocation.planning_flags()), in_workspace(scanned.invocation));
    lines.extend(work::obstacle(scanned.diagnosis));
    lines.push(match is_safe {
        _ if !export.repairs.refills.is_empty() => {
            let place = scanned.invocation.directory.as_ref().map_or("", |_| ", where you exported this script");
            format!("Next{place}: {}", scanned.invocation.tfmend("fix", &["--edit", "--write"]))
        }
        true if export.repairs.is_empty() && lines.is_empty() => "Nothing to repair.".to_owned(),
        // What was recovered may be stale in its turn.
        true if !export.repairs.recover.is_empty() => {
            format!("Next{place}: tfmend scan --live again; then, before any apply: {guard}")
        }
        true => format!("Next{place}, before any apply: {guard}"),
        false => "DO NOT APPLY until the rest is repaired: run tfmend scan to see why.".to_owned(),
    });
    lines
}

/// The command and the patch with which tfmend makes the changes that no `state rm` and `import` can.
fn handover(export: &Export, handed: Vec<StateChange>) -> (Command, String) {
    let (state, invocation, repairs) = (export.scanned.state, export.scanned.invocation, &export.repairs);
    let mut words: Command = [
        "tfmend",
        "fix",
        "--binary",
        invocation.name(),
        "--from",
        "-",
        "--write",
        "--yes",
        "--no-rehearse",
        "--lock-timeout",
        "60s",
    ]
    .map(str::to_owned)
    .into();
    let puts_back = handed.iter().any(|change| matches!(change, StateChange::PutBack { .. }));
    let flag = if repairs.patch.push.is_some() { Some("--push") } else { puts_back.then_some("--previous") };
    words.extend(flag.zip(export.snapshot).into_iter().flat_map(|(flag, path)| [flag.to_owned(), path.to_owned()]));
    words.extend(repairs.patch.adoptions().next().map(|_| "--live".to_owned()));
    words.extend(invocation.variables.files().map(|file| format!("--var-file={file}")));
    let mut patch = Patch::new(state, invocation.workspace.as_deref(), handed);
    let gone = patch.changes.iter().filter_map(|change| repairs.patch.gone.get_key_value(change.address()));
    patch.gone = gone.map(|(address, mark)| (address.clone(), mark.clone())).collect();
    (patch.moved, patch.outputs) = (repairs.patch.moved.clone(), repairs.patch.outputs.clone());
    patch.push.clone_from(&repairs.patch.push);
    (words, quote::json(&patch))
}
