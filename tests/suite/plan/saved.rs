//! A saved plan, read directly, against the `show -json` of the release that saved it. `tests/lab/record-plan` records both.

use std::collections::BTreeSet;
use std::fs;
use std::io::{Cursor, Read, Write};
use std::path::{Path, PathBuf};

use proptest::prelude::*;
use serde_json::Value;
use tfmend::config::ProviderArgument;
use tfmend::plan::{Action, Plan, PlanListing, Reason};
use tfmend::state::{Address, Node};
use tfmend::stores::Store;
use zip::write::SimpleFileOptions;
use zip::{ZipArchive, ZipWriter};

use super::at;

const RECORDINGS: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/fixtures/saved-plans");

struct Recording {
    file: Vec<u8>,
    listing: String,
    shown: Vec<u8>,
}

impl Recording {
    fn in_folder(folder: &Path) -> Self {
        let [file, listing, shown] =
            ["saved.plan", "listing.jsonl", "shown.json"].map(|it| fs::read(folder.join(it)).unwrap());
        Self { file, listing: String::from_utf8(listing).unwrap(), shown }
    }

    fn newest() -> Self {
        Self::in_folder(&Path::new(RECORDINGS).join("terraform-1.15"))
    }

    fn read(&self) -> Option<Plan> {
        Plan::of_saved(&self.file, &PlanListing::parse(self.listing.as_bytes())?)
    }

    fn with_listed(self, old: &str, new: &str) -> Self {
        assert!(self.listing.contains(old), "{old}");
        Self { listing: self.listing.replace(old, new), ..self }
    }

    /// The member is left out where `change` gives `None`.
    fn with_member(self, name: &str, change: impl Fn(Vec<u8>) -> Option<Vec<u8>>) -> Self {
        let (mut old, mut new) =
            (ZipArchive::new(Cursor::new(&self.file)).unwrap(), ZipWriter::new(Cursor::new(Vec::new())));
        let changed = old.index_for_name(name).unwrap();
        for index in (0..old.len()).filter(|&index| index != changed) {
            new.raw_copy_file(old.by_index(index).unwrap()).unwrap();
        }
        let mut bytes = Vec::new();
        old.by_index(changed).unwrap().read_to_end(&mut bytes).unwrap();
        if let Some(bytes) = change(bytes) {
            new.start_file(name, SimpleFileOptions::default()).unwrap();
            new.write_all(&bytes).unwrap();
        }
        Self { file: new.finish().unwrap().into_inner(), ..self }
    }

    fn with_text(self, name: &str, old: &str, new: &str) -> Self {
        self.with_member(name, |bytes| {
            let text = String::from_utf8(bytes).unwrap();
            assert!(text.contains(old), "{old}");
            Some(text.replace(old, new).into())
        })
    }
}

/// Everything that a plan can be asked, a line for each answer.
fn answers(plan: &Plan, shown: &Plan) -> Vec<String> {
    let mut lines = vec![format!("{:?} errored {} complete {}", plan.totals(), plan.is_errored, plan.is_complete)];
    lines.push(format!("variables {}", comparable(Value::from(plan.variables.clone()))));
    for change in &plan.changes {
        let (address, before, after) = (&change.address, change.before.node(), change.after.node());
        let kind = (change.action, change.reason, change.is_deposed, change.is_import, &change.forced_by);
        lines.push(format!("{address} {kind:?} from {}", change.recorded_address()));
        lines.push(format!("{address} declared {:?} found {}", plan.declares(address), plan.refresh_found(address)));
        lines.push(format!("{address} before {} after {}", spelled(&before), spelled(&after)));
        let names = before.members().iter().chain(after.members()).map(|(name, _)| &**name);
        for argument in
            BTreeSet::from_iter(names.chain(["id", "name", "path", "data_json", "data_json_wo", "filename"]))
        {
            let sources = BTreeSet::from_iter(plan.references.sources(address, &[argument]));
            let (is_unknown, has_drifted) = (change.is_unknown(argument), plan.has_drifted(change, argument));
            lines.push(format!("{address}.{argument} unknown {is_unknown} drifted {has_drifted} from {sources:?}"));
        }
        lines.extend(provider_answers(plan, shown, address));
    }
    let refreshed = BTreeSet::from_iter(plan.refreshed_addresses());
    lines.extend(refreshed.iter().map(|it| format!("{it} refreshed {}", spelled(&plan.refreshed(it).unwrap()))));
    lines
}

/// The files tell more than the JSON, which has only the constant settings.
fn provider_answers(plan: &Plan, shown: &Plan, address: &Address) -> Vec<String> {
    let Some(store) = Store::of_type(&address.type_name) else { return Vec::new() };
    let setting = |argument| match plan.provider_argument(address, argument) {
        Some(ProviderArgument::Known(text)) => format!("{address} provider's {argument} is {text}"),
        other => format!("{address} provider's {argument} is {other:?}"),
    };
    let is_constant = |argument: &&str| shown.provider_argument(address, argument) != Some(ProviderArgument::Unknown);
    let settings = store.provider_settings().iter().map(|it| it.argument).filter(is_constant).map(setting);
    settings.chain([format!("{address} provider {:?}", plan.provider(store, address))]).collect()
}

fn spelled(node: &Node) -> Value {
    comparable(serde_json::from_str(node.reveal()).unwrap())
}

fn comparable(mut value: Value) -> Value {
    value.sort_all_objects();
    value
}

#[test]
fn every_recorded_release_gives_the_answers_of_its_own_json() {
    let folders: Vec<PathBuf> = fs::read_dir(RECORDINGS).unwrap().map(|entry| entry.unwrap().path()).collect();
    assert!(folders.len() >= 4);
    let mut differences = Vec::new();
    for folder in folders {
        let recording = Recording::in_folder(&folder);
        let Some(saved) = recording.read() else {
            differences.push(format!("{} is not read", folder.display()));
            continue;
        };
        let shown = Plan::parse(&recording.shown).unwrap();
        let [saved, shown] = [&saved, &shown].map(|plan| answers(plan, &shown).join("\n") + "\n");
        if saved != shown {
            let diff = similar::TextDiff::from_lines(&shown, &saved);
            differences.push(format!("{}\n{}", folder.display(), diff.unified_diff().context_radius(0)));
        }
    }
    assert!(differences.is_empty(), "{}", differences.join("\n"));
}

#[test]
fn the_recording_has_every_kind_of_change() {
    let plan = Recording::newest().read().unwrap();
    for (address, action, reason) in [
        ("terraform_data.kept", Action::Nothing, Reason::Requested),
        ("terraform_data.updated", Action::Update, Reason::Requested),
        ("terraform_data.tainted", Action::Replace, Reason::Tainted),
        ("terraform_data.undeclared", Action::Delete, Reason::NotDeclared),
        ("terraform_data.forgotten", Action::Forget, Reason::NotDeclared),
        ("random_password.replaced", Action::Replace, Reason::Arguments),
        ("local_file.dropped", Action::Create, Reason::Requested),
        ("data.local_file.read_late", Action::Read, Reason::Requested),
    ] {
        let change = plan.change(&at(address)).unwrap();
        assert_eq!((change.action, change.reason), (action, reason), "{address}");
    }
    assert!(plan.changes.iter().any(|it| it.is_deposed) && plan.changes.iter().any(|it| it.is_import));
    let nested = at(r#"module.inheriting["two"].module.inner.vault_kv_secret.service"#);
    assert_eq!(plan.references.sources(&nested, &["data_json"]), ["random_password.replaced"]);
}

#[test]
fn a_providers_setting_is_never_guessed_from_a_variable() {
    let (recording, known) = (Recording::newest(), |text: &str| Some(ProviderArgument::Known(text.into())));
    let (saved, shown) = (recording.read().unwrap(), Plan::parse(&recording.shown).unwrap());
    for (address, argument, from_files) in [
        ("vault_kv_secret_v2.direct", "address", known("http://127.0.0.1:1")),
        ("module.passed.module.inner.vault_kv_secret.service", "namespace", known("teams/payments")),
        ("vault_kv_secret_v2.write_only", "namespace", Some(ProviderArgument::Unknown)),
    ] {
        assert_eq!(saved.provider_argument(&at(address), argument), from_files, "{address}");
        assert_eq!(shown.provider_argument(&at(address), argument), Some(ProviderArgument::Unknown), "{address}");
    }
}

#[test]
fn any_doubt_is_left_to_show_json() {
    let (main, newest) = ("tfconfig/m-/main.tf", Recording::newest);
    let replaced = r#""resource_name":"tainted","resource_key":null},"action":"replace""#;
    let appended = |field: &'static [u8]| newest().with_member("tfplan", |bytes| Some([&bytes, field].concat()));
    assert!(appended(b"").read().is_some());
    for (name, recording) in [
        ("a newer release", newest().with_listed(r#""terraform":"1.15."#, r#""terraform":"1.16."#)),
        ("another major version", newest().with_listed(r#""terraform":"1.15."#, r#""terraform":"2.15."#)),
        ("a newer OpenTofu", newest().with_listed(r#""terraform":"1.15."#, r#""tofu":"1.15."#)),
        ("another program", newest().with_listed(r#""terraform":"1.15."#, r#""fork":"1.15."#)),
        ("another action", newest().with_listed(replaced, &replaced.replace("replace", "update"))),
        ("another instance", newest().with_listed("terraform_data.undeclared", "terraform_data.other")),
        ("another summary", newest().with_listed(r#""changes":{"add":"#, r#""changes":{"add":1"#)),
        ("a newer format", appended(b"\x08\x04")),
        ("a failed plan", appended(b"\xa0\x01\x01")),
        ("a deferred change", appended(b"\xda\x01\x00")),
        ("no state", newest().with_member("tfstate", |_| None)),
        ("no module", newest().with_member("tfconfig/m-own_provider/main.tf", |_| None)),
        ("text that is not read", newest().with_text(main, "local.hidden", "local.hidden +* 1")),
        ("another provider", newest().with_text(main, "providers = { vault = vault.second }", "")),
        ("an encrypted plan", Recording { file: br#"{"encrypted_data": "AAAA"}"#.to_vec(), ..newest() }),
    ] {
        assert!(recording.read().is_none(), "{name}");
    }
}

proptest! {
    #[test]
    fn a_damaged_file_never_gives_other_actions_than_were_listed(place: prop::sample::Index, byte: u8) {
        let damaged = Recording::newest().with_member("tfplan", |mut bytes| {
            *place.get_mut(&mut bytes) = byte;
            Some(bytes)
        });
        let actions = |plan: Plan| {
            Vec::from_iter(plan.changes.into_iter().map(|it| (it.address, it.action)).filter(|it| it.1 != Action::Nothing))
        };
        if let Some(plan) = damaged.read() {
            prop_assert_eq!(actions(plan), actions(Plan::parse(&damaged.shown).unwrap()));
        }
    }
}
