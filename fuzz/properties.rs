//! What must hold for any input. The fuzz targets search with these, and the tests replay what they found.

use std::path::{Path, PathBuf};
use std::sync::{Arc, LazyLock};

use tfmend::backend::{Binary, Complaint};
use tfmend::config::{self, Files, Options};
use tfmend::diagnosis::{Case, Diagnosis, diagnose};
use tfmend::evidence::log::Log;
use tfmend::evidence::{Absentees, Connections, Evidence, Planned};
use tfmend::harm::ApplyStatus;
use tfmend::plan::{Action, Plan, PlanListing};
use tfmend::render::masking;
use tfmend::repair::{Patch, Repairs, Staging};
use tfmend::state::address::printable;
use tfmend::state::{Address, Key, Selector, State, StateHead};
use tfmend::stores::{Holder, Inventory, find_references};

static ROTATED: LazyLock<(State, Inventory)> = LazyLock::new(|| {
    let state =
        State::parse(include_bytes!("../tests/lab/incidents/azure-rotated/recorded/terraform.tfstate").into()).unwrap();
    let inventory = Inventory::of(&state);
    (state, inventory)
});

fn diagnosed<'a>(state: &'a State, inventory: &'a Inventory, evidence: &'a Evidence) -> (Case<'a>, Diagnosis) {
    let case = Case::alone(state, inventory, evidence, Default::default());
    (case, diagnose(case))
}

/// Whatever parses is spelled so that it parses to the same, and any text can be a key.
pub fn addresses(input: &[u8]) {
    let text = String::from_utf8_lossy(input);
    if let Ok(selector) = text.parse::<Selector>() {
        assert_eq!(selector.to_string().parse(), Ok(selector));
    }
    let keyed = Address { key: Key::Text(text.into()), ..("a.b".parse().unwrap()) };
    for spelling in [keyed.to_string(), keyed.with_escaped_keys()] {
        assert!(spelling.chars().all(printable));
        assert_eq!(spelling.parse().as_ref(), Ok(&keyed));
    }
}

/// A target holds nothing that could steer a URL, and its own spelling names it again.
pub fn references(input: &[u8]) {
    for found in find_references(&String::from_utf8_lossy(input)) {
        let target = found.reference.target;
        let spelling = target.to_string();
        assert!(spelling.bytes().all(|byte| byte.is_ascii_graphic() && !b"?#\\\"'%".contains(&byte)), "{spelling}");
        assert!(
            spelling.starts_with("arn:") || !spelling.split('/').any(|step| step == ".." || step.contains('@')),
            "{spelling}"
        );
        assert_eq!(find_references(&spelling).first().map(|again| &again.reference.target), Some(&target));
    }
}

/// Every log gets an answer, and none alone leads to a removal.
pub fn logs(input: &[u8]) {
    let (state, inventory) = &*ROTATED;
    let evidence = Evidence { logs: vec![Arc::new(Log::read(input).unwrap_or_default())], ..Evidence::default() };
    let (_, diagnosis) = diagnosed(state, inventory, &evidence);
    assert!(!diagnosis.advice.is_empty());
    assert!(diagnosis.findings.iter().all(|finding| finding.recommended().repair.as_str() != "forget"));
}

/// Any plan can be judged, and none is safe that failed, or that deletes an Azure secret.
pub fn plans(input: &[u8]) {
    let (state, inventory) = &*ROTATED;
    let Some(plan) = Plan::parse(input).ok().or_else(|| Plan::outline(&PlanListing::parse(input)?, state)) else {
        return;
    };
    _ = plan.require_made_from(state, None);
    let mut secrets = plan.changes.iter().filter(|change| &*change.address.type_name == "azurerm_key_vault_secret");
    let is_unsafe = plan.is_errored || secrets.any(|change| matches!(change.action, Action::Delete | Action::Replace));
    let mut evidence =
        Evidence { planned: Some(Arc::new(Planned { plan, ..Planned::default() })), ..Evidence::default() };
    evidence.absent = Arc::new(Absentees::of(state, inventory, evidence.providers(None)));
    let outlook = diagnosed(state, inventory, &evidence).1.outlook;
    assert!(!is_unsafe || outlook.status() != ApplyStatus::Safe);
    assert!(outlook.harms.iter().all(|harm| !harm.says().is_empty()));
}

/// A patch file that applies can be taken back, and changes no secret's value.
pub fn patches(input: &[u8]) {
    let (state, _) = &*ROTATED;
    let Ok(patch) = Patch::parse(input) else { return };
    let Ok(Some(after)) = patch.apply(state, Some(state)) else { return };
    for index in 0..after.instances.len() {
        let before = state.find(&after.address(index)).unwrap();
        assert!(after.attributes(index).get("value").reveal() == state.attributes(before).get("value").reveal());
    }
    assert_inverse_restores(&patch, state, &after);
}

/// Any state that opens can be shown, repaired and have instances forgotten, and the inverse restores it.
pub fn splicing(input: &[u8]) {
    let Ok(state) = State::parse(input.into()) else { return };
    let (inventory, evidence) = (Inventory::of(&state), Evidence::default());
    (0..state.instances.len()).for_each(|index| _ = masking::leaves(&state, &inventory, Holder::Instance(index)));
    let (case, diagnosis) = diagnosed(&state, &inventory, &evidence);
    let mut staging = Staging::default();
    staging.stage_recommended(&diagnosis, 0..diagnosis.findings.len());
    staging.forgotten.extend(state.addresses().into_iter().step_by(input.len() % 3 + 1));
    let Ok(Repairs { patch, .. }) = Repairs::staged(case, &diagnosis, &staging, None) else { return };
    if let Ok(Some(after)) = patch.apply(&state, None) {
        assert!(after.addresses().iter().all(|address| !staging.forgotten.contains(address)));
        assert_inverse_restores(&patch, &state, &after);
    }
}

fn assert_inverse_restores(patch: &Patch, before: &State, after: &State) {
    let contents = |state: &State| {
        let entry = |index| serde_json::from_str::<serde_json::Value>(state.entry(index).reveal()).ok();
        let mut entries: Vec<_> = (0..state.instances.len())
            .map(|index| ((state.address(index), state.instances[index].deposed.clone()), entry(index)))
            .collect();
        entries.sort_by(|a, b| a.0.cmp(&b.0));
        entries
    };
    let restored = patch.inverse(before).apply(after, Some(before)).unwrap();
    assert!(contents(restored.as_ref().unwrap_or(after)) == contents(before));
}

struct OneFile<'a>(&'a [u8]);

impl Files for OneFile<'_> {
    fn list(&self, folder: &Path) -> Vec<PathBuf> {
        let name = if self.0.starts_with(b"{") { "main.tf.json" } else { "main.tf" };
        Vec::from_iter((folder == Path::new("root")).then(|| folder.join(name)))
    }

    fn read(&self, file: &Path) -> Option<Vec<u8>> {
        self.list(Path::new("root")).contains(&file.to_owned()).then(|| self.0.to_owned())
    }
}

/// Any configuration can be read and diagnosed with, and each edit that fits its file can be made.
pub fn configurations(input: &[u8]) {
    let (state, inventory) = &*ROTATED;
    let reading = config::read(Path::new("root"), &Options::default(), &OneFile(input));
    let (config, mut evidence) = (reading.config.as_ref(), Evidence::default());
    evidence.absent = Arc::new(Absentees::of(state, inventory, evidence.providers(config)));
    evidence.connections =
        Arc::new(Connections::of(state, inventory, &evidence.absent, evidence.providers(config), Path::new("root")));
    let case = Case { config, ..Case::alone(state, inventory, &evidence, Default::default()) };
    let text = String::from_utf8_lossy(input);
    for edit in diagnose(case).findings.iter().flat_map(|finding| &finding.edits) {
        let mut edits = config::TextEdits::new(Some(text.to_string()));
        if edit.can_be_made() && edits.admits(edit) {
            edits.accept(edit);
            assert!(!edits.after().is_empty());
        }
    }
}

/// Whatever a program complains of, only known words and a status code are passed on.
pub fn complaints(input: &[u8]) {
    const MARK: &str = "zq7";
    let marked = String::from_utf8_lossy(input).replace('#', MARK);
    let complaint = Complaint::new(Binary::Terraform, "state pull".into(), "it failed".into(), marked.as_bytes());
    assert!(!complaint.problem().to_string().contains(MARK));
    _ = complaint.lock_holder();
}

/// The first bytes of a state never contradict the whole of it, if Terraform could have written it.
pub fn heads(input: &[u8]) {
    let head = StateHead::of(input);
    let (serial, lineage, is_encrypted) = (head.serial(), head.lineage(), head.is_encrypted());
    let Ok(state) = State::parse(input.into()) else { return };
    let start = format!(
        "{{\n  \"version\": 4,\n  \"terraform_version\": \"1.15.5\",\n  \"serial\": {},\n  \"lineage\": \"{}\",",
        state.serial, state.lineage
    );
    if input.starts_with(start.as_bytes())
        && state.lineage.bytes().all(|it| it.is_ascii_hexdigit() || it == b'-')
        && start.len() < 200
    {
        assert_eq!((serial, lineage, is_encrypted), (Some(state.serial), Some(&*state.lineage), false));
    }
}
